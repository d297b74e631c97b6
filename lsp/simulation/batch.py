"""Trials that differ in γ alone, done together. They give `run_trial`'s numbers, up to rounding.

The trials of a batch share their `z_p`, which are drawn once, and the products that
`lsp.simulation.sines` makes of them. No γ's arithmetic depends on which others are in its batch.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from lsp.core import priority
from lsp.core.arrays import Array
from lsp.core.jit import jit
from lsp.runs.jobs import Outcome
from lsp.simulation import sines
from lsp.simulation.data import Problem
from lsp.simulation.lapack import FAST_SOLVER
from lsp.simulation.ridge import PLAIN_SOLVER, Ridge, fit_ridge, is_dual
from lsp.simulation.trial import Moments, Trial, arrange, held_out, outcome_of

_SMALL_MATRIX = 40  # Up to this size NumPy's own loop over the parts beats calling LAPACK for each.


def batch_of(trial: Trial) -> tuple[int, ...]:
    """What the trials of a batch have in common."""
    return trial.n_parts, trial.n_train, trial.run


def run_batch(problem: Problem, trials: Sequence[Trial]) -> list[Outcome]:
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
    s = sines.sine_transform(z)
    local_is_primal = n * n_parts >= problem.dim
    sine_grams = sines.sine_grams(s[:, :kept], rhos) if local_is_primal else None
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
            gram = sines.gram_of_parts(x[:kept], rho, sine_grams[number]) if sine_grams else None
            fits = _fit_methods(x, y, local_gram=gram)
        moments = None
        if sine_products is not None:
            covariance = problem.covariance(trial.gamma, n_parts)
            moments = Moments(
                with_examples=sines.gram_under_covariance(x, rho, covariance, sine_products),
                with_truth=signal @ covariance,
            )
        outcomes.append(outcome_of(problem, trial, w, x, fits, moments))
    return outcomes


def _fit_methods(x: Array, y: Array, local_gram: Array | None) -> dict[str, Ridge]:
    """What `trial.fit_methods` gives, with no product made twice."""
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
    """What `trial.fit_methods` gives if all parts of an input are the same, from the first part."""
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
