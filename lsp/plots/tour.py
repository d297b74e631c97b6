"""The tour's figures. Their numbers are in their titles, so that they follow a moving slider."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.fingerprint.exports import segments
from lsp.fingerprint.field import score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import Print
from lsp.imaging.filters import pool
from lsp.imaging.patches import GridCover
from lsp.locality.result import LocalityMap
from lsp.plots.orientation import difference_picture, put_error_scale, put_patch_grid
from lsp.plots.pictures import coloured, data_uri, faded, panels, put_picture, put_strokes
from lsp.plots.style import BLUE, GREY, MEANINGS, ORANGE, Figure, figure, line

_HEIGHT = 380
_STROKE_STEP = 16
_SEARCH_STEP = 4  # Pixels between the places where a patch is looked for.
_SURROUNDINGS = 8  # Pixels around a patch that should have its direction too.


def _put_directions(fig: Figure, item: Print, angle: Array, meaning: str, panel: int) -> None:
    put_strokes(fig, segments(angle, mask_of(item), _STROKE_STEP), MEANINGS[meaning], 2, panel)


def _error(item: Print, angle: Array) -> str:
    return f"{score(angle, label_of(item), mask_of(item)).rmsd:.1f}°"


def from_whole_prints(training: Sequence[Print], item: Print, angle: Array) -> Figure:
    """Up to nine training prints with their labels, beside the `angle` that they give `item`."""
    height, width = item.image.shape
    titles = [
        f"What it learns from<br>n = {len(training)}",
        f"Its prediction<br>error {_error(item, angle)}",
    ]
    fig = panels([item.image.shape] * 2, titles, height=_HEIGHT)
    sheet, strokes = np.ones((3 * height, 3 * width), np.float32), []
    for number, own in enumerate(training):
        top, left = np.multiply(divmod(number, 3), (height, width))
        sheet[top : top + height, left : left + width] = own.image
        strokes.append(segments(label_of(own), mask_of(own), 2 * _STROKE_STEP) + (left, top) * 2)
    put_picture(fig, faded(pool(sheet, 3)), item.image.shape)
    put_strokes(fig, np.concatenate(strokes) / 3, MEANINGS["label"])
    put_picture(fig, faded(item.image), item.image.shape, panel=1)
    _put_directions(fig, item, angle, "prediction", panel=1)
    return fig


def parts(item: Print, size: int, stride: int) -> Figure:
    """A print under its grid of patches."""
    count = GridCover.of(mask_of(item), size, stride, wrap=False, taper=False).ids.size
    fig = panels([item.image.shape], [f"|P| = {count:,} patches touch this print"], height=_HEIGHT)
    put_picture(fig, faded(item.image), item.image.shape)
    put_patch_grid(fig, item.image.shape, size, stride)
    return fig


def error_maps(item: Print, fields: Mapping[str, Array]) -> Figure:
    """Each of the titled `fields` in the colours of its error."""
    fig = panels([item.image.shape] * len(fields), list(fields), height=_HEIGHT)
    for panel, angle in enumerate(fields.values()):
        picture = difference_picture(item.image, angle, label_of(item), mask_of(item))
        put_picture(fig, picture, item.image.shape, panel)
        put_strokes(fig, segments(angle, mask_of(item), _STROKE_STEP), "#bbb", 1, panel)
    put_error_scale(fig, title="error in degrees", orientation="h", y=0, yanchor="top", len=0.7)
    fig.layout.meta["narrow"]["height"] += 90
    return fig.update_layout(margin_b=70, margin_t=22)


def same_direction(prints: Sequence[Print], degrees: float, size: int = 28) -> Figure:
    """From each print, the patch whose label is most nearly this direction throughout."""
    window = (size + 2 * _SURROUNDINGS) // _SEARCH_STEP
    titles = [f"finger {number}" for number, _ in enumerate(prints, 1)]
    fig = panels([(size, size)] * len(prints), titles, columns=3, height=_HEIGHT - 60)
    for panel, item in enumerate(prints):
        thinned = label_of(item)[::_SEARCH_STEP, ::_SEARCH_STEP]
        gaps = np.abs(angle_difference(thinned, np.radians(degrees)))
        mean_gaps = sliding_window_view(gaps, (window, window)).mean(axis=(2, 3))
        best = np.unravel_index(np.nanargmin(mean_gaps), mean_gaps.shape)
        top, left = (_SEARCH_STEP * int(place) + _SURROUNDINGS for place in best)
        box = np.s_[top : top + size, left : left + size]
        put_picture(fig, faded(item.image[box]), (size, size), panel)
        strokes = segments(label_of(item)[box], np.ones((size, size), bool), size // 3)
        put_strokes(fig, strokes, MEANINGS["label"], 3, panel)
    return fig


def two_means(first: float, second: float) -> Figure:
    """Two directions in degrees, and the answer that is best for both under each loss."""
    doubled = np.exp(2j * np.radians([first, second])).mean()
    angular = round(float(np.angle(doubled, deg=True)) / 2, 1) % 180
    squared = (first + second) / 2
    axis = {"visible": False, "range": [-1.05, 1.05], "constrain": "domain"}
    fig = figure(
        height=_HEIGHT - 80,
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        legend={"orientation": "v", "x": 1, "y": 0.5},
    )

    def draw(name: str, degrees: float, colour: str, *, length: float, width: int) -> None:
        ends = length * np.exp(1j * np.radians(degrees)) * np.array([-1, 1])
        label = f"{name} {degrees:g}°"
        line(fig, ends.real, ends.imag, label, colour, line_width=width, hoverinfo="name")

    draw("label", first, MEANINGS["label"], length=1, width=2)
    draw("label", second, MEANINGS["label"], length=1, width=2)
    draw("the plain average,", squared, GREY, length=0.6, width=10)
    draw("the angular loss answers", angular, ORANGE, length=0.8, width=5)
    return fig


def field_and_map(image: Array, result: LocalityMap) -> Figure:
    """A random image with its central patch, beside how alike every other patch is to that one."""
    size, values, worth = result.similarity.patch_size, result.values, result.independent_parts
    titles = [
        f"Its {result.n_parts:,} patches are worth<br>{worth:,.0f} independent ones",
        "Each place's likeness<br>to the blue patch",
    ]
    fig = panels([image.shape] * 2, titles, height=_HEIGHT - 60)
    put_picture(fig, data_uri(image), image.shape)
    put_picture(fig, data_uri(coloured(values / values.max(), "Purples")), image.shape, panel=1)
    corner = np.multiply(result.anchor, result.similarity.stride)
    for panel in range(2):
        put_strokes(fig, _outlines(corner[None], size), BLUE, 3, panel)
    return fig


def _outlines(corners: Array, size: int) -> Array:
    """`(4k, 4)` the sides of the squares at `corners (k, 2)`."""
    sides = size * np.array([(0, 0, 1, 0), (1, 0, 1, 1), (1, 1, 0, 1), (0, 1, 0, 0)])
    return (np.tile(corners[:, None, ::-1], 2) + sides - 0.5).reshape(-1, 4)


def layouts(
    source: Print, item: Print, outcomes: Mapping[str, tuple[Array, Array]], size: int
) -> Figure:
    """For each layout, the corners of its patches on `source`, and the angles that `item` gets."""
    titles = [
        title
        for layout, (_, angle) in outcomes.items()
        for title in (f"Patches {layout}", f"give an error of {_error(item, angle)}")
    ]
    fig = panels([item.image.shape] * len(titles), titles, columns=2, height=_HEIGHT + 160)
    for row, (corners, angle) in enumerate(outcomes.values()):
        put_picture(fig, faded(source.image), source.image.shape, 2 * row)
        put_strokes(fig, _outlines(corners, size), BLUE, 1.5, 2 * row)
        put_picture(fig, faded(item.image), item.image.shape, 2 * row + 1)
        _put_directions(fig, item, angle, "prediction", panel=2 * row + 1)
    fig.layout.meta["narrow"] = {"height": _HEIGHT + 100}
    return fig
