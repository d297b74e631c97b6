"""One prediction taken apart, as in the paper's Fig. 2."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.fingerprint.explain import Explanation
from lsp.plots.pictures import faded, panels, put_box, put_field, put_picture
from lsp.plots.style import BLUE, GREEN, GREY, ORANGE, Figure, figure, line

_HEIGHT = 330


def mark_point(fig: Figure, *, x: int, y: int, found: Explanation | None) -> None:
    """Mark the explained pixel on a picture of the print, and outline its patch."""
    marker = {"symbol": "x", "size": 10, "color": BLUE, "line": {"color": "white", "width": 1}}
    fig.add_scatter(x=[x], y=[y], name="pixel", mode="markers", marker=marker, hoverinfo="skip")
    if found:
        put_box(fig, corner=found.corner, side=found.side, colour=BLUE)


def patch_gallery(
    patches: Sequence[tuple[str, Array, Array]], columns: int = 0, height: int = 170
) -> Figure:
    """Patches as `(title, pixels, angles)`, enlarged, each with its angles drawn on it."""
    fig = panels(
        [pixels.shape for _, pixels, _ in patches],
        titles=[title for title, _, _ in patches],
        columns=columns,
        height=height,
    )
    for panel, (_, pixels, angle) in enumerate(patches):
        put_picture(fig, faded(pixels), pixels.shape, panel)
        put_field(fig, angle, np.ones(angle.shape, bool), panel, step=max(len(angle) // 3, 1))
    return fig


def neighbours(found: Explanation) -> Figure:
    """The patch with its own prediction, and the training patches with their labels."""
    weighted = [
        (f"{number}: α = {neighbour.alpha:+.2g}", neighbour.pixels, neighbour.label)
        for number, neighbour in enumerate(found.neighbours, 1)
    ]
    own = ("<b>this patch</b>", found.pixels, found.part)
    return patch_gallery([own, *weighted], columns=5, height=300)


def votes(found: Explanation) -> Figure:
    """The covering patches' votes, laid end to end."""
    count, channels = found.votes.shape
    path = np.vstack([np.zeros(channels), np.cumsum(found.votes, axis=0)])
    total = f"sum: θ = {np.degrees(found.angle):.1f}°"
    if channels == 1:  # The squared loss votes on the angle itself.
        fig = figure(x="patches counted", y="sum of their shares, in degrees", height=_HEIGHT)
        name, degrees = f"{count} votes, {total}", np.degrees(path[:, 0])
        line(fig, np.arange(len(path)), degrees, name=name, colour=BLUE, mode="lines+markers")
        return fig.update_layout(showlegend=True)
    fig = figure(x="cos 2θ", y="sin 2θ", height=_HEIGHT)
    circle = np.linspace(0, 2 * np.pi, 73)
    unlisted: dict[str, Any] = {"showlegend": False, "hoverinfo": "skip"}
    line(fig, np.cos(circle), np.sin(circle), name="", colour=GREY, dash="dot", **unlisted)
    own_end, end = path[-1], path[-1] + found.borrowed
    line(fig, [0, end[0]], [0, end[1]], name=total, colour=ORANGE, dash="dash")
    if found.borrowed.any():
        xs, ys = np.transpose([own_end, end])
        line(fig, xs, ys, name="borrowed", colour=GREEN, dash="dashdot")
    dots: dict[str, Any] = {"mode": "lines+markers", "marker_size": 5}
    line(fig, path[:, 0], path[:, 1], name=f"{count} votes", colour=BLUE, **dots)
    return fig.update_yaxes(scaleanchor="x", constrain="domain").update_xaxes(constrain="domain")
