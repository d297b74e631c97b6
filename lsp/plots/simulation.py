"""Views of the γ-versus-|P| experiment."""

from collections.abc import Sequence

import numpy as np
from plotly.colors import sample_colorscale

from lsp.core.bound import chain_s, theorem_rate
from lsp.plots.style import COLOURS, GREY, SYMBOLS, Figure, band, colour_bar, figure, line, tick_at
from lsp.simulation.study import SimulationResult, Study
from lsp.simulation.trial import METHODS

_DASHES = {"local": "solid", "global": "dash", "independent": "dot"}
_PARTS = "number of parts |P|"
_SIDE_LEGEND = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "tracegroupgap": 0}


def _gamma_colours(count: int) -> list[str]:
    """Ordered by lightness, without the ends that vanish on a dark or a light page."""
    shades = sample_colorscale("Plasma", np.linspace(0.24, 0.88, count), colortype="tuple")
    return ["#{:02x}{:02x}{:02x}".format(*(round(255 * v) for v in shade)) for shade in shades]


def error_curves(result: SimulationResult) -> Figure:
    """The paper's Fig. 5: a colour per γ and a line style per method, ± one standard error."""
    study = result.study
    fig, order = (
        figure(_PARTS, "test MSE per part", "x", legend=_SIDE_LEGEND),
        np.argsort(study.n_parts),
    )
    parts, colours = np.array(study.n_parts)[order], _gamma_colours(len(study.gammas))
    for method, name in METHODS.items():
        means, errors = (values[:, order] for values in result.mean(method))
        for gamma, colour, mean, error in zip(study.gammas, colours, means, errors, strict=True):
            group, title = {"legendgroup": str(gamma)}, f"γ = {gamma:g}"
            band(
                fig, parts, mean - error, mean + error, f"{name}, {title}, ± s.e.", colour, **group
            )
            if method == "local":
                line(fig, parts, mean, title, colour, mode="lines+markers", **group)
            else:
                line(
                    fig,
                    parts,
                    mean,
                    f"{name}, {title}",
                    colour,
                    _DASHES[method],
                    showlegend=False,
                    line_width=1.2,
                    **group,
                )
    for method, name in METHODS.items():
        line(fig, [np.nan], [np.nan], name.replace("Parts", ""), GREY, _DASHES[method])
    line(fig, parts[[0, -1]], [study.problem.noise**2] * 2, "noise floor", GREY, "longdashdot")
    tick_at(fig, parts)
    return fig.update_yaxes(rangemode="tozero")


def advantage_map(result: SimulationResult) -> Figure:
    """How many times smaller Local-LS's error is than that of the better of the other two."""
    local, *others = (result.mean(method)[0] for method in METHODS)
    ratio, ticks = np.minimum(*others) / np.maximum(local, 1e-12), [0.25, 0.5, 1, 2, 4]
    fig = figure(_PARTS, "γ", xaxis_type="category", yaxis_type="category")
    return fig.add_heatmap(
        x=[str(count) for count in result.study.n_parts],
        y=[f"{gamma:g}" for gamma in result.study.gammas],
        z=np.log2(np.maximum(ratio, 1e-12)),
        customdata=ratio,
        name="advantage",
        text=np.where(np.isnan(ratio), "", np.char.mod("%.2f×", ratio)),
        texttemplate="%{text}",
        hoverinfo="skip",
        zmin=-2.2,
        zmax=2.2,
        colorscale="RdBu",
        colorbar=colour_bar("best other MSE / Local-LS's", tickvals=np.log2(ticks), ticktext=ticks),
    )


def scaling_curves(results: Sequence[SimulationResult], by_parts: bool) -> Figure:
    """Local-LS's excess risk at one γ, against `n` or `n|P|`. `results` differ in `n` alone."""
    study = results[0].study
    fig = figure(
        "training parts n|P|" if by_parts else "training examples n",
        "Local-LS's excess risk",
        "xy",
        400,
    )
    sizes = np.array([result.study.n_train for result in results])
    means, errors = np.array([result.mean("local") for result in results])[:, :, 0].transpose(
        1, 2, 0
    )
    for count, colour, symbol, mean, error in zip(
        study.n_parts, COLOURS, SYMBOLS, means, errors, strict=False
    ):
        x, excess = (
            sizes * (count if by_parts else 1),
            np.maximum(mean - study.problem.noise**2, 1e-9),
        )
        band(
            fig,
            x,
            np.maximum(excess - error, excess / 10),
            excess + error,
            f"|P| = {count} ± s.e.",
            colour,
        )
        line(fig, x, excess, f"|P| = {count}", colour, mode="lines+markers", marker_symbol=symbol)
    fig.update_xaxes(dtick=1) if by_parts else tick_at(fig, sizes)
    return fig.update_yaxes(dtick="D2", tickformat="~g")


def theorem_curves(study: Study) -> Figure:
    """Theorem 4's rate at `m = n|P|`, with `s` computed from each γ."""
    fig = figure(_PARTS, "rate of Theorem 4 (not a predicted error)", "x", legend=_SIDE_LEGEND)
    parts = sorted(study.n_parts)
    for gamma, colour in zip(study.gammas, _gamma_colours(len(study.gammas)), strict=True):
        s = [chain_s(count, study.problem.rate(gamma, count)) for count in parts]
        line(fig, parts, theorem_rate(study.n_train, parts, s), f"γ = {gamma:g}", colour)
    tick_at(fig, parts)
    return fig.update_yaxes(rangemode="tozero")


def covariance_and_example(study: Study, gamma: float) -> tuple[Figure, Figure]:
    """`M(γ)` at the largest |P|, and the first coordinates of one drawn `x`."""
    count, rng = min(max(study.n_parts), 200), np.random.default_rng(study.problem.seed)
    parts = np.arange(1, count + 1)
    matrix = figure(
        "part q", "part p", yaxis_autorange="reversed", height=190, margin_t=5
    ).add_heatmap(
        x=parts,
        y=parts,
        z=study.problem.covariance(gamma, count).astype(np.float32),
        name="M",
        zmin=0,
        zmax=1,
        colorscale="Viridis",
        colorbar=colour_bar(""),
    )
    x, _ = study.problem.draw(gamma, study.problem.weights(count, rng)[:, :16], 1, rng)
    example = figure("part p", "coordinate", height=190, margin_t=5).add_heatmap(
        x=parts,
        y=np.arange(1, x.shape[2] + 1),
        z=x[0].T,
        name="x",
        zmin=-3,
        zmax=3,
        colorscale="RdBu_r",
        colorbar=colour_bar(""),
    )
    return matrix, example
