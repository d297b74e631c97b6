"""`error_against_parts`: the test error against `|P|`, beside the rate of Theorem 4."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from lsp.core.arrays import Array
from lsp.core.bound import theorem_rate
from lsp.core.threads import Progress, portion, silent
from lsp.fingerprint.comparison.parts_experiment import LAYOUTS, REPEATS, PartsExperiment, Trial
from lsp.fingerprint.data.prints import Print, as_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome, run_jobs

if TYPE_CHECKING:
    from lsp.plots.style import Figure

SOf = Callable[[Array], float]
"""Gives `s/r²` for some parts from the `(k, k)` distances between them, as `Decay.s_among` does."""

QUICK_MODEL = OrientationModel(n_samples=10_000, n_centers=500)
_PREPARING = 0.1  # Its share of the progress bar.
_SAME_SLOPE = 0.05
_PRINTS_FOR_S = 4


def fitted_slope(n_parts: Sequence[int], values: Array) -> float:
    """The `b` of the power `|P|^b` that best fits `values`; NaN with fewer than two."""
    if len(n_parts) < 2:
        return math.nan
    return float(np.polyfit(np.log(n_parts), np.log(np.maximum(values, 1e-12)), deg=1)[0])


@dataclass(frozen=True, repr=False)
class PartsCurves:
    """The outcomes of a `PartsExperiment`, or those that are in so far."""

    experiment: PartsExperiment
    outcomes: Mapping[Job, Outcome]

    @property
    def scores(self) -> list[Row]:
        """A row for each `repeat`, `layout`, `n_train` and `n_parts`, with `sin2` and `rmsd`."""
        done = [trial for trial in self.experiment.jobs() if trial in self.outcomes]
        return [trial._asdict() | self.outcomes[trial] for trial in done]

    def errors(self, layout: str, n_train: int) -> Array:
        """`(repeats, len(n_parts))` the test sin² of the repeats whose whole curve is in."""
        n_parts, curves = self.experiment.n_parts, []
        for repeat in range(self.experiment.repeats):
            trials = [Trial(repeat, layout, n_train, n_parts=count) for count in n_parts]
            if all(trial in self.outcomes for trial in trials):
                curves.append([self.outcomes[trial]["sin2"] for trial in trials])
        return np.reshape(curves, (-1, len(n_parts)))

    def slope(self, layout: str, n_train: int) -> float:
        """The slope of the mean error against `|P|`, on logarithmic axes."""
        errors = self.errors(layout, n_train)
        if not len(errors):
            return math.nan
        return fitted_slope(self.experiment.n_parts, errors.mean(axis=0))

    def s(self, layout: str, s_of: SOf) -> Array:
        """For each of `n_parts`, the `s/r²` of so many parts in this layout."""
        found = []
        for count in self.experiment.n_parts:
            trial = Trial(repeat=0, layout=layout, n_train=_PRINTS_FOR_S, n_parts=count)
            drawn = self.experiment.places(trial).values()
            distances = [scipy.spatial.distance.cdist(places, places) for places in drawn]
            found.append(np.mean([s_of(between) for between in distances]))
        return np.array(found)

    def rate(self, n_train: int, s: Array) -> Array:
        """Theorem 4's rate at each of `n_parts`, given its `s`. It lacks an unknown factor."""
        n_parts = self.experiment.n_parts
        m = [self.experiment.n_samples(n_train, count) for count in n_parts]
        return theorem_rate(n_train, n_parts, s, m)

    def verdict(self, s: Mapping[str, Array] | None) -> str:
        """Say how far the largest `n` agrees with the theorem, given each layout's `s`."""
        n, n_parts = self.experiment.n_train[-1], self.experiment.n_parts
        side, scattered = (self.errors(layout, n)[:, -1] for layout in LAYOUTS)
        if not len(side) or not len(scattered):
            return "The first curves are on their way."
        found = (
            f"With {n_parts[-1]} parts from each of {n} prints, the error is "
            f"{scattered.mean():.3f} if they are scattered and {side.mean():.3f} if they lie side "
            "by side."
        )
        if s is None:
            return f"{found} These prints do not tell s, so there is no rate to compare with."
        slope = self.slope("scattered", n)
        promised = fitted_slope(n_parts, self.rate(n, s["scattered"]))
        return f"{found} {_order(side, scattered, s)} {_steepness(slope, promised)}"

    def plot(self, s: Mapping[str, Array] | None = None) -> "Figure":
        """The Locality page's Plotly figure, with the theorem's rate if each layout has its `s`."""
        from lsp.plots.parts import parts_curves

        return parts_curves(self, s)

    def __repr__(self) -> str:
        n = self.experiment.n_train[-1]
        slopes = ", ".join(f"{layout} {self.slope(layout, n):.2f}" for layout in LAYOUTS)
        return f"<PartsCurves: slopes against n_parts at n_train={n}: {slopes}>"


