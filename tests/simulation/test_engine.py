from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from lsp.simulation.data import Problem
from lsp.simulation.ridge import LAMS
from lsp.simulation.trial import METHODS, apply_covariance, arrange, exact_errors, sampled_errors
from tests.simulation.literal import fit_methods


def drawn(problem, gamma, count, n):
    rng = np.random.default_rng(0)
    w = problem.weights(count, rng)
    return w, *problem.draw(gamma, w, n, rng)


@pytest.mark.parametrize("distance", ["relative", "absolute"])
@pytest.mark.parametrize(("gamma", "count"), [(0, 4), (0.6, 5), (10, 3), (2, 1)])
def test_parts_have_the_covariance_m_kron_i(gamma, count, distance):
    w, x, y = drawn(Problem(dim=3, distance=distance), gamma, count, 60_000)
    gaps = np.abs(np.subtract.outer(range(count), range(count)))
    m = np.exp(-gamma * gaps / (count if distance == "relative" else 1))
    np.testing.assert_allclose(np.cov(x.reshape(len(x), -1).T), np.kron(m, np.eye(3)), atol=0.025)
    assert np.std(y - x @ w[0]) == pytest.approx(0.5, rel=0.02)


def test_w_is_uniform_in_the_ball():
    rng = np.random.default_rng(0)
    radii = [np.linalg.norm(Problem(dim=3).weights(1, rng)) for _ in range(3000)]
    assert np.percentile(np.power(radii, 3), [25, 50, 100]) == pytest.approx(
        [0.25, 0.5, 1], abs=0.03
    )


def test_apply_covariance():
    problem = Problem(dim=7, variation=1)
    w, x, _ = drawn(problem, 1.5, 5, 4)
    m, before = problem.covariance(1.5, 5), x.copy()
    products = apply_covariance(x, w, np.exp(-0.3))
    np.testing.assert_allclose(products, np.einsum("pk,pq,iqk->ip", w, m, before), atol=1e-5)
    np.testing.assert_allclose(x, np.linalg.cholesky(m).T @ before, atol=1e-5)


SHAPES = [(40, 3, 10), (12, 4, 20), (3, 2, 30), (30, 1, 15)]  # Each method in each form.


@pytest.mark.parametrize("gamma", [0, 2])
@pytest.mark.parametrize(("dim", "count", "n"), SHAPES)
def test_each_fit_is_scikit_learns_with_the_same_hold_out(dim, count, n, gamma):
    _, x, y = drawn(Problem(dim=dim), gamma, count, n)
    x64, first = x.astype(float), n - n // 5

    def peer(method, lam, examples):
        xs, ys = arrange(method, x64[:examples]), arrange(method, y[:examples, :, None])
        fits = [
            Ridge(len(a) * lam, fit_intercept=False).fit(a, b) for a, b in zip(xs, ys, strict=True)
        ]
        return np.stack([fit.coef_.reshape(ys.shape[2], -1).T for fit in fits])

    for method, fit in fit_methods(x, y).items():
        held_x, held_y = arrange(method, x64[first:]), arrange(method, y[first:, :, None])
        errors = {lam: np.mean((held_x @ peer(method, lam, first) - held_y) ** 2) for lam in LAMS}
        assert errors[fit.lam] == pytest.approx(min(errors.values()), rel=1e-3)
        np.testing.assert_allclose(fit.weights(), peer(method, fit.lam, n), atol=3e-3)


@pytest.mark.parametrize(("gamma", "variation"), [(0, 0), (1.6, 0), (4, 0.7)])
@pytest.mark.parametrize(("dim", "count", "n"), SHAPES)
def test_the_closed_form_is_the_error_on_a_large_test_set(dim, count, n, gamma, variation):
    problem = Problem(dim=dim, variation=variation)
    w, x, y = drawn(problem, gamma, count, n)
    fits, rng = fit_methods(x, y), np.random.default_rng(1)
    sampled = sampled_errors(replace(problem, n_test=100_000), gamma, w, fits, rng)
    exact = exact_errors(problem, gamma, w, x, fits)
    assert [exact[m] for m in METHODS] == pytest.approx([sampled[m] for m in METHODS], rel=0.02)
