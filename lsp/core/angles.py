"""Directions in radians, for which θ and θ + π are the same.

Doubling the angle makes each direction one vector `(cos 2θ, sin 2θ)`, which can be averaged.
"""

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array, jit


def wrap_angle(angle: Array) -> Array:
    """Reduce to `[0, π)`. A plain remainder can round up to π itself."""
    wrapped = np.mod(angle, np.pi)
    wrapped[wrapped >= np.pi] = 0
    return wrapped


def angle_difference(a: ArrayLike, b: ArrayLike) -> Array:
    """`a − b`, wrapped to ±π/2."""
    difference = np.subtract(a, b)
    return difference - np.pi * np.rint(difference / np.pi)


def doubled(angles: Array) -> Array:
    """`(n, 2, l)` the vectors `(cos 2θ, sin 2θ)` of the `angles (n, l)`."""
    if angles.dtype == np.float32:
        return _doubled(np.ascontiguousarray(angles))
    return np.stack([np.cos(2 * angles), np.sin(2 * angles)], axis=1)


def to_polar(cosine: Array, sine: Array) -> tuple[Array, Array]:
    """The direction in `[0, π)` and the length of doubled-angle vectors."""
    if cosine.dtype != np.float32:
        return wrap_angle(np.arctan2(sine, cosine) / 2), np.hypot(cosine, sine)
    angle, length = _to_polar(cosine.ravel(), sine.ravel())
    return angle.reshape(cosine.shape), length.reshape(cosine.shape)


@jit
def _doubled(angles: Array) -> Array:
    """`(n, 2, l)` the cosine and sine of `2θ`, from the series of those of `θ` within ±π/2."""
    f = np.float32
    pairs = np.empty((angles.shape[0], 2, angles.shape[1]), np.float32)
    for p in range(angles.shape[0]):
        row, cosines, sines = angles[p], pairs[p, 0], pairs[p, 1]
        for j in range(row.size):
            t = row[j] - f(np.pi) * np.floor(row[j] * f(1 / np.pi) + f(0.5))
            q = t * t
            tail = f(1 / 5040) - q * (f(1 / 362880) - q * f(1 / 39916800))
            sine = t * (f(1) - q * (f(1 / 6) - q * (f(1 / 120) - q * tail)))
            tail = f(1 / 720) - q * (f(1 / 40320) - q * (f(1 / 3628800) - q * f(1 / 479001600)))
            cosine = f(1) - q * (f(1 / 2) - q * (f(1 / 24) - q * tail))
            cosines[j], sines[j] = f(1) - f(2) * sine * sine, f(2) * sine * cosine
    return pairs


@jit
def _to_polar(cosine: Array, sine: Array) -> tuple[Array, Array]:
    """libm's `atan2` does not vectorise: fold into `|t| ≤ tan(π/8)` and sum the series there."""
    f = np.float32
    angle, length = np.empty_like(cosine), np.empty_like(cosine)
    for i in range(cosine.size):
        x, y = abs(cosine[i]), abs(sine[i])
        low, high = (x, y) if x < y else (y, x)
        folded = low > f(0.41421356) * high
        t = (low - high if folded else low) / ((low + high if folded else high) + f(1e-37))
        s = t * t
        tail = f(1 / 7) - s * (f(1 / 9) - s * (f(1 / 11) - s * f(1 / 13)))
        a = t * (f(1) - s * (f(1 / 3) - s * (f(1 / 5) - s * tail)))
        a = a + f(np.pi / 4) if folded else a
        a = f(np.pi / 2) - a if x < y else a
        a = f(np.pi) - a if cosine[i] < 0 else a
        a = f(np.pi) - f(0.5) * a if sine[i] < 0 else f(0.5) * a
        angle[i] = a if a < f(np.pi) else f(0)
        length[i] = np.sqrt(x * x + y * y)
    return angle, length
