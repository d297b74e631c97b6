"""Step 3 of the estimator, *decode*: losses on parts, each with the minimiser of its objective

f(x) = argmin_z Σ_p π(p|x) Σ_j α_j(x, p) L(z_p, η_j).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lsp.core.angles import doubled, to_polar
from lsp.core.arrays import Array
from lsp.core.parts import Cover
from lsp.errors import InputError

LEAST_WEIGHT = 1e-3  # Dividing by a smaller Σα would only magnify noise.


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

    metric = "loss"
    """What tables call the result of `mean_loss`."""

    @abstractmethod
    def embed(self, parts: Array) -> Array:
        """φ: map output parts `(n, l)` to `(n, c, k)`."""

    @abstractmethod
    def decode(self, evidence: Evidence) -> Decoded:
        """Minimise the objective over whole outputs."""

    def mean_loss(self, answer: Array, truth: Array) -> float:
        """The loss of a whole output, averaged over it. Only cross-validation needs this."""
        raise InputError(
            f"{type(self).__name__} does not say how wrong an answer is. To cross-validate it, "
            "give it a method mean_loss(answer, truth)."
        )


class EntrywiseLoss(Loss):
    """A loss that adds up over entries, so that each is decoded from the mean of its votes."""

    channels: int
    """The length `c` of φ for one entry."""

    @abstractmethod
    def choose(self, mean: Array) -> Decoded:
        """Decode the mean votes `(c, *shape)`."""

    def decode(self, evidence: Evidence) -> Decoded:
        return self.choose(evidence.cover.average(evidence.votes(), self.channels))


class SquaredLoss(EntrywiseLoss):
    """`(ζ − η)²`, decoded from the parts that cover an entry.

    The confidence is `exp(−2 · variance)` of those parts' votes. On angles that is on the scale of
    the angular loss's confidence.

    Args:
        weighted_mean: answer `Σπαη / Σπα`, as the paper's equation (7) does. Where the divisor is
            near or below 0 there is no such mean, and the entry gets `Σπαη` at confidence 0.
            Without this option the answer is always `Σπαη`, which is ridge regression. A linear
            kernel needs that, because its weights add up to about 0.
    """

    metric = "mse"
    channels = 1
    weighted_mean = False

    def __init__(self, *, weighted_mean: bool = False) -> None:
        if weighted_mean:
            self.weighted_mean = True
            self.channels = 2

    def embed(self, parts: Array) -> Array:
        if self.weighted_mean:  # Regressing the constant 1 gives Σα.
            return np.stack([parts, np.ones_like(parts)], axis=1)
        return parts[:, None, :]

    def choose(self, mean: Array) -> Decoded:
        if not self.weighted_mean:
            return Decoded(mean[0], np.ones_like(mean[0]))
        total, weight = mean
        usable = weight > LEAST_WEIGHT
        return Decoded(total / np.where(usable, weight, 1), usable * np.minimum(weight, 1))

    def decode(self, evidence: Evidence) -> Decoded:
        if self.weighted_mean:
            return self._decode_weighted_mean(evidence)
        votes = ((rows, np.concatenate([g, g * g], axis=1)) for rows, g in evidence.votes())
        mean, square = evidence.cover.average(votes, channels=2)
        return Decoded(mean, _agreement(variance=square - mean * mean))

    def _decode_weighted_mean(self, evidence: Evidence) -> Decoded:
        def with_products(g: Array) -> Array:
            total, weight = g[:, 0], g[:, 1]
            return np.stack([total, weight, total**2, total * weight, weight**2], axis=1)

        votes = ((rows, with_products(g)) for rows, g in evidence.votes())
        means = evidence.cover.average(votes, channels=5)
        chosen = self.choose(means[:2])
        _, weight, total_squared, product, weight_squared = means
        # The mean of (total − answer · weight)²: how far the parts pull the answer either way.
        pull = total_squared - 2 * chosen.value * product + chosen.value**2 * weight_squared
        variance = pull / np.maximum(weight, LEAST_WEIGHT) ** 2
        return Decoded(chosen.value, chosen.confidence * _agreement(variance))

    def mean_loss(self, answer: Array, truth: Array) -> float:
        return float(np.mean((answer - truth) ** 2))


def _agreement(variance: Array) -> Array:
    return np.exp(-2 * np.maximum(variance, 0))


class AngularLoss(EntrywiseLoss):
    """`sin²(θ − η) = ½ − ½ cos 2(θ − η)` on directions in `[0, π)`; `φ = (cos 2η, sin 2η)`.

    The confidence is the length of the mean vote: one minus twice the loss that the estimator
    expects of its own answer. No true mean is longer than 1, so any excess counts as doubt too.
    """

    metric = "sin2"
    channels = 2

    def embed(self, parts: Array) -> Array:
        return doubled(parts)

    def choose(self, mean: Array) -> Decoded:
        angle, length = to_polar(mean[0], mean[1])
        np.minimum(length, 2 - length, out=length)
        return Decoded(angle, np.maximum(length, 0, out=length))

    def mean_loss(self, answer: Array, truth: Array) -> float:
        return float(np.mean(np.sin(answer - truth) ** 2))
