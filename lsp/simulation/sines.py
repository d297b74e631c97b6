"""The sums over an input's parts, for every ρ from one sine transform of its `z_p`.

Let `s_1 … s_{P−1}` be the sine transform of `z_1 … z_{P−1}`, which does not depend on ρ. With

    d_j = (1 − ρ²) / (1 − 2ρ cos(πj/P) + ρ²)
    c = Σ_p r_p x_p        e = Σ_p (Mr)_p x_p        r_p = ρ^p / √(Σ_q ρ^2q)

the two costliest products of a trial are, exactly,

    Σ_p x_pᵀx_p        = Σ_j d_j s_jᵀs_j + cᵀc
    Σ_pq M_pq x_p x_qᵀ = Σ_j d_j² s_j s_jᵀ + ceᵀ + ecᵀ − (rᵀMr) ccᵀ

So each `s_j` is multiplied by itself once, and each γ only takes a weighted sum. docs/method.md
has the derivation.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from scipy.fft import dst

from lsp.core import priority
from lsp.core.arrays import Array
from lsp.core.threads import blocks

_TILE = 128  # The parts' (k, k) products are made and summed a tile at a time, to save memory.


def sine_transform(z: Array) -> Array:
    """`s (P − 1, n, k)` from `z (P, n, k)`."""
    return dst(z[1:], type=1, axis=0, norm="ortho") if len(z) > 1 else z[1:]


def _weights(rho: float, n_parts: int) -> Array:
    """`d (P − 1,)`."""
    cosines = np.cos(np.pi * np.arange(1, n_parts) / n_parts)
    return ((1 - rho**2) / (1 - 2 * rho * cosines + rho**2)).astype(np.float32)


def _first_part_profile(rho: float, n_parts: int) -> Array:
    """`r (P,)`: how much of `z_0` is in each part."""
    powers = rho ** np.arange(n_parts)
    return powers / np.linalg.norm(powers)


def sine_grams(s: Array, rhos: Sequence[float]) -> list[Array]:
    """`Σ_j d_j s_jᵀs_j (k, k)` for each ρ."""
    n_parts, dim = len(s) + 1, s.shape[2]
    weights = [_weights(rho, n_parts) for rho in rhos]
    grams = [np.empty((dim, dim), np.float32) for _ in rhos]
    for rows, columns in combinations_with_replacement(blocks(dim, _TILE), 2):
        products = s[:, :, rows].mT @ s[:, :, columns]
        priority.checkpoint()
        # One product for all ρ would round differently as their number changes.
        for gram, weight in zip(grams, weights, strict=True):
            tile = np.tensordot(weight, products, axes=1)
            gram[rows, columns], gram[columns, rows] = tile, tile.T
    return grams


def gram_of_parts(x: Array, rho: float, sine_gram: Array) -> Array:
    """`Σ_p x_pᵀx_p (k, k)` for `x (n, P, k)`, given its entry of `sine_grams`."""
    c = _first_part_profile(rho, x.shape[1]).astype(np.float32) @ x
    return sine_gram + c.T @ c


def gram_under_covariance(x: Array, rho: float, covariance: Array, products: Array) -> Array:
    """`Σ_pq M_pq x_p x_qᵀ (n, n)` for `x (n, P, k)`, given the `products` `s_j s_jᵀ`."""
    n_parts = x.shape[1]
    r = _first_part_profile(rho, n_parts)
    mixtures = np.array([r, covariance @ r], np.float32) @ x
    c, e = mixtures.astype(np.float64).swapaxes(0, 1)
    of_sines = np.tensordot(_weights(rho, n_parts) ** 2, products, axes=1)
    return of_sines + c @ e.T + e @ c.T - (r @ covariance @ r) * (c @ c.T)
