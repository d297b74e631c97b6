"""The fast engine against the literal experiment."""

import numpy as np
import pytest

from lsp.simulation import batch, ridge
from lsp.simulation.batch import autoregress, run_batch
from lsp.simulation.data import Problem
from lsp.simulation.trial import METHODS, SimulationTrial, outcome_of
from tests.simulation.literal import fit_methods, run_trial

# (k, |P|, n): each method in each form, a k of more than one tile, and the smallest sizes.
SHAPES = [(40, 3, 10), (12, 4, 20), (3, 2, 30), (30, 1, 15), (150, 6, 45), (1, 1, 5), (1, 2, 5)]
SETTINGS = [{}, {"variation": 0.6}, {"distance": "absolute", "noise": 0.1}, {"n_test": 40}]


def errors(outcomes):
    return np.array([[outcome[method][0] for method in METHODS] for outcome in outcomes])


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(("dim", "n_parts", "n"), SHAPES)
@pytest.mark.slow
def test_a_batch_gives_the_literal_trials_numbers(dim, n_parts, n, settings):
    problem = Problem(dim=dim, **settings)
    for run in range(2):
        trials = [SimulationTrial(gamma, n_parts, n, run) for gamma in (0.05, 0.6, 10, 1e6)]
        literal = [run_trial(problem, trial) for trial in trials]
        np.testing.assert_allclose(errors(run_batch(problem, trials)), errors(literal), rtol=1e-3)


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(("dim", "n_parts", "n"), SHAPES)
def test_copies_give_the_literal_trials_numbers_in_float64(dim, n_parts, n, settings):
    """In float32 the literal Gram matrix of copies has rounding errors that can sway λ."""
    problem, trial = Problem(dim=dim, **settings), SimulationTrial(0.0, n_parts, n, 0)
    streams = problem.streams(0)
    w = problem.weights(n_parts, streams.weights)
    x, y = problem.draw(0.0, w, n, streams.training)
    literal = outcome_of(problem, trial, w, x, fit_methods(x.astype(float), y.astype(float)))
    np.testing.assert_allclose(errors(run_batch(problem, [trial])), errors([literal]), rtol=1e-3)


@pytest.mark.slow
def test_a_full_size_cell_gives_the_literal_numbers():
    trial = SimulationTrial(gamma=0.1, n_parts=50, n_train=100, run=0)
    fast, literal = run_batch(Problem(), [trial]), [run_trial(Problem(), trial)]
    np.testing.assert_allclose(errors(fast), errors(literal), rtol=1e-4)


@pytest.mark.parametrize("rho", [0, 0.5, 0.9999, 1])
@pytest.mark.parametrize("n_parts", [1, 2, 7])
def test_the_sine_transform_gives_both_sums(rho, n_parts):
    z = np.random.default_rng(0).standard_normal((n_parts, 4, 140), np.float32)
    x, s = np.empty((4, n_parts, 140), np.float32), batch.sine_transform(z)
    autoregress(z, rho, x)
    m = rho ** np.abs(np.subtract.outer(range(n_parts), range(n_parts)))
    np.testing.assert_allclose(
        batch.gram_of_parts(x, rho, *batch.grams_of_sines(s, [rho])),
        np.einsum("ipk,ipl->kl", x, x),
        atol=1e-4,
    )
    np.testing.assert_allclose(
        batch.gram_under_covariance(x, rho, m, s @ s.mT),
        np.einsum("pq,ipk,jqk->ij", m, x, x),
        atol=5e-3,
    )


@pytest.mark.parametrize(("count", "size", "outputs"), [(1, 1, 1), (3, 2, 1), (4, 70, 2)])
def test_the_fast_solver_is_the_plain_one(count, size, outputs):
    rng = np.random.default_rng(0)
    x, target = rng.normal(size=(count, size, 3 * size)), rng.normal(size=(count, size, outputs))
    gram, shifts = x @ x.mT, np.array([0, 0.1, 50])
    (fast, least), plain = ridge.tridiagonal_path(gram, target, shifts), ridge.eigen_path
    np.testing.assert_allclose(fast, plain(gram, target, shifts)[0], rtol=1e-3, atol=1e-6)
    assert least == pytest.approx(plain(gram, target, shifts)[1], rel=1e-3)
    for matrix in (gram, -gram):  # Cholesky fails on the second.
        np.testing.assert_allclose(
            ridge.cholesky_solve(matrix, target, 0.1),
            ridge.solve_shifted(matrix, target, 0.1),
            rtol=1e-3,
            atol=1e-6,
        )
