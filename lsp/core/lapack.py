"""LAPACK without the GIL.

NumPy has none of the routines that we need, and SciPy's wrappers hold the GIL, so that one large
factorisation would stop every other thread for seconds. They are therefore called through the
addresses that SciPy exports for compiled code.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address

from lsp.core.arrays import Array


@cache
def _routine(name: str, n_arguments: int) -> Callable[..., None]:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * n_arguments)(address)


def call(name: str, *arguments: bytes | int | Array) -> int:
    """Call a routine with letters, sizes and arrays laid out as it expects; return its status."""

    def pointer(argument: bytes | int | Array) -> object:
        if isinstance(argument, np.ndarray):
            return argument.ctypes.data
        return ctypes.byref(ctypes.c_int(argument)) if isinstance(argument, int) else argument

    status = ctypes.c_int()
    _routine(name, len(arguments) + 1)(*map(pointer, arguments), ctypes.byref(status))
    return status.value


def _by_columns(matrix: Array) -> Array:
    """The matrix as LAPACK's float64 routines read it. It is copied only if it must be."""
    return np.asfortranarray(matrix, np.float64)


def _own_copy(matrix: Array, rows: int) -> Array:
    """A right-hand side that a routine may write into."""
    if matrix.ndim != 2 or len(matrix) != rows:
        raise ValueError(f"A matrix of {rows} rows is needed, not one of shape {matrix.shape}.")
    return np.array(matrix, np.float64, order="F")


def _side(square: Array) -> int:
    rows, columns = square.shape
    if rows != columns:
        raise ValueError(f"A square matrix is needed, not one of shape {square.shape}.")
    return int(rows)


def pivoted_cholesky(matrix: Array, tolerance: float) -> tuple[Array, Array]:
    """`U` in the upper triangle and the rows `kept`, with `matrix[kept][:, kept] = UᵀU`.

    It stops where no pivot is above `tolerance`.
    """
    size = _side(matrix)
    factor = _own_copy(matrix, size)
    pivots, rank = np.zeros(size, np.intc), np.zeros(1, np.intc)
    work = np.empty(2 * size)
    call("dpstrf", b"U", size, factor, size, pivots, rank, np.array([tolerance], float), work)
    kept = pivots[: rank[0]] - 1  # LAPACK counts from 1.
    return _by_columns(factor[: len(kept), : len(kept)]), kept


def whiten(matrix: Array, lower: Array) -> Array:
    """The lower triangle of `L⁻¹ matrix L⁻ᵀ` for the `lower` triangle `L`. It spoils `matrix`."""
    size, result, factor = _side(matrix), _by_columns(matrix), _own_copy(lower, len(matrix))
    call("dsygst", 1, b"L", size, result, size, factor, size)
    return result


def tridiagonalise(matrix: Array) -> tuple[Array, Array]:
    """`matrix = Q T Qᵀ` from its lower triangle, which is spoiled.

    Returns:
        `(n, n)` with the reflectors of `Q` below the subdiagonal, and `(3, n)` the diagonal of
        `T`, its off-diagonal and the reflectors' scales.
    """
    size, reflectors = _side(matrix), _by_columns(matrix)
    bands, work = np.zeros((3, size)), np.empty(32 * size)
    call("dsytrd", b"L", size, reflectors, size, *bands, work, len(work))
    return reflectors, bands


def rotate(reflectors: Array, scales: Array, b: Array, *, transposed: bool) -> Array:
    """`Q b` or `Qᵀ b`, for the `Q` of `tridiagonalise`."""
    size = _side(reflectors)
    result = _own_copy(b, size)
    columns = result.shape[1]
    work = np.empty(64 * (columns + 65))  # What LAPACK's blocked algorithm asks for.
    how = b"L", b"L", b"T" if transposed else b"N"
    # The routine writes into the reflectors as it goes, and other threads may be reading them.
    q = _own_copy(reflectors, size), size, _own_copy(scales[:, None], size)
    call("dormtr", *how, size, columns, *q, result, size, work, len(work))
    return result


def solve_upper(upper: Array, b: Array, *, transposed: bool = False) -> Array:
    """`U⁻¹ b` or `U⁻ᵀ b`, for the `upper` triangle `U`."""
    size, factor = _side(upper), _by_columns(upper)
    result = _own_copy(b, size)
    how = b"U", b"T" if transposed else b"N", b"N"
    if call("dtrtrs", *how, size, result.shape[1], factor, size, result, size):
        raise np.linalg.LinAlgError("The triangular matrix is singular.")
    return result
