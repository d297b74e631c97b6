"""One run of one cell: draw, fit the three methods, and take their test errors."""

import math

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import blocks
from lsp.runs.jobs import Job, Outcome
from lsp.simulation.data import Problem, apply_covariance
from lsp.simulation.ridge import LAMS, Ridge, fit_ridge

METHODS = {"local": "Local-LS", "global": "Global-LS", "independent": "IndependentParts-LS"}


def arrange(method: str, values: Array) -> Array:
    """View `(n, P, k)` as the `(regressions, rows, columns)` of a method."""
    n, _, dim = values.shape
    if method == "independent":
        return values.swapaxes(0, 1)
    return values.reshape(1, -1, dim) if method == "local" else values.reshape(1, n, -1)


def fit_methods(x: Array, y: Array, lams: Array = LAMS) -> dict[str, Ridge]:
    """Each method, with a fifth of the examples held out whole to choose λ."""
    held = round(len(x) / 5)
    return {
        method: fit_ridge(
            arrange(method, x),
            arrange(method, y[..., None]),
            held * x.shape[1] if method == "local" else held,
            lams,
        )
        for method in METHODS
    }


def exact_errors(
    problem: Problem, gamma: float, w: Array, x: Array, fits: dict[str, Ridge]
) -> dict[str, float]:
    """The expected squared error per part on a new example. It uses up `x`."""
    n, count, dim = x.shape
    excess = {
        method: np.square(fits[method].weights()[..., 0] - w).sum(dtype=np.float64)
        for method in ("local", "independent")
    }
    a = fits["global"].coefficients[0].astype(np.float64)
    if fits["global"].dual:
        products = apply_covariance(x, w, math.exp(-problem.rate(gamma, count)))
        z = x.reshape(n, -1)
        excess["global"] = np.sum(a * (z @ z.T @ a - 2 * products)) + np.square(w).sum(dtype=float)
    else:
        wrong = a.reshape(count, dim, count)
        wrong[np.arange(count), :, np.arange(count)] -= w
        excess["global"] = np.sum(wrong * np.tensordot(problem.covariance(gamma, count), wrong, 1))
    return {method: problem.noise**2 + max(float(excess[method]), 0) / count for method in METHODS}


def sampled_errors(
    problem: Problem, gamma: float, w: Array, fits: dict[str, Ridge], rng: np.random.Generator
) -> dict[str, float]:
    """The mean squared error per part on `problem.n_test` new examples."""
    errors = dict.fromkeys(METHODS, 0.0)
    for block in blocks(problem.n_test, 10**7 // w.size):
        x, y = problem.draw(gamma, w, block.stop - block.start, rng)
        for method, fit in fits.items():
            wrong = fit.predict(arrange(method, x)) - arrange(method, y[..., None])
            errors[method] += float(np.square(wrong).sum(dtype=float)) / problem.n_test / len(w)
    return errors


def run_trial(problem: Problem, job: Job) -> Outcome:
    """`{method: [test error, λ]}` for the job `(γ, |P|, n, run)`.

    The random streams depend on the seed and the run alone. All cells of a run thus share `w`,
    which makes the differences between them more precise than their own values.
    """
    gamma, count, n, run = job
    for_weights, for_training, for_testing = np.random.default_rng([problem.seed, run]).spawn(3)
    w = problem.weights(count, for_weights)
    x, y = problem.draw(gamma, w, n, for_training)
    fits = fit_methods(x, y)
    if problem.n_test:
        errors = sampled_errors(problem, gamma, w, fits, for_testing)
    else:
        errors = exact_errors(problem, gamma, w, x, fits)
    return {method: [errors[method], fits[method].lam] for method in METHODS}
