"""Theorem 4: how the excess risk falls with the data, up to a constant that is not known."""

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array


def theorem_rate(n: ArrayLike, n_parts: ArrayLike, s: ArrayLike, m: float | None = None) -> Array:
    """`(1/m + 1/(n|P|) + s/(n|P|))^¼` for `r = 1`; `m` is `n|P|` unless given."""
    parts = np.multiply(n, n_parts, dtype=float)
    return (1 / (parts if m is None else m) + (1 + np.asarray(s)) / parts) ** 0.25


def chain_s(n_parts: int, rate: float) -> float:
    """`s = (1/|P|) Σ_pq exp(−rate · |p − q|)` for parts in a row, with `r = 1`."""
    gaps = np.arange(1, n_parts)
    return float(1 + 2 * np.sum((1 - gaps / n_parts) * np.exp(-rate * gaps)))