def _order(side: Array, scattered: Array, s: Mapping[str, Array]) -> str:
    repeats = min(len(side), len(scattered))
    gaps = side[:repeats] - scattered[:repeats]
    if repeats < 2:
        return "One repeat cannot tell whether that is chance."
    if (
        abs(gaps.mean())
        <= scipy.special.stdtrit(repeats - 1, 0.975) * gaps.std(ddof=1) / repeats**0.5
    ):
        return f"Over {repeats} repeats, that difference could be chance."
    s_side, s_scattered = (s[layout][-1] for layout in LAYOUTS)
    agrees = "agrees" if gaps.mean() * (s_side - s_scattered) > 0 else "does not agree"
    return (
        f"That order {agrees} with the theorem, as their s is {s_scattered:.1f} and {s_side:.1f}."
    )


def _steepness(slope: float, promised: float) -> str:
    slopes = f"{slope:.2f} for scattered parts, where the rate has {promised:.2f}".replace("-", "−")
    if abs(slope - promised) <= _SAME_SLOPE:
        return f"The slope is close to the theorem's: {slopes}."
    if slope < promised:
        return (
            f"The slope does not agree: it is {slopes}. The error falls faster, as a bound allows."
        )
    return f"The slope does not agree: it is {slopes}. The error falls more slowly than the bound."


def error_against_parts(
    prints: Mapping[str, Print] | Iterable[Print | Array],
    model: OrientationModel = QUICK_MODEL,
    *,
    n_train: Sequence[int] | None = None,
    n_parts: Sequence[int] | None = None,
    repeats: int = REPEATS.default,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> PartsCurves:
    """Train on `|P|` parts from each of `n` prints, "side by side" or "scattered", and test.

    Args:
        prints: from `read_prints`, or plain images, which get Sobel's labels. Those with fewer
            patches than the largest `|P|` are left out.
        model: gives the patches, features, λ, σ and the seed. The parts lie on the grid of its
            stride, and at most its `n_samples` of them are trained on.
        n_train: the values of `n`; by default three, up to 16.
        n_parts: the values of `|P|`; by default 4, 16, 64 and 256.
        repeats: how often the prints are split anew. Each repeat tests on up to four.
        executor: runs the jobs; local threads by default. The numbers do not depend on it.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        Curves with a table of `.scores`, and the `.errors` and `.slope` of a layout and an `n`.
        With `c` from `locality_map`, `.rate(n, .s(layout, c.decay.s_among))` is Theorem 4's rate.

    Raises:
        InputError: if there are fewer than three different prints, or too few prints or patches
            for `n_train` or `n_parts`.

    >>> import lsp
    >>> prints = lsp.read_prints("samples")
    >>> curves = lsp.error_against_parts(prints, n_train=[2], n_parts=[8, 128], repeats=1)
    >>> curves.slope("scattered", 2) < curves.slope("side by side", 2)
    True
    """
    experiment = PartsExperiment(
        as_prints(prints),
        model,
        n_train=n_train,
        n_parts=n_parts,
        repeats=repeats,
        progress=portion(progress, 0, _PREPARING),
    )
    working = portion(progress, _PREPARING, 1)
    return PartsCurves(experiment, run_jobs(experiment, experiment.jobs(), executor, None, working))
