"""Maps and radial profiles of `C`, and the test error against a part's radius and their number."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.evaluation.between import BetweenLocality
from lsp.evaluation.learners import METRICS
from lsp.evaluation.parts_curves import LAYOUTS, PartsCurves, fitted_slope
from lsp.evaluation.splits import Spread, margin
from lsp.locality.decay import Decay
from lsp.locality.result import LocalityMap
from lsp.plots.pictures import Window, data_uri, panels, put_box, put_picture
from lsp.plots.style import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    SKY,
    Figure,
    ask_of_page,
    band,
    colour_bar,
    figure,
    line,
    plain,
    suits_logarithm,
    tick_at,
)

_MOST_CELLS = 60_000  # A finer map would only slow the browser.
_KNEE_LIMITS = (1e-3, 0.03)  # Of the peak.
_FLOOR_IN_DEVIATIONS = 4  # The noisiest cell of a map is about this many deviations out.
_LOWEST_SHOWN = (1e-4, 0.02)  # Of the peak: the limits of where a profile's axis ends.
_LEAST_SURROUNDINGS = 24  # Pixels.
_BARE_AXIS = {"constrain": "domain", "showgrid": False, "zeroline": False}


def _signed(values: Array, *, log: bool, noise: float = 0) -> dict[str, Any]:
    """A heat map's arguments, with red positive and blue negative, relative to the peak.

    A logarithmic scale turns linear at the level of the `noise`, which thus stays pale.
    """
    peak = max(np.nanmax(np.abs(values)), 1e-30)
    knee = float(np.clip(np.nan_to_num(noise) / peak, *_KNEE_LIMITS))

    def shade(share: Array) -> Array:
        return np.arcsinh(share / knee) / math.asinh(1 / knee) if log else share

    marks = [mark for mark in (0.01, 0.1, 1) if mark >= knee] if log else [0.5, 1]
    ticks = np.array([*np.negative(marks), 0, *marks])
    labels = [f"{tick:.0%}" for tick in ticks]
    return {
        "name": "C",
        "z": shade(values / peak).astype(np.float32),
        "customdata": values.astype(np.float32),
        "zmin": -1,
        "zmax": 1,
        "colorscale": "RdBu_r",
        "colorbar": colour_bar("C, of its peak", tickvals=shade(ticks), ticktext=labels),
    }


def _covariance_along(result: LocalityMap, height: int) -> Figure:
    """A sequence's map is a curve."""
    (values,) = result.values
    fig = figure("position of the window", "C with the anchor", height=height, showlegend=False)
    line(fig, result.similarity.centre(np.arange(values.size)), values, "C", BLUE)
    anchor = float(result.similarity.centre(result.anchor[1]))
    return fig.add_vline(anchor, line={"color": GREY, "dash": "dot", "width": 1})


def covariance_map(
    result: LocalityMap, *, log: bool = True, under: Array | None = None, height: int = 420
) -> Figure:
    """`C` at each patch's centre, with a ring on the anchor, over the picture `under` if any."""
    similarity, values = result.similarity, result.values
    if similarity.unit == "position":
        return _covariance_along(result, height)
    y, x = (similarity.centre(np.arange(count)) for count in values.shape)
    anchor_row, anchor_column = result.anchor
    step = math.ceil(math.sqrt(values.size / _MOST_CELLS))
    rows, columns = slice(anchor_row % step, None, step), slice(anchor_column % step, None, step)
    radius = max(similarity.patch_size / 2, x[-1] / 50)
    ring = {
        "type": "circle",
        "x0": x[anchor_column] - radius,
        "x1": x[anchor_column] + radius,
        "y0": y[anchor_row] - radius,
        "y1": y[anchor_row] + radius,
        "line": {"color": "black", "width": 1.5},
        "opacity": 1,
    }
    rim = similarity.stride / 2
    fig = figure(
        "x in pixels",
        "y in pixels",
        height=height,
        showlegend=False,
        shapes=[ring],
        xaxis=_BARE_AXIS | {"range": [x[0] - rim, x[-1] + rim], "constraintoward": "right"},
        yaxis=_BARE_AXIS | {"range": [y[-1] + rim, y[0] - rim], "scaleanchor": "x"},
    )
    fig.add_heatmap(
        x=x[columns],
        y=y[rows],
        opacity=1 if under is None else 0.6,
        hovertemplate="C = %{customdata:.3g} at (%{x:.0f}, %{y:.0f})<extra></extra>",
        **_signed(values[rows, columns], log=log, noise=result.decay.floor / _FLOOR_IN_DEVIATIONS),
    )
    if under is not None:
        put_picture(fig, data_uri(under), under.shape)
    return ask_of_page(fig, narrow={"height": min(height, 340)})


