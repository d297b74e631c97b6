import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from lsp.core import (
    AngularLoss,
    GaussianKernel,
    IndexCover,
    LinearKernel,
    LocalizedEstimator,
    Parts,
    SquaredLoss,
    WindowParts,
)
from lsp.core.threads import map_blocks, single_blas
from lsp.errors import InputError
from tests.helpers import ROOT

TABLE = np.arange(6)[:, None] + np.arange(3)
WEIGHTS = np.array([1, 2, 3, 1, 5, 0.5])


class Triples(Parts):
    def cover(self, x):
        return IndexCover.of(x.shape, TABLE, WEIGHTS)

    def inputs(self, x, ids):
        return x[TABLE[ids]]


def fitted(loss, **settings):
    xs = np.random.default_rng(1).normal(size=(12, 8))
    estimator = LocalizedEstimator(Triples(), GaussianKernel(1.0), loss, 1e-2, 60, **settings)
    return estimator.fit(xs[1:], np.mod(xs[1:], np.pi)), xs[0]


@pytest.mark.parametrize("n_centers", [None, 15])
@pytest.mark.parametrize(
    ("loss", "pointwise"),
    [
        (AngularLoss(), lambda d: np.sin(d) ** 2),
        (SquaredLoss(), np.square),
        (SquaredLoss(weighted_mean=True), np.square),
    ],
)
def test_decoder_minimises_the_papers_objective(loss, pointwise, n_centers):
    estimator, x = fitted(loss, n_centers=n_centers)
    alpha, labels = estimator.alpha(x, np.arange(6)), estimator.auxiliary.outputs(slice(None))
    grid = np.linspace(-np.pi, 2 * np.pi, 12000)
    objective = np.zeros((8, grid.size))
    for p, entries in enumerate(TABLE):
        # Ridge regression shrinks Σα below 1, unless the decoder divides by it.
        shrinkage = (1 - alpha[p].sum()) * grid**2 if loss.channels == 1 else 0
        for k, entry in enumerate(entries):
            losses = alpha[p] @ pointwise(grid - labels[:, [k]])
            objective[entry] += WEIGHTS[p] * (losses + shrinkage)
    best = grid[objective.argmin(axis=1)]
    assert np.abs(np.sin(estimator.predict(x).value - best)).max() < 1e-3


def test_alpha_is_the_papers():
    estimator, x = fitted(AngularLoss())
    chi, kernel = estimator.auxiliary.inputs(slice(None)), estimator.kernel
    plain = np.linalg.solve(kernel(chi, chi) + 60 * 1e-2 * np.eye(60), kernel(chi, x[TABLE]))
    np.testing.assert_allclose(estimator.alpha(x, np.arange(6)), plain.T, atol=1e-10)


@pytest.mark.parametrize("n_centers", [None, 15])
def test_a_new_lambda_equals_a_refit(n_centers):
    estimator, x = fitted(AngularLoss(), n_centers=n_centers)
    refit = replace(estimator, lam=1e-5).fit(estimator.auxiliary.xs, estimator.auxiliary.ys)
    other = estimator.with_lam(1e-5)
    np.testing.assert_allclose(other.predict(x).value, refit.predict(x).value)
    assert not np.allclose(estimator.predict(x).value, other.predict(x).value)


def test_parts_are_drawn_from_pi():
    estimator, x = fitted(SquaredLoss())
    drawn = replace(estimator, n_samples=40_000).draw([x, x], [x, x])
    np.testing.assert_allclose(np.bincount(drawn.ids) / 40_000, WEIGHTS / WEIGHTS.sum(), atol=0.01)
    assert drawn.examples.mean() == pytest.approx(0.5, abs=0.01)


def test_an_unfitted_estimator_says_so():
    with pytest.raises(InputError, match="returns the fitted copy"):
        LocalizedEstimator(Triples(), GaussianKernel(1.0), SquaredLoss()).predict(np.zeros(8))


