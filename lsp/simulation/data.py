"""The simulated problem: `x ~ N(0, M(γ) ⊗ I)` and `y_p = w_pᵀx_p + ε_p`.

`M_pq = ρ^|p − q|`, so the parts are an autoregression on independent standard normal `z_p`:

    x_0 = z_0        x_p = ρ x_{p−1} + √(1 − ρ²) z_p

In shapes, `n` counts the examples, `P` the parts and `k` the numbers in a part.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array, jit
from lsp.core.parameters import SEED, check_all
from lsp.simulation.parameters import DIM, DISTANCE, N_TEST, NOISE, VARIATION


class Streams(NamedTuple):
    """The random numbers of one run."""

    weights: np.random.Generator
    training: np.random.Generator
    testing: np.random.Generator


@dataclass(frozen=True, kw_only=True)
class Problem:
    """What all cells of a simulation share. `lsp.simulate` describes the attributes."""

    dim: int = DIM.default
    noise: float = NOISE.default
    seed: int = SEED.default
    variation: float = VARIATION.default
    distance: str = DISTANCE.default
    n_test: int = N_TEST.default

    def __post_init__(self) -> None:
        check_all(self, (DIM, NOISE, SEED, VARIATION, DISTANCE, N_TEST))

    def rate(self, gamma: float, n_parts: int) -> float:
        """`−log ρ`."""
        return gamma / n_parts if self.distance == "relative" else gamma

    def correlation(self, gamma: float, n_parts: int) -> float:
        """`ρ`, the correlation between neighbouring parts."""
        return math.exp(-self.rate(gamma, n_parts))

    def covariance(self, gamma: float, n_parts: int) -> Array:
        """`M(γ)`, of shape `(P, P)`."""
        gaps = np.abs(np.subtract.outer(np.arange(n_parts), np.arange(n_parts)))
        return np.exp(-self.rate(gamma, n_parts) * gaps)

    def streams(self, run: int) -> Streams:
        """Fresh streams that depend on the seed and the run alone.

        All cells of a run thus share `w` and the `z_p`, which makes the differences between them
        more precise than their own values.
        """
        return Streams(*np.random.default_rng([self.seed, run]).spawn(len(Streams._fields)))

    def weights(self, n_parts: int, rng: np.random.Generator) -> Array:
        """`(P, k)` one `w` from the unit ball, mixed with one of each part's own by `variation`."""

        def from_ball(count: int) -> Array:
            points = rng.standard_normal((count, self.dim))
            radii = rng.random((count, 1)) ** (1 / self.dim)
            return points * radii / np.linalg.norm(points, axis=1, keepdims=True)

        common, own = from_ball(1), from_ball(n_parts)
        mixed = math.sqrt(1 - self.variation**2) * common + self.variation * own
        return mixed.astype(np.float32)

    def signal(self, x: Array, w: Array) -> Array:
        """`(n, P)` the outputs without their noise, for the inputs `x (n, P, k)`."""
        return np.einsum("ipk,pk->ip", x, w)

    def add_noise(self, signal: Array, rng: np.random.Generator) -> Array:
        """`y (n, P)`."""
        return signal + np.float32(self.noise) * rng.standard_normal(signal.shape, np.float32)

    def draw(self, gamma: float, w: Array, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """`n` examples: `x (n, P, k)` and `y (n, P)`, in float32."""
        x = np.empty((n, *w.shape), np.float32)
        draw_parts(x, self.correlation(gamma, len(w)), rng)
        return x, self.add_noise(self.signal(x, w), rng)


@jit
def draw_parts(x: Array, rho: float, rng: np.random.Generator) -> None:
    """Fill `x (n, P, k)` with the autoregression, part by part. At ρ = 1 only `z_0` is drawn."""
    n, n_parts, dim = x.shape
    fresh = np.sqrt(1 - rho * rho)
    for i in range(n):
        for j in range(dim):
            x[i, 0, j] = rng.standard_normal()
    for p in range(1, n_parts):
        for i in range(n):
            part, before = x[i, p], x[i, p - 1]
            for j in range(dim):
                z = rng.standard_normal() if fresh > 0 else 0.0
                part[j] = rho * before[j] + fresh * z
