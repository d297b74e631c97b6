"""Maps and profiles of `C`, and what Theorem 4 makes of them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.core.bound import theorem_rate
from lsp.locality.decay import Decay
from lsp.locality.map import LocalityMap
from lsp.plots.pictures import data_uri, put_picture
from lsp.plots.style import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    Figure,
    band,
    clickable,
    colour_bar,
    figure,
    line,
    plain,
)


def _signed(values: Array, log: bool, noise: float = 0) -> dict[str, Any]:
    """A heat map's arguments, with red positive and blue negative, relative to the peak.

    A logarithmic scale turns linear at the level of the `noise`, which thus stays pale.
    """
    peak = max(np.abs(values).max(), 1e-30)
    knee = float(np.clip(np.nan_to_num(noise) / peak, 1e-3, 0.03))

    def shade(share: Array) -> Array:
        stretched = np.arcsinh(share / knee) / math.asinh(1 / knee)
        return stretched if log else share

    marks = [mark for mark in (0.01, 0.1, 1) if mark >= knee] if log else [0.5, 1]
    ticks = np.array([*np.negative(marks), 0, *marks])
    return {
        "name": "C",
        "z": shade(values / peak).astype(np.float32),
        "customdata": values.astype(np.float32),
        "zmin": -1,
        "zmax": 1,
        "colorscale": "RdBu_r",
        "colorbar": colour_bar(
            "C, of its peak", tickvals=shade(ticks), ticktext=[f"{t:.0%}" for t in ticks]
        ),
    }


def _square(fig: Figure) -> Figure:
    bare = {"constrain": "domain", "showgrid": False, "zeroline": False}
    return fig.update_xaxes(constraintoward="right", **bare).update_yaxes(scaleanchor="x", **bare)


def covariance_map(
    result: LocalityMap, log: bool = True, under: Array | None = None, height: int = 420
) -> Figure:
    """`C` at each patch's centre, clickable, over the picture `under` if there is one."""
    stride, half = result.similarity.stride, (result.similarity.patch_size - 1) / 2
    y, x = (np.arange(count) * stride + half for count in result.values.shape)
    step = math.ceil(math.sqrt(result.values.size / 60_000))  # More would only slow the browser.
    shown = tuple(slice(at % step, None, step) for at in result.anchor)
    fig = figure("x in pixels", "y in pixels", height=height, showlegend=False)
    look = _signed(result.values[shown], log, np.median(result.decay.ring_floor)) | {
        "opacity": 1 if under is None else 0.6
    }
    fig.add_heatmap(x=x[shown[1]], y=y[shown[0]], hoverinfo="skip", **look)
    if under is not None:
        put_picture(fig, data_uri(under), under.shape)
    step = math.ceil(math.sqrt(result.values.size / 1300))
    clickable(fig, *np.meshgrid(x[::step], y[::step]))
    row, column, reach = y[result.anchor[0]], x[result.anchor[1]], max(half, x[-1] / 50)
    ring = {"x0": column - reach, "x1": column + reach, "y0": row - reach, "y1": row + reach}
    fig.add_shape(type="circle", line={"color": "black", "width": 1.5}, opacity=1, **ring)
    fig.update_xaxes(range=[x[0] - stride / 2, x[-1] + stride / 2])
    return _square(fig.update_yaxes(range=[y[-1] + stride / 2, y[0] - stride / 2]))


def covariance_matrix(matrix: Array, what: str, log: bool = True) -> Figure:
    """All of `C`, between parts that are called `what`."""
    fig, numbers = figure(f"{what} q", f"{what} p", height=420), np.arange(1, len(matrix) + 1)
    hover = "p %{y}, q %{x}: %{customdata:.3g}<extra></extra>"
    fig.add_heatmap(x=numbers, y=numbers, hovertemplate=hover, **_signed(matrix, log))
    return _square(fig.update_yaxes(autorange="reversed"))


def decay_curve(decay: Decay, pinned: Mapping[str, Decay] | None = None) -> Figure:
    """The profile relative to its peak, with its band, floor and fit, and any pinned profiles."""
    fig = figure("distance from the anchor in pixels", "mean |C|, of its peak", "y", height=420)
    peak, radius = max(decay.profile[0], 1e-30), decay.radius
    low, high = np.maximum(decay.band / peak, 1e-6)
    band(fig, radius, low, high, "95% band", BLUE, showlegend=True)
    line(fig, radius, decay.profile / peak, "measured", BLUE, mode="lines+markers", marker_size=4)
    line(fig, radius, decay.ring_floor / peak, "noise floor", GREY, "dot")
    if math.isfinite(decay.gamma):
        reach = radius[: decay.fitted]
        line(
            fig,
            reach,
            decay.amplitude * np.exp(-decay.gamma * reach) / peak,
            "exponential fit",
            ORANGE,
            "dash",
        )
    lowest = np.percentile(decay.profile / peak, 20)
    for (name, other), colour in zip((pinned or {}).items(), COLOURS[2:], strict=False):
        relative = other.profile / max(other.profile[0], 1e-30)
        line(fig, other.radius, relative, plain(name), colour, "dashdot")
        lowest = min(lowest, np.percentile(relative, 20))
    return fig.update_yaxes(range=[math.log10(np.clip(lowest / 4, 1e-5, 0.02)), 0.2], dtick=1)


def rate_curves(n_parts: int, s: float, m: int | None = None, height: int = 420) -> Figure:
    """Theorem 4's rate against `n`, between those of identical and of independent parts."""
    fig = figure("training examples n", "rate (not a predicted error)", "xy", height=height)
    n = np.geomspace(1, 10_000, 41)
    line(fig, n, theorem_rate(n, n_parts, n_parts), "identical parts: n<sup>−¼</sup>", GREY, "dash")
    line(
        fig, n, theorem_rate(n, n_parts, 1), "independent parts: (n|P|)<sup>−¼</sup>", GREEN, "dot"
    )
    line(fig, n, theorem_rate(n, n_parts, s), f"s = {s:,.1f}, m = n|P|", BLUE)
    if m:
        line(fig, n, theorem_rate(n, n_parts, s, m), f"the same, with m = {m:,}", ORANGE, "dashdot")
    return fig.update_xaxes(dtick=1, tickformat=",").update_yaxes(dtick="D2", tickformat="~g")
