"""Step 3 of the estimator, *decode*: losses on parts, each with the minimiser of its objective

f(x) = argmin_z Σ_p π(p|x) Σ_j α_j(x, p) L(z_p, η_j).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit
from lsp.core.parts import Cover


@dataclass(frozen=True)
class Decoded:
    """A predicted output, and for each of its entries a confidence in `[0, 1]`."""

    value: Array
    confidence: Array


class Evidence(Protocol):
    """What a decoder may ask of the fitted estimator about one input."""

    @property
    def cover(self) -> Cover:
        """The parts of the input."""

    def votes(self) -> Iterator[tuple[slice, Array]]:
        """Blocks `(rows, g)` with `g (n, c, k)` the regressed embedding `Σ_j α_j φ(η_j)`."""

    def alpha(self, rows: slice | Array) -> Array:
        """`(n, m)` the weights α of the parts `cover.ids[rows]`."""

    def labels(self) -> Array:
        """`(m, l)` the output parts η of the auxiliary set."""


class Loss(ABC):
    """A loss `L(ζ, η) = ⟨ψ(ζ), φ(η)⟩` on parts, with its decoder."""

    @abstractmethod
    def embed(self, parts: Array) -> Array:
        """φ: map output parts `(n, l)` to `(n, c, k)`."""

    @abstractmethod
    def decode(self, evidence: Evidence) -> Decoded:
        """Minimise the objective over whole outputs."""


class EntrywiseLoss(Loss):
    """A loss that adds up over entries, so that each is decoded from the mean of its votes."""

    channels: int
    """The length `c` of φ for one entry."""

    @abstractmethod
    def choose(self, mean: Array) -> Decoded:
        """Decode the mean votes `(c, *shape)`."""

    def decode(self, evidence: Evidence) -> Decoded:
        return self.choose(evidence.cover.average(evidence.votes(), self.channels))


class SquaredLoss(Loss):
    """`(ζ − η)²`, decoded by the weighted mean of the parts that cover an entry.

    The confidence is `exp(−2 · variance)` of those parts' votes. On angles that is on the scale of
    the angular loss's confidence.
    """

    def embed(self, parts: Array) -> Array:
        return parts[:, None, :]

    def decode(self, evidence: Evidence) -> Decoded:
        votes = ((rows, np.concatenate([g, g * g], axis=1)) for rows, g in evidence.votes())
        mean, square = evidence.cover.average(votes, 2)
        return Decoded(mean, np.exp(-2 * np.maximum(square - mean * mean, 0)))


class AngularLoss(EntrywiseLoss):
    """`sin²(θ − η) = ½ − ½ cos 2(θ − η)` on directions in `[0, π)`; `φ = (cos 2η, sin 2η)`.

    The confidence is the length of the mean vote: one minus twice the loss that the estimator
    expects of its own answer. No true mean is longer than 1, so any excess counts as doubt too.
    """

    channels = 2

    def embed(self, parts: Array) -> Array:
        if parts.dtype == np.float32:
            return _doubled(np.ascontiguousarray(parts))
        return np.stack([np.cos(2 * parts), np.sin(2 * parts)], axis=1)

    def choose(self, mean: Array) -> Decoded:
        angle, length = to_polar(mean[0], mean[1])
        np.minimum(length, 2 - length, out=length)
        return Decoded(angle, np.maximum(length, 0, out=length))


def wrap_angle(angle: Array) -> Array:
    """Reduce to `[0, π)`. A plain remainder can round up to π itself."""
    wrapped = np.mod(angle, np.pi)
    wrapped[wrapped >= np.pi] = 0
    return wrapped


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
