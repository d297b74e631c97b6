"""The simulation's pictures: Local-LS's advantage over the plane of γ and |P|, and its data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.plots.style import AMBER, Figure, ask_of_page, colour_bar, figure
from lsp.simulation.data import Problem
from lsp.simulation.tables import Advantage

_LINEAR_BELOW = 0.02  # The axis of γ is logarithmic above about this, and still reaches 0.
_GAMMA_TICKS = (0, 0.1, 0.3, 1, 3, 10, 30, 100)
_PARTS_TICKS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_RATIO_TICKS = (0.25, 0.5, 1, 2, 4)
_LARGEST_RATIO = 5  # The colours end here, and at its inverse.
_INK = "#26303b"
_MOST_PARTS_DRAWN = 200
_COORDINATES_DRAWN = 16


def x_of(n_parts: ArrayLike) -> Array:
    """Where |P| lies on the advantage map."""
    return np.log10(n_parts)


def y_of(gamma: ArrayLike) -> Array:
    """Where γ lies on the advantage map."""
    return np.log10(1 + np.divide(gamma, _LINEAR_BELOW))


def advantage_map(
    plane: Sequence[Advantage], simulated: Sequence[Advantage], chosen: Advantage | None = None
) -> Figure:
    """The expected advantage on a full grid, under dots in the colour of the simulated one."""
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
