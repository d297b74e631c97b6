"""Linear ridge regression with λ chosen by hold-out, in the primal or the dual form.

Every function takes `B` regressions at once, each with `m` rows, `d` inputs and `c` outputs.

`PLAIN_SOLVER` works by eigenvectors. `FAST_SOLVER` needs none, and runs on LAPACK's float32
routines. LAPACK reads a C-ordered array as its transpose, so right-hand sides are passed as rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal, solve_banded

from lsp.core import priority
from lsp.core.arrays import Array
from lsp.core.lapack import call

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


_EIGENVALUE_TOLERANCE = 1e-5  # As a share of the largest diagonal entry.
_BLOCK = 16  # LAPACK takes its block size from the room that it is given.
_TRIANGLE = b"U"
_FROM_THE_LEFT = b"L"


def tridiagonal_path(gram: Array, target: Array, shifts: Array) -> tuple[Array, float]:
    """What `eigen_path` gives, through `gram = QTQᵀ` with a tridiagonal `T`."""
    count, size, _ = gram.shape
    reflectors = _own_copy(gram)
    diagonal, beside, factors = np.zeros((3, count, size), np.float32)

    def rotate(rows: Array, transposed: bool) -> Array:
        """`Q` or `Qᵀ` times each of `rows (B, any, size)`."""
        rows, n_rows = _own_copy(rows), rows.shape[1]
        how = _FROM_THE_LEFT, _TRIANGLE, b"T" if transposed else b"N"
        work = np.empty(n_rows, np.float32)  # Blocks do not pay for so few rows.
        for b in range(count):
            q = reflectors[b], size, factors[b]
            call("sormtr", *how, size, n_rows, *q, rows[b], size, work, len(work))
        return rows

    work = np.empty(_BLOCK * size, np.float32)
    for b in range(count):
        priority.checkpoint()
        results = diagonal[b], beside[b], factors[b]
        call("ssytrd", _TRIANGLE, size, reflectors[b], size, *results, work, len(work))
    rotated = rotate(target.mT, transposed=True).mT.reshape(count * size, -1)

    # End to end, the B matrices are one tridiagonal matrix, because each `beside` ends with 0.
    diagonal, beside = diagonal.ravel().astype(float), beside.ravel().astype(float)
    least = LEAST_SHIFT * _largest_eigenvalue(diagonal, beside[:-1])
    above = np.roll(beside, 1)
    solved = [
        solve_banded((1, 1), [above, diagonal + max(shift, least), beside], rotated)
        for shift in shifts
    ]
    solutions = np.concatenate(solved, axis=1).reshape(count, size, -1)
    return rotate(solutions.mT, transposed=False).mT, least


def _largest_eigenvalue(diagonal: Array, beside: Array) -> float:
    last, tolerance = len(diagonal) - 1, _EIGENVALUE_TOLERANCE * diagonal.max()
    found = eigvalsh_tridiagonal(
        diagonal, beside, select="i", select_range=(last, last), tol=tolerance
    )
    return float(found[0])


def cholesky_solve(gram: Array, target: Array, shift: float) -> Array:
    """What `solve_shifted` gives, by Cholesky's factors."""
    count, size, _ = gram.shape
    factors, rows = _own_copy(gram), _own_copy(target.mT)
    factors[:, np.arange(size), np.arange(size)] += shift
    for b in range(count):
        if call("sposv", _TRIANGLE, size, rows.shape[1], factors[b], size, rows[b], size):
            return solve_shifted(gram, target, shift)  # Rounding has made the matrix indefinite.
    return rows.mT


def _own_copy(values: Array) -> Array:
    return np.array(values, np.float32, order="C")


FAST_SOLVER = Solver(path=tridiagonal_path, solve=cholesky_solve)
