"""The discrete decoders against exhaustive search, and the stochastic one against closed forms."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp.core import AngularLoss, GaussianKernel, LocalizedEstimator, SquaredLoss
from lsp.core.discrete import HammingLoss, WindowLoss
from lsp.core.kernels import SymbolKernel
from lsp.core.parts import TaskParts, WindowParts
from lsp.core.stochastic import SLOPES, StochasticLoss
from lsp.simulation.demos import decode_signal, exact_mean, fit_tasks


@dataclass
class Given:
    cover: object
    g: np.ndarray

    def votes(self):
        return [(slice(None), self.g)]


@pytest.mark.parametrize("name", ["hamming", "window"])
@given(
    st.integers(1, 3), st.integers(1, 4), st.integers(0, 3), st.integers(1, 9), st.integers(0, 999)
)
@pytest.mark.slow
def test_decoders_reach_the_optimum_with_any_weights(name, letters, length, extra, m, seed):
    rng, size = np.random.default_rng(seed), length + extra
    cover = replace(
        WindowParts(length).cover(np.zeros(size)), weights=rng.uniform(0.1, 2, extra + 1)
    )
    labels, alpha = rng.integers(letters, size=(m, length)), rng.normal(size=(extra + 1, m))

    def objective(z):
        wrong = np.asarray(z)[cover.table][:, None] != labels
        losses = wrong.mean(axis=2) if name == "hamming" else wrong.any(axis=2)
        return cover.weights @ (alpha * losses).sum(axis=1)

    loss = HammingLoss(letters) if name == "hamming" else WindowLoss(labels, letters)
    found = loss.decode(Given(cover, np.tensordot(alpha, loss.embed(labels), 1))).value
    assert objective(found) == pytest.approx(
        min(map(objective, product(range(letters), repeat=size)))
    )


def test_the_symbol_kernel_is_the_gaussian_on_one_hot_letters():
    a, b = np.random.default_rng(0).integers(5, size=(2, 20, 6))
    plain = GaussianKernel(1.3)(*(np.eye(5)[w].reshape(20, -1) for w in (a, b)))
    np.testing.assert_allclose(SymbolKernel(1.3)(a.astype(float), b.astype(float)), plain)


@pytest.mark.parametrize("name", ["angular", "squared"])
@pytest.mark.slow
def test_the_stochastic_decoder_approaches_the_closed_form(name):
    rng = np.random.default_rng(0)
    xs = rng.uniform(-1, 1, (30, 8))
    ys = np.mod(xs + 0.1 * rng.normal(size=xs.shape), np.pi) if name == "angular" else 2 * xs
    loss = AngularLoss() if name == "angular" else SquaredLoss()
    closed = LocalizedEstimator(WindowParts(2), GaussianKernel(1.0), loss, 1e-3).fit(xs[1:], ys[1:])
    assert closed.alpha(xs[0], np.arange(7)).min() < 0
    exact = closed.predict(xs[0]).value if name == "angular" else exact_mean(closed, xs[0])

    def gap(steps):
        stochastic = replace(closed, loss=StochasticLoss(SLOPES[name], steps, batch=100)).fit(
            xs[1:], ys[1:]
        )
        return np.abs(np.sin(stochastic.predict(xs[0]).value - exact)).max()

    assert gap(5000) < min(0.015, gap(20) / 4)


def test_the_exact_mean_is_the_weighted_mean_of_the_labels():
    xs = np.random.default_rng(0).normal(size=(30, 2))
    fitted = LocalizedEstimator(WindowParts(2), GaussianKernel(1.0), SquaredLoss(), 0.1).fit(xs, xs)
    plain = np.average(xs, axis=0, weights=fitted.alpha(xs[0], np.arange(1))[0])
    np.testing.assert_allclose(exact_mean(fitted, xs[0]), plain)


def test_the_absolute_loss_ignores_outliers():
    found = decode_signal(0.2, 1000)
    errors = {name: np.abs(value - found.truth).mean() for name, value in found.decoded.items()}
    assert errors["absolute"] < errors["squared"] / 4
    assert all(path[-1] < path[0] / 5 for path in found.distances.values())


def test_distant_tasks_are_separate_ridge_regressions():
    xs, ys = np.random.default_rng(0).normal(size=(2, 20, 3))
    kernel = GaussianKernel(1.0)
    joint = LocalizedEstimator(TaskParts([1, 1, 1], 50), kernel, SquaredLoss(), 1e-3).fit(xs, ys)
    alone = kernel(np.ones((1, 3)), xs) @ np.linalg.solve(kernel(xs, xs) + 60e-3 * np.eye(20), ys)
    np.testing.assert_allclose(joint.predict(np.ones(3)).value, alone[0], atol=1e-9)


def test_a_rare_task_gains_from_its_neighbours():
    shared, alone = (fit_tasks(distance, 3, 80) for distance in (0.3, 10))
    assert np.bincount(shared.drawn_task)[0] > 5 * np.sum(shared.drawn_task == 3)
    errors = [np.mean((fit.predicted - fit.truth)[:, 3] ** 2) for fit in (shared, alone)]
    assert errors[0] < errors[1] / 2
