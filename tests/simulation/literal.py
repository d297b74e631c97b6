"""One run of one cell, done literally. The fast engine is tested and timed against it."""

from lsp.simulation.ridge import fit_ridge
from lsp.simulation.trial import METHODS, arrange, held_out, outcome_of


def run_trial(problem, trial):
    """`{method: [test error, λ]}`."""
    streams = problem.streams(trial.run)
    w = problem.weights(trial.n_parts, streams.weights)
    x, y = problem.draw(trial.gamma, w, trial.n_train, streams.training)
    return outcome_of(problem, trial, w, x, fit_methods(x, y))


def fit_methods(x, y):
    """Each method, fitted to `x (n, P, k)` and `y (n, P)`."""
    n, n_parts = y.shape
    return {
        method: fit_ridge(
            arrange(method, x),
            arrange(method, y[..., None]),
            held=held_out(n) * n_parts if method == "local" else held_out(n),
        )
        for method in METHODS
    }
