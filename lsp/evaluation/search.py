"""The result of cross-validation: a grid of bandwidths and λ with its held-out errors."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import BANDWIDTH, LAM
from lsp.errors import InputError
from lsp.io.tables import Row, columns_to_rows

_MOST_VALUES = 100
_TIE = 1.001  # Errors within this factor of the least count as equal to it.


@dataclass(frozen=True)
class Search:
    """Held-out errors over a grid.

    Attributes:
        errors: `(bandwidths, lams, folds)` the mean loss; NaN where it is not yet known.
        notes: what was done about awkward data.
        metric: the name of that loss, such as "sin2".
    """

    bandwidths: tuple[float, ...]
    lams: tuple[float, ...]
    errors: Array
    notes: tuple[str, ...] = ()
    metric: str = "loss"

    @classmethod
    def empty(
        cls, *, bandwidths: Iterable[float], lams: Iterable[float], folds: int, metric: str
    ) -> "Search":
        """A checked grid with no errors yet."""
        widths = tuple(BANDWIDTH.check(bandwidth) for bandwidth in bandwidths)
        penalties = tuple(LAM.check(lam) for lam in lams)
        for name, grid in (("bandwidths", widths), ("values of λ", penalties)):
            if not 1 <= len(grid) <= _MOST_VALUES:
                raise InputError(f"Give from 1 to {_MOST_VALUES} {name}, not {len(grid)}.")
        errors = np.full((len(widths), len(penalties), folds), np.nan)
        return cls(bandwidths=widths, lams=penalties, errors=errors, metric=metric)

    @property
    def mean(self) -> Array:
        """`(bandwidths, lams)` over the folds done."""
        with np.errstate(invalid="ignore"):
            return np.nansum(self.errors, axis=2) / np.isfinite(self.errors).sum(axis=2)

    @property
    def best(self) -> dict[str, float]:
        """The `bandwidth` and `lam` with the least error; the largest λ within 0.1% of it."""
        mean = self.mean
        row, _ = np.unravel_index(np.nanargmin(mean), mean.shape)
        tied = mean[row] <= _TIE * np.nanmin(mean)
        return {"bandwidth": self.bandwidths[row], "lam": max(compress(self.lams, tied))}

    @property
    def on_edge(self) -> list[str]:
        """Those of "bandwidth" and "lam" whose best value is the grid's least or greatest."""
        grids = {"bandwidth": self.bandwidths, "lam": self.lams}
        return [name for name, grid in grids.items() if self.best[name] in (min(grid), max(grid))]

    def rows(self) -> list[Row]:
        """A table with a row for each cell and fold."""
        bandwidth, lam, fold = np.ix_(self.bandwidths, self.lams, range(self.errors.shape[2]))
        return columns_to_rows(
            bandwidth=bandwidth, lam=lam, fold=fold, **{self.metric: self.errors}
        )
