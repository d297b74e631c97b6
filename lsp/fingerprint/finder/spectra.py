"""Local spectra: how much of each wave there is in the window around each cell of a level."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lsp.core.arrays import Array
from lsp.core.threads import blocks, map_blocks
from lsp.fingerprint.finder.levels import CELL

WINDOW = 32
RINGS = (2.0, 3.1, 4.2, 5.3, 6.4, 7.7, 9.4, 12.0)
"""Frequencies, in cycles per window. Ridges of the working period have 6.4."""
RIDGE_RINGS = slice(3, 6)
N_DIRECTIONS = 16

_HIGHEST = 13  # In cycles per window.
_CELLS_AT_ONCE = 512  # So that the Fourier coefficients stay in the processor's cache.
_LEAST_ROWS_AT_ONCE = 8  # Neighbouring bands both transform the three rows that they share.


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
