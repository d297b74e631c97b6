"""`error_against_parts`: locality, seen in the error, beside the rate of Theorem 4.

It trains on `|P|` parts from each of `n` prints, and tests on others. The parts lie side by side,
where they resemble each other, or are scattered over the finger.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.theory import theorem_rate
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError, check_int
from lsp.evaluation.splits import TRAIN_SHARE, random_split
from lsp.fingerprint.field import mean_score, score
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import Print, as_prints, group_prints
from lsp.imaging.features import Picture
from lsp.imaging.parts import PatchParts
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome, run_jobs

if TYPE_CHECKING:
    from lsp.plots.style import Figure


LAYOUTS = ("side by side", "scattered")
FEWEST_PRINTS = 3
REPEATS = Parameter(
    name="repeats",
    title="Repeats",
    default=6,
    help="Each repeat splits the prints anew and draws new parts from them.",
    limits=(1, 1000),
)
_USUAL_PARTS = (4, 16, 64, 256)
_MOST_TRAINING_PRINTS = 16
_TEST_PRINTS = 4  # In one repeat.


class PartsTrial(NamedTuple):
    """A job: one fit to `n_parts` parts from each of `n_train` prints."""

    repeat: int
    layout: str
    n_train: int
    n_parts: int


@dataclass(frozen=True, kw_only=True)
class Marked(Picture):
    """A picture with the ids of the patches to train on."""

    chosen: Array


class MarkedParts(PatchParts):
    """Patches, of which only the marked ones are trained on."""

    def distribution(self, x: Picture) -> tuple[Array, None]:
        assert isinstance(x, Marked)
        return x.chosen, None


class PartsExperiment:
    """Gives the outcome of a `PartsTrial`. `lsp.error_against_parts` has the arguments."""

    def __init__(
        self,
        prints: Sequence[Print],
        model: OrientationModel,
        *,
        n_train: Sequence[int] | None = None,
        n_parts: Sequence[int] | None = None,
        repeats: int = REPEATS.default,
        progress: Progress = silent,
    ) -> None:
        self.model = model
        self.repeats = REPEATS.check(repeats)
        examples = model.examples(prints, progress)
        corners = [self._corners(picture.mask) for picture in examples.pictures]
        available = [len(found) for found in corners]
        self.n_parts = _counts_of_parts(n_parts, typical=int(np.median(available)))
        usable = [i for i, count in enumerate(available) if count >= self.n_parts[-1]]
        self.n_left_out = len(prints) - len(usable)
        self._examples = examples.subset(usable)
        self._places = [corners[i] for i in usable]
        groups = group_prints([prints[i] for i in usable])
        if np.unique(groups).size < FEWEST_PRINTS:
            raise InputError(
                f"The experiment needs {FEWEST_PRINTS} different prints with {self.n_parts[-1]} "
                "patches or more each, to train on some and test on others. Add more."
            )
        self._splits = [
            random_split(groups, TRAIN_SHARE.default, np.random.default_rng([model.seed, repeat]))
            for repeat in range(repeats)
        ]
        fewest = min(len(split.training) for split in self._splits)
        self.n_train = _counts_of_prints(n_train, most=fewest)

    def jobs(self) -> list[PartsTrial]:
        """Every trial, a repeat at a time."""
        return [trial for repeat in range(self.repeats) for trial in self.trials(repeat)]

    def trials(self, repeat: int) -> list[PartsTrial]:
        """The trials of one repeat."""
        return [
            PartsTrial(repeat=repeat, layout=layout, n_train=n_train, n_parts=n_parts)
            for n_train in self.n_train
            for layout in LAYOUTS
            for n_parts in self.n_parts
        ]

    def n_samples(self, n_train: int, n_parts: int) -> int:
        """`m`: all the parts, unless the model allows fewer."""
        return min(n_train * n_parts, self.model.n_samples)

    def places(self, trial: PartsTrial) -> dict[int, Array]:
        """For each of the trial's training prints, the `(n_parts, 2)` corners of its parts.

        Within a repeat, the parts of a smaller trial are among those of a larger one.
        """
        found = {}
        for number in self._splits[trial.repeat].training[: trial.n_train].tolist():
            rng = np.random.default_rng([self.model.seed, trial.repeat, number])
            places = rng.permutation(self._places[number])
            if trial.layout == "side by side":
                distances = np.hypot(*(places - places[0]).T)
                places = places[np.argsort(distances, kind="stable")]
            found[number] = places[: trial.n_parts]
        return found

    def __call__(self, job: Job) -> Outcome:
        """Fit to the trial's parts, and score whole prints that were not trained on."""
        trial, model = PartsTrial(*job), self.model
        pictures, labels = self._examples
        places = self.places(trial)
        marked = [_mark(pictures[number], corners) for number, corners in places.items()]
        # Predicting at half a patch is several times faster, and the parts still overlap.
        test_stride = max(model.stride, model.patch_size // 2)
        parts = replace(MarkedParts(**vars(model.estimator.parts)), stride=test_stride)
        capped = model.n_samples < trial.n_train * trial.n_parts
        estimator = replace(
            model.estimator, parts=parts, n_samples=model.n_samples if capped else None
        ).fit(marked, [labels[number] for number in places])
        rng = np.random.default_rng([model.seed, trial.repeat])
        tested = rng.permutation(self._splits[trial.repeat].test)[:_TEST_PRINTS]
        scores = [
            score(estimator.predict(pictures[i]).value, labels[i], pictures[i].mask) for i in tested
        ]
        return mean_score(scores)._asdict()

    def _corners(self, mask: Array) -> Array:
        """`(k, 2)` the top-left pixels of the grid's patches that are centred on `mask`."""
        size, stride = self.model.patch_size, self.model.stride
        rows, columns = (np.arange(0, side - size + 1, stride) for side in mask.shape)
        return stride * np.argwhere(mask[np.ix_(rows + size // 2, columns + size // 2)])


def _mark(picture: Picture, corners: Array) -> Marked:
    ids = np.ravel_multi_index(tuple(corners.T), picture.mask.shape)
    return Marked(**vars(picture), chosen=np.asarray(ids))


def _checked(what: str, counts: Sequence[int], most: int) -> list[int]:
    if np.ndim(counts) != 1 or not len(counts):
        raise InputError(f"{what} must be a list of one or more whole numbers, not {counts!r}.")
    return sorted({check_int(f"For these prints, each {what}", count, 1, most) for count in counts})


def _counts_of_parts(given: Sequence[int] | None, typical: int) -> list[int]:
    if given is not None:
        return _checked("n_parts", given, most=typical)
    counts = [count for count in _USUAL_PARTS if count <= typical]
    if len(counts) < 2:
        raise InputError(
            f"A typical print has only {typical} patches. Use a smaller stride or larger prints."
        )
    return counts


def _counts_of_prints(given: Sequence[int] | None, most: int) -> list[int]:
    if given is not None:
        return _checked("n_train", given, most=most)
    largest = 2 ** int(math.log2(min(most, _MOST_TRAINING_PRINTS)))
    return sorted({1, round(math.sqrt(largest)), largest})


SOf = Callable[[Array], float]
"""Gives `s/r²` for some parts from the `(k, k)` distances between them, as `Decay.s_among` does."""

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
            trials = [PartsTrial(repeat, layout, n_train, n_parts=count) for count in n_parts]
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
            trial = PartsTrial(repeat=0, layout=layout, n_train=_PRINTS_FOR_S, n_parts=count)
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
        from lsp.plots.locality import parts_curves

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


QUICK_MODEL = OrientationModel(n_samples=10_000, n_centers=500)
_PREPARING = 0.1  # Its share of the progress bar.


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
