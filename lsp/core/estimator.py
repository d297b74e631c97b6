"""The localized structured prediction estimator, in three steps.

1. *Generate*: draw an `AuxiliarySet` of pairs of parts from the examples.
2. *Learn*: regress the embedding of the output parts on the input parts (`solvers`).
3. *Decode*: find the whole output that its parts' votes favour (`losses`).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self

import numpy as np

from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.losses import Decoded, EntrywiseLoss, Evidence, Loss
from lsp.core.parameters import LAM, MAX_CENTERS, N_CENTERS, N_SAMPLES, SEED
from lsp.core.parts import Cover, Parts, X
from lsp.core.solvers import Solution, solve_exact, solve_nystrom
from lsp.core.threads import Progress, blocks, map_blocks, silent
from lsp.errors import InputError

# Not 0: `[seed, 0]` is the stream of `seed` itself, from which the caller may have drawn the data.
_DRAW_STREAM, _CENTRE_STREAM = 7919, 7927
_BLOCK_ROWS = 512
_BLOCK_VALUES = 2**22
_AUXILIARY_ROWS = 2048


@dataclass(frozen=True)
class AuxiliarySet(Generic[X]):
    """The pairs `(χ_j, η_j)`, kept as addresses and cut from the examples on demand.

    Pair `j` is part `ids[j]` of example `examples[j]`; `examples` is sorted.
    """

    parts: Parts[X]
    xs: Sequence[X]
    ys: Sequence[Array]
    examples: Array
    ids: Array

    @classmethod
    def draw(
        cls,
        parts: Parts[X],
        xs: Sequence[X],
        ys: Sequence[Array],
        n_samples: int | None,
        rng: np.random.Generator,
        among: Sequence[Array] | None = None,
    ) -> "AuxiliarySet[X]":
        """Draw an example uniformly and then a part from π, `n_samples` times.

        With `n_samples=None` every part is taken once, which stands for a uniform π.
        Examples without parts are passed over. With `among`, π is uniform on those ids of each.
        """
        if len(xs) != len(ys):
            raise InputError(f"There are {len(xs)} inputs but {len(ys)} outputs; give one each.")

        def distribution(example: int) -> tuple[Array, Array | None]:
            return parts.distribution(xs[example]) if among is None else (among[example], None)

        usable = np.flatnonzero(list(map_blocks(lambda i: distribution(i)[0].size, range(len(xs)))))
        if not usable.size:
            raise InputError("There is nothing to train on. Give at least one example with parts.")
        counts = rng.multinomial(n_samples or 0, np.full(len(usable), 1 / len(usable)))
        drawn = []
        distributions = map_blocks(distribution, usable.tolist())
        for (ids, weights), count in zip(distributions, counts, strict=True):
            if n_samples is not None:
                pi = None if weights is None else weights / weights.sum()
                ids = rng.choice(ids, size=count, p=pi)
            drawn.append(np.sort(ids))
        examples = np.repeat(usable, [ids.size for ids in drawn])
        return cls(parts=parts, xs=xs, ys=ys, examples=examples, ids=np.concatenate(drawn))

    def __len__(self) -> int:
        return self.ids.size

    def inputs(self, rows: slice | Array) -> Array:
        """`(n, d)` the input parts χ of the pairs `rows`."""
        return self._collect(rows, lambda i, ids: self.parts.inputs(self.xs[i], ids))

    def outputs(self, rows: slice | Array) -> Array:
        """`(n, l)` the output parts η of the pairs `rows`."""
        return self._collect(rows, lambda i, ids: self.parts.outputs(self.xs[i], self.ys[i], ids))

    def distinct(self) -> Array:
        """The first row of each distinct address, in order."""
        new = (np.diff(self.examples, prepend=-1) != 0) | (np.diff(self.ids, prepend=-1) != 0)
        return np.flatnonzero(new)

    def _collect(self, rows: slice | Array, cut: Callable[[int, Array], Array]) -> Array:
        """Cut each run of rows that come from one example with a single call."""
        examples, ids = self.examples[rows], self.ids[rows]
        starts = np.flatnonzero(np.diff(examples, prepend=-1))
        runs = zip(examples[starts], np.split(ids, starts[1:]), strict=True)
        return np.concatenate([cut(int(i), run) for i, run in runs])


@dataclass(frozen=True)
class Fit(Generic[X]):
    """What fitting leaves behind.

    Attributes:
        auxiliary: `None` when the examples are not at hand.
        added: more pairs that the solution was extended by, each set with its weight.
    """

    solution: Solution
    coefficients: Array
    channels: int
    auxiliary: AuxiliarySet[X] | None
    added: tuple[tuple[AuxiliarySet[X], float], ...] = ()

    def with_lam(self, lam: float) -> "Fit[X]":
        """The fit for another λ, from the same factorisation."""
        return replace(self, coefficients=self.solution.coefficients(lam))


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
    lam: float = LAM.default
    n_samples: int | None = None
    n_centers: int | None = None
    seed: int = SEED.default
    basis: Array | None = None
    state: Fit[X] | None = None

    def __post_init__(self) -> None:
        LAM.check(self.lam)
        SEED.check(self.seed)
        if self.n_samples is not None:
            N_SAMPLES.check(self.n_samples)
        if self.n_centers is not None:
            N_CENTERS.check(self.n_centers)

    @property
    def fitted(self) -> Fit[X]:
        """The result of `fit`."""
        if self.state is None:
            raise InputError(
                "This estimator is not fitted. fit leaves it as it is and returns the fitted "
                "copy, so keep that: estimator = estimator.fit(xs, ys)."
            )
        return self.state

    @property
    def auxiliary(self) -> AuxiliarySet[X]:
        """The pairs of parts that the estimator was fitted to."""
        if self.fitted.auxiliary is None:
            raise InputError("The model was loaded without its training examples. Fit it again.")
        return self.fitted.auxiliary

    def draw(
        self, xs: Sequence[X], ys: Sequence[Array], among: Sequence[Array] | None = None
    ) -> AuxiliarySet[X]:
        """The auxiliary set that `fit` draws from these examples."""
        rng = np.random.default_rng([self.seed, _DRAW_STREAM])
        return AuxiliarySet.draw(self.parts, xs, ys, self.n_samples, rng, among)

    def fit(
        self,
        xs: Sequence[X],
        ys: Sequence[Array],
        progress: Progress = silent,
        *,
        among: Sequence[Array] | None = None,
    ) -> Self:
        """Return a fitted copy: draw the auxiliary set from the examples, regress φ(η) on χ.

        `among` may give, for each example, the ids of the only parts that can be drawn.
        """
        auxiliary = self.draw(xs, ys, among)
        m = len(auxiliary)
        channels = self._count_channels(auxiliary.outputs(slice(1)))

        def pairs(rows: slice) -> tuple[Array, Array]:
            embedded = self.embed(auxiliary.outputs(rows))
            _check_targets(embedded)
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
        state = Fit(
            solution=solution,
            coefficients=solution.coefficients(self.lam),
            channels=channels,
            auxiliary=auxiliary,
        )
        return replace(self, state=state)

    def _count_channels(self, outputs: Array) -> int:
        """The length of φ for one entry, once the loss is seen to fit these output parts."""
        name = type(self.loss).__name__
        shape = self.loss.embed(outputs).shape
        if len(shape) != 3:
            raise InputError(
                f"{name}.embed turned output parts of shape {outputs.shape} into {shape}, where "
                "(parts, channels, entries) is needed. Give one value per entry of the output."
            )
        declared = getattr(self.loss, "channels", shape[1])
        if type(self.loss).decode is EntrywiseLoss.decode and declared != shape[1]:
            raise InputError(
                f"{name}.channels is {declared}, but its embed gives {shape[1]} channels. "
                "Make them equal."
            )
        return shape[1]

    def with_lam(self, lam: float) -> Self:
        """The estimator for another λ, from the same factorisation."""
        return replace(self, lam=lam, state=self.fitted.with_lam(LAM.check(lam)))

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
        """`(n, m)` the weights α(x, p) of the parts `ids` on the auxiliary set and any added pairs.

        Under Nyström they are `K_mM (K_mMᵀK_mM + mλK_MM)⁻¹ v_M`.
        """
        solution = self.fitted.solution
        solved = solution.solve(self.similarities(x, ids).T, self.lam)
        if solution.exact:
            return solved.T
        by_block = self.pair_similarities(lambda block: block @ solved)
        return np.concatenate(by_block).T

    def pair_similarities(self, use: Callable[[Array], Array]) -> list[Array]:
        """What `use` makes of each block of `K_mM`, whose rows carry their pairs' weights."""
        centers = self.fitted.solution.centers
        sets = [(self.auxiliary, 1.0), *self.fitted.added]
        pieces = [(*own, rows) for own in sets for rows in blocks(len(own[0]), _AUXILIARY_ROWS)]

        def from_block(piece: tuple[AuxiliarySet[X], float, slice]) -> Array:
            pairs, weight, rows = piece
            return use(weight * self.kernel(pairs.inputs(rows), centers))

        return list(map_blocks(from_block, pieces))

    def predict(self, x: X, progress: Progress = silent) -> Decoded:
        """Decode the output of `x`."""
        return self.loss.decode(self.evidence(x, progress))

    def evidence(self, x: X, progress: Progress = silent) -> Evidence:
        """What a decoder gets to see about `x`."""
        return _Evidence(estimator=self, x=x, cover=self.parts.cover(x), progress=progress)

    def similarities(self, x: X, ids: Array) -> Array:
        """`(n, M)` the kernel `v(x, p)` between the parts `ids` and the centres."""
        return self.kernel(self.parts.inputs(x, ids), self.fitted.solution.centers)


def _check_targets(values: Array) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise InputError(
            "The training outputs have NaN or infinite values, which would spoil every prediction. "
            "Fill them in, or leave out the examples or the parts that have them."
        )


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

        fit = self.estimator.fitted
        widest = max(*fit.solution.centers.shape, fit.coefficients.shape[1])
        rows = blocks(self.cover.ids.size, min(_BLOCK_ROWS, _BLOCK_VALUES // widest))
        return zip(rows, map_blocks(regress, rows, self.progress, "Predicting"), strict=True)

    def alpha(self, rows: slice | Array) -> Array:
        return self.estimator.alpha(self.x, self.cover.ids[rows])

    def labels(self) -> Array:
        labels = self.estimator.auxiliary.outputs(slice(None))
        _check_targets(labels)
        return labels