def covariance_matrix(matrix: Array, what: str, log: bool = True) -> Figure:
    """All of `C`, between parts that are called `what`."""
    fig = figure(
        f"{what} q",
        f"{what} p",
        height=420,
        xaxis=_BARE_AXIS | {"constraintoward": "right"},
        yaxis=_BARE_AXIS | {"autorange": "reversed", "scaleanchor": "x"},
    )
    numbers = np.arange(1, len(matrix) + 1)
    hover = "p %{y}, q %{x}: %{customdata:.3g}<extra></extra>"
    return fig.add_heatmap(x=numbers, y=numbers, hovertemplate=hover, **_signed(matrix, log=log))


def _relative(decay: Decay, values: Array) -> Array:
    return values / max(decay.peak, 1e-30)


def decay_curve(
    result: LocalityMap, pinned: Mapping[str, Decay] | None = None, true_gamma: float | None = None
) -> Figure:
    """The profile relative to its peak, with its band, floor and fit, and any pinned profiles.

    A ring whose mean is negative has an open marker.
    """
    decay = result.decay
    radius, profile = decay.radius, _relative(decay, decay.profile)
    lowest = np.clip(np.percentile(profile, 40) / 5, *_LOWEST_SHOWN)
    measure = "RMS of C" if decay.oscillates else "mean C"
    fig = figure(
        f"distance from the anchor in {result.similarity.unit}s",
        f"{measure}, of its peak",
        log="y",
        height=420,
        yaxis={"range": [math.log10(lowest), 0.2], "dtick": 1, "tickformat": "~%"},
    )
    low, high = np.maximum(_relative(decay, decay.band), lowest / 10)
    band(fig, radius, low, high, "95% band", BLUE, showlegend=True)
    marker = {"size": 5, "symbol": np.where(decay.negative, "circle-open", "circle").tolist()}
    line(fig, radius, profile, "measured", BLUE, mode="markers", marker=marker | {"color": BLUE})
    line(fig, radius[1:], _relative(decay, decay.ring_floor[1:]), "noise floor", GREY, "dot")
    if math.isfinite(decay.gamma):
        fit = _relative(decay, decay.amplitude * np.exp(-decay.gamma * radius[1:]))
        line(fig, radius[1:], fit, f"fit: γ = {decay.gamma:.3f}", ORANGE, "dash")
    if true_gamma is not None:
        line(fig, radius, np.exp(-true_gamma * radius), f"true: γ = {true_gamma:g}", GREEN)
    looks = cycle((colour, dash) for dash in ("dashdot", "dot") for colour in (PINK, AMBER, SKY))
    for (name, other), (colour, dash) in zip((pinned or {}).items(), looks, strict=False):
        line(fig, other.radius, _relative(other, other.profile), plain(name), colour, dash)
    return fig


_DASHES = {"side by side": "dash", "scattered": "solid"}
_SYMBOLS = {"side by side": "square-open", "scattered": "circle"}


def _named(name: str, slope: float) -> str:
    return name if math.isnan(slope) else f"{name}: slope {slope:.2f}".replace("-", "−")


