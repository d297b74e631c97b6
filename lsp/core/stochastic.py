"""Decoding by stochastic gradient, for a loss that has no closed form."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.losses import Decoded, Evidence, Loss
from lsp.errors import InputError, check_float, check_int

SLOPES: dict[str, Callable[[Array, Array], Array]] = {
    "absolute": lambda z, eta: np.sign(z - eta),
    "squared": lambda z, eta: 2 * (z - eta),
    "angular": lambda z, eta: np.sin(2 * (z - eta)),
}
_MAX_WEIGHTS = 50_000_000
_TINY = 1e-300  # Keeps a divisor above 0.


@dataclass(frozen=True)
class StochasticLoss(Loss):
    """Any loss with a (sub)gradient. It needs the weights α, and so the auxiliary set.

    Each step draws parts `p ~ π` and pairs `j ∝ |α_j|`, and descends `sign(α_j) ‖α‖₁ L(z_p, η_j)`.
    The answer is a mean of the iterates that favours late ones. The confidence is 1 throughout.

    Attributes:
        slope: maps `z (n, l)` and `η (n, l)` to the gradient of `L(z, η)` in `z`.
        rate: the first step's size, on the scale of the outputs; later ones fall like `1/√t`.
        batch: the draws per step, for each part that there is.
    """

    slope: Callable[[Array, Array], Array]
    steps: int = 2000
    rate: float = 0.3
    batch: int = 8
    seed: int = 0

    def __post_init__(self) -> None:
        check_int("The number of steps", self.steps, 1, 10**7)
        check_int("The batch", self.batch, 1, 10_000)
        check_float("The rate", self.rate, 0)

    def embed(self, parts: Array) -> Array:
        return np.ones((len(parts), 1, 1))  # There is no φ to regress.

    def iterates(self, evidence: Evidence) -> Iterator[Array]:
        """The answer after each step."""
        cover, labels = evidence.cover, evidence.labels()
        n_parts, n_pairs = cover.ids.size, len(labels)
        if n_parts * n_pairs > _MAX_WEIGHTS:
            raise InputError(
                f"{n_parts:,} parts against {n_pairs:,} pairs are too many for the stochastic "
                "decoder. Draw fewer pairs (n_samples)."
            )
        # The answer z gets one spare entry at its end, for whatever falls outside the output.
        size = math.prod(cover.shape)
        entries = cover.entries(slice(None))
        entries = np.where(entries < 0, size, entries)

        def add_up(positions: Array, values: Array) -> Array:
            return np.bincount(positions.ravel(), weights=values.ravel(), minlength=size + 1)

        alpha = evidence.alpha(slice(None))
        norms = np.abs(alpha).sum(axis=1) + _TINY
        # Row p of the ladder climbs from p to p + 1, so one search draws a pair for every part.
        ladder = np.cumsum(np.abs(alpha), axis=1) / norms[:, None] + np.arange(n_parts)[:, None]
        pi = cover.weights / cover.weights.sum(dtype=float)
        draws = self.batch * n_parts
        # Entries that few parts cover are drawn less often, and take longer steps to make up.
        mass = add_up(entries, np.outer(pi, cover.window))
        first_step = self.rate / (draws * np.maximum(mass, _TINY))

        z = np.zeros(size + 1)
        z[entries] = labels[alpha.argmax(axis=1)]
        mean = z.copy()
        rng = np.random.default_rng(self.seed)
        for t in range(1, self.steps + 1):
            p = rng.choice(n_parts, size=draws, p=pi)
            rung = np.searchsorted(ladder.ravel(), p + rng.random(draws))
            j = np.clip(rung - p * n_pairs, 0, n_pairs - 1)
            pull = np.outer(np.sign(alpha[p, j]) * norms[p], cover.window)
            gradient = add_up(entries[p], pull * self.slope(z[entries[p]], labels[j]))
            z -= first_step / np.sqrt(t) * gradient
            mean = mean + 2 / (t + 1) * (z - mean)
            yield mean[:size].reshape(cover.shape)

    def decode(self, evidence: Evidence) -> Decoded:
        (last,) = deque(self.iterates(evidence), maxlen=1)
        return Decoded(last, confidence=np.ones(last.shape))
