"""The simulation's figures. Lines and maps show expected errors, and dots the simulated ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.colors import sample_colorscale

from lsp.core.arrays import Array
from lsp.plots.style import (
    AMBER,
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    SYMBOLS,
    Figure,
    ask_of_page,
    colour_bar,
    figure,
    tick_at,
)
from lsp.simulation.data import Problem
from lsp.simulation.experiment import SimulationResult
from lsp.simulation.study import Study
from lsp.simulation.tables import Advantage, MeanError, expected_table, filled_in, with_results
from lsp.simulation.trial import METHODS

Trace = dict[str, Any]

_DASHES = {"local": "solid", "global": "dash", "independent": "dot"}
_MARKERS = {"local": "circle", "global": "square-open", "independent": "diamond-open"}
_LEAST_EXCESS = 1e-6  # Where a logarithmic axis ends if the error vanishes.
_HEADROOM = 1.15
_STUB = 1.3  # A curve of one point is drawn this factor to either side.


def _gamma_colours(gammas: Sequence[float]) -> dict[float, str]:
    """Ordered by lightness, without the ends that vanish on a dark or a light page."""
    ordered = sorted(set(gammas))
    shades = sample_colorscale("Plasma", np.linspace(0.38, 0.84, len(ordered)).tolist())
    return dict(zip(ordered, shades, strict=True))


def _curve(x: list[float], y: list[float], name: str, line: dict[str, Any], **more: Any) -> Trace:
    hover = {"hovertemplate": f"{name}<br>expected: %{{y:.3f}}<extra></extra>"}
    if len(x) == 1:
        x, y = [x[0] / _STUB, x[0] * _STUB], y * 2
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": line} | hover | more


def _dots(
    x: list[float],
    y: list[float],
    errors: list[float | None],
    name: str,
    marker: dict[str, Any],
    **more: Any,
) -> Trace:
    return {
        "x": x,
        "y": y,
        "name": f"{name}, simulated",
        "mode": "markers",
        "marker": marker,
        "error_y": {"array": errors, "color": marker["color"], "thickness": 1, "width": 0},
        "hovertemplate": f"{name}<br>simulated: %{{y:.3f}}<extra></extra>",
        "showlegend": False,
    } | more


def _key_entry(method: str) -> Trace:
    """An empty trace that explains a method's line and dots in the legend."""
    return {
        "x": [None],
        "y": [None],
        "name": METHODS[method],
        "mode": "lines+markers",
        "line": {"color": GREY, "dash": _DASHES[method]},
        "marker": {"symbol": _MARKERS[method]},
    }


def error_curves(table: Sequence[MeanError], study: Study, focus: float | None = None) -> Figure:
    """The paper's Fig. 5, with a colour per γ and a style per method. The `focus` γ stands out."""
    colours = _gamma_colours(study.gammas)
    traces = []
    for gamma in sorted({row.gamma for row in table}):
        colour, title = colours.get(gamma, GREEN), f"γ = {gamma:g}"
        for method, method_name in METHODS.items():
            rows = [row for row in table if row.gamma == gamma and row.method == method]
            local = method == "local"
            name = title if local else f"{method_name}, {title}"
            width = 1 if not local else 4 if gamma == focus else 2
            # IndependentParts-LS has one curve for all γ.
            line_colour = GREY if method == "independent" else colour
            curve = _curve(
                x=[row.n_parts for row in rows],
                y=[row.expected_mse for row in rows],
                name=name,
                line={"color": line_colour, "dash": _DASHES[method], "width": width},
                legendgroup=title,
                showlegend=local,
            )
            simulated = [row for row in rows if row.runs]
            dots = _dots(
                x=[row.n_parts for row in simulated],
                y=[row.simulated_mse or 0.0 for row in simulated],
                errors=[row.standard_error for row in simulated],
                name=name,
                marker={"color": colour, "symbol": _MARKERS[method], "size": 8 if local else 6},
                legendgroup=title,
            )
            traces += [curve, dots]
    ends = sorted({min(study.n_parts), max(study.n_parts)})
    floor = _curve(
        x=[*ends],
        y=[study.problem.noise**2] * len(ends),
        name="noise floor",
        line={"color": GREY, "dash": "longdashdot", "width": 1},
    )
    fig = figure("number of parts |P|", "test MSE per part", log="x", yaxis_rangemode="tozero")
    fig.add_traces([*traces, *map(_key_entry, METHODS), floor])
    tick_at(fig, study.n_parts)
    return fig.update_layout(legend_tracegroupgap=0)


_NAMES_ON_LINES = {
    "local": ("from all parts at once (Local-LS)", BLUE),
    "global": ("from whole examples (Global-LS)", ORANGE),
    "independent": ("a rule for each part (IndependentParts-LS)", GREEN),
}
_NAME_PIXELS = 18


def _name_shifts(ends: Mapping[str, float]) -> dict[str, int]:
    """The highest line has its name above it, and the others below, clear of one another."""
    top, middle, bottom = sorted(ends, key=lambda method: -ends[method])
    is_crowded = ends[middle] - ends[bottom] < 0.1 * ends[top]
    return {top: _NAME_PIXELS, middle: -_NAME_PIXELS, bottom: -_NAME_PIXELS * (1 + is_crowded)}


