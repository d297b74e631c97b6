"""Restriction kernels: they compare two parts and see nothing else of the inputs."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lsp.core.arrays import Array, jit, jit_sums
from lsp.core.parameters import BANDWIDTH
from lsp.errors import InputError

# Smaller kernel values are set to zero: products of them would be denormal, which stalls BLAS.
_LOWEST_EXPONENT = -40.0


class Kernel(Protocol):
    """A positive definite kernel on parts."""

    def __call__(self, a: Array, b: Array) -> Array:
        """Map parts `(n, d)` and `(M, d)` to a new matrix `(n, M)` of the same dtype."""


@dataclass(frozen=True)
class LinearKernel:
    """`k(a, b) = ⟨a, b⟩`."""

    def __call__(self, a: Array, b: Array) -> Array:
        return _finite(a @ b.T)


@dataclass(frozen=True)
class GaussianKernel:
    """`k(a, b) = exp(−‖a − b‖² / 2σ²)`, with σ the `bandwidth`."""

    bandwidth: float

    def __post_init__(self) -> None:
        BANDWIDTH.check(self.bandwidth)

    def __call__(self, a: Array, b: Array) -> Array:
        products: Array = a @ b.T
        scale = 0.5 / self.bandwidth**2
        if products.dtype == np.float32:
            left, right = _finite(squared_norms(a)), _finite(squared_norms(b))
            gaussian_in_place(products, left, right, np.float32(scale))
            return products
        products *= 2 * scale
        products -= scale * _finite(np.einsum("ij,ij->i", a, a))[:, None]
        products -= scale * _finite(np.einsum("ij,ij->i", b, b))
        np.clip(products, 2 * _LOWEST_EXPONENT, 0, out=products)
        return np.exp(products, out=products)


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise InputError("An input has NaN or infinite values. Replace them with numbers.")
    return values


@jit_sums
def squared_norms(rows: Array) -> Array:
    """`‖row‖²` for each float32 row."""
    norms = np.empty(rows.shape[0], np.float32)
    for i in range(rows.shape[0]):
        total = np.float32(0)
        for j in range(rows.shape[1]):
            total += rows[i, j] * rows[i, j]
        norms[i] = total
    return norms


@jit
def gaussian_in_place(products: Array, left: Array, right: Array, scale: np.float32) -> None:
    """Turn float32 inner products into `exp(−scale · (left_i + right_j − 2 products_ij))`.

    libm's `exp` does not vectorise. Here `exp(x) = 2ⁿ exp(r)` with `|r| ≤ ln 2 / 2`: `2ⁿ` is
    written straight into a float's exponent bits, and `exp(r)` is its Taylor polynomial.
    """
    f = np.float32
    bits = np.empty(products.shape[1], np.int32)
    powers = bits.view(np.float32)
    for i in range(products.shape[0]):
        row, own = products[i], left[i]
        for j in range(row.size):
            exact = scale * (f(2) * row[j] - own - right[j])
            x = exact if exact < f(0) else f(0)
            x = x if x > f(_LOWEST_EXPONENT) else f(_LOWEST_EXPONENT)
            n = np.floor(x * f(1.4426950408889634) + f(0.5))
            r = x - n * f(0.693359375) + n * f(2.1219444005469057e-4)  # ln 2 in two pieces
            tail = f(1 / 24) + r * (f(1 / 120) + r * (f(1 / 720) + r * f(1 / 5040)))
            value = f(1) + r * (f(1) + r * (f(1 / 2) + r * (f(1 / 6) + r * tail)))
            row[j] = value if exact > f(_LOWEST_EXPONENT) else f(0)
            bits[j] = (np.int32(n) + 127) << 23
        for j in range(row.size):
            row[j] *= powers[j]


_MOST_SYMBOL_DECAY = 80  # Kernel values under exp(−80) would be denormal in float32.


@dataclass(frozen=True)
class SymbolKernel:
    """The Gaussian kernel on one-hot symbols, `exp(−mismatches / σ²)`, without forming them."""

    bandwidth: float

    def __post_init__(self) -> None:
        BANDWIDTH.check(self.bandwidth)

    def __call__(self, a: Array, b: Array) -> Array:
        mismatches = np.arange(a.shape[1] + 1)
        levels = np.exp(-np.minimum(mismatches / self.bandwidth**2, _MOST_SYMBOL_DECAY))
        return _by_mismatches(a, np.ascontiguousarray(b.T), levels.astype(a.dtype))


@jit
def _by_mismatches(a: Array, columns: Array, levels: Array) -> Array:
    out = np.empty((a.shape[0], columns.shape[1]), levels.dtype)
    count = np.empty(columns.shape[1], np.uint64)
    for i in range(a.shape[0]):
        count[:] = 0
        for k in range(a.shape[1]):
            symbol, column = a[i, k], columns[k]
            for j in range(count.size):
                count[j] += column[j] != symbol
        for j in range(count.size):
            out[i, j] = levels[count[j]]
    return out
