"""Linear ridge regression with λ chosen by hold-out, in the primal or the dual form.

Every function takes `B` regressions at once, each with `m` rows, `d` inputs and `c` outputs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array

LAMS = np.geomspace(1e-6, 10, 15)
LEAST_SHIFT = 2e-6
"""As a share of the largest eigenvalue. Less would drown in the rounding of float32 products."""


@dataclass(frozen=True, kw_only=True)
class Ridge:
    """Fits to `x (B, m, d)`. Their coefficients are `(B, d, c)`, or `(B, m, c)` if `dual`."""

    x: Array
    coefficients: Array
    dual: bool
    lam: float

    def weights(self) -> Array:
        """`(B, d, c)`."""
        return self.x.mT @ self.coefficients if self.dual else self.coefficients

    def predict(self, new: Array) -> Array:
        """`(B, t, c)` for `new (B, t, d)`, without forming weights that are larger than `x`."""
        if self.dual and self.coefficients.shape[2] > 1:
            return new @ self.x.mT @ self.coefficients
        return new @ self.weights()


def is_dual(x: Array) -> bool:
    """Whether the rows are fewer than the inputs, so that `xxᵀ` is the smaller Gram matrix."""
    return x.shape[1] < x.shape[2]


def eigen_path(gram: Array, target: Array, shifts: Array) -> tuple[Array, float]:
    """Solve `(gram + shift·I) W = target` for each of `L` shifts, by one eigendecomposition.

    Returns:
        The solutions side by side as `(B, size, L·c)`, and the least shift that is safe, to which
        smaller ones were raised.
    """
    values, vectors = np.linalg.eigh(gram.astype(np.float64))
    least = LEAST_SHIFT * values.max()
    rotated = vectors.mT @ target
    shrunk = [rotated / (values[..., None] + max(shift, least)) for shift in shifts]
    return vectors @ np.concatenate(shrunk, axis=2), least


def solve_shifted(gram: Array, target: Array, shift: float) -> Array:
    """Solve `(gram + shift·I) W = target`."""
    return np.linalg.solve(gram + shift * np.eye(gram.shape[1]), target)


class Solver(NamedTuple):
    """Functions that do what `eigen_path` and `solve_shifted` do."""

    path: Callable[[Array, Array, Array], tuple[Array, float]]
    solve: Callable[[Array, Array, float], Array]


PLAIN_SOLVER = Solver(path=eigen_path, solve=solve_shifted)


def fit_ridge(
    x: Array, y: Array, *, held: int, gram: Array | None = None, solver: Solver = PLAIN_SOLVER
) -> Ridge:
    """Minimise `‖xW − y‖² + mλ‖W‖²` for `x (B, m, d)` and `y (B, m, c)`.

    One λ serves the `B` regressions: the one that, fitted to the other rows, best predicts the
    last `held`.

    Args:
        gram: spares a product that the caller has. It is `xxᵀ` of all rows in the dual form, and
            `xᵀx` of the rows that are not held out in the primal form.
    """
    count, m, _ = x.shape
    kept, dual = m - held, is_dual(x)
    kept_y, held_y = y[:, :kept], y[:, kept:]
    if dual:
        gram = x @ x.mT if gram is None else gram
        kept_gram, kept_target = gram[:, :kept, :kept], kept_y
        whole_gram, whole_target = gram, y
        held_x = gram[:, kept:, :kept]
    else:
        kept_x, held_x = x[:, :kept], x[:, kept:]
        kept_gram = kept_x.mT @ kept_x if gram is None else gram
        kept_target = kept_x.mT @ kept_y
        whole_gram = kept_gram + held_x.mT @ held_x
        whole_target = kept_target + held_x.mT @ held_y

    solutions, least = solver.path(kept_gram, kept_target, kept * LAMS)
    predicted = held_x @ solutions.astype(held_x.dtype)
    errors = predicted.reshape(count, held, len(LAMS), -1) - held_y[:, :, None]
    lam = float(LAMS[np.square(errors).sum(axis=(0, 1, 3)).argmin()])

    coefficients = solver.solve(whole_gram, whole_target, max(m * lam, least))
    return Ridge(x=x, coefficients=coefficients.astype(np.float32), dual=dual, lam=lam)
