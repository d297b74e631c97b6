"""The figures that only the guided tour needs."""

from collections.abc import Sequence

import numpy as np

from lsp.core.angles import angle_difference, to_polar
from lsp.core.arrays import Array
from lsp.fingerprint.data.prints import Print
from lsp.plots.explain import patch_gallery
from lsp.plots.orientation import put_patch_grid
from lsp.plots.pictures import faded, panels, put_picture
from lsp.plots.style import BLUE, GREY, ORANGE, Figure, figure, line


def parts(image: Array, size: int) -> Figure:
    """A print under a grid of patches that overlap by half."""
    fig = panels([image.shape], height=340)
    put_picture(fig, faded(image), image.shape)
    put_patch_grid(fig, image.shape, size, size // 2)
    return fig


def same_direction(prints: Sequence[Print], degrees: float, size: int = 28) -> Figure:
    """From each print, the patch whose label is most nearly this direction throughout."""
    patches = []
    for item in prints:
        off = np.abs(angle_difference(item.label[::4, ::4], np.radians(degrees)))
        windows = np.lib.stride_tricks.sliding_window_view(off, (size // 4 + 4,) * 2)
        fit = windows.mean(axis=(2, 3))
        top, left = (4 * int(at) + 8 for at in np.unravel_index(np.nanargmin(fit), fit.shape))
        box = np.s_[top : top + size, left : left + size]
        title = f"{item.name.removeprefix('sample:')}<br>at ({left}, {top})"
        patches.append((title, item.image[box], item.label[box]))
    return patch_gallery(patches, 3, 340)


def two_means(first: float, second: float) -> Figure:
    """Two directions in degrees, and the answer that is best for both under each loss."""
    doubled = np.radians([2 * first, 2 * second])
    angular = np.degrees(
        to_polar(*np.array([np.cos(doubled), np.sin(doubled)]).mean(1, keepdims=True))[0]
    )[0]
    angular, squared = round(angular, 1) % 180, (first + second) / 2
    axis = {"visible": False, "range": [-1.05, 1.05], "constrain": "domain"}
    fig = figure(
        height=340,
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        legend={"orientation": "v", "x": 1, "y": 0.5},
    )
    for degrees, name, colour, dash, reach in (
        (first, f"label {first:g}°", GREY, "solid", 1),
        (second, f"label {second:g}°", GREY, "solid", 1),
        (squared, f"squared loss answers {squared:g}°", ORANGE, "dash", 0.8),
        (angular, f"angular loss answers {angular:g}°", BLUE, "solid", 0.8),
    ):
        ends = reach * np.exp(1j * np.radians(degrees)) * np.array([-1, 1])
        line(
            fig,
            ends.real,
            ends.imag,
            name,
            colour,
            dash,
            line_width=2 if reach == 1 else 6,
            hoverinfo="name",
        )
    return fig
