"""A picture resized so that ridges of one period come to the finder's own."""

from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.imaging.filters import blur, pool, resize

WORKING_PERIOD = 5.0
"""The pixels from ridge to ridge in a level."""
CELL = 8
"""A level is judged in cells of this many pixels a side."""
LEAST_CELLS = 3

_BACKGROUND_SIGMA = 2.5
_CONTRAST_SIGMA = 3.0
LEAST_CONTRAST = 1e-3  # A quarter of a grey level. Anything fainter is not stretched further.


@dataclass(frozen=True)
class Level:
    """One scale of a picture. Its sides are whole numbers of cells.

    Attributes:
        period: the ridge period, in the picture's pixels, that is `WORKING_PERIOD` here.
        pixels: `(h, w)` the resized picture.
        contrast: `(h, w)` the local RMS of its detail.
        evened: `(h, w)` that detail over its contrast. Faint ridges and black text are alike in it.
        finer: the picture at twice this resolution, or as it is if it has less.
    """

    period: float
    pixels: Array
    contrast: Array
    evened: Array
    finer: Array

    @property
    def grid(self) -> tuple[int, int]:
        """The number of rows and columns of cells."""
        height, width = self.pixels.shape
        return height // CELL, width // CELL


def level_of(pixels: Array, period: float) -> Level:
    """The level of `pixels` in which ridges `period` pixels apart are `WORKING_PERIOD` apart."""
    zoom = WORKING_PERIOD / period
    height, width = (CELL * max(round(side * zoom / CELL), LEAST_CELLS) for side in pixels.shape)
    finer = shrink(pixels, (2 * height, 2 * width)) if zoom < 0.45 else pixels
    resized = resize(finer, (height, width), sharp=True)
    detail = resized - blur(resized, _BACKGROUND_SIGMA)
    contrast = np.sqrt(blur(detail * detail, _CONTRAST_SIGMA)) + np.float32(LEAST_CONTRAST)
    true_zoom = np.sqrt(resized.size / pixels.size)
    return Level(float(WORKING_PERIOD / true_zoom), resized, contrast, detail / contrast, finer)


def shrink(pixels: Array, shape: tuple[int, int]) -> Array:
    """`resize`, but a much larger image is first averaged in blocks, which is far quicker."""
    block = int(min(pixels.shape[0] / shape[0], pixels.shape[1] / shape[1]) / 1.5)
    return resize(pool(pixels, block) if block > 1 else pixels, shape, sharp=True)
