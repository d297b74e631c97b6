"""One full-size run against the paper's description taken literally, and against careful NumPy."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from sklearn.linear_model import Ridge

import lsp
from benchmarks.measure import once, peak_memory, report
from lsp.core.arrays import Array
from lsp.core.threads import n_workers, single_blas
from lsp.simulation.data import Problem
from lsp.simulation.ridge import LAMS
from lsp.simulation.study import PAPER_GAMMAS
from lsp.simulation.trial import fit_methods

PARTS, DIM, N = (1, 10, 50, 100, 200), 1000, 100
CELLS = list(product(PAPER_GAMMAS, PARTS))


def _root(gamma: float, count: int) -> Array:
    values, vectors = np.linalg.eigh(Problem().covariance(gamma, count))
    return vectors * np.sqrt(np.maximum(values, 0))


def _held_out_ridge(x: Array, y: Array) -> Ridge:
    cut = len(x) * 4 // 5
    errors = [
        np.mean(
            (
                Ridge(cut * lam, fit_intercept=False).fit(x[:cut], y[:cut]).predict(x[cut:]).ravel()
                - y[cut:].ravel()
            )
            ** 2
        )
        for lam in LAMS
    ]
    return Ridge(len(x) * LAMS[np.argmin(errors)], fit_intercept=False).fit(x, y)


def literal(gamma: float, count: int) -> Array:
    """A sampled test set of 1,000, and one scikit-learn fit per λ."""
    rng, root = np.random.default_rng(0), _root(gamma, count)
    w = Problem().weights(1, rng)[0]

    def draw() -> tuple[Array, Array]:
        x = root @ rng.standard_normal((N, count, DIM))
        return x, x @ w + 0.5 * rng.standard_normal((N, count))

    x, y = draw()
    local, whole = (
        _held_out_ridge(x.reshape(-1, DIM), y.ravel()),
        _held_out_ridge(x.reshape(N, -1), y),
    )
    each, errors = [_held_out_ridge(x[:, p], y[:, p]) for p in range(count)], []
    for x, y in (draw() for _ in range(10)):
        apart = np.stack([fit.predict(x[:, p]) for p, fit in enumerate(each)], axis=1)
        answers = local.predict(x.reshape(-1, DIM)), whole.predict(x.reshape(N, -1)), apart
        errors.append([np.mean((answer.reshape(y.shape) - y) ** 2) for answer in answers])
    return np.mean(errors, axis=0)


def careful(gamma: float, count: int) -> list[float]:
    """The closed form and our own NumPy ridge path, in float32: all but the numba kernels."""
    rng, rho = np.random.default_rng(0), float(np.exp(-gamma / count))
    w, x = Problem().weights(count, rng), rng.standard_normal((N, count, DIM), np.float32)
    for p in range(1, count):
        x[:, p] = rho * x[:, p - 1] + (1 - rho**2) ** 0.5 * x[:, p]
    signal = x @ w[0]
    fits = fit_methods(x, signal + 0.5 * rng.standard_normal((N, count), np.float32))
    z = (_root(gamma, count).T.astype(np.float32) @ x).reshape(N, -1)
    a, cross = fits["global"].coefficients[0], signal @ Problem().covariance(gamma, count)
    excess = [np.sum((fits[m].weights()[..., 0] - w) ** 2) for m in ("local", "independent")]
    excess.insert(1, np.sum(a * (z @ z.T @ a - 2 * cross)) + np.sum(w**2))
    return [0.25 + float(value) / count for value in excess]


def main() -> None:
    lsp.simulate([1], [2], 10, 10, runs=1)
    found: dict[str, Array] = {}

    def ours() -> None:
        result = lsp.simulate(PAPER_GAMMAS, PARTS, runs=1)
        found["ours"] = np.array([values[-1, -1, 0] for values in result.mse.values()])

    def careful_run() -> None:
        with single_blas(), ThreadPoolExecutor(n_workers()) as pool:
            found["careful"] = np.array(list(pool.map(careful, *zip(*CELLS, strict=True)))[-1])

    own = min(once(ours), once(ours))
    print(f"peak memory: {peak_memory()}")
    report(
        "against careful NumPy on the same threads", own, min(once(careful_run), once(careful_run))
    )
    warnings.simplefilter("ignore")
    theirs = once(lambda: found.update(literal=[literal(*cell) for cell in CELLS][-1]))
    report("against the literal version", own, theirs, 10)
    for name, errors in found.items():
        print(f"{name}: local, global and independent MSE in the last cell {errors.round(2)}")


if __name__ == "__main__":
    main()
