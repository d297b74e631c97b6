"""Ridges that grow along a flow.

They spread from scattered seeds under repeated oriented filtering, as in Cappelli's SFinGe, and
minutiae appear where the growing fronts meet. Lengths are in steps of the grid that they grow on.
"""

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit

GRID_PERIOD = 4.5
"""The ridge period that the filter is sized for."""

_REACH = 5  # Of the filter, along each axis.
_SQUARED_RADIUS = 29  # The filter is cut to a disc.
_ENVELOPE = 2.3  # The standard deviation of the filter's bell.
_SEED_SHARE = 0.0012
_SEED_NOISE = 1e-4  # Ridges start from this where no seed is near.
_ROUNDS = 36
_AMPLIFICATION = 2.5


def grow_ridges(angle: Array, period: Array, rng: np.random.Generator) -> Array:
    """`(H, W)` a wave of amplitude about 1 along `angle`, for a `period` near `GRID_PERIOD`."""
    dy, dx = _half_disc()
    down, right = (steps.astype(np.float32)[:, None, None] for steps in (dy, dx))
    across_ridges = right * np.sin(angle) + down * np.cos(angle)
    wave = np.cos(across_ridges * (np.float32(2 * np.pi) / period))
    bell = np.exp(-(down**2 + right**2) / np.float32(2 * _ENVELOPE**2))
    # The filter ignores flat ink, and passes its own wave unchanged. Each tap but the central
    # one, where the bell and the wave are 1, counts twice.
    offset = (1 + 2 * (bell * wave).sum(axis=0)) / (1 + 2 * bell.sum())
    gain = 1 / (1 - offset + 2 * (bell * (wave - offset) * wave).sum(axis=0))
    central_tap = (1 - offset) * gain
    taps = bell * (wave - offset) * gain

    seeds = (rng.random(angle.shape) < _SEED_SHARE) * rng.choice([-1.0, 1.0], angle.shape)
    seeds += _SEED_NOISE * rng.standard_normal(angle.shape)
    state = np.pad(seeds.astype(np.float32), _REACH)
    return iterate_filter(state, central_tap, taps, dy, dx, _ROUNDS)


def _half_disc() -> tuple[Array, Array]:
    """The steps down and to the right of one tap out of each opposite pair."""
    dy, dx = np.mgrid[0 : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1)
    kept = ((dy > 0) | (dx > 0)) & (dy**2 + dx**2 <= _SQUARED_RADIUS)
    return dy[kept], dx[kept]


@jit
def iterate_filter(
    state: Array, own: Array, taps: Array, dy: Array, dx: Array, steps: int
) -> Array:
    """Filter the padded `state` with each pixel's own symmetric taps, amplify, clip and repeat.

    Returns the last response before it is clipped.
    """
    height, width = own.shape
    pad = (state.shape[0] - height) // 2
    response = np.empty((height, width), np.float32)
    for _ in range(steps):
        for i in range(height):
            out, centre, weight = response[i], state[i + pad, pad:], own[i]
            for j in range(width):
                out[j] = weight[j] * centre[j]
            for t in range(dy.size):
                ahead = state[i + pad + dy[t], pad + dx[t] :]
                behind = state[i + pad - dy[t], pad - dx[t] :]
                weight = taps[t, i]
                for j in range(width):
                    out[j] += weight[j] * (ahead[j] + behind[j])
        for i in range(height):
            out, centre = response[i], state[i + pad, pad:]
            for j in range(width):
                amplified = np.float32(_AMPLIFICATION) * out[j]
                centre[j] = min(max(amplified, np.float32(-1)), np.float32(1))
    return response
