"""The ridge period, measured from the spectra of blocks of a picture."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from lsp.core.arrays import Array
from lsp.core.threads import bands
from lsp.fingerprint.finder.levels import CELL, WORKING_PERIOD, Level
from lsp.imaging.filters import pool
from lsp.imaging.patches import gather, hann_window
from lsp.io.pixels import as_image

USUAL_PERIOD = 9.0
"""The pixels from ridge to ridge that the Sobel filter and the gradient mask are made for."""

_SHORTEST_USUAL, _LONGEST_USUAL = 7.0, 12.0

_SIDE = 64  # Of a block, in pixels.
_CYCLES = np.hypot(fft.fftfreq(_SIDE)[:, None], fft.rfftfreq(_SIDE)).ravel() * _SIDE
"""The cycles per block of each entry of a block's spectrum."""

_BUSIEST_BLOCKS = 24
_FEWEST_CYCLES, _MOST_CYCLES = 2.8, 22
_LEAST_WEIGHT = 0.3  # A picture in which no block's vote weighs this much is blank.
_VOTE_OCTAVES = 0.25  # Votes this close support one another.

_SURE_BLOCKS = 48
_SURE_SIDE = 32  # The blocks of `period_in` are this large, and are padded to `_SIDE`.
_LEVEL_OCTAVES = 0.8  # How far from a level's own period its ridges can be.


def is_usual(period: float) -> bool:
    """Whether ridges of this period suit what is made for `USUAL_PERIOD`, without resizing."""
    return _SHORTEST_USUAL <= period <= _LONGEST_USUAL


def period_in(level: Level, votes: Array) -> float:
    """The period, in the picture's pixels, of the ridges in the cells that have high `votes`."""
    sure = np.flatnonzero(votes >= votes.max() / 2)
    spread_out = sure[np.linspace(0, sure.size - 1, min(sure.size, _SURE_BLOCKS)).astype(int)]
    rows, columns = np.divmod(spread_out, votes.shape[1])
    padded = np.pad(level.evened, (_SURE_SIDE - CELL) // 2)
    blocks = gather(padded, CELL * (rows * padded.shape[1] + columns), _SURE_SIDE)
    blocks = (blocks * hann_window(_SURE_SIDE)).reshape(-1, _SURE_SIDE, _SURE_SIDE)
    octaves = np.log2(_SIDE / WORKING_PERIOD / np.maximum(_CYCLES, 1))
    band = np.abs(octaves) <= _LEVEL_OCTAVES
    spectra = fft.rfft2(blocks, s=(_SIDE, _SIDE)).reshape(len(blocks), -1)
    amplitudes = np.abs(spectra[:, band])
    peaks = octaves[band][amplitudes.argmax(axis=1)]
    # The period changes across a finger, and some blocks are noise: take the middle half.
    quarter = len(peaks) // 4
    middle = np.sort(peaks)[quarter : len(peaks) - quarter]
    return level.period * 2 ** float(middle.mean())


def ridge_period(image: ArrayLike) -> float | None:
    """The period of the strongest waves; `None` for a blank image or one under 64×64.

    Blocks of the image, and of its halvings, vote with their strongest wave. That is quick, and
    right for a print on a plain background. Among clutter it is no more than a guess.
    """
    halving, scale = as_image(image), 1
    octaves: list[float] = []
    weights: list[float] = []
    while min(halving.shape) >= _SIDE:
        periods, power = _strongest_waves(_busiest_blocks(halving))
        octaves.extend(np.log2(periods * scale))
        weights.extend(power**0.25)  # Damped, so that a few deep creases cannot outvote the ridges.
        halving, scale = pool(halving, 2), 2 * scale
    if max(weights, default=0) < _LEAST_WEIGHT:
        return None
    return 2 ** _consensus(np.array(octaves), np.array(weights, np.float64))


def padded_to_a_block(pixels: Array) -> Array:
    """A picture that is too narrow for `ridge_period`, widened with its mean grey."""
    gaps = [(gap // 2, gap - gap // 2) for gap in np.maximum(_SIDE - np.array(pixels.shape), 0)]
    return np.pad(pixels, gaps, constant_values=pixels.mean())


def _busiest_blocks(pixels: Array) -> Array:
    """`(n, _SIDE²)` the blocks whose quietest quarter has the most detail."""
    step = _SIDE // 2
    height, width = pixels.shape

    def detail(band: Array) -> Array:
        return np.abs(band[2:, 2:] - band[:-2, 2:]) + np.abs(band[2:, 2:] - band[2:, :-2])

    every = bands((height - 2, width), multiple=step)
    pooled = [pool(detail(pixels[rows.start : rows.stop + 2]), step) for rows in every]
    quarters = np.concatenate(pooled)[: height // step, : width // step]
    corners = [quarters[1:, 1:], quarters[1:, :-1], quarters[:-1, 1:], quarters[:-1, :-1]]
    quietest = np.minimum.reduce(corners)
    busiest = np.argsort(quietest, axis=None)[-_BUSIEST_BLOCKS:]
    rows, columns = np.unravel_index(busiest, quietest.shape)
    return gather(pixels, step * (rows * width + columns), _SIDE)


def _strongest_waves(blocks: Array) -> tuple[Array, Array]:
    """The period and the power of the strongest wave in each block."""
    blocks = (blocks - blocks.mean(axis=1, keepdims=True)) * hann_window(_SIDE)
    band = (_CYCLES >= _FEWEST_CYCLES) & (_CYCLES <= _MOST_CYCLES)
    spectra = fft.rfft2(blocks.reshape(-1, _SIDE, _SIDE)).reshape(len(blocks), -1)[:, band]
    # An edge's power falls as 1/f²; weighting by f keeps outlines and blotches from winning.
    power = np.abs(spectra) ** 2 * _CYCLES[band]
    return _SIDE / _CYCLES[band][power.argmax(axis=1)], power.max(axis=1) / _BUSIEST_BLOCKS


def _consensus(octaves: Array, weights: Array) -> float:
    """The mean of the votes near the one that has the most support."""
    support = np.exp(-0.5 * ((octaves[:, None] - octaves) / _VOTE_OCTAVES) ** 2) * weights
    return float(np.average(octaves, weights=support[support.sum(axis=1).argmax()]))