def parts_curves(curves: PartsCurves, s: Mapping[str, Array] | None, height: int = 440) -> Figure:
    """A curve for each `n` and layout, and at the largest `n` a rate for each named `s`.

    The rate's constant is unknown, so all rates are scaled alike to start at the measured error.
    """
    n_parts, n_train = curves.experiment.n_parts, curves.experiment.n_train
    learner, measured = curves.experiment.learner, [row["error"] for row in curves.scores]
    log = "x" if 0 in measured else "xy"
    error = METRICS.get(learner.loss.metric, learner.loss.metric)
    fig = figure(f"parts |P| from each {learner.noun}", f"test {error}", log, height=height)
    for n, colour in zip(reversed(n_train), (BLUE, ORANGE, GREEN), strict=False):
        for layout in LAYOUTS:
            errors = curves.errors(layout, n)
            if not len(errors):
                continue
            mean, deviation = np.transpose([Spread.of(column) for column in errors.T])
            bars = {
                "array": deviation,
                "arrayminus": np.minimum(deviation, 0.9 * mean),  # The axis never reaches 0.
                "color": colour,
                "thickness": 1,
                "width": 3,
            }
            line(
                fig,
                n_parts,
                mean,
                name=_named(f"n = {n}, {layout}", curves.slope(layout, n)),
                colour=colour,
                dash=_DASHES[layout],
                mode="lines+markers",
                marker={"symbol": _SYMBOLS[layout], "size": 8},
                error_y=bars,
            )
    start = curves.errors("scattered", n_train[-1])[:, 0]
    if len(start):
        constant = np.mean(curves.experiment.constant_errors[: len(start)])
        line(fig, n_parts, [constant] * len(n_parts), "always the same answer", GREY, "dot")
    if s and len(start):
        rates = {name: curves.rate(n_train[-1], values) for name, values in s.items()}
        scale = start.mean() / min(rate[0] for rate in rates.values())
        for name, rate in rates.items():
            line(
                fig,
                n_parts,
                scale * rate,
                name=_named(f"Theorem 4, {name}", fitted_slope(n_parts, rate)),
                colour=GREY,
                dash=_DASHES.get(name, "dot"),
                line_width=4,
                opacity=0.6,
            )
    tick_at(fig, n_parts)
    has_ticks = "y" in log and suits_logarithm(measured)
    return fig.update_yaxes(dtick="D2" if has_ticks else None, tickformat="~g")


def loss_by_radius(result: BetweenLocality, height: int = 420) -> Figure:
    """The held-out loss without and with the position, their 95% bands, and the reach."""
    radii, error = result.radii, METRICS.get(result.metric, result.metric)
    fig = figure(f"radius of the input in {result.unit}s", f"held-out {error}", height=height)
    for name, losses, colour, dash in (
        ("knowing the position too", result.placed_losses, ORANGE, "dash"),
        ("from the part alone", result.losses, BLUE, "solid"),
    ):
        mean, half = losses.mean(axis=1), margin(losses)
        band(fig, radii, np.maximum(mean - half, 0), mean + half, f"{name}, 95%", colour)
        line(fig, radii, mean, name, colour, dash, mode="lines+markers")
    constant = [result.constant_losses.mean()] * len(radii)
    line(fig, radii, constant, "always the same answer", GREY, "dot")
    if result.is_learned:
        at = {"x": result.reach, "y": result.errors[radii.index(result.reach)]}
        fig.add_annotation(**at, text="reach", ax=0, ay=-45, arrowcolor=GREEN, font_color=GREEN)
    tick_at(fig, radii)
    return fig.update_yaxes(rangemode="tozero")


def reach_on_image(image: Array, centre: tuple[int, int], radius: int) -> Figure:
    """The surroundings of one pixel, with the square that lies within `radius` of it."""
    around = np.zeros(image.shape[:2], bool)
    around[centre] = True
    window = Window.around(around, margin=max(4 * radius, _LEAST_SURROUNDINGS))
    shown = image[window.top : window.bottom, window.left : window.right]
    row, column = centre[0] - window.top, centre[1] - window.left
    fig = panels([shown.shape], height=300)
    put_picture(fig, data_uri(shown), shown.shape)
    put_box(fig, (row - radius, column - radius), 2 * radius + 1, GREEN)
    put_box(fig, (row, column), 1, ORANGE)
    return fig
