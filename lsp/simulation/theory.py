"""The three methods' expected test errors in closed form, from random-matrix theory.

This is ours, not the paper's. It is exact as `k` and `n` grow together, and it gives each method
its best λ. Below, `μ` are the eigenvalues of `M(γ)`, `σ²` is the noise's variance, and
`b = k/(k + 2)` is the mean of `‖w‖²`.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from lsp.core.arrays import Array
from lsp.simulation.data import Problem
from lsp.simulation.parameters import DIM, GAMMAS, N_PARTS, N_TRAIN, NOISE, check_each

_HALVINGS = 40
_LEAST_VARIANCE = 1e-18  # Stands in for no noise at all, where the equations have a limit.
_LEAST_RATE = 1e-12  # Up to it the parts count as copies.
_LOG_T_RANGE = (-35.0, 45.0)  # Holds excess / variance for every noise that is allowed.


def expected_errors(
    gammas: Iterable[float],
    n_parts: Iterable[int],
    dim: int = DIM.default,
    n_train: int = N_TRAIN.default,
    noise: float = NOISE.default,
) -> dict[str, Array]:
    """The test errors that `simulate` is expected to find, in closed form and at once.

    The formulas are ours, not the paper's. They give each method its best λ, and they are exact as
    `dim` and `n_train` grow together. `simulate` chooses λ by hold-out, so its means lie above
    them, most of all those of Local-LS at a small γ. For its other settings, such as `variation`,
    see its result's `expected()`.

    Args:
        gammas: the values of γ. At 0 all parts of an input are copies.
        n_parts: the values of |P|.
        dim: `k`, the dimension of a part.
        n_train: `n`, the number of training examples.
        noise: the standard deviation of the noise on each output.

    Returns:
        For "local", "global" and "independent", an array `(len(gammas), len(n_parts))` of the mean
        squared error per part, the noise included.

    Raises:
        InputError: if a list is empty or a setting is out of its range.

    >>> import lsp
    >>> lsp.expected_errors(gammas=[0, 0.6], n_parts=[10, 200])["local"].round(3)
    array([[1.151, 1.148],
           [0.937, 0.473]])
    """
    return expected_for(
        Problem(dim=dim, noise=noise),
        gammas=check_each(GAMMAS, gammas),
        n_parts=check_each(N_PARTS, n_parts),
        n_train=N_TRAIN.check(n_train),
    )


def expected_for(
    problem: Problem, *, gammas: Sequence[float], n_parts: Sequence[int], n_train: int
) -> dict[str, Array]:
    """`expected_errors` for any problem: either distance, and a `w` that may vary by part."""
    spectra = [
        eigenvalues(tuple(problem.rate(gamma, count) for gamma in gammas), count)
        for count in n_parts
    ]
    one_part = _local_excess(problem, n_train, np.ones((1, 1)))
    excess = {
        "local": np.column_stack([_local_excess(problem, n_train, mu) for mu in spectra]),
        "global": np.column_stack([_global_excess(problem, n_train, mu) for mu in spectra]),
        "independent": np.full((len(gammas), len(n_parts)), one_part),
    }
    return {method: problem.noise**2 + values for method, values in excess.items()}


def _mean_square_of_w(problem: Problem) -> float:
    return problem.dim / (problem.dim + 2)


def _local_excess(problem: Problem, n: int, mu: Array) -> Array:
    """Local-LS's error less the noise, for each row of eigenvalues `mu`.

    With one `w` it is `σ²t`, where `t` solves `σ²t/b + (n/k) Σ μt/(1 + μt) = 1`.

    If `w` varies by `v`, Local-LS can only learn its mean over the parts, so `b` is that mean's.
    The rest is lost, and also acts as noise of variance `bv²(1 − μ/|P|)` along each eigenvector.
    """
    n_parts = mu.shape[1]
    varying = _mean_square_of_w(problem) * problem.variation**2
    lost = varying * (1 - 1 / n_parts)
    learnable = _mean_square_of_w(problem) - lost
    own_noise = max(problem.noise**2, _LEAST_VARIANCE)
    added_noise = varying * np.maximum(1 - mu / n_parts, 0)

    def variance(t: Array) -> Array | float:
        """The noise's, averaged over the eigenvectors by their share in the fit's variance."""
        if not varying:
            return own_noise
        shares = mu / (1 + mu * t[:, None]) ** 2
        return own_noise + np.average(added_noise, axis=1, weights=shares)

    def too_large(log_t: Array) -> Array:
        t = np.exp(log_t)
        fitted = t * np.sum(mu / (1 + mu * t[:, None]), axis=1)
        return variance(t) * t / learnable + n / problem.dim * fitted > 1

    t = np.exp(_bisect(too_large, *_LOG_T_RANGE, shape=len(mu)))
    return lost + variance(t) * t


def _global_excess(problem: Problem, n: int, mu: Array) -> Array:
    """Global-LS's error less the noise, for each row of eigenvalues `mu`.

    At the best λ, `global_error_at` comes down to an excess `e = (b/|P|) Σ μκ/(μ + κ)`, where
    `κ = (σ² + e) k|P|/(bn)`. It is the same whether `w` varies or not.
    """
    n_parts, b = mu.shape[1], _mean_square_of_w(problem)

    def too_large(excess: Array) -> Array:
        kappa = (problem.noise**2 + excess) * problem.dim * n_parts / (b * n)
        return excess > b * kappa * np.mean(mu / (mu + kappa[:, None]), axis=1)

    return _bisect(too_large, 0, b, shape=len(mu))


def best_global_lam(problem: Problem, *, n_parts: int, n_train: int) -> float:
    """`σ²k|P|/(bn)`, at every γ. The other two methods' best λ is smaller."""
    return problem.noise**2 * problem.dim * n_parts / (_mean_square_of_w(problem) * n_train)


