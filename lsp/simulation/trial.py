"""One run of one cell: how each of the three methods sees its data, and their test errors.

An outcome is `{method: [test error, λ]}`. `lsp.simulation.batch` draws the data and makes the fits.
"""

from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array, jit_sums
from lsp.core.threads import blocks
from lsp.runs.jobs import Outcome
from lsp.simulation.data import Problem
from lsp.simulation.ridge import Ridge

METHODS = {"local": "Local-LS", "global": "Global-LS", "independent": "IndependentParts-LS"}
_TEST_VALUES_AT_ONCE = 10**7


class SimulationTrial(NamedTuple):
    """A job: one run of one cell."""

    gamma: float
    n_parts: int
    n_train: int
    run: int


class Moments(NamedTuple):
    """The training examples' inner products under `M ⊗ I`, which give Global-LS's error."""

    with_examples: Array
    """`(n, n)` with one another."""
    with_truth: Array
    """`(n, P)` with the true weights of each output."""


def arrange(method: str, values: Array) -> Array:
    """View `(n, P, k)` as the `(regressions, rows, columns)` of a method."""
    n, _, dim = values.shape
    if method == "independent":
        return values.swapaxes(0, 1)
    return values.reshape(1, -1, dim) if method == "local" else values.reshape(1, n, -1)


def held_out(n_train: int) -> int:
    """How many examples, the last ones, choose λ. They are whole, as their parts are correlated."""
    return round(n_train / 5)


def outcome_of(
    problem: Problem,
    trial: SimulationTrial,
    w: Array,
    x: Array,
    fits: dict[str, Ridge],
    moments: Moments | None = None,
) -> Outcome:
    """Score the fits to `x`, which may be overwritten."""
    if problem.n_test:
        errors = sampled_errors(problem, trial.gamma, w, fits, problem.streams(trial.run).testing)
    else:
        errors = exact_errors(problem, trial.gamma, w, x, fits, moments)
    return {method: [errors[method], fits[method].lam] for method in METHODS}


def sampled_errors(
    problem: Problem, gamma: float, w: Array, fits: dict[str, Ridge], rng: np.random.Generator
) -> dict[str, float]:
    """The mean squared error per part on `problem.n_test` new examples."""
    squares = dict.fromkeys(METHODS, 0.0)
    for block in blocks(problem.n_test, _TEST_VALUES_AT_ONCE // w.size):
        x, y = problem.draw(gamma, w, block.stop - block.start, rng)
        for method, fit in fits.items():
            wrong = fit.predict(arrange(method, x)) - arrange(method, y[..., None])
            squares[method] += float(np.square(wrong).sum(dtype=float))
    return {method: total / (problem.n_test * len(w)) for method, total in squares.items()}


def exact_errors(
    problem: Problem,
    gamma: float,
    w: Array,
    x: Array,
    fits: dict[str, Ridge],
    moments: Moments | None = None,
) -> dict[str, float]:
    """The mean squared error per part over all new examples.

    Unless the caller has the `moments` of `x`, they may be computed here, which overwrites `x`.
    """
    n_parts = len(w)
    # A single part has unit covariance, so these two err by the distance of their weights from w.
    excess = {
        method: np.square(fits[method].weights()[..., 0] - w).sum(dtype=float)
        for method in ("local", "independent")
    }
    # Global-LS errs by Σ_p δ_pᵀ(M ⊗ I)δ_p, where δ_p is the error of the weights for output p.
    coefficients = fits["global"].coefficients[0].astype(np.float64)
    if fits["global"].dual:  # The square is multiplied out, so that the weights are never formed.
        moments = moments or moments_of(x, w, problem.correlation(gamma, n_parts))
        crossed = coefficients * (moments.with_examples @ coefficients - 2 * moments.with_truth)
        excess["global"] = crossed.sum() + np.square(w).sum(dtype=float)
    else:
        wrong = coefficients.reshape(n_parts, problem.dim, n_parts)
        wrong[np.arange(n_parts), :, np.arange(n_parts)] -= w
        covariance = problem.covariance(gamma, n_parts)
        excess["global"] = np.sum(wrong * np.tensordot(covariance, wrong, axes=1))
    return {
        method: problem.noise**2 + max(float(excess[method]), 0) / n_parts for method in METHODS
    }


def moments_of(x: Array, w: Array, rho: float) -> Moments:
    """The moments of `x (n, P, k)`, which is overwritten."""
    with_truth = apply_covariance(x, w, rho)
    coloured = x.reshape(len(x), -1)
    return Moments(with_examples=coloured @ coloured.T, with_truth=with_truth)


@jit_sums
def apply_covariance(x: Array, w: Array, rho: float) -> Array:
    """Return `(n, P)` the products `w_pᵀ(Mx)_p`, and turn `x` into `Lᵀx`, where `M = LLᵀ`.

    `Mx` is the sum of two geometric sweeps along the parts, so `M ⊗ I` is never formed.
    """
    n, n_parts, dim = x.shape
    products = np.zeros((n, n_parts))
    sweep, decay = np.empty(dim, np.float32), np.float32(rho)
    for i in range(n):
        sweep[:] = 0
        for p in range(n_parts):
            part, own, total = x[i, p], w[p], np.float32(0)
            for j in range(dim):
                total += own[j] * sweep[j]
                sweep[j] = decay * (sweep[j] + part[j])
            products[i, p] = total
        sweep[:] = 0
        for p in range(n_parts - 1, -1, -1):
            part, own, total = x[i, p], w[p], np.float32(0)
            scale = np.float32(np.sqrt(1 - rho * rho) if p else 1.0)
            for j in range(dim):
                sweep[j] = part[j] + decay * sweep[j]
                total += own[j] * sweep[j]
                part[j] = scale * sweep[j]
            products[i, p] += total
    return products
