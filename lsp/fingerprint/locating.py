"""Where the print is in an image, and how far apart its ridges are. `locate` decides both."""

from dataclasses import replace

import numpy as np
from skimage import measure

from lsp.core.arrays import Array
from lsp.core.threads import Progress, silent
from lsp.fingerprint.corrections import Corrections
from lsp.fingerprint.finder.finding import Finding, find_period, find_print
from lsp.fingerprint.finder.period import ridge_period
from lsp.fingerprint.prints import FINDER, GRADIENT, WHOLE, Print
from lsp.fingerprint.sobel import sobel_orientation
from lsp.imaging.filters import blur
from lsp.imaging.foreground import foreground_mask, gradient_mask
from lsp.io.pixels import in_full_contrast

FORMAT_1, FORMAT_2 = "format1", "format2"
FOREGROUNDS = (FINDER, GRADIENT, FORMAT_1)
"""The ways in which a model can find a print."""
BY_RIDGES = (FINDER, FORMAT_2, WHOLE)
"""The ways that measure the ridge period too."""

_SPARSE_SHARE = 0.25
_THIN_SIGMA = 4  # In pixels: a label that fills no neighbourhood this wide is strokes or dots.
_FILLED = 0.95
_CORE_LEVEL = 0.865  # A blurred region exceeds this from about 1.1 σ inside its outline.
_GAP_SIGMA = 1.6
_LINE_SIGMA = 3.0


def locate(
    pixels: Array,
    way: str,
    *,
    mask: Array | None = None,
    period: float | None = None,
    needs_period: bool = False,
    progress: Progress = silent,
) -> Finding:
    """Fill in the `mask` and the `period` that the caller does not know.

    Args:
        way: one of the `FOREGROUNDS` or of `BY_RIDGES`.
        needs_period: the gradient masks have no period unless one is needed.
    """
    pixels = in_full_contrast(pixels)
    if mask is None and way in (FINDER, FORMAT_2):
        return find_print(pixels, period=period, progress=progress, thorough=way == FINDER)
    if mask is None and way == WHOLE:
        mask = np.ones(pixels.shape, bool)
    elif mask is None:
        mask = foreground_mask(pixels) if way == GRADIENT else _format_1_mask(pixels)
    if way in BY_RIDGES:
        return Finding(mask, period or find_period(pixels, mask, progress=progress))
    return Finding(mask, (period or ridge_period(pixels)) if needs_period else None)


def finding_of(
    item: Print, way: str = "", *, period: float | None = None, progress: Progress = silent
) -> Finding:
    """`locate` for a print, in its own way unless another is given. It is kept with the print."""
    way = way or item.masks
    found = item.shared(
        ("finding", way, period),
        lambda: locate(item.image, way, mask=item.given_mask, period=period, progress=progress),
    )
    if not item.corrections.paints:
        return found
    return item.unstroked.once(
        ("finding", way, period),
        lambda: under_paint(
            replace(found, period=found.period or period),
            item.corrections,
            item.image,
            way,
            progress,
        ),
    )


def under_paint(
    found: Finding, corrections: Corrections, pixels: Array, way: str, progress: Progress = silent
) -> Finding:
    """What was `found`, with the user's paint. If it has no period, that is measured again."""
    mask = corrections.painted(found.mask)
    period = found.period or locate(pixels, way, mask=mask, progress=progress).period
    return replace(found, mask=mask, period=period)


def mask_of(item: Print) -> Array:
    """`(H, W)` where a print is learned from and scored.

    That is its label's foreground if the label marks one, and otherwise what is found, with all of
    a sparse label. The corrections' paint has the last word.
    """
    if item.given_mask is not None:
        return item.corrections.painted(item.given_mask)
    if item.given is None:
        return finding_of(item).mask
    label = item.given

    def draw() -> Array:
        known = ~np.isnan(label)
        if has_own_mask(item):
            return item.corrections.painted(known)
        found = finding_of(item).mask
        return found if known.all() else item.corrections.painted(found | known)

    return item.once("mask", draw)


def period_of(item: Print) -> float | None:
    """The ridge period in pixels, if the print is read in a way that measures it."""
    return finding_of(item).period if item.masks in (FINDER, WHOLE) else None


def sobel_of(item: Print) -> Array:
    """`(H, W)` Sobel's field of a print, allowing for its ridge period."""
    period = period_of(item)
    return item.shared(("sobel", period), lambda: sobel_orientation(item.image, period=period))


def has_own_mask(item: Print) -> bool:
    """Whether the print's label marks a background. A sparse one does not."""
    if item.given is None:
        return False
    label = item.given

    def marks_background() -> bool:
        known = ~np.isnan(label)
        may_be_sparse = item.label_source != "exact"
        return not known.all() and not (may_be_sparse and _is_sparse(known, item.image))

    return item.shared("own mask", marks_background)


def covers_little(known: Array, mask: Array) -> bool:
    """Whether the `known` pixels are under a quarter of the `mask`."""
    return bool(np.count_nonzero(known & mask) < _SPARSE_SHARE * np.count_nonzero(mask))


def _is_sparse(known: Array, pixels: Array) -> bool:
    """Whether a label's NaN means "unlabelled", because it leaves out most of its print."""
    if not known.any() or not covers_little(known, foreground_mask(pixels)):
        return False
    if blur(known, _THIN_SIGMA).max() < _FILLED:
        return True
    regions = measure.label(find_print(pixels).mask)
    touched = np.isin(regions, regions[known]) & (regions > 0)  # One print of a card may be whole.
    return covers_little(known, touched)


def _format_1_mask(pixels: Array) -> Array:
    """The gradient mask, with the rounded closing and opening that models of format 1 expect."""

    def shrink(cells: Array, sigma: float) -> Array:
        return blur(cells, sigma) > _CORE_LEVEL

    def grow(cells: Array, sigma: float) -> Array:
        return ~shrink(~cells, sigma)

    return gradient_mask(
        pixels,
        close_gaps=lambda cells: shrink(grow(cells, _GAP_SIGMA), _GAP_SIGMA),
        drop_lines=lambda cells: grow(shrink(cells, _LINE_SIGMA), _LINE_SIGMA),
    )
