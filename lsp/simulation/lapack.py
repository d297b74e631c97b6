"""A ridge solver on LAPACK's float32 routines, which needs no eigenvectors.

LAPACK reads a C-ordered array as its transpose, so right-hand sides are passed as rows.
"""

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal, solve_banded

from lsp.core import priority
from lsp.core.arrays import Array
from lsp.core.lapack import call
from lsp.simulation.ridge import LEAST_SHIFT, Solver, solve_shifted

_EIGENVALUE_TOLERANCE = 1e-5  # As a share of the largest diagonal entry.
_BLOCK = 16  # LAPACK takes its block size from the room that it is given.
_TRIANGLE = b"U"
_FROM_THE_LEFT = b"L"


def _own_copy(values: Array) -> Array:
    return np.array(values, np.float32, order="C")


def tridiagonal_path(gram: Array, target: Array, shifts: Array) -> tuple[Array, float]:
    """What `ridge.eigen_path` gives, through `gram = QTQᵀ` with a tridiagonal `T`."""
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
    """What `ridge.solve_shifted` gives, by Cholesky's factors."""
    count, size, _ = gram.shape
    factors, rows = _own_copy(gram), _own_copy(target.mT)
    factors[:, np.arange(size), np.arange(size)] += shift
    for b in range(count):
        if call("sposv", _TRIANGLE, size, rows.shape[1], factors[b], size, rows[b], size):
            return solve_shifted(gram, target, shift)  # Rounding has made the matrix indefinite.
    return rows.mT


FAST_SOLVER = Solver(path=tridiagonal_path, solve=cholesky_solve)
