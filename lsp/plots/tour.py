"""The figures that only the guided tour needs."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.fingerprint.comparison.methods import METHODS
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.metrics import score
from lsp.plots.explain import patch_gallery
from lsp.plots.orientation import put_patch_grid, side_by_side
from lsp.plots.pictures import faded, panels, put_picture
from lsp.plots.style import BLUE, GREY, ORANGE, Figure, figure, line

_HEIGHT = 340
_SEARCH_STEP = 4  # Pixels between the places where a patch is looked for.
_SURROUNDINGS = 8  # Pixels around a patch that should have its direction too.


def parts(image: Array, size: int) -> Figure:
    """A print under a grid of patches that overlap by half."""
    fig = panels([image.shape], height=_HEIGHT)
    put_picture(fig, faded(image), image.shape)
    put_patch_grid(fig, image.shape, size, size // 2)
    return fig


def same_direction(prints: Sequence[Print], degrees: float, size: int = 28) -> Figure:
    """From each print, the patch whose label is most nearly this direction throughout."""
    window = (size + 2 * _SURROUNDINGS) // _SEARCH_STEP
    patches = []
    for item in prints:
        thinned = item.label[::_SEARCH_STEP, ::_SEARCH_STEP]
        gaps = np.abs(angle_difference(thinned, np.radians(degrees)))
        mean_gaps = sliding_window_view(gaps, (window, window)).mean(axis=(2, 3))
        best = np.unravel_index(np.nanargmin(mean_gaps), mean_gaps.shape)
        top, left = (_SEARCH_STEP * int(place) + _SURROUNDINGS for place in best)
        box = np.s_[top : top + size, left : left + size]
        title = f"{item.name.removeprefix('sample:')}<br>at ({left}, {top})"
        patches.append((title, item.image[box], item.label[box]))
    return patch_gallery(patches, columns=3, height=_HEIGHT)


def two_means(first: float, second: float) -> Figure:
    """Two directions in degrees, and the answer that is best for both under each loss."""
    doubled = np.exp(2j * np.radians([first, second])).mean()
    angular = round(float(np.angle(doubled, deg=True)) / 2, 1) % 180
    squared = (first + second) / 2
    axis = {"visible": False, "range": [-1.05, 1.05], "constrain": "domain"}
    fig = figure(
        height=_HEIGHT,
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
        f"{METHODS[method].title}: {score(angle, item.label, item.mask).sin2:.2f}": angle
        for method, angle in fields.items()
    }
    return side_by_side(item.image, titled, item.mask, columns=2, height=520)
