"""Telling a sparse label, whose NaN means "unlabelled", from one whose NaN marks the background."""

import numpy as np
from skimage import measure

from lsp.core.arrays import Array
from lsp.fingerprint.finder.finding import find_mask
from lsp.imaging.filters import blur
from lsp.imaging.foreground import foreground_mask

_SPARSE_SHARE = 0.25
_THIN_SIGMA = 4  # In pixels: a label that fills no neighbourhood this wide is strokes or dots.
_FILLED = 0.95


def covers_little(known: Array, mask: Array) -> bool:
    """Whether the `known` pixels are under a quarter of the `mask`."""
    return bool(np.count_nonzero(known & mask) < _SPARSE_SHARE * np.count_nonzero(mask))


def is_sparse(known: Array, pixels: Array) -> bool:
    """Whether a label that is `known` at these pixels leaves most of its print unlabelled."""
    if not known.any() or not covers_little(known, foreground_mask(pixels)):
        return False
    if blur(known, _THIN_SIGMA).max() < _FILLED:
        return True
    regions = measure.label(find_mask(pixels))
    touched = np.isin(regions, regions[known]) & (regions > 0)  # One print of a card may be whole.
    return covers_little(known, touched)
