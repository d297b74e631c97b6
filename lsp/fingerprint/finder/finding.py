"""Find the prints in a picture: their mask and their ridge period, or that there are none.

1. Look for ridges at the likeliest period, and if that does not settle it, at all (`search`).
2. Measure the period of the ridges that were seen (`period`).
3. Draw their outline: by the gradient mask if they are all there is, or else by how the cells
   around them resemble them (`outline`).
4. Look beside them for prints at other scales.

Ridges that are too straight or too few to be surely skin make a *doubtful* print.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from skimage import measure, morphology

from lsp.core import machine
from lsp.core.arrays import Array
from lsp.core.threads import Progress, bands, portion, silent, single_blas
from lsp.fingerprint.finder.classifiers import Classifiers, shipped_classifiers
from lsp.fingerprint.finder.outline import draw_outline
from lsp.fingerprint.finder.period import USUAL_PERIOD, padded_to_a_block, ridge_period
from lsp.fingerprint.finder.plain import plain_waves
from lsp.fingerprint.finder.search import (
    FAINT_SIGN,
    best_detection,
    bytes_to_search,
    detect_ridges,
    detection_beside,
)
from lsp.imaging.filters import pool, resize, resize_mask

_KEPT_MARGIN = 0.04  # Of a blank border, as a share of the picture.
_SEARCHING = 0.8  # Its share of the progress bar.
_LARGEST_SCRAP = 1_000_000  # In pixels. A larger picture is no swipe or scrap of a print.

# Another print is sought where enough cells off the mask have a fair share of its detail.
_SPARE_CELL = 1.0  # In ridge periods.
_SPARE_DETAIL = 0.3
_FEWEST_SPARE_CELLS = 40


@dataclass(frozen=True)
class Finding:
    """What the finder saw in a picture.

    Attributes:
        mask: `(H, W)` bool, true on ridges. It is empty if there is no print.
        period: the pixels from one ridge to the next, or `None` if there is no print.
        doubtful: whether what was found may not be a print.
        others: the prints within the `mask` that have another period.
    """

    mask: Array
    period: float | None
    doubtful: bool = False
    others: tuple["Finding", ...] = ()

    def by_scale(self) -> list["Finding"]:
        """The mask cut into pieces of one period each. The first has this finding's own."""
        rest, pieces = self.mask, []
        for other in self.others:
            if (piece := rest & other.mask).any():
                pieces.append(Finding(piece, other.period))
                rest = rest & ~piece
        return [Finding(rest, self.period), *pieces]


def find_print(
    pixels: Array,
    *,
    period: float | None = None,
    progress: Progress = silent,
    classifiers: Classifiers | None = None,
    thorough: bool = True,
) -> Finding:
    """Find the ridges in a picture.

    Args:
        pixels: `(H, W)` float32, with white at 1.
        period: the ridge period, if it is known. Ridges of that period are sought first, and it is
            the period of whatever is found.
        progress: called with the share done and a text. It may raise to cancel.
        classifiers: in place of those that come with the package.
        thorough: look for doubtful prints and other scales, and leave captions out.
    """
    classifiers = classifiers or shipped_classifiers()
    # A sensor's blank border is often half of the picture, and would be half of the work.
    box = box_around(pixels != pixels[0, 0], margin=round(_KEPT_MARGIN * max(pixels.shape)))

    def in_picture(found: Finding) -> Finding:
        mask = np.zeros(pixels.shape, bool)
        mask[box] = found.mask
        return replace(found, mask=mask, others=tuple(map(in_picture, found.others)))

    with machine.reserve(bytes_to_search(pixels.size)), single_blas():
        content = np.ascontiguousarray(pixels[box])
        found = _first_scale(content, period, classifiers, progress, thorough=thorough)
        if thorough and period is None and found.period and not found.doubtful:
            found = _with_other_scales(content, found, classifiers)
    return in_picture(found)


