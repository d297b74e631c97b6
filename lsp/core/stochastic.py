"""Decoding by stochastic gradient, for a loss that has no closed form."""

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
        count, size = cover.ids.size, int(np.prod(cover.shape))
        if count * len(labels) > _MAX_WEIGHTS:
            raise InputError(
                f"{count:,} parts against {len(labels):,} pairs are too many for the stochastic "
                "decoder. Draw fewer pairs (n_samples)."
            )
        alpha, entries = evidence.alpha(slice(None)), cover.entries(slice(None)) % (size + 1)
        norms = np.abs(alpha).sum(axis=1) + 1e-300
        ladder = np.cumsum(np.abs(alpha), axis=1) / norms[:, None] + np.arange(count)[:, None]
        pi, draws = cover.weights / cover.weights.sum(dtype=float), self.batch * count
        # Entries that few parts cover are drawn less often, and take longer steps to make up.
        mass = np.bincount(entries.ravel(), np.outer(pi, cover.window).ravel(), size + 1)
        scale = self.rate / (draws * np.maximum(mass, 1e-300))
        z = np.zeros(size + 1)  # The last entry takes what falls outside the output.
        z[entries] = labels[alpha.argmax(axis=1)]
        mean, rng = z.copy(), np.random.default_rng(self.seed)
        for t in range(1, self.steps + 1):
            p = rng.choice(count, draws, p=pi)
            rung = np.searchsorted(ladder.ravel(), p + rng.random(draws))
            j = np.clip(rung - p * len(labels), 0, len(labels) - 1)
            pull = np.outer(np.sign(alpha[p, j]) * norms[p], cover.window)
            slopes = pull * self.slope(z[entries[p]], labels[j])
            z -= scale / np.sqrt(t) * np.bincount(entries[p].ravel(), slopes.ravel(), size + 1)
            mean = mean + 2 / (t + 1) * (z - mean)
            yield mean[:size].reshape(cover.shape)

    def decode(self, evidence: Evidence) -> Decoded:
        value = deque(self.iterates(evidence), maxlen=1).pop()
        return Decoded(value, np.ones(value.shape))
