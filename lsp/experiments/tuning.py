"""Choosing λ and the bandwidth by cross-validation, with one fit per bandwidth and fold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, portion, silent, single_blas
from lsp.datasets.prints import Print, as_prints, examples_of
from lsp.errors import InputError, check_float, check_int
from lsp.experiments.probes import Probe
from lsp.experiments.splits import folds_note, group_prints, make_folds
from lsp.fingerprint.features import Picture
from lsp.fingerprint.model import OrientationModel
from lsp.io.tables import Row, columns_to_rows

LAMS = (1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
BANDWIDTHS = {
    "raw": (0.05, 0.1, 0.2, 0.4, 0.8),
    "normalized": (0.3, 0.5, 0.8, 1.5, 3.0),
    "gradient": (0.5, 0.8, 1.5, 3.0, 6.0),
}
_PIXELS_PER_FOLD = 6000


@dataclass(frozen=True)
class Search:
    """`errors (bandwidths, lams, folds)` is the held-out mean sin², NaN where not yet known."""

    bandwidths: tuple[float, ...]
    lams: tuple[float, ...]
    errors: Array
    notes: tuple[str, ...] = ()

    @property
    def mean(self) -> Array:
        """`(bandwidths, lams)` over the folds done."""
        with np.errstate(invalid="ignore"):
            return np.nansum(self.errors, axis=2) / np.isfinite(self.errors).sum(axis=2)

    @property
    def best(self) -> dict[str, float]:
        """The `bandwidth` and `lam` with the least error; the largest λ within 0.1% of it."""
        row = int(np.nanargmin(self.mean)) // len(self.lams)
        tied = self.mean[row] <= 1.001 * np.nanmin(self.mean)
        return {"bandwidth": self.bandwidths[row], "lam": max(compress(self.lams, tied))}

    @property
    def on_edge(self) -> list[str]:
        """Those of "bandwidth" and "lam" whose best value is the grid's first or last."""
        grids = {"bandwidth": self.bandwidths, "lam": self.lams}
        return [k for k, grid in grids.items() if self.best[k] in (min(grid), max(grid))]

    def rows(self) -> list[Row]:
        """A table with a row for each cell and fold."""
        bandwidth, lam, fold = np.ix_(self.bandwidths, self.lams, range(self.errors.shape[2]))
        return columns_to_rows(bandwidth=bandwidth, lam=lam, fold=fold, sin2=self.errors)


def search_patches(
    model: OrientationModel,
    examples: Sequence[tuple[Picture, Array]],
    folds: Sequence[Array],
    search: Search,
    progress: Progress = silent,
    watch: Callable[[Search], None] | None = None,
) -> Search:
    """Fill in `search.errors`. Held-out prints are decoded at a stride of at least half a patch."""
    coarse = replace(model, stride=max(model.stride, model.patch_size // 2))
    steps = len(folds) * len(search.bandwidths)
    for k, held in enumerate(folds):
        xs, ys = zip(*compress(examples, ~held), strict=True)
        count = max(20, min(1000, _PIXELS_PER_FOLD // int(held.sum())))
        shown = [(x, y) for x, y in compress(examples, held) if x.mask.any()]
        probes = [Probe.of(x, y, coarse, count) for x, y in shown]
        for b, bandwidth in enumerate(search.bandwidths if probes else ()):
            step = k * len(search.bandwidths) + b
            share = portion(progress, step / steps, (step + 1) / steps)
            trial = replace(model, bandwidth=bandwidth)
            search.errors[b, :, k] = _held_out_errors(trial, xs, ys, probes, search.lams, share)
            if watch:
                watch(search)
    return search


def _held_out_errors(
    model: OrientationModel,
    xs: Sequence[Picture],
    ys: Sequence[Array],
    probes: Sequence[Probe],
    lams: Sequence[float],
    progress: Progress,
) -> Array:
    with single_blas():
        fitted = model.estimator.fit(xs, ys, progress)
        path = np.stack(list(map_blocks(fitted.fitted.solution.coefficients, lams)), axis=1)

        def errors(probe: Probe) -> Array:
            return np.mean(np.sin(probe.angles(fitted, path) - probe.label[:, None]) ** 2, axis=0)

        return np.mean(list(map_blocks(errors, probes)), axis=0)


def empty_search(bandwidths: Iterable[float], lams: Iterable[float], folds: int) -> Search:
    """A checked grid with no errors yet."""
    widths = tuple(check_float("A bandwidth", b, 1e-9, 1e9) for b in bandwidths)
    penalties = tuple(check_float("λ (lam)", lam, 0, 1e12) for lam in lams)
    for name, grid in (("bandwidths", widths), ("values of λ", penalties)):
        if not 1 <= len(grid) <= 100:
            raise InputError(f"Give from 1 to 100 {name}, not {len(grid)}.")
    return Search(widths, penalties, np.full((len(widths), len(penalties), folds), np.nan))


def cross_validate(
    model: OrientationModel,
    prints: Mapping[str, Print] | Iterable[Print | Array],
    bandwidths: Iterable[float] | None = None,
    lams: Iterable[float] = LAMS,
    folds: int = 5,
    *,
    by_finger: bool = False,
    progress: Progress = silent,
    watch: Callable[[Search], None] | None = None,
) -> Search:
    """Score each bandwidth and λ for `model`'s other settings, holding out whole prints.

    Args:
        prints: from `read_prints`, or plain images, which get Sobel's labels.
        bandwidths: by default five around the usual one for the model's features.
        watch: called with the search so far after each fit.
    """
    items = as_prints(prints)
    check_int("The number of folds", folds, 2, 100)
    held = make_folds(group_prints(items, by_finger), folds, np.random.default_rng(model.seed))
    grid = BANDWIDTHS[model.features] if bandwidths is None else bandwidths
    search = replace(empty_search(grid, lams, len(held)), notes=tuple(folds_note(folds, len(held))))
    examples = examples_of(items, model, portion(progress, 0, 0.03))
    return search_patches(model, examples, held, search, portion(progress, 0.03, 1), watch)