def _first_scale(
    pixels: Array,
    period: float | None,
    classifiers: Classifiers,
    progress: Progress,
    *,
    thorough: bool,
) -> Finding:
    searching = portion(progress, 0, _SEARCHING)
    detection = best_detection(pixels, classifiers.ridges, searching, expected=period)
    progress(_SEARCHING, "Drawing the print's outline")
    if (
        detection
        and (mask := draw_outline(pixels, detection, classifiers.outline, thorough=thorough)).any()
    ):
        return Finding(mask, period or detection.period, doubtful=not detection.core().any())
    if (
        thorough
        and pixels.size <= _LARGEST_SCRAP
        and (guess := period or ridge_period(padded_to_a_block(pixels)))
    ):
        mask = plain_waves(pixels, detect_ridges(pixels, guess, classifiers.ridges))
        if mask.any():
            return Finding(mask, guess, doubtful=True)
    return Finding(np.zeros(pixels.shape, bool), None)


def _with_other_scales(pixels: Array, found: Finding, classifiers: Classifiers) -> Finding:
    """Add the prints that lie beside those `found`, and are much coarser or finer."""
    period = found.period
    assert period is not None
    cell = max(round(_SPARE_CELL * period), 1)
    below, above = pixels[1:, 1:], pixels[:-1, :-1]
    every = bands(below.shape, multiple=cell)
    detail = np.concatenate([pool(np.abs(below[rows] - above[rows]), cell) for rows in every])
    taken = resize(pool(found.mask.astype(np.float32), cell), detail.shape) > 0.1
    if not taken.any():
        return found
    free = ~morphology.dilation(taken, morphology.disk(2))
    fair_detail = _SPARE_DETAIL * detail[taken].mean()

    def spare(other_period: float) -> Array:
        """The free cells that have enough detail to hold ridges of this period."""
        return free & (detail > fair_detail * max(period / other_period, 1) ** 0.5)

    def has_room(other_period: float) -> bool:
        needed = _FEWEST_SPARE_CELLS * max(other_period / period, 1) ** 2
        return bool(np.count_nonzero(spare(other_period)) >= needed)

    if not has_room(period):
        return found
    box = box_around(resize_mask(spare(period), pixels.shape), margin=2 * cell)
    within = resize_mask(free, pixels.shape)[box]
    rest = np.ascontiguousarray(pixels[box])
    detection = detection_beside(rest, period, classifiers.ridges, within=within, has_room=has_room)
    if detection is None:
        return found
    mask = np.zeros(pixels.shape, bool)
    mask[box] = draw_outline(rest, detection, classifiers.outline)
    other = Finding(mask & ~found.mask, detection.period)
    if not other.mask.any():
        return found
    more = _with_other_scales(pixels, Finding(found.mask | mask, other.period), classifiers)
    return replace(found, mask=more.mask, others=(other, *more.others))


def find_period(pixels: Array, mask: Array, *, progress: Progress = silent) -> float | None:
    """The period of the ridges within `mask`, or `None` if none are seen there.

    The caller vouches for the place, so less evidence will do than `find_print` needs.
    """
    if not mask.any():
        return None
    box = box_around(mask)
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


def with_period(found: Finding, pixels: Array) -> Finding:
    """`found` with its own period, or else the one that is measured, or else the usual one."""
    if found.period:
        return found
    measured = find_period(pixels.astype(np.float32, copy=False), found.mask)
    return replace(found, period=measured or USUAL_PERIOD)


def box_around(mask: Array, margin: int = 0) -> tuple[slice, slice]:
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


class Region(NamedTuple):
    """One print: the `edges` of a box around it, its `mask` in that box, and its `period`."""

    edges: Edges
    mask: Array
    period: float


def print_regions(found: Finding) -> list[Region]:
    """Each piece of the mask that is large enough to be a print, or else the largest one.

    They come in reading order.
    """
    regions, areas = {}, {}
    for scale in found.by_scale():
        period, pieces = scale.period or USUAL_PERIOD, measure.label(scale.mask)
        for piece in measure.regionprops(pieces):
            top, left, bottom, right = edges = _widened(piece.bbox, round(_MARGIN * period), pieces)
            regions[edges] = Region(edges, pieces[top:bottom, left:right] == piece.label, period)
            areas[edges] = piece.area / period**2
    least = min(_SMALLEST_SIDE**2, max(areas.values(), default=0))
    return [regions[box] for box in _in_reading_order([e for e in areas if areas[e] >= least])]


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
