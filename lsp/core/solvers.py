"""Step 2 of the estimator, *learn*: kernel ridge regression, exact or by Nyström, for every λ.

Both solvers end in a symmetric system `(A + mλI) u = b`. It is reduced once to `A = Q T Qᵀ` with
`T` tridiagonal. That is the first third of an eigendecomposition and serves as well: a new λ
costs a tridiagonal solve and two thin products.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal, solve_banded

from lsp.core import lapack
from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.threads import Progress, blocks, map_blocks, portion, silent, single_blas

_BLOCK_ROWS = 2048
_BLOCK_VALUES = 2**23
_BLOCKS_PER_ROUND = 4
_COMPARING = 0.85  # Its share of the progress bar.
_TINY = 1e-30


@dataclass(frozen=True)
class Solution:
    """A ridge problem, factorised for every λ.

    Attributes:
        centers: `(M, d)` the parts at which the kernel is evaluated; all `m` if `exact`.
        factors: `(M, M)`; the reflectors of `Q` below the subdiagonal and, unless `exact`, the
            Cholesky factor `U` of `K_MM = UᵀU` in the upper triangle.
        bands: `(3, M)` the diagonal of `T`, its off-diagonal, and the reflectors' scales.
        targets: `(M, outputs)` `Qᵀb`.
        n_samples: `m`.
        least_shift: below this, `mλ` would drown in the rounding errors of `A`.
    """

    centers: Array
    factors: Array
    bands: Array
    targets: Array
    n_samples: int
    least_shift: float
    exact: bool

    def coefficients(self, lam: float) -> Array:
        """`(M, outputs)` the `W` of `g(x_p) = v(x_p)ᵀ W`, in the dtype of the centres."""
        with single_blas():
            return self._finish(self.targets, lam).astype(self.centers.dtype, order="C")

    def solve(self, v: Array, lam: float) -> Array:
        """`(K + mλI)⁻¹ v` if exact, else `(K_mMᵀK_mM + mλK_MM)⁻¹ v`, for `v (M, n)`."""
        with single_blas():
            return self._finish(self.reduce(v), lam)

    def extended(self, kernel: Kernel, inputs: Array, targets: Array, weight: float) -> "Solution":
        """The problem with more pairs, each counted `weight` times, at the same centres and `mλ`.

        The old pairs are not needed, because the factors hold their sums.
        """
        with single_blas():
            old_side = self._rotate(self.targets)
            if self.exact:  # Its pairs are its centres, and Nyström's form of it takes weights.
                every_centre = solve_nystrom(
                    kernel,
                    self.centers,
                    lambda rows: (self.centers[rows], old_side[rows]),
                    self.n_samples,
                )
                return every_centre.extended(kernel, inputs, targets, weight)
            diagonal, off, _ = self.bands
            tridiagonal = np.diag(diagonal) + np.diag(off[:-1], 1) + np.diag(off[:-1], -1)
            old_matrix = self._rotate(self._rotate(tridiagonal).T)
            cholesky = np.triu(self.factors)
            added = kernel(inputs, self.centers).astype(np.float64).T
            whitened = lapack.solve_upper(cholesky, added, transposed=True)
            return _factorise(
                old_matrix + weight * whitened @ whitened.T,
                cholesky.T @ old_side + weight * added @ targets,
                centers=self.centers,
                n_samples=self.n_samples,
                cholesky=cholesky,
            )

    def reduce(self, b: Array) -> Array:
        """Take a right-hand side into the coordinates in which the system is tridiagonal."""
        if not self.exact:
            b = lapack.solve_upper(self.factors, b, transposed=True)
        return self._rotate(b, transposed=True)

    def _finish(self, b: Array, lam: float) -> Array:
        """Solve the tridiagonal system for this λ, and go back to the centres' coordinates."""
        diagonal, off, _ = self.bands
        shift = max(self.n_samples * lam, self.least_shift)
        banded = np.stack([np.roll(off, 1), diagonal + shift, off])
        u = self._rotate(solve_banded((1, 1), banded, b, check_finite=False))
        return u if self.exact else lapack.solve_upper(self.factors, u)

    def _rotate(self, b: Array, *, transposed: bool = False) -> Array:
        """Multiply by `Q` or `Qᵀ`."""
        return lapack.rotate(self.factors, self.bands[2], b, transposed=transposed)