def three_methods(table: Sequence[MeanError], study: Study) -> Figure:
    """The curves of one γ, each named on its line."""
    fig = figure("number of parts |P|", "test error", log="x", showlegend=False, height=400)
    most = max(study.n_parts)
    shifts = _name_shifts({row.method: row.expected_mse for row in table if row.n_parts == most})
    for method, (name, colour) in _NAMES_ON_LINES.items():
        rows = [row for row in table if row.method == method]
        simulated = [row for row in rows if row.runs]
        curve = _curve(
            x=[row.n_parts for row in rows],
            y=[row.expected_mse for row in rows],
            name=METHODS[method],
            line={"color": colour, "dash": _DASHES[method], "width": 3},
        )
        dots = _dots(
            x=[row.n_parts for row in simulated],
            y=[row.simulated_mse or 0.0 for row in simulated],
            errors=[row.standard_error for row in simulated],
            name=METHODS[method],
            marker={"color": colour, "symbol": _MARKERS[method], "size": 8},
        )
        fig.add_traces([curve, dots])
        end = {"x": np.log10(curve["x"][-1]), "y": curve["y"][-1], "xanchor": "right"}
        fig.add_annotation(
            text=name, showarrow=False, font_color=colour, yshift=shifts[method], **end
        )
    floor = {
        "text": "noise, which no method can predict",
        "textposition": "middle",
        "yanchor": "top",
    }
    look = {"color": GREY, "dash": "dot", "width": 1}
    fig.add_hline(study.problem.noise**2, line=look, label=floor | {"font": {"color": GREY}})
    tick_at(fig, study.n_parts)
    highest = max(max(row.expected_mse, row.simulated_mse or 0) for row in table)
    return fig.update_yaxes(range=[0, _HEADROOM * highest])


def result_curves(result: SimulationResult) -> Figure:
    """`error_curves` of a finished study."""
    study = result.study
    expected = expected_table(
        study.problem, gammas=study.gammas, n_parts=filled_in(study.n_parts), n_train=study.n_train
    )
    return error_curves(with_results(expected, [result]), study)


def scaling_curves(table: Sequence[MeanError], *, noise: float, by_parts: bool) -> Figure:
    """Local-LS's excess risk at one γ, against `n` or, `by_parts`, against `n|P|`."""

    def place(row: MeanError) -> float:
        return row.n_train * row.n_parts if by_parts else row.n_train

    def excess(mse: float | None) -> float:
        return max((mse or 0.0) - noise**2, _LEAST_EXCESS)

    local = [row for row in table if row.method == "local"]
    counts = sorted({row.n_parts for row in local})
    traces = []
    for count, colour, symbol in zip(counts, COLOURS, SYMBOLS, strict=False):
        rows, name = [row for row in local if row.n_parts == count], f"|P| = {count}"
        simulated = [row for row in rows if row.runs]
        curve = _curve(
            x=[place(row) for row in rows],
            y=[excess(row.expected_mse) for row in rows],
            name=name,
            line={"color": colour},
            legendgroup=name,
        )
        dots = _dots(
            x=[place(row) for row in simulated],
            y=[excess(row.simulated_mse) for row in simulated],
            errors=[row.standard_error for row in simulated],
            name=name,
            marker={"color": colour, "symbol": symbol, "size": 8},
            legendgroup=name,
        )
        traces += [curve, dots]

    first, last = min(local, key=place), max(local, key=place)
    ends = [place(first), place(last)]
    rate = _curve(
        x=ends,
        y=[excess(first.expected_mse) * (end / ends[0]) ** -0.25 for end in ends],
        name="slope −¼",
        line={"color": GREY, "dash": "dash", "width": 1},
        hovertemplate="Theorem 4's slope<extra></extra>",
    )
    x_title = "training parts n|P|" if by_parts else "training examples n"
    fig = figure(x_title, "Local-LS's excess risk", log="xy", height=400, legend_tracegroupgap=0)
    fig.add_traces([*traces, rate])
    if by_parts:
        fig.update_xaxes(dtick=1)
    else:
        tick_at(fig, [row.n_train for row in local])
    return fig.update_yaxes(dtick="D2", tickformat="~g")


_LINEAR_BELOW = 0.02  # The axis of γ is logarithmic above about this, and still reaches 0.
_GAMMA_TICKS = (0, 0.1, 0.3, 1, 3, 10, 30, 100)
_PARTS_TICKS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_RATIO_TICKS = (0.25, 0.5, 1, 2, 4)
_LARGEST_RATIO = 5  # The colours end here, and at its inverse.
_INK = "#26303b"


def x_of(n_parts: ArrayLike) -> Array:
    """Where |P| lies on the advantage map."""
    return np.log10(n_parts)


def y_of(gamma: ArrayLike) -> Array:
    """Where γ lies on the advantage map."""
    return np.log10(1 + np.divide(gamma, _LINEAR_BELOW))


