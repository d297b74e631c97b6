"""Ridges on a plain background, where the gradient mask says where they are."""

from functools import cached_property

import numpy as np
from scipy import ndimage
from skimage import measure, morphology

from lsp.core.arrays import Array
from lsp.fingerprint.finder.levels import (
    CELL,
    RIDGE_RINGS,
    RINGS,
    WORKING_PERIOD,
    local_spectra,
    shrink,
)
from lsp.fingerprint.finder.period import USUAL_PERIOD, is_usual
from lsp.fingerprint.finder.search import Detection
from lsp.imaging.filters import blur, pool, resize, resize_mask
from lsp.imaging.foreground import foreground_mask

_RIM = morphology.disk(2)  # In cells of a level: about three ridges.
_EXPLAINED_SHARE = 0.92
_COVERED_SHARE = 0.6
_FILLING_VOTE = 0.6
_CLEAR_VOTE = 0.75


class GradientMask:
    """The gradient mask of a picture, drawn at the usual period and compared on a level's cells."""

    def __init__(self, pixels: Array, period: float, grid: tuple[int, int]) -> None:
        self.shape = pixels.shape
        if not is_usual(period):
            height, width = (max(round(side * USUAL_PERIOD / period), 1) for side in pixels.shape)
            pixels = shrink(pixels, (height, width))
        self._drawn = foreground_mask(pixels)
        self._cells = resize(pool(self._drawn.astype(np.float32), 4), grid) > 0.5

    @cached_property
    def mask(self) -> Array:
        """`(H, W)` the mask at the picture's own size."""
        if self._drawn.shape == self.shape:
            return self._drawn
        return resize_mask(self._drawn, self.shape)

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


_LEAST_WAVE_SHARE = 0.3
_FEWEST_RIDGES = 4.5  # Along the side of a square as large as the mask.
_MOST_RIDGES = 22  # Across the mask. Of a wider one, the classifier is the better judge.
_LEAST_PLAIN_VOTE = 0.22
_BLANK = 0.25  # Of the mean gradient.
_SPILL = 3  # The gradient mask reaches about this many of a level's pixels beyond an outline.


def plain_waves(pixels: Array, detection: Detection) -> Array:
    """`(H, W)` the gradient mask if one wave of the detection's period fills it, or else nothing.

    The classifier judges by wide surroundings, which a narrow swipe or a scrap of a print lacks.
    """
    level = detection.level
    mask = GradientMask(pixels, level.period, level.grid).mask
    slope = blur(np.hypot(*np.gradient(level.pixels)), sigma=2)
    inside = (resize(mask, slope.shape) > 0.5) & (slope > _BLANK * slope.mean())
    cells = pool(inside.astype(np.float32), CELL) > 0.5
    half_width = ndimage.distance_transform_cdt(np.pad(inside, 1)).max() / WORKING_PERIOD
    is_too_small = mask.sum() < (_FEWEST_RIDGES * level.period) ** 2 or not cells.any()
    if is_too_small or 2 * half_width > _MOST_RIDGES:
        return np.zeros_like(mask)
    # The outline is an edge far stronger than the ridges, so the contrast is evened inside it.
    inner = ndimage.binary_erosion(inside, iterations=_SPILL, border_value=1).astype(np.float32)
    cover = blur(inner, WORKING_PERIOD / 2) + np.float32(1e-6)
    detail = (level.pixels - blur(level.pixels * inner, WORKING_PERIOD / 2) / cover) * inner
    power = local_spectra(detail) * np.square(RINGS, dtype=np.float32)[:, None, None]
    ridges = power[:, RIDGE_RINGS].sum(axis=1)
    strongest = sum(np.roll(ridges, turn, axis=1) for turn in (-1, 0, 1))
    share = np.median((np.max(strongest, axis=1) / (power.sum(axis=(1, 2)) + 1e-12))[cells])
    is_wavy = share >= _LEAST_WAVE_SHARE and detection.waves[cells].mean() >= _LEAST_PLAIN_VOTE
    return resize_mask(inner, mask.shape) & is_wavy