def _factorise(
    matrix: Array, right_side: Array, *, centers: Array, n_samples: int, cholesky: Array | None
) -> Solution:
    """Reduce the symmetric `matrix`, of which only the lower triangle is read."""
    factors, bands = lapack.tridiagonalise(matrix)
    diagonal, off_diagonal = bands[0], bands[1, :-1]
    if cholesky is not None:
        np.copyto(factors, cholesky, where=np.tri(len(factors), dtype=bool).T)
    (lowest,) = eigvalsh_tridiagonal(diagonal, off_diagonal, select="i", select_range=(0, 0))
    rounding = 1e-14 * np.abs(bands[:2]).max()
    solution = Solution(
        centers=centers,
        factors=factors,
        bands=bands,
        targets=right_side,
        n_samples=n_samples,
        least_shift=float(max(-2 * lowest, rounding, _TINY)),
        exact=cholesky is None,
    )
    return replace(solution, targets=solution.reduce(right_side))


def solve_exact(kernel: Kernel, inputs: Array, targets: Array) -> Solution:
    """`W = (K + mλI)⁻¹ Φ` for `inputs (m, d)` and `targets Φ (m, outputs)`."""
    with single_blas():
        precise = inputs.astype(np.float64, copy=False)
        matrix = kernel(precise, precise).T
        return _factorise(matrix, targets, centers=inputs, n_samples=len(inputs), cholesky=None)


def solve_nystrom(
    kernel: Kernel,
    centers: Array,
    pairs: Callable[[slice], tuple[Array, Array]],
    n_samples: int,
    progress: Progress = silent,
) -> Solution:
    """`W = (K_mMᵀK_mM + mλK_MM)⁻¹ K_mMᵀΦ`, with `pairs(rows)` giving blocks of `χ` and `Φ`.

    Centres that the others already span, to within rounding, are dropped.
    """
    with single_blas():
        precise = centers.astype(np.float64)
        k_mm = kernel(precise, precise)
        k_mm[np.diag_indices_from(k_mm)] += _TINY  # All-zero parts under the linear kernel.
        tolerance = (1e-6 if centers.dtype == np.float32 else 1e-12) * k_mm.diagonal().max()
        cholesky, kept = lapack.pivoted_cholesky(k_mm.T, tolerance)
        centers = centers[kept]
        offset = k_mm.mean(axis=0)[kept].astype(centers.dtype)
        least_pivot = cholesky[-1, -1] ** 2
        dtype = centers.dtype if _float32_suffices(k_mm, least_pivot) else np.float64

        def moments(rows: slice) -> tuple[Array, Array, Array]:
            inputs, targets = pairs(rows)
            block = kernel(inputs, centers).astype(dtype, copy=False)
            block -= offset  # Centred, the products lose far fewer digits.
            with_ones = np.column_stack([targets, np.ones(len(block), dtype)])
            return block.T @ block, block.T @ with_ones, with_ones.sum(axis=0, dtype=np.float64)

        rows = _even_blocks(n_samples, width=centers.shape[1])
        by_block = map_blocks(moments, rows, portion(progress, 0, _COMPARING), "Comparing parts")
        gram, cross, target_sums = _add_up(by_block)
        progress(_COMPARING, "Solving for every λ")

        # Put the offset back. The column of ones has given the sums of the centred kernel.
        mean = offset.astype(np.float64)
        half = cross[:, -1] + n_samples / 2 * mean
        gram += np.column_stack([mean, half]) @ np.stack([half, mean])
        cross = cross[:, :-1] + np.outer(mean, target_sums[:-1])
        whitened = lapack.whiten(gram.T, lower=cholesky.T)
        return _factorise(whitened, cross, centers=centers, n_samples=n_samples, cholesky=cholesky)


def _add_up(by_block: Iterator[tuple[Array, ...]]) -> list[Array]:
    """The float64 sum over the blocks of each of their arrays."""
    totals = [term.astype(np.float64) for term in next(by_block)]
    for terms in by_block:
        for total, term in zip(totals, terms, strict=True):
            total += term
    return totals


def _even_blocks(n_samples: int, width: int) -> list[slice]:
    """Blocks of training parts, in a number that two or four cores can share evenly."""
    longest = min(_BLOCK_ROWS, _BLOCK_VALUES // width)
    rounds = math.ceil(n_samples / (longest * _BLOCKS_PER_ROUND))
    return blocks(n_samples, math.ceil(n_samples / (rounds * _BLOCKS_PER_ROUND)))


def _float32_suffices(k_mm: Array, least_pivot: float) -> bool:
    """Whether the rounding of a float32 `K_mMᵀK_mM` stays well under its smallest eigenvalue.

    Per sample, that eigenvalue is about `least_pivot² / M` and the rounding about
    `ε · var(K) · √M`. The margin is checked against float64 in the tests.
    """
    rounding = np.finfo(np.float32).eps * k_mm[::4].var() * np.sqrt(len(k_mm))
    return bool(least_pivot**2 / len(k_mm) > rounding)
