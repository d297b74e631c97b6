"""One prediction taken apart, as in the paper's Fig. 2."""

from collections.abc import Sequence

import numpy as np

from lsp.core.arrays import Array
from lsp.fingerprint.model.explain import Explanation
from lsp.plots.orientation import directions
from lsp.plots.pictures import faded, panels, put_box, put_field, put_picture
from lsp.plots.style import BLUE, GREEN, GREY, ORANGE, Figure, clickable, figure, line


def choose_point(image: Array, angle: Array, mask: Array, found: Explanation | None) -> Figure:
    """The field, clickable on its foreground, with the explained patch outlined."""
    fig = directions(image, angle, mask, height=330)
    step = max(2, int(np.sqrt(mask.sum() / 2000)) + 1)
    rows, columns = np.nonzero(mask[::step, ::step])
    clickable(fig, columns * step, rows * step)
    if found:
        put_box(fig, found.corner, found.side, BLUE)
    return fig


def patch_gallery(
    patches: Sequence[tuple[str, Array, Array]], columns: int = 0, height: int = 170
) -> Figure:
    """Titled patches, enlarged, each with its angles drawn on it."""
    shapes = [pixels.shape for _, pixels, _ in patches]
    fig = panels(shapes, [title for title, _, _ in patches], columns, height, linked=False)
    for panel, (_, pixels, angle) in enumerate(patches):
        put_picture(fig, faded(pixels), pixels.shape, panel)
        put_field(fig, angle, np.ones(angle.shape, bool), panel, max(len(angle) // 3, 1))
    return fig


def neighbours(found: Explanation) -> Figure:
    """The patch with its own prediction, and the training patches with their labels."""
    weighted = [
        (f"{k}: α = {n.alpha:+.2g}", n.pixels, n.label) for k, n in enumerate(found.neighbours, 1)
    ]
    return patch_gallery([("<b>this patch</b>", found.pixels, found.part), *weighted], 5, 300)


def votes(found: Explanation) -> Figure:
    """The covering patches' votes, laid end to end."""
    path = np.vstack([np.zeros(found.votes.shape[1]), np.cumsum(found.votes, axis=0)])
    total, dots = f"sum: θ = {np.degrees(found.angle):.1f}°", {"mode": "lines+markers"}
    name = f"{len(found.votes)} votes"
    if path.shape[1] == 1:
        fig = figure("patches counted", "sum of their shares, in degrees", height=330)
        line(fig, np.arange(len(path)), np.degrees(path[:, 0]), f"{name}, {total}", BLUE, **dots)
        return fig.update_layout(showlegend=True)
    fig, circle = figure("cos 2θ", "sin 2θ", height=330), np.linspace(0, 2 * np.pi, 73)
    line(fig, np.cos(circle), np.sin(circle), "", GREY, "dot", showlegend=False, hoverinfo="skip")
    end = path[-1] + found.borrowed
    line(fig, [0, end[0]], [0, end[1]], total, ORANGE, "dash")
    if found.borrowed.any():
        line(fig, [path[-1, 0], end[0]], [path[-1, 1], end[1]], "borrowed", GREEN, "dashdot")
    line(fig, path[:, 0], path[:, 1], name, BLUE, marker_size=5, **dots)
    return fig.update_yaxes(scaleanchor="x", constrain="domain").update_xaxes(constrain="domain")
