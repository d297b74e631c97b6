import numpy as np
import pytest
from scipy.optimize import brentq

import lsp
from lsp.simulation.data import Problem
from lsp.simulation.ridge import LAMS
from lsp.simulation.theory import best_global_lam, eigenvalues, global_error_at
from lsp.simulation.trial import METHODS


@pytest.mark.parametrize("n_parts", [1, 2, 7, 200])
def test_the_eigenvalues_are_those_of_m(n_parts):
    rates = (0, 1e-13, 1e-9, 1e-3, 0.5, 800)
    matrices = [Problem(distance="absolute").covariance(rate, n_parts) for rate in rates]
    expected = np.linalg.eigvalsh(matrices)[:, ::-1]
    np.testing.assert_allclose(eigenvalues(rates, n_parts), expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(("k", "n", "noise"), [(1000, 100, 0.5), (20, 60, 0.1), (300, 40, 2)])
@pytest.mark.parametrize(("gamma", "n_parts"), [(0, 5), (0.6, 30), (10, 2)])
def test_the_closed_forms_are_the_plain_equations(gamma, n_parts, k, n, noise):
    problem = Problem(dim=k, noise=noise)
    found = lsp.expected_errors([gamma], [n_parts], k, n, noise)
    spectrum = np.linalg.eigvalsh(problem.covariance(gamma, n_parts)).clip(0)

    def local(mu):
        a = noise**2 * (k + 2)
        g = brentq(lambda g: 1 / g - a - n * np.sum(mu / (1 + mu * k * g)), 1e-9, 1 / a)
        return noise**2 * (1 + k * g)

    def at(lam):
        return global_error_at(problem, lam=lam, gamma=gamma, n_parts=n_parts, n_train=n)

    assert found["local"].item() == pytest.approx(local(spectrum))
    assert found["independent"].item() == pytest.approx(local(np.ones(1)))
    best = best_global_lam(problem, n_parts=n_parts, n_train=n)
    assert found["global"].item() == pytest.approx(at(best))
    assert at(best) < min(at(0.8 * best), at(1.25 * best))


@pytest.mark.parametrize(
    "settings", [{}, {"variation": 0.6}, {"distance": "absolute"}, {"noise": 0}]
)
def test_the_simulated_means_lie_on_or_a_little_above_the_curves(settings):
    result = lsp.simulate([0.2, 10], [5, 40], dim=100, n_train=40, runs=12, **settings)
    for method in METHODS:
        mean, error = result.mean(method)
        gap = mean - result.expected()[method]
        assert (gap > -0.01 - 2 * error).all(), method
        # Local-LS's gap at a small γ has a test of its own.
        close = slice(1, None) if method == "local" else slice(None)
        assert (gap < 0.05 + 2 * error)[close].all(), method
        assert abs(gap[-1, -1]) < 0.025, method


def test_global_ls_suffers_from_the_end_of_the_range_of_lam_as_predicted():
    result = lsp.simulate([0], [20], dim=100, n_train=40, noise=2, runs=20)
    limited = global_error_at(result.study.problem, lam=10, gamma=0, n_parts=20, n_train=40)
    assert result.mse["global"].mean() == pytest.approx(limited, rel=0.04)
    assert limited > 1.15 * result.expected()["global"].item()


@pytest.mark.slow
def test_local_ls_lies_above_its_curve_because_few_examples_choose_lam():
    """On the same training data, the gap goes when λ is chosen by the true error or the formula."""
    problem, gamma, n_parts, n, runs = Problem(dim=150), 0.2, 20, 20, 60
    with_all_examples, with_the_formula = [], []
    for run in range(runs):
        streams = problem.streams(run)
        w = problem.weights(n_parts, streams.weights)
        x, y = problem.draw(gamma, w, n, streams.training)

        def error(lam, examples, x=x, y=y, w=w):
            rows = x[:examples].reshape(-1, problem.dim).astype(float)
            gram = rows.T @ rows + len(rows) * lam * np.eye(problem.dim)
            return 0.25 + np.sum((np.linalg.solve(gram, rows.T @ y[:examples].ravel()) - w[0]) ** 2)

        with_all_examples.append(error(min(LAMS, key=lambda lam: error(lam, n * 4 // 5)), n))
        with_the_formula.append(error(0.25 * (problem.dim + 2) / (n * n_parts), n))
    result = lsp.simulate([gamma], [n_parts], problem.dim, n, runs=runs)
    curve = result.expected()["local"].item()
    assert result.mse["local"].mean() > curve + 0.05
    assert np.mean(with_all_examples) == pytest.approx(curve, abs=0.02)
    assert np.mean(with_the_formula) == pytest.approx(curve, abs=0.02)


@pytest.mark.parametrize("noise", [0, 1e-9, 1000])
@pytest.mark.parametrize(("dim", "n"), [(1, 4000), (4000, 5), (100, 100)])
def test_extreme_settings_lie_between_the_noise_and_predicting_zero(dim, n, noise):
    found = lsp.expected_errors([0, 1e-300, 1e-6, 1e300], [1, 300], dim, n, noise)
    for errors in found.values():
        assert errors.shape == (4, 2)
        assert noise**2 <= errors.min() <= errors.max() <= noise**2 + 1
    assert (found["local"] <= found["independent"] + 1e-6).all()
    assert (found["independent"] <= found["global"] + 1e-6).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([], [1]), "gammas"), (([np.nan], [1]), "γ"), (([1], [2.5]), "n_parts"), ((1, 1, 0), "dim")],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(lsp.InputError, match=message):
        lsp.expected_errors(*arguments)