def global_error_at(
    problem: Problem, *, lam: float, gamma: float, n_parts: int, n_train: int
) -> float:
    """Global-LS's expected error at a given λ, where `κ (1 − (k/n) Σ μ/(μ + κ)) = λ`:

    (σ² + (bκ²/|P|) Σ μ/(μ + κ)²) / (1 − (k/n) Σ μ²/(μ + κ)²)
    """
    (mu,) = eigenvalues((problem.rate(gamma, n_parts),), n_parts)
    ratio = problem.dim / n_train

    def too_large(kappa: Array) -> Array:
        return kappa * (1 - ratio * np.sum(mu / (mu + kappa))) > lam

    (kappa,) = _bisect(too_large, lam, lam + ratio * n_parts, shape=1)
    bias = _mean_square_of_w(problem) * kappa**2 * np.mean(mu / (mu + kappa) ** 2)
    return float((problem.noise**2 + bias) / (1 - ratio * np.sum((mu / (mu + kappa)) ** 2)))


@lru_cache(maxsize=128)
def eigenvalues(rates: tuple[float, ...], n_parts: int) -> Array:
    """Those of `M_pq = ρ^|p − q|`, where `ρ = exp(−rate)`: a row for each rate, largest first.

    They are `(1 − ρ²) / |1 − ρe^{−iθ}|²` at the θ with `(|P| + 1)θ + 2 arg(1 − ρe^{−iθ}) = jπ`.
    """
    column = np.maximum(rates, _LEAST_RATE)[:, None]
    rho, gap = np.exp(-column), -np.expm1(-column)
    multiples = np.pi * np.arange(1, n_parts + 1)

    def factor(theta: Array) -> tuple[Array, Array]:
        """The imaginary and the real part of `1 − ρe^{−iθ}`, without cancellation."""
        return rho * np.sin(theta), gap + 2 * rho * np.sin(theta / 2) ** 2

    def too_large(theta: Array) -> Array:
        return (n_parts + 1) * theta + 2 * np.arctan2(*factor(theta)) > multiples

    lowest, highest = (multiples - np.pi) / n_parts, multiples / (n_parts + 1)
    theta = _bisect(too_large, lowest, highest, shape=(len(rates), n_parts))
    values = gap * (1 + rho) / np.hypot(*factor(theta)) ** 2
    values[np.less_equal(rates, _LEAST_RATE)] = n_parts * np.eye(1, n_parts)
    values.flags.writeable = False  # It is cached.
    return values


def _bisect(
    too_large: Callable[[Array], Array],
    low: Array | float,
    high: Array | float,
    shape: int | tuple[int, ...],
) -> Array:
    """The points between `low` and `high` at which `too_large` turns true."""
    below, step = np.zeros(shape) + low, high - low
    for _ in range(_HALVINGS):
        step = step / 2
        below += step * ~too_large(below + step)
    return below + step / 2
