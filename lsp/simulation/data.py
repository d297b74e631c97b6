"""The simulated problem: `x ~ N(0, M(γ) ⊗ I)` and `y_p = w_pᵀx_p + ε_p`.

Along `p` the parts are an autoregression with coefficient ρ, and `M_pq = ρ^|p − q|`.
"""

import math
from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit, jit_sums
from lsp.errors import check_choice, check_float, check_int

DISTANCES = ("relative", "absolute")


@dataclass(frozen=True)
class Problem:
    """What all cells of a simulation share; `lsp.simulate` describes the attributes."""

    dim: int = 1000
    noise: float = 0.5
    seed: int = 0
    variation: float = 0.0
    distance: str = "relative"
    n_test: int = 0

    def __post_init__(self) -> None:
        check_int("The part dimension (dim)", self.dim, 1, 4000)
        check_float("The noise", self.noise, 0, 1000)
        check_int("The seed", self.seed, 0, 2**63 - 1)
        check_float("The variation of w", self.variation, 0, 1)
        check_choice("distance", self.distance, DISTANCES)
        check_int("The size of the test set (n_test)", self.n_test, 0, 100_000)

    def rate(self, gamma: float, n_parts: int) -> float:
        """`−log ρ`."""
        return gamma / n_parts if self.distance == "relative" else gamma

    def covariance(self, gamma: float, n_parts: int) -> Array:
        """`M(γ)`."""
        gaps = np.abs(np.subtract.outer(np.arange(n_parts), np.arange(n_parts)))
        return np.exp(-self.rate(gamma, n_parts) * gaps)

    def weights(self, n_parts: int, rng: np.random.Generator) -> Array:
        """`(P, k)` one `w` from the unit ball, mixed with one of each part's own by `variation`."""

        def ball(count: int) -> Array:
            points = rng.standard_normal((count, self.dim))
            radii = rng.random((count, 1)) ** (1 / self.dim)
            return points * radii / np.linalg.norm(points, axis=1, keepdims=True)

        mixed = math.sqrt(1 - self.variation**2) * ball(1) + self.variation * ball(n_parts)
        return mixed.astype(np.float32)

    def draw(self, gamma: float, w: Array, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """`n` examples: `x (n, P, k)` and `y (n, P)`, in float32."""
        x = np.empty((n, *w.shape), np.float32)
        draw_parts(x, math.exp(-self.rate(gamma, len(w))), rng)
        y = np.einsum("ipk,pk->ip", x, w)
        return x, y + np.float32(self.noise) * rng.standard_normal(y.shape, np.float32)


@jit
def draw_parts(x: Array, rho: float, rng: np.random.Generator) -> None:
    """Fill `x (n, P, k)` with `x_p = ρ x_{p−1} + √(1 − ρ²) z_p`."""
    fresh = np.sqrt(1 - rho * rho)
    for p in range(x.shape[1]):
        for i in range(x.shape[0]):
            part, before = x[i, p], x[i, max(p - 1, 0)]
            for j in range(part.size):
                z = rng.standard_normal() if p == 0 or fresh > 0 else 0.0
                part[j] = z if p == 0 else rho * before[j] + fresh * z


@jit_sums
def apply_covariance(x: Array, w: Array, rho: float) -> Array:
    """Return `(n, P)` the products `w_pᵀ(Mx)_p`, and turn `x` into `Lᵀx`, where `M = LLᵀ`.

    `Mx` is the sum of two geometric sweeps along the parts, so `M ⊗ I` is never formed.
    """
    n, count, dim = x.shape
    products = np.zeros((n, count))
    sweep, decay = np.empty(dim, np.float32), np.float32(rho)
    for i in range(n):
        sweep[:] = 0
        for p in range(count):
            part, own, total = x[i, p], w[p], np.float32(0)
            for j in range(dim):
                total += own[j] * sweep[j]
                sweep[j] = decay * (sweep[j] + part[j])
            products[i, p] = total
        sweep[:] = 0
        for p in range(count - 1, -1, -1):
            part, own, total = x[i, p], w[p], np.float32(0)
            scale = np.float32(np.sqrt(1 - rho * rho) if p else 1.0)
            for j in range(dim):
                sweep[j] = part[j] + decay * sweep[j]
                total += own[j] * sweep[j]
                part[j] = scale * sweep[j]
            products[i, p] += total
    return products
