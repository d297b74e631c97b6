"""A picture resized so that ridges of one period come to the finder's own, and its spectra.

Such a *level* is judged in square cells, each by the spectrum of a window around it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lsp.core.arrays import Array
from lsp.core.threads import blocks, map_blocks
from lsp.imaging.filters import blur, pool, resize

WORKING_PERIOD = 5.0
"""The pixels from ridge to ridge in a level."""
CELL = 8
"""A level is judged in cells of this many pixels a side."""
LEAST_CELLS = 3
LEAST_CONTRAST = 1e-3  # A quarter of a grey level. Anything fainter is not stretched further.

_BACKGROUND_SIGMA = 2.5
_CONTRAST_SIGMA = 3.0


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


WINDOW = 32
RINGS = (2.0, 3.1, 4.2, 5.3, 6.4, 7.7, 9.4, 12.0)
"""Frequencies, in cycles per window. Ridges of the working period have 6.4."""
RIDGE_RINGS = slice(3, 6)
N_DIRECTIONS = 16

_HIGHEST = 13  # In cycles per window.
_CELLS_AT_ONCE = 512  # So that the Fourier coefficients stay in the processor's cache.
_LEAST_ROWS_AT_ONCE = 8  # Neighbouring bands both transform the three rows that they share.


def local_spectra(evened: Array) -> Array:
    """`(rows, rings, directions, columns)` the power of the waves around each cell.

    The Fourier transform of a window is separable, so it is two products of matrices.
    """
    rows, columns = (side // CELL for side in evened.shape)
    padded = np.pad(evened, (WINDOW - CELL) // 2)

    def power_of(band: slice) -> Array:
        strip = padded[CELL * band.start : CELL * (band.stop - 1) + WINDOW]
        pieces = sliding_window_view(strip, WINDOW, axis=1)[:, ::CELL].astype(np.complex64)
        across = (_waves(0) @ pieces.transpose(0, 2, 1)).reshape(len(strip), -1)
        stacks = sliding_window_view(across, WINDOW, axis=0)[::CELL].transpose(0, 2, 1)
        amplitude = np.abs(_waves(-_HIGHEST) @ stacks).reshape(len(stacks), -1, columns)
        return _polar_bins() @ np.square(amplitude, out=amplitude)

    bands = blocks(rows, max(_CELLS_AT_ONCE // columns, _LEAST_ROWS_AT_ONCE))
    power = np.concatenate(list(map_blocks(power_of, bands)))
    return power.reshape(rows, len(RINGS), N_DIRECTIONS, columns)


@cache
def _waves(lowest: int) -> Array:
    """`(frequencies, WINDOW)` complex waves under a Hann window, from `lowest` to `_HIGHEST`."""
    position = (np.arange(WINDOW) + 0.5) / WINDOW
    window = np.sin(np.pi * position) ** 2
    waves = window * np.exp(-2j * np.pi * np.outer(np.arange(lowest, _HIGHEST + 1), position))
    return (waves / np.sqrt(WINDOW * (window**2).sum())).astype(np.complex64)


@cache
def _polar_bins() -> Array:
    """`(rings · directions, frequencies)` the share of each frequency that goes to each bin."""
    down, across = np.mgrid[-_HIGHEST : _HIGHEST + 1, : _HIGHEST + 1].reshape(2, -1)
    rings = np.array(RINGS)[:, None, None]
    directions = np.pi * np.arange(N_DIRECTIONS)[:, None] / N_DIRECTIONS
    turn = (np.arctan2(down, across) - directions + np.pi / 2) % np.pi - np.pi / 2
    radial = (np.hypot(down, across) - rings) / np.maximum(0.09 * rings, 0.55)
    angular = turn / np.maximum(0.5 * np.pi / N_DIRECTIONS, 0.5 / rings)
    weights = np.exp(-0.5 * (radial**2 + angular**2))
    weights[weights < 1e-4] = 0  # Denormal numbers would stall the product.
    weights[..., across == 0] /= 2  # Only this column holds both of two opposite frequencies.
    weights /= weights.sum(axis=2, keepdims=True)
    return weights.reshape(-1, down.size).astype(np.float32)
