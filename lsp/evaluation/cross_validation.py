"""Choosing λ and the bandwidth by cross-validation, with one fit per bandwidth and fold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import compress, product
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import BANDWIDTH, LAM
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError
from lsp.evaluation.learners import Groups, Learner, has_bandwidth, learner_of
from lsp.evaluation.splits import FOLDS, folds_note, make_folds
from lsp.io.tables import Row, columns_to_rows

LAMS = (1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
_MOST_VALUES = 100  # Along each side of the grid.
_TIE = 1.001  # Errors within this factor of the least count as equal to it.
_PREPARING = 0.03  # Its share of the progress bar.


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


def search_grid(
    learner: Learner,
    *,
    bandwidths: Iterable[float],
    lams: Iterable[float],
    folds: int,
    progress: Progress = silent,
    watch: Callable[[Search], None] | None = None,
) -> Search:
    """Score every cell of the grid on every fold."""
    splits = make_folds(learner.groups, folds, np.random.default_rng(learner.model.seed))
    search = Search.empty(
        bandwidths=bandwidths, lams=lams, folds=len(splits), metric=learner.loss.metric
    )
    search = replace(search, notes=tuple(folds_note(asked=folds, used=len(splits))))
    fits = list(product(range(len(splits)), range(len(search.bandwidths))))
    for done, (fold, row) in enumerate(fits):
        search.errors[row, :, fold] = learner.errors(
            split=splits[fold],
            bandwidth=search.bandwidths[row],
            lams=search.lams,
            progress=portion(progress, done / len(fits), (done + 1) / len(fits)),
        )
        if watch:
            watch(search)
    return search


def cross_validate(
    model: Any,
    prints: Iterable[Any],
    bandwidths: Iterable[float] | None = None,
    lams: Iterable[float] = LAMS,
    folds: int = FOLDS.default,
    *,
    groups: Groups | None = None,
    by_finger: bool = False,
    progress: Progress = silent,
    watch: Callable[[Search], None] | None = None,
) -> Search:
    """Score each bandwidth and λ for a model's other settings, holding out whole examples.

    The error is the model's own loss. An `OrientationModel` is scored by sin² under either of its
    losses, because directions wrap around however they were learned.

    Args:
        model: an `OrientationModel`, a `Segmenter`, an `ImageRegressor`, a `SequenceModel` or a
            `core.LocalizedEstimator`. It is not changed, and need not be fitted.
        prints: the examples. For an `OrientationModel` they come from `read_prints`, or are plain
            images, which get Sobel's labels. For the others they are `(input, output)` pairs,
            or what `read_examples` returns.
        bandwidths: by default five around the usual one for the model's features, or else around
            the model's own.
        lams: the values of λ. They share one fit, so more of them cost little.
        folds: how many. With fewer examples than this, each is a fold.
        groups: a name or a number for each example. Those that share one are held out together.
        by_finger: hold out together the prints of one finger, named `finger_impression`.
        progress: called with the share done and a text. It may raise to cancel.
        watch: called with the search so far after each fit.

    Returns:
        A search with `.best`, the chosen "bandwidth" and "lam"; `.errors`, by bandwidth, λ and
        fold; their `.mean` over the folds; `.on_edge`, `.notes`, `.metric` and `.rows()`.

    Raises:
        InputError: if there are not two different examples, or a value is out of its range.

    >>> import lsp
    >>> model = lsp.OrientationModel(n_samples=1500, n_centers=100)
    >>> prints = lsp.read_prints("samples")
    >>> lsp.cross_validate(model, prints, bandwidths=[0.02, 0.8], lams=[1e-5], folds=2).best
    {'bandwidth': 0.8, 'lam': 1e-05}
    """
    FOLDS.check(folds)
    preparing = portion(progress, 0, _PREPARING)
    learner = learner_of(model, prints, groups=groups, by_finger=by_finger, progress=preparing)
    if not has_bandwidth(learner.kernel):
        raise InputError(
            f"{type(learner.kernel).__name__} has no bandwidth to vary. Use a kernel that is a "
            "dataclass with a field of that name, such as GaussianKernel."
        )
    return search_grid(
        learner,
        bandwidths=learner.bandwidths if bandwidths is None else bandwidths,
        lams=lams,
        folds=folds,
        progress=portion(progress, _PREPARING, 1),
        watch=watch,
    )
