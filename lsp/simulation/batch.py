"""Trials that differ in γ alone, done together.

They give the numbers of the literal experiment, which draws and fits each trial by itself, up to
rounding. The trials of a batch share their `z_p`, which are drawn once, and the products of one
sine transform of those. No γ's arithmetic depends on which others are in its batch.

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
from copy import deepcopy
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from scipy.fft import dst

from lsp.core import priority
from lsp.core.arrays import Array, jit
from lsp.core.threads import blocks
from lsp.runs.jobs import Outcome
from lsp.simulation.data import Problem
from lsp.simulation.ridge import FAST_SOLVER, PLAIN_SOLVER, Ridge, fit_ridge, is_dual
from lsp.simulation.trial import Moments, SimulationTrial, arrange, held_out, outcome_of

_TILE = 128  # The parts' (k, k) products are made and summed a tile at a time, to save memory.
_SMALL_MATRIX = 40  # Up to this size NumPy's own loop over the parts beats calling LAPACK for each.


def batch_of(trial: SimulationTrial) -> tuple[int, ...]:
    """What the trials of a batch have in common."""
    return trial.n_parts, trial.n_train, trial.run


def run_batch(problem: Problem, trials: Sequence[SimulationTrial]) -> list[Outcome]:
    """The outcome of each trial."""
    n_parts, n, run = batch_of(trials[0])
    kept = n - held_out(n)
    rhos = [problem.correlation(trial.gamma, n_parts) for trial in trials]
    streams = problem.streams(run)
    w = problem.weights(n_parts, streams.weights)

    # The literal trial draws its noise after the last z that it needs, which at ρ = 1 is z_0.
    z = np.empty((n_parts, n, problem.dim), np.float32)
    fill_normal(z[0].ravel(), streams.training)
    after_first_part = deepcopy(streams.training)
    fill_normal(z[1:].ravel(), streams.training)

    priority.checkpoint()
    s = sine_transform(z)
    local_is_primal = n * n_parts >= problem.dim
    sine_grams = grams_of_sines(s[:, :kept], rhos) if local_is_primal else None
    shares_moments = n < problem.dim and not problem.variation and not problem.n_test
    sine_products = s @ s.mT if shares_moments else None
    del s  # It is as large as x.

    x = np.empty((n, n_parts, problem.dim), np.float32)
    outcomes = []
    for number, (trial, rho) in enumerate(zip(trials, rhos, strict=True)):
        priority.checkpoint()
        autoregress(z, rho, x)
        signal = problem.signal(x, w)
        if rho == 1:
            fits = _fit_to_copies(x, problem.add_noise(signal, deepcopy(after_first_part)))
        else:
            y = problem.add_noise(signal, deepcopy(streams.training))
            gram = gram_of_parts(x[:kept], rho, sine_grams[number]) if sine_grams else None
            fits = _fit_methods(x, y, local_gram=gram)
        moments = None
        if sine_products is not None:
            covariance = problem.covariance(trial.gamma, n_parts)
            moments = Moments(
                with_examples=gram_under_covariance(x, rho, covariance, sine_products),
                with_truth=signal @ covariance,
            )
        outcomes.append(outcome_of(problem, trial, w, x, fits, moments))
    return outcomes


def _fit_methods(x: Array, y: Array, local_gram: Array | None) -> dict[str, Ridge]:
    """Each method, fitted to `x (n, P, k)` and `y (n, P)`, with no product made twice."""
    n, n_parts = y.shape
    held, targets = held_out(n), y[..., None]
    parts = arrange("independent", x)
    part_grams = parts @ parts.mT if is_dual(parts) else None
    part_solver = PLAIN_SOLVER if min(parts.shape[1:]) <= _SMALL_MATRIX else FAST_SOLVER
    return {
        "local": fit_ridge(
            arrange("local", x),
            arrange("local", targets),
            held=held * n_parts,
            gram=None if local_gram is None else local_gram[None],
            solver=FAST_SOLVER,
        ),
        "global": fit_ridge(
            arrange("global", x),
            arrange("global", targets),
            held=held,
            gram=None if part_grams is None else part_grams.sum(0, np.float64, keepdims=True),
        ),
        "independent": fit_ridge(
            parts, arrange("independent", targets), held=held, gram=part_grams, solver=part_solver
        ),
    }


def _fit_to_copies(x: Array, y: Array) -> dict[str, Ridge]:
    """What `_fit_methods` gives if all parts of an input are the same, from the first part."""
    held, first = held_out(len(x)), x[None, :, 0].copy()
    each_output = fit_ridge(first, y[None], held=held)
    gram = x.shape[1] * (first @ first.mT) if is_dual(first) else None
    return {
        "local": fit_ridge(first, y.mean(axis=1)[None, :, None], held=held),
        "global": fit_ridge(arrange("global", x), y[None], held=held, gram=gram),
        "independent": replace(each_output, coefficients=each_output.coefficients.swapaxes(0, 2)),
    }


@jit
def fill_normal(values: Array, rng: np.random.Generator) -> None:
    """Fill a vector with the draws that `data.draw_parts` would make."""
    for j in range(len(values)):
        values[j] = rng.standard_normal()


@jit
def autoregress(z: Array, rho: float, x: Array) -> None:
    """Fill `x (n, P, k)` with the autoregression on `z (P, n, k)`."""
    n, n_parts, dim = x.shape
    fresh = np.sqrt(1 - rho * rho)
    for i in range(n):
        for j in range(dim):
            x[i, 0, j] = z[0, i, j]
        for p in range(1, n_parts):
            part, before, new = x[i, p], x[i, p - 1], z[p, i]
            for j in range(dim):
                part[j] = rho * before[j] + fresh * new[j]


def sine_transform(z: Array) -> Array:
    """`s (P − 1, n, k)` from `z (P, n, k)`."""
    return dst(z[1:], type=1, axis=0, norm="ortho") if len(z) > 1 else z[1:]


def grams_of_sines(s: Array, rhos: Sequence[float]) -> list[Array]:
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
    """`Σ_p x_pᵀx_p (k, k)` for `x (n, P, k)`, given its entry of `grams_of_sines`."""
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


def _weights(rho: float, n_parts: int) -> Array:
    """`d (P − 1,)`."""
    cosines = np.cos(np.pi * np.arange(1, n_parts) / n_parts)
    return ((1 - rho**2) / (1 - 2 * rho * cosines + rho**2)).astype(np.float32)


def _first_part_profile(rho: float, n_parts: int) -> Array:
    """`r (P,)`: how much of `z_0` is in each part."""
    powers = rho ** np.arange(n_parts)
    return powers / np.linalg.norm(powers)