def advantage_map(
    plane: Sequence[Advantage],
    simulated: Sequence[Advantage],
    chosen: Advantage | None = None,
    prints_gamma: float | None = None,
) -> Figure:
    """The expected advantage on a full grid, under dots in the colour of the simulated one.

    A ring marks the `chosen` cell, and a line the γ of the measured prints.
    """
    gammas = sorted({cell.gamma for cell in plane})
    counts = sorted({cell.n_parts for cell in plane})
    expected = {(cell.gamma, cell.n_parts): cell.expected_advantage for cell in plane}
    ratios = [[expected[gamma, count] for count in counts] for gamma in gammas]
    readout = [
        [
            f"γ = {gamma:g}, |P| = {count}<br>expected: {expected[gamma, count]:.2f}×"
            for count in counts
        ]
        for gamma in gammas
    ]
    cells = [*plane, *simulated]
    hover = {"hovertemplate": "%{text}<extra></extra>"}
    fig = figure(
        "number of parts |P|",
        "γ",
        showlegend=False,
        margin_t=10,
        xaxis=_axis(x_of, ticks=_PARTS_TICKS, values=[cell.n_parts for cell in cells]),
        yaxis=_axis(y_of, ticks=_GAMMA_TICKS, values=[cell.gamma for cell in cells]),
        coloraxis={
            "colorscale": "RdBu",
            "cmin": -np.log2(_LARGEST_RATIO),
            "cmax": np.log2(_LARGEST_RATIO),
            "colorbar": colour_bar(
                "best other MSE / Local-LS's",
                tickvals=np.log2(_RATIO_TICKS),
                ticktext=[f"{ratio:g}×" for ratio in _RATIO_TICKS],
            ),
        },
    )
    fig.add_heatmap(
        x=x_of(counts),
        y=y_of(gammas),
        z=np.log2(ratios),
        text=readout,
        zsmooth="best",
        coloraxis="coloraxis",
        **hover,
    )
    fig.add_scatter(
        x=x_of([cell.n_parts for cell in simulated]),
        y=y_of([cell.gamma for cell in simulated]),
        text=[
            f"γ = {cell.gamma:g}, |P| = {cell.n_parts}<br>expected: {cell.expected_advantage:.2f}×"
            f"<br>simulated: {cell.simulated_advantage:.2f}×"
            for cell in simulated
        ],
        mode="markers",
        marker={
            "color": np.log2(np.array([cell.simulated_advantage for cell in simulated], float)),
            "coloraxis": "coloraxis",
            "size": 12,
            "line": {"color": _INK, "width": 1},
        },
        cliponaxis=False,
        **hover,
    )
    if chosen:
        fig.add_scatter(
            x=x_of([chosen.n_parts]),
            y=y_of([chosen.gamma]),
            mode="markers",
            marker={"symbol": "circle-open", "size": 24, "color": AMBER, "line_width": 3},
            hoverinfo="skip",
            cliponaxis=False,
        )
    if prints_gamma:
        label = {"text": "the measured prints", "textposition": "start", "font": {"color": _INK}}
        fig.add_hline(float(y_of(prints_gamma)), line={"color": _INK, "dash": "dash"}, label=label)
    return ask_of_page(fig, narrow={"coloraxis": {"colorbar": {"title": {"text": ""}}}})


def _axis(
    place: Callable[[ArrayLike], Array], *, ticks: Sequence[float], values: Sequence[float]
) -> dict[str, Any]:
    return {
        "tickvals": place(ticks),
        "ticktext": [f"{tick:g}" for tick in ticks],
        "range": place([min(values), max(values)]).tolist(),
        "ticklabelstandoff": 8,  # Clear of the dots on the edge.
        "showgrid": False,
        "zeroline": False,
    }


_MOST_PARTS_DRAWN = 200
_COORDINATES_DRAWN = 16


def covariance_and_example(
    problem: Problem, *, gamma: float, n_parts: int
) -> tuple[Figure, Figure]:
    """`M(γ)`, and the first coordinates of one drawn `x`. Of many parts, only some are drawn."""
    shown = slice(None, None, int(np.ceil(n_parts / _MOST_PARTS_DRAWN)))
    parts = np.arange(1, n_parts + 1)[shown]
    small: dict[str, Any] = {"height": 180, "margin_t": 5}
    matrix = figure("part q", "part p", yaxis_autorange="reversed", **small).add_heatmap(
        x=parts,
        y=parts,
        z=problem.covariance(gamma, n_parts)[shown, shown].astype(np.float32),
        name="M",
        zmin=0,
        zmax=1,
        colorscale="Viridis",
        colorbar=colour_bar(""),
    )
    few = replace(problem, dim=min(problem.dim, _COORDINATES_DRAWN))
    streams = few.streams(run=0)
    (x,), _ = few.draw(gamma, few.weights(n_parts, streams.weights), 1, streams.training)
    example = figure("part p", "coordinate", **small).add_heatmap(
        x=parts,
        y=np.arange(1, few.dim + 1),
        z=x[shown].T,
        name="x",
        zmin=-3,
        zmax=3,
        colorscale="RdBu_r",
        colorbar=colour_bar(""),
    )
    return matrix, example
