"""The localized structured prediction estimator: generate, learn, decode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self

import numpy as np

from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.losses import Decoded, Evidence, Loss
from lsp.core.parts import Cover, Parts, X
from lsp.core.sampling import AuxiliarySet
from lsp.core.solvers import Solution, solve_exact, solve_nystrom
from lsp.core.threads import Progress, blocks, map_blocks, silent
from lsp.errors import InputError, check_float, check_int

MAX_SAMPLES = 5_000_000
MAX_CENTERS = 10_000
# Not 0: `[seed, 0]` is the stream of `seed` itself, from which the caller may have drawn the data.
_DRAW_STREAM, _CENTRE_STREAM = 7919, 7927
_BLOCK_ROWS = 512
_BLOCK_VALUES = 2**22


@dataclass(frozen=True)
class Fit(Generic[X]):
    """What fitting leaves behind. `auxiliary` is `None` when the examples are not at hand."""

    solution: Solution
    coefficients: Array
    channels: int
    auxiliary: AuxiliarySet[X] | None


@dataclass(frozen=True)
class LocalizedEstimator(Generic[X]):
    """`f(x) = argmin_z Σ_p π(p|x) Σ_j α_j(x, p) L(z_p, η_j)` with `α = (K + mλI)⁻¹ v(x, p)`.

    It is immutable: `fit` and `with_lam` return a new one.

    Attributes:
        parts: how examples are cut up, and π.
        kernel: `k` on input parts.
        loss: `L` on output parts, with its decoder.
        lam: λ.
        n_samples: `m`; `None` takes every part once.
        n_centers: Nyström's `M`; `None`, or `m` and more, solves exactly.
        basis: `(k, r)` orthonormal columns onto which each channel of φ(η) is projected. A few
            dozen can stand for a smooth output part.
    """

    parts: Parts[X]
    kernel: Kernel
    loss: Loss
    lam: float = 1e-6
    n_samples: int | None = None
    n_centers: int | None = None
    seed: int = 0
    basis: Array | None = None
    state: Fit[X] | None = None

    def __post_init__(self) -> None:
        check_float("λ (lam)", self.lam, 0, 1e12)
        check_int("The seed", self.seed, 0, 2**63 - 1)
        if self.n_samples is not None:
            check_int("m (n_samples)", self.n_samples, 1, MAX_SAMPLES)
        if self.n_centers is not None:
            check_int("M (n_centers)", self.n_centers, 1, MAX_CENTERS)

    @property
    def fitted(self) -> Fit[X]:
        """The result of `fit`."""
        if self.state is None:
            raise InputError("The model is not fitted yet. Call fit first.")
        return self.state

    @property
    def auxiliary(self) -> AuxiliarySet[X]:
        """The pairs of parts that the estimator was fitted to."""
        if self.fitted.auxiliary is None:
            raise InputError("The model was loaded without its training examples. Fit it again.")
        return self.fitted.auxiliary

    def draw(self, xs: Sequence[X], ys: Sequence[Array]) -> AuxiliarySet[X]:
        """The auxiliary set that `fit` draws from these examples."""
        rng = np.random.default_rng([self.seed, _DRAW_STREAM])
        return AuxiliarySet.draw(self.parts, xs, ys, self.n_samples, rng)

    def fit(self, xs: Sequence[X], ys: Sequence[Array], progress: Progress = silent) -> Self:
        """Draw the auxiliary set from the examples and regress φ(η) on χ."""
        auxiliary = self.draw(xs, ys)
        m = len(auxiliary)

        def pairs(rows: slice) -> tuple[Array, Array]:
            embedded = self.embed(auxiliary.outputs(rows))
            return auxiliary.inputs(rows), embedded.reshape(len(embedded), -1)

        if self.n_centers is None or self.n_centers >= m:
            if m > MAX_CENTERS:
                raise InputError(
                    f"The exact solver takes at most {MAX_CENTERS:,} parts, not {m:,}. "
                    "Set n_centers to use Nyström's."
                )
            progress(0, "Solving for every λ")
            solution = solve_exact(self.kernel, *pairs(slice(None)))
        else:
            distinct = auxiliary.distinct()
            rng = np.random.default_rng([self.seed, _CENTRE_STREAM])
            chosen = rng.choice(distinct, min(self.n_centers, distinct.size), replace=False)
            centers = auxiliary.inputs(np.sort(chosen))
            solution = solve_nystrom(self.kernel, centers, pairs, m, progress)
        channels = self.embed(auxiliary.outputs(slice(1))).shape[1]
        state = Fit(solution, solution.coefficients(self.lam), channels, auxiliary)
        return replace(self, state=state)

    def with_lam(self, lam: float) -> Self:
        """The estimator for another λ, from the same factorisation."""
        checked = replace(self, lam=lam)
        coefficients = self.fitted.solution.coefficients(lam)
        return replace(checked, state=replace(self.fitted, coefficients=coefficients))

    def embed(self, outputs: Array) -> Array:
        """`(n, c, r)` φ of the output parts `(n, l)`, in the basis if there is one."""
        return _times(self.loss.embed(outputs), self.basis)

    def expand(self, codes: Array) -> Array:
        """Undo the basis: `(n, c · r)` to `(n, c, k)`."""
        codes = codes.reshape(len(codes), self.fitted.channels, -1)
        return _times(codes, None if self.basis is None else self.basis.T)

    def regress(self, x: X, ids: Array) -> Array:
        """`(n, c, k)` the regressed embedding `g(x_p)` of the parts `ids`."""
        return self.expand(self.similarities(x, ids) @ self.fitted.coefficients)

    def alpha(self, x: X, ids: Array) -> Array:
        """`(n, m)` the weights α(x, p) of the parts `ids` on the auxiliary set.

        Under Nyström they are `K_mM (K_mMᵀK_mM + mλK_MM)⁻¹ v_M`.
        """
        solution = self.fitted.solution
        solved = solution.solve(self.similarities(x, ids).T, self.lam)
        if solution.exact:
            return solved.T
        auxiliary = self.auxiliary

        def weights(rows: slice) -> Array:
            return self.kernel(auxiliary.inputs(rows), solution.centers) @ solved

        return np.concatenate(list(map_blocks(weights, blocks(len(auxiliary), 2048)))).T

    def predict(self, x: X, progress: Progress = silent) -> Decoded:
        """Decode the output of `x`."""
        return self.loss.decode(self.evidence(x, progress))

    def evidence(self, x: X, progress: Progress = silent) -> Evidence:
        """What a decoder gets to see about `x`."""
        return _Evidence(self, x, self.parts.cover(x), progress)

    def similarities(self, x: X, ids: Array) -> Array:
        """`(n, M)` the kernel `v(x, p)` between the parts `ids` and the centres."""
        return self.kernel(self.parts.inputs(x, ids), self.fitted.solution.centers)

    def _blocks(self, cover: Cover) -> list[slice]:
        widest = max(*self.fitted.solution.centers.shape, self.fitted.coefficients.shape[1])
        return blocks(cover.ids.size, min(_BLOCK_ROWS, _BLOCK_VALUES // widest))


def _times(values: Array, matrix: Array | None) -> Array:
    """`values (n, c, k) @ matrix (k, r)` as one product."""
    if matrix is None:
        return values
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:2], -1)


@dataclass(frozen=True)
class _Evidence(Generic[X]):
    """The estimator's side of `losses.Evidence`."""

    estimator: LocalizedEstimator[X]
    x: X
    cover: Cover
    progress: Progress

    def votes(self) -> Iterator[tuple[slice, Array]]:
        def regress(rows: slice) -> Array:
            return self.estimator.regress(self.x, self.cover.ids[rows])

        rows = self.estimator._blocks(self.cover)
        return zip(rows, map_blocks(regress, rows, self.progress, "Predicting"), strict=True)

    def alpha(self, rows: slice | Array) -> Array:
        return self.estimator.alpha(self.x, self.cover.ids[rows])

    def labels(self) -> Array:
        return self.estimator.auxiliary.outputs(slice(None))
