"""Prints on a plain background, whose outline the gradient mask draws best."""

from functools import cached_property

import numpy as np
from skimage import measure, morphology

from lsp.core.arrays import Array
from lsp.fingerprint.finder.levels import shrink
from lsp.fingerprint.finder.period import USUAL_PERIOD, is_usual
from lsp.imaging.filters import pool, resize
from lsp.imaging.foreground import foreground_mask

_RIM = morphology.disk(2)  # In cells of a level: about three ridges.
_EXPLAINED_SHARE = 0.92
_COVERED_SHARE = 0.6
_FILLING_VOTE = 0.6
_CLEAR_VOTE = 0.75


class GradientMask:
    """The gradient mask of a picture, drawn at the usual period and compared on a level's cells."""

    def __init__(self, pixels: Array, period: float, grid: tuple[int, int]) -> None:
        self._shape = pixels.shape
        if not is_usual(period):
            height, width = (max(round(side * USUAL_PERIOD / period), 1) for side in pixels.shape)
            pixels = shrink(pixels, (height, width))
        self._drawn = foreground_mask(pixels)
        self._cells = resize(pool(self._drawn.astype(np.float32), 4), grid) > 0.5

    @cached_property
    def mask(self) -> Array:
        """`(H, W)` the mask at the picture's own size."""
        if self._drawn.shape == self._shape:
            return self._drawn
        return resize(self._drawn, self._shape) > 0.5

    def is_explained_by(self, ridges: Array) -> bool:
        """Whether it holds hardly anything but these cells of `ridges` and their rim."""
        near = morphology.dilation(ridges, _RIM)
        return bool(self._cells.any() and near[self._cells].mean() >= _EXPLAINED_SHARE)

    def is_filled_with(self, votes: Array) -> bool:
        """Whether these `votes` for the cells are fair all over it, and clear somewhere."""
        inside = votes[self._cells]
        return bool(inside.size and inside.mean() >= _FILLING_VOTE and inside.max() >= _CLEAR_VOTE)

    def misses(self, ridges: Array) -> Array:
        """The regions of `ridges` that it mostly leaves out, such as faint or small prints."""
        regions = measure.label(ridges, connectivity=1)
        covered = np.bincount(regions.ravel(), self._cells.ravel())
        return ridges & (covered < _COVERED_SHARE * np.bincount(regions.ravel()))[regions]
