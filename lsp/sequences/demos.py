"""Two small problems for the rest of the framework: tasks as parts, and stochastic decoding."""

from dataclasses import dataclass, replace

import numpy as np

from lsp.core import AngularLoss, GaussianKernel, LocalizedEstimator, SquaredLoss
from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.core.stochastic import SLOPES, StochasticLoss
from lsp.core.tasks import TaskParts
from lsp.core.threads import single_blas
from lsp.core.windows import WindowParts

N_TASKS = 4


@dataclass(frozen=True)
class TaskFit:
    """Curves `(G, tasks)` over `grid (G,)`, and the sampled pairs `(x, y, task)`, each `(m,)`."""

    grid: Array
    truth: Array
    predicted: Array
    pairs: tuple[Array, Array, Array]


def fit_tasks(distance: float, tilt: float, n_samples: int) -> TaskFit:
    """Four related noisy curves, with π falling by the factor `tilt` from each task to the next."""

    def curves(x: Array) -> Array:
        return np.sin(2 * x) + 0.25 * np.cos(x + 1.5 * np.arange(N_TASKS))

    rng = np.random.default_rng(0)
    xs, grid = rng.uniform(-3, 3, (300, 1)), np.linspace(-3, 3, 80)
    ys = curves(xs) + 0.2 * rng.standard_normal((300, N_TASKS))
    parts = TaskParts([tilt**-task for task in range(N_TASKS)], distance)
    with single_blas():
        estimator = LocalizedEstimator(parts, GaussianKernel(0.8), SquaredLoss(), 1e-3, n_samples)
        estimator = estimator.fit(list(xs), list(ys))
        predicted = np.stack([estimator.predict(x).value for x in grid[:, None]])
    drawn = estimator.auxiliary
    pairs = xs[drawn.examples, 0], ys[drawn.examples, drawn.ids], drawn.ids
    return TaskFit(grid, curves(grid[:, None]), predicted, pairs)


@dataclass(frozen=True)
class Descent:
    """A signal decoded under each loss, and for those with an exact answer the distance to it."""

    truth: Array
    decoded: dict[str, Array]
    steps: Array
    distances: dict[str, Array]


def decode_signal(outliers: float, steps: int) -> Descent:
    """Learn `y_t = 1.5 + sin x_t` from labels of which the share `outliers` is 3 too high."""
    rng = np.random.default_rng(0)
    xs = 2 * np.sin(
        np.linspace(0, 9, 40) * rng.uniform(0.7, 1.3, (26, 1)) + rng.uniform(0, 7, (26, 1))
    )
    clean = 1.5 + np.sin(xs)
    ys = clean + 0.1 * rng.standard_normal(xs.shape) + 3 * (rng.random(xs.shape) < outliers)
    marks = np.unique(np.geomspace(1, steps, 40).astype(int))
    decoded, distances = {}, {}
    with single_blas():
        estimator = LocalizedEstimator(
            WindowParts(3), GaussianKernel(1.0), AngularLoss(), 1e-3, 500
        )
        estimator = estimator.fit(list(xs[1:]), list(ys[1:]))
        evidence = estimator.evidence(xs[0])
        exact = {"angular": estimator.predict(xs[0]).value, "squared": exact_mean(estimator, xs[0])}
        for name, slope in SLOPES.items():
            path = np.array(list(StochasticLoss(slope, steps).iterates(evidence)))
            decoded[name] = path[-1]
            if name in exact:
                gap = angle_difference if name == "angular" else np.subtract
                distances[name] = np.sqrt(np.mean(gap(path[marks - 1], exact[name]) ** 2, axis=1))
    return Descent(clean[0], decoded, marks, distances)


def exact_mean(estimator: LocalizedEstimator[Array], x: Array) -> Array:
    """The minimiser under the squared loss, `Σπαη / Σπα`."""
    squared = replace(estimator, loss=SquaredLoss(weighted_mean=True))
    return squared.fit(estimator.auxiliary.xs, estimator.auxiliary.ys).predict(x).value