def test_progress_can_cancel_the_work():
    started = []

    def cancel(share, text):
        if share > 0.01:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(map_blocks(started.append, range(1000), cancel))
    assert len(started) < 50


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_no_block_outlives_the_call_that_was_cancelled(error):
    under_way, has_started = set(), threading.Event()

    def work(item):
        under_way.add(item)
        has_started.set()
        time.sleep(0.1)
        under_way.remove(item)

    def cancel(share, text):
        assert has_started.wait(30)
        raise error

    with pytest.raises(error):
        list(map_blocks(work, range(100), cancel))
    assert not under_way


def test_any_thread_can_limit_blas_and_the_limit_is_lifted():
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def limited():
        with single_blas():
            return counts()

    before = counts()
    with ThreadPoolExecutor(1) as pool:
        assert limited() == pool.submit(limited).result() == {1}
    assert counts() == before


def test_callers_in_many_threads_get_their_own_results(small_model, samples):
    alone = [small_model.predict(p.image).angle for p in samples[:6]]
    together = threading.Barrier(6)

    def predict(item):
        together.wait()
        return small_model.predict(item.image).angle

    with ThreadPoolExecutor(6) as pool:
        np.testing.assert_array_equal(list(pool.map(predict, samples[:6])), alone)


def test_the_weighted_mean_is_guarded_where_the_weights_add_up_to_nothing():
    estimator, x = fitted(SquaredLoss(weighted_mean=True))
    near, far = estimator.predict(x), estimator.predict(x + 50)
    assert near.confidence.min() > 0
    np.testing.assert_allclose([far.value, far.confidence], 0, atol=1e-9)


def test_parts_that_agree_are_trusted_whatever_their_weights():
    xs = np.random.default_rng(1).normal(size=(40, 8))
    loss = SquaredLoss(weighted_mean=True)
    estimator = LocalizedEstimator(Triples(), GaussianKernel(3.0), loss, 1e-2)
    found = estimator.fit(xs, np.full(xs.shape, 50.0)).predict(xs[0])
    np.testing.assert_allclose(found.value, 50)
    assert found.confidence.min() > 0.9


@pytest.mark.parametrize("parts", [Triples(), WindowParts(3)])
@pytest.mark.parametrize("kernel", [GaussianKernel(1.0), LinearKernel()])
@pytest.mark.parametrize("n_centers", [None, 15])
def test_what_would_give_nan_or_lose_channels_is_refused(parts, kernel, n_centers):
    xs = np.random.default_rng(0).normal(size=(12, 8))
    with_nan = xs.copy()
    with_nan[3, 4] = np.nan
    estimator = LocalizedEstimator(parts, kernel, SquaredLoss(), n_centers=n_centers)
    with pytest.raises(InputError, match="outputs have NaN"):
        estimator.fit(xs, with_nan)
    with pytest.raises(InputError, match="input has NaN"):
        estimator.fit(xs, xs).predict(with_nan[3])
    with pytest.raises(InputError, match="several channels"):
        estimator.fit(xs, np.dstack([xs, xs, xs]))


def test_a_wrong_number_of_channels_is_named():
    class Wrong(AngularLoss):
        channels = 3

    with pytest.raises(InputError, match=r"Wrong\.channels is 3"):
        fitted(Wrong())


@pytest.mark.slow
def test_python_exits_after_an_exception_in_a_custom_loss():
    script = """
import numpy as np
from lsp.core import GaussianKernel, LocalizedEstimator, SquaredLoss, WindowParts

class Broken(SquaredLoss):
    def decode(self, evidence):
        votes = evidence.votes()
        next(votes)
        raise ZeroDivisionError

x = np.linspace(0, 1, 5000)
LocalizedEstimator(WindowParts(2), GaussianKernel(1.0), Broken(), 1e-3, 50).fit([x], [x]).predict(x)
"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.stderr.endswith("ZeroDivisionError\n")
