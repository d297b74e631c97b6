"""Two small problems for the rest of the framework: tasks as parts, and stochastic decoding."""

from dataclasses import dataclass, replace

import numpy as np

from lsp.core import AngularLoss, GaussianKernel, LocalizedEstimator, SquaredLoss
from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.core.parts import TaskParts, WindowParts
from lsp.core.stochastic import SLOPES, StochasticLoss
from lsp.core.threads import single_blas

N_TASKS = 4
_TASK_INPUTS = 300
TASK_NOISE = 0.2

N_SIGNALS, SIGNAL_LENGTH = 25, 40  # One more signal is the test.
SIGNAL_NOISE, OUTLIER_HEIGHT = 0.1, 3
WINDOW, N_WINDOWS = 3, 500
_MEASUREMENTS = 40  # Of the distance to the exact answer.


@dataclass(frozen=True, kw_only=True)
class TaskFit:
    """Curves `(G, tasks)` over `grid (G,)`, and each drawn pair's input, output and task."""

    grid: Array
    truth: Array
    predicted: Array
    drawn_x: Array
    drawn_y: Array
    drawn_task: Array


def _task_curves(x: Array) -> Array:
    """One shared wave, and a small one that is shifted for each task."""
    return np.sin(2 * x) + 0.25 * np.cos(x + 1.5 * np.arange(N_TASKS))


def fit_tasks(distance: float, tilt: float, n_samples: int) -> TaskFit:
    """Four related noisy curves, with π falling by the factor `tilt` from each task to the next."""
    rng = np.random.default_rng(0)
    grid = np.linspace(-3, 3, num=80)
    xs = rng.uniform(grid[0], grid[-1], size=(_TASK_INPUTS, 1))
    ys = _task_curves(xs) + TASK_NOISE * rng.standard_normal((_TASK_INPUTS, N_TASKS))
    estimator = LocalizedEstimator(
        parts=TaskParts(weights=[tilt**-task for task in range(N_TASKS)], distance=distance),
        kernel=GaussianKernel(bandwidth=0.8),
        loss=SquaredLoss(),
        lam=1e-3,
        n_samples=n_samples,
    )
    with single_blas():
        fitted = estimator.fit(list(xs), list(ys))
        predicted = np.stack([fitted.predict(x).value for x in grid[:, None]])
    drawn = fitted.auxiliary
    return TaskFit(
        grid=grid,
        truth=_task_curves(grid[:, None]),
        predicted=predicted,
        drawn_x=xs[drawn.examples, 0],
        drawn_y=ys[drawn.examples, drawn.ids],
        drawn_task=drawn.ids,
    )


@dataclass(frozen=True, kw_only=True)
class Descent:
    """A signal decoded under each loss, and for those with an exact answer the distance to it."""

    truth: Array
    decoded: dict[str, Array]
    steps: Array
    distances: dict[str, Array]


def decode_signal(outliers: float, steps: int) -> Descent:
    """Learn `y_t = 1.5 + sin x_t` from labels of which the share `outliers` is far too high."""
    rng = np.random.default_rng(0)
    frequencies = rng.uniform(0.7, 1.3, size=(N_SIGNALS + 1, 1))
    phases = rng.uniform(0, 7, size=(N_SIGNALS + 1, 1))
    xs = 2 * np.sin(np.linspace(0, 9, SIGNAL_LENGTH) * frequencies + phases)
    clean = 1.5 + np.sin(xs)
    ys = clean + SIGNAL_NOISE * rng.standard_normal(xs.shape)
    ys += OUTLIER_HEIGHT * (rng.random(xs.shape) < outliers)
    test_x, *training_xs = xs
    estimator = LocalizedEstimator(
        parts=WindowParts(length=WINDOW),
        kernel=GaussianKernel(bandwidth=1.0),
        loss=AngularLoss(),
        lam=1e-3,
        n_samples=N_WINDOWS,
    )
    with single_blas():
        fitted = estimator.fit(training_xs, list(ys[1:]))
        evidence = fitted.evidence(test_x)
        paths = {
            name: np.array(list(StochasticLoss(slope, steps=steps).iterates(evidence)))
            for name, slope in SLOPES.items()
        }
        gaps = {
            "angular": angle_difference(paths["angular"], fitted.predict(test_x).value),
            "squared": paths["squared"] - exact_mean(fitted, test_x),
        }
    measured = np.unique(np.geomspace(1, steps, _MEASUREMENTS).astype(int))
    return Descent(
        truth=clean[0],
        decoded={name: path[-1] for name, path in paths.items()},
        steps=measured,
        distances={name: _rms(gap[measured - 1]) for name, gap in gaps.items()},
    )


def _rms(rows: Array) -> Array:
    return np.sqrt(np.mean(rows**2, axis=1))


def exact_mean(estimator: LocalizedEstimator[Array], x: Array) -> Array:
    """The minimiser under the squared loss, `Σπαη / Σπα`."""
    squared = replace(estimator, loss=SquaredLoss(weighted_mean=True))
    return squared.fit(estimator.auxiliary.xs, estimator.auxiliary.ys).predict(x).value
