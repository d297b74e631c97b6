"""The local ridge period: which wave across the predicted ridges answers best around each place."""

from functools import cache

import numpy as np

from lsp.core.angles import doubled, to_polar
from lsp.core.arrays import Array
from lsp.fingerprint.finder.finding import Finding, box_around
from lsp.fingerprint.finder.levels import shrink
from lsp.fingerprint.finder.period import USUAL_PERIOD
from lsp.imaging.filters import blur, pool, resize
from lsp.imaging.patches import gather

# The print is resized so that its mean period is one cell. Lengths are in pixels of that size.
_CELL = 6
_WINDOW = 30
_SIGMA_ACROSS, _SIGMA_ALONG = 6.0, 4.5
_FREQUENCIES = np.linspace(0.6, 1.6, 9)  # In cycles per mean period.
_N_DIRECTIONS = 36
_POOLING, _SMOOTHING = 1.2, 1.5  # In cells: of the waves' power, and of the frequency.
_PULL = 0.002  # The weight of the mean period, which prevails where no wave stands out.

# These two lengths are in ridge periods.
_SHADING_SIGMA = 0.6  # What survives this much blur is shading, not ridges.
_AMPLITUDE_SIGMA = 0.9
_FAINT_POWER = 0.02  # Ridges under this share of the print's mean power stay faint.


def even_contrast(pixels: Array, mask: Array, period: float) -> Array:
    """The ridges without their shading, at a mean power of 1, and 0 off the mask."""
    inside = mask.astype(np.float32)

    def local_mean(values: Array, sigma: float) -> Array:
        return blur(values * inside, sigma) / (blur(inside, sigma) + 1e-6)

    ridges = (pixels - local_mean(pixels, _SHADING_SIGMA * period)) * inside
    power = ridges * ridges
    floor = np.float32(_FAINT_POWER * power[mask].mean() + 1e-6)
    return ridges / np.sqrt(local_mean(power, _AMPLITUDE_SIGMA * period) + floor)


def local_periods(pixels: Array, angle: Array, found: Finding) -> Array:
    """`(H, W)` the pixels from one ridge to the next, and NaN off the mask."""
    periods = np.full(pixels.shape, np.nan, np.float32)
    for piece in found.by_scale():
        if piece.mask.any():
            box = box_around(piece.mask)
            own = np.ascontiguousarray(pixels[box], np.float32)
            cells = periods_in_cells(own, angle[box], piece.mask[box], piece.period or USUAL_PERIOD)
            np.copyto(periods[box], resize(cells, own.shape), where=piece.mask[box])
    return periods


def periods_in_cells(pixels: Array, angle: Array, mask: Array, mean_period: float) -> Array:
    """The period on a grid over the whole picture, with about one cell for each ridge."""
    grid = tuple(max(round(side / mean_period), 1) for side in pixels.shape)
    shape = _CELL * grid[0], _CELL * grid[1]
    step = max(int(mean_period / _CELL), 1)
    inside = resize(mask[::step, ::step], shape) > 0.5
    cover = pool(inside.astype(np.float32), _CELL)
    if not inside.any():
        return np.full(grid, mean_period, np.float32)
    sparse = np.ascontiguousarray(angle[::step, ::step])
    (vectors,) = doubled(sparse.reshape(1, -1))
    direction, _ = to_polar(*(resize(own.reshape(sparse.shape), grid) for own in vectors))
    ridges = even_contrast(shrink(pixels, shape), inside, _CELL)
    power = np.stack([blur(own, _POOLING) for own in _power(ridges, direction, cover > 0)])

    # Under a Gaussian window a wave's log power is a parabola in the frequency.
    peak = power.argmax(axis=0)
    middle = np.clip(peak, 1, len(power) - 2)
    low, top, high = (
        np.log(np.take_along_axis(power, (middle + offset)[None], axis=0)[0] + 1e-12)
        for offset in (-1, 0, 1)
    )
    vertex = np.clip((high - low) / (2 * np.maximum(2 * top - low - high, 1e-3)), -1, 1)
    frequency = np.interp(middle + vertex, np.arange(len(power)), _FREQUENCIES)
    weight = cover * np.exp(top) * (peak == middle)
    weight /= weight.max() + 1e-12
    mean = (blur(weight * frequency, _SMOOTHING) + _PULL) / (blur(weight, _SMOOTHING) + _PULL)
    cell_size = np.sqrt(pixels.size / cover.size)
    return (cell_size / mean).astype(np.float32)


def _power(ridges: Array, direction: Array, used: Array) -> Array:
    """`(frequencies, rows, columns)` the power of the waves that cross each used cell's ridges."""
    padded = np.pad(ridges, (_WINDOW - _CELL) // 2)
    turns = np.rint(direction * (_N_DIRECTIONS / np.pi)).astype(int) % _N_DIRECTIONS
    power = np.zeros((len(_FREQUENCIES), *used.shape), np.float32)
    for turn in np.unique(turns[used]):
        rows, columns = np.nonzero(used & (turns == turn))
        windows = gather(padded, _CELL * (rows * padded.shape[1] + columns), _WINDOW)
        even, odd = _waves()[turn] @ windows.T
        power[:, rows, columns] = even * even + odd * odd
    return power


@cache
def _waves() -> Array:
    """`(directions, 2, frequencies, window²)` even and odd Gabor filters of one size."""
    y, x = np.indices((_WINDOW, _WINDOW)).reshape(2, -1) - (_WINDOW - 1) / 2
    angle = np.arange(_N_DIRECTIONS)[:, None, None] * np.pi / _N_DIRECTIONS
    across = x * np.sin(angle) + y * np.cos(angle)
    along = x * np.cos(angle) - y * np.sin(angle)
    bell = np.exp(-0.5 * ((across / _SIGMA_ACROSS) ** 2 + (along / _SIGMA_ALONG) ** 2))
    phase = 2 * np.pi * _FREQUENCIES[:, None] * across / _CELL
    return np.stack([bell * np.cos(phase), bell * np.sin(phase)], axis=1).astype(np.float32)
