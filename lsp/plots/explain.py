"""One prediction taken apart, as in the paper's Fig. 2, and the tour's other figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.fingerprint.comparison import METHODS
from lsp.fingerprint.explain import Explanation
from lsp.fingerprint.field import score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import Print
from lsp.plots.orientation import put_patch_grid, side_by_side
from lsp.plots.pictures import faded, panels, put_box, put_field, put_picture
from lsp.plots.style import BLUE, GREEN, GREY, ORANGE, Figure, figure, line

_HEIGHT = 330

_TOUR_HEIGHT = 340
_SEARCH_STEP = 4  # Pixels between the places where a patch is looked for.
_SURROUNDINGS = 8  # Pixels around a patch that should have its direction too.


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


def parts(image: Array, size: int) -> Figure:
    """A print under a grid of patches that overlap by half."""
    fig = panels([image.shape], height=_TOUR_HEIGHT)
    put_picture(fig, faded(image), image.shape)
    put_patch_grid(fig, image.shape, size, size // 2)
    return fig


def same_direction(prints: Sequence[Print], degrees: float, size: int = 28) -> Figure:
    """From each print, the patch whose label is most nearly this direction throughout."""
    window = (size + 2 * _SURROUNDINGS) // _SEARCH_STEP
    patches = []
    for item in prints:
        thinned = label_of(item)[::_SEARCH_STEP, ::_SEARCH_STEP]
        gaps = np.abs(angle_difference(thinned, np.radians(degrees)))
        mean_gaps = sliding_window_view(gaps, (window, window)).mean(axis=(2, 3))
        best = np.unravel_index(np.nanargmin(mean_gaps), mean_gaps.shape)
        top, left = (_SEARCH_STEP * int(place) + _SURROUNDINGS for place in best)
        box = np.s_[top : top + size, left : left + size]
        title = f"{item.name.removeprefix('sample:')}<br>at ({left}, {top})"
        patches.append((title, item.image[box], label_of(item)[box]))
    return patch_gallery(patches, columns=3, height=_TOUR_HEIGHT)


def two_means(first: float, second: float) -> Figure:
    """Two directions in degrees, and the answer that is best for both under each loss."""
    doubled = np.exp(2j * np.radians([first, second])).mean()
    angular = round(float(np.angle(doubled, deg=True)) / 2, 1) % 180
    squared = (first + second) / 2
    axis = {"visible": False, "range": [-1.05, 1.05], "constrain": "domain"}
    fig = figure(
        height=_TOUR_HEIGHT,
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        legend={"orientation": "v", "x": 1, "y": 0.5},
    )

    def draw(name: str, degrees: float, colour: str, *, length: float, width: int) -> None:
        ends = length * np.exp(1j * np.radians(degrees)) * np.array([-1, 1])
        label = f"{name} {degrees:g}°"
        line(fig, ends.real, ends.imag, label, colour, line_width=width, hoverinfo="name")

    draw("label", first, GREY, length=1, width=2)
    draw("label", second, GREY, length=1, width=2)
    draw("squared loss answers", squared, ORANGE, length=0.6, width=10)
    draw("angular loss answers", angular, BLUE, length=0.8, width=5)
    return fig


def four_methods(item: Print, fields: Mapping[str, Array]) -> Figure:
    """Each method's field on one print, titled with its mean sin²."""
    titled = {
        f"{METHODS[method].title}: {score(angle, label_of(item), mask_of(item)).sin2:.2f}": angle
        for method, angle in fields.items()
    }
    return side_by_side(item.image, titled, mask_of(item), columns=2, height=520)
