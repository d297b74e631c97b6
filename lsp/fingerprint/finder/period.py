"""The ridge period of a print, measured from its pixels."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from lsp.core.arrays import Array
from lsp.imaging.filters import pool
from lsp.imaging.patches import gather, hann_window
from lsp.io.pixels import as_image

_SIDE = 64
_BLOCKS = 24


def _peaks(level: Array) -> tuple[Array, Array]:
    """The period and the power of the strongest wave in each of the busiest blocks."""
    step = _SIDE // 2
    detail = np.abs(level[2:, 2:] - level[:-2, 2:]) + np.abs(level[2:, 2:] - level[2:, :-2])
    rows, columns = (side // step for side in level.shape)
    busy = pool(detail, step)[:rows, :columns]
    busy = np.minimum.reduce([busy[1:, 1:], busy[1:, :-1], busy[:-1, 1:], busy[:-1, :-1]])
    i, j = np.unravel_index(np.argsort(busy, axis=None)[-_BLOCKS:], busy.shape)
    patches = gather(level, step * (i * level.shape[1] + j), _SIDE)
    patches = (patches - patches.mean(axis=1, keepdims=True)) * hann_window(_SIDE)
    cycles = np.hypot(fft.fftfreq(_SIDE)[:, None], fft.rfftfreq(_SIDE)).ravel() * _SIDE
    band = (cycles >= 2.8) & (cycles <= 22)
    spectrum = fft.rfft2(patches.reshape(-1, _SIDE, _SIDE)).reshape(len(patches), -1)[:, band]
    # An edge's power falls as 1/f²; weighting by f keeps outlines and blotches from winning.
    power = np.abs(spectrum) ** 2 * cycles[band]
    return _SIDE / cycles[band][power.argmax(axis=1)], power.max(axis=1) / _BLOCKS


def ridge_period(image: ArrayLike) -> float | None:
    """Pixels from one ridge to the next; `None` for a blank image or one under 64×64.

    Blocks of the image, and of its halvings, vote with their strongest wave.
    """
    level, scale = as_image(image), 1
    octaves: list[float] = []
    weights: list[float] = []
    while min(level.shape) >= _SIDE:
        periods, power = _peaks(level)
        octaves.extend(np.log2(periods * scale))
        weights.extend(power**0.25)  # Damped, so that a few deep creases cannot outvote the ridges.
        level, scale = pool(level, 2), 2 * scale
    if max(weights, default=0) < 0.3:
        return None
    votes = np.array(octaves)
    support = np.exp(-0.5 * ((votes[:, None] - votes) / 0.25) ** 2) * weights
    return float(2 ** np.average(votes, weights=support[support.sum(axis=1).argmax()]))
