"""Find the prints in a picture: their mask and their ridge period, or that there are none.

1. Look for ridges at the likeliest period, and if that does not settle it, at all (`search`).
2. Measure the period of the ridges that were seen (`period`).
3. Draw their outline: by the gradient mask if they are all there is, or else by how the cells
   around them resemble them (`outline`).
"""

from dataclasses import dataclass

import numpy as np
from skimage import measure

from lsp.core import machine
from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion, silent, single_blas
from lsp.fingerprint.finder.classifiers import Classifiers, shipped_classifiers
from lsp.fingerprint.finder.outline import draw_outline
from lsp.fingerprint.finder.period import USUAL_PERIOD
from lsp.fingerprint.finder.search import FAINT_SIGN, best_detection, bytes_to_search
from lsp.imaging.filters import resize

_KEPT_MARGIN = 0.04  # Of a blank border, as a share of the picture.
_SEARCHING = 0.8  # Its share of the progress bar.


@dataclass(frozen=True)
class Finding:
    """What the finder saw in a picture.

    Attributes:
        mask: `(H, W)` bool, true on ridges. It is empty if there is no print.
        period: the pixels from one ridge to the next, or `None` if there is no print.
    """

    mask: Array
    period: float | None


def find_print(
    pixels: Array,
    *,
    period: float | None = None,
    progress: Progress = silent,
    classifiers: Classifiers | None = None,
) -> Finding:
    """Find the ridges in a picture.

    Args:
        pixels: `(H, W)` float32, with white at 1.
        period: the ridge period, if it is known. Ridges of that period are sought first, and it is
            the period of whatever is found.
        progress: called with the share done and a text. It may raise to cancel.
        classifiers: in place of those that come with the package.
    """
    classifiers = classifiers or shipped_classifiers()
    mask = np.zeros(pixels.shape, bool)
    # A sensor's blank border is often half of the picture, and would be half of the work.
    box = _box_around(pixels != pixels[0, 0], margin=round(_KEPT_MARGIN * max(pixels.shape)))
    with machine.reserve(bytes_to_search(pixels.size)), single_blas():
        content = np.ascontiguousarray(pixels[box])
        searching = portion(progress, 0, _SEARCHING)
        detection = best_detection(content, classifiers.ridges, searching, expected=period)
        if detection is None:
            return Finding(mask, None)
        progress(_SEARCHING, "Drawing the print's outline")
        mask[box] = draw_outline(content, detection, classifiers.outline)
    return Finding(mask, (period or detection.period) if mask.any() else None)


def find_period(pixels: Array, mask: Array, *, progress: Progress = silent) -> float | None:
    """The period of the ridges within `mask`, or `None` if none are seen there.

    The caller vouches for the place, so less evidence will do than `find_print` needs.
    """
    if not mask.any():
        return None
    box = _box_around(mask)
    with machine.reserve(bytes_to_search(pixels[box].size)), single_blas():
        detection = best_detection(
            np.ascontiguousarray(pixels[box]),
            shipped_classifiers().ridges,
            progress,
            within=mask[box],
        )
        if detection is None:
            return None
        inside = resize(mask[box], detection.level.grid) > 0.5
        filled = np.count_nonzero(detection.wavy) > np.count_nonzero(inside) / 2
        return detection.period if filled or detection.strength >= FAINT_SIGN else None


def _box_around(mask: Array, margin: int = 0) -> tuple[slice, slice]:
    """The rows and the columns that hold `mask` with a `margin`; all of them if it is empty."""

    def span(axis: int) -> slice:
        occupied = np.flatnonzero(mask.any(axis=axis))
        if not occupied.size:
            return slice(None)
        return slice(max(occupied[0] - margin, 0), occupied[-1] + 1 + margin)

    return span(axis=1), span(axis=0)


# Lengths are in ridge periods.
_MARGIN = 1.5
_SMALLEST_SIDE = 6

Edges = tuple[int, int, int, int]
"""A box's top, left, bottom and right. It ends before the last two."""


def print_regions(found: Finding) -> list[Edges]:
    """A box for each piece of the mask that is large enough to be a print, in reading order."""
    period = found.period or USUAL_PERIOD
    pieces = measure.regionprops(measure.label(found.mask))
    large = [piece for piece in pieces if piece.area >= (_SMALLEST_SIDE * period) ** 2]
    return _in_reading_order([_widened(p.bbox, round(_MARGIN * period), found.mask) for p in large])


def _widened(edges: Edges, margin: int, mask: Array) -> Edges:
    top, left, bottom, right = edges
    height, width = mask.shape
    return (
        max(top - margin, 0),
        max(left - margin, 0),
        min(bottom + margin, height),
        min(right + margin, width),
    )


def _in_reading_order(boxes: list[Edges]) -> list[Edges]:
    """A row is the highest box that is left, and all whose middle is above its bottom."""
    ordered: list[Edges] = []
    while left_over := sorted(box for box in boxes if box not in ordered):
        _, _, row_bottom, _ = left_over[0]
        row = [box for box in left_over if (box[0] + box[2]) / 2 < row_bottom]
        ordered += sorted(row, key=lambda box: box[1])
    return ordered
