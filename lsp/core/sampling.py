"""Step 1 of the estimator, *generate*: the auxiliary set of `m` pairs of parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parts import Parts, X
from lsp.core.threads import map_blocks
from lsp.errors import InputError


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
    ) -> "AuxiliarySet[X]":
        """Draw an example uniformly and then a part from π, `n_samples` times.

        With `n_samples=None` every part is taken once, which stands for a uniform π.
        Examples without parts are passed over.
        """
        if len(xs) != len(ys):
            raise InputError(f"There are {len(xs)} inputs but {len(ys)} outputs; give one each.")

        def count_parts(x: X) -> int:
            ids, _ = parts.distribution(x)
            return ids.size

        usable = np.flatnonzero(list(map_blocks(count_parts, xs)))
        if not usable.size:
            raise InputError("There is nothing to train on. Give at least one example with parts.")
        counts = rng.multinomial(n_samples or 0, np.full(len(usable), 1 / len(usable)))
        drawn = []
        distributions = map_blocks(parts.distribution, [xs[i] for i in usable.tolist()])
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
