"""The flow of ridges in the five classes of fingerprint, and ridges grown along it.

The flow is Sherlock and Monro's zero-pole model, bent over the fingertip and warped at random.
Ridges grow from scattered seeds under repeated oriented filtering, as in Cappelli's SFinGe, and
minutiae appear where the growing fronts meet.
"""

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit
from lsp.imaging.filters import smooth_noise

PATTERNS = ("arch", "tented-arch", "left-loop", "right-loop", "whorl")
_REACH = 5


def _singular_points(pattern: str, rng: np.random.Generator) -> tuple[list[complex], list[complex]]:
    """Cores and deltas, in ridge periods from the finger's centre, y pointing up."""
    u = rng.uniform
    core = complex(u(-1.5, 1.5), u(0, 4))
    if pattern == "arch":
        return [], []
    if pattern == "tented-arch":
        return [core], [core + complex(u(-0.7, 0.7), -u(5, 10))]
    if pattern == "whorl":
        other = core - 1j * u(0.5, 5) * np.exp(1j * u(-0.8, 0.8))
        return [core, other], [core + complex(side * u(8, 15), -u(9, 16)) for side in (-1, 1)]
    side = 1 if pattern == "left-loop" else -1  # A left loop opens to the left of its delta.
    return [core], [core + complex(side * u(5, 13), -u(6, 15))]


def ridge_flow(pattern: str, z: Array, period: float, rng: np.random.Generator) -> Array:
    """Ridge angles, not wrapped, at the points `z (H, W)` of the finger's own complex plane.

    `z` is in ridge periods, and `period` says how many grid steps one of them is.
    """
    cores, deltas = _singular_points(pattern, rng)
    x, y = z.real, z.imag
    if cores:
        angle = (
            sum(np.angle(z - c) - np.angle(z - d) for c, d in zip(cores, deltas, strict=True)) / 2
        )
        rise = rng.uniform(0.1, 0.5) / (1 + np.exp(-(y - 4) / 5))
        angle -= rise * np.tanh(x / 10)
    else:
        width = rng.uniform(5, 8) + 0.4 * np.logaddexp(0, y + 4)
        height = rng.uniform(1.2, 2.2) / (1 + np.exp(-(y + rng.uniform(3, 8)) / 3))
        slope = (x - rng.uniform(-2, 2)) / width
        angle = -np.arctan(height * slope * np.exp(-(slope**2) / 2))
    angle += rng.uniform(0.04, 0.16) * smooth_noise(z.shape, 6 * period, rng)
    angle += rng.uniform(0.01, 0.05) * smooth_noise(z.shape, 2 * period, rng)
    return np.asarray(angle, np.float32)


def grow_ridges(angle: Array, period: Array, rng: np.random.Generator) -> Array:
    """`(H, W)` a wave of amplitude about 1 along `angle`, for a `period` of about 4.5 steps."""
    dy, dx = np.mgrid[0 : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1)
    half = ((dy > 0) | (dx > 0)) & (dy**2 + dx**2 <= _REACH**2 + 4)
    dy, dx = dy[half], dx[half]
    down, right = (d.astype(np.float32)[:, None, None] for d in (dy, dx))
    wave = np.cos((right * np.sin(angle) + down * np.cos(angle)) * (np.float32(2 * np.pi) / period))
    bell = np.exp(-(down**2 + right**2) / np.float32(2 * 2.3**2))
    offset = (1 + 2 * (bell * wave).sum(axis=0)) / (1 + 2 * bell.sum())  # No response to flat ink.
    gain = 1 / (1 - offset + 2 * (bell * (wave - offset) * wave).sum(axis=0))
    seeds = (rng.random(angle.shape) < 0.0012) * rng.choice([-1.0, 1.0], angle.shape)
    seeds += 1e-4 * rng.standard_normal(angle.shape)
    taps = bell * (wave - offset) * gain
    return iterate_filter(
        np.pad(seeds.astype(np.float32), _REACH), (1 - offset) * gain, taps, dy, dx, 36
    )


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
                centre[j] = min(max(np.float32(2.5) * out[j], np.float32(-1)), np.float32(1))
    return response
