"""Locality, seen in the error, beside the rate of Theorem 4.

A model trains on `|P|` parts from each of `n` examples, and is tested on others. The parts lie
side by side, where they resemble each other, or are scattered over the example.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.theory import theorem_rate
from lsp.errors import InputError, check_int
from lsp.evaluation.learners import Learner, Places
from lsp.evaluation.splits import TRAIN_SHARE, margin, random_split
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome

if TYPE_CHECKING:
    from lsp.plots.style import Figure


LAYOUTS = ("side by side", "scattered")
FEWEST_EXAMPLES = 3
REPEATS = Parameter(
    name="repeats",
    title="Repeats",
    default=6,
    help="Each repeat splits the examples anew and draws new parts from them.",
    limits=(1, 1000),
)
_USUAL_PARTS = (4, 16, 64, 256)
_MOST_TRAINING_EXAMPLES = 16


class PartsTrial(NamedTuple):
    """A job: one fit to `n_parts` parts from each of `n_train` examples."""

    repeat: int
    layout: str
    n_train: int
    n_parts: int


def laid_out(places: Places, layout: str, count: int, rng: np.random.Generator) -> Places:
    """Some of the `places`: the nearest to a random one, or else from all over."""
    ids, coordinates = places
    order = rng.permutation(ids.size)
    if layout == "side by side":
        distances = np.linalg.norm(coordinates[order] - coordinates[order[0]], axis=1)
        order = order[np.argsort(distances, kind="stable")]
    return Places(ids[order[:count]], coordinates[order[:count]])


class PartsExperiment:
    """Gives the outcome of a `PartsTrial`. `lsp.error_against_parts` has the arguments."""

    def __init__(
        self,
        learner: Learner,
        *,
        n_train: Sequence[int] | None = None,
        n_parts: Sequence[int] | None = None,
        repeats: int = REPEATS.default,
    ) -> None:
        self.model, self.repeats = learner.model, REPEATS.check(repeats)
        places = [learner.places(example) for example in range(len(learner.ys))]
        available = np.array([own.ids.size for own in places])
        self.n_parts = _counts_of_parts(n_parts, typical=int(np.median(available)))
        usable = np.flatnonzero(available >= self.n_parts[-1])
        self.n_left_out = len(places) - len(usable)
        self.learner = learner.subset(usable).rough()
        self._places = [places[example] for example in usable]
        distinct, groups = np.unique(self.learner.groups, return_inverse=True)
        if distinct.size < FEWEST_EXAMPLES:
            raise InputError(
                f"The experiment needs {FEWEST_EXAMPLES} different {learner.noun}s with "
                f"{self.n_parts[-1]} labelled parts or more each, to train on some and test on "
                "others. Add more."
            )
        self._splits = [
            random_split(groups, TRAIN_SHARE.default, np.random.default_rng([self.model.seed, k]))
            for k in range(repeats)
        ]
        fewest = min(len(split.training) for split in self._splits)
        self.n_train = _counts_of_examples(n_train, most=fewest)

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
        return min(n_train * n_parts, self.model.n_samples or n_train * n_parts)

    def places(self, trial: PartsTrial) -> dict[int, Places]:
        """The parts of each of the trial's training examples.

        Within a repeat, the parts of a smaller trial are among those of a larger one.
        """
        found = {}
        for number in self._splits[trial.repeat].training[: trial.n_train].tolist():
            rng = np.random.default_rng([self.model.seed, trial.repeat, number])
            found[number] = laid_out(self._places[number], trial.layout, trial.n_parts, rng)
        return found

    def _tested(self, repeat: int) -> list[int]:
        rng = np.random.default_rng([self.model.seed, repeat])
        return list(rng.permutation(self._splits[repeat].test)[: self.learner.quick_tests])

    def __call__(self, job: Job) -> Outcome:
        """Fit to the trial's parts, and score examples that were not trained on."""
        trial = PartsTrial(*job)
        places = self.places(trial)
        fitted = self.learner.fit(np.array([*places]), among=[own.ids for own in places.values()])
        return self.learner.test(fitted, self._tested(trial.repeat))

    @cached_property
    def constant_errors(self) -> list[float]:
        """For each repeat, the error of always giving the same answer."""
        learner, errors = self.learner, []
        for repeat, split in enumerate(self._splits):
            answers = learner.constant_answers(split.training, self._tested(repeat))
            errors.append(learner.scores(answers, self._tested(repeat))[learner.loss.metric])
        return errors


def _checked(what: str, counts: Sequence[int], most: int) -> list[int]:
    if np.ndim(counts) != 1 or not len(counts):
        raise InputError(f"{what} must be a list of one or more whole numbers, not {counts!r}.")
    return sorted(
        {check_int(f"For these examples, each {what}", count, 1, most) for count in counts}
    )


def _counts_of_parts(given: Sequence[int] | None, typical: int) -> list[int]:
    if given is not None:
        return _checked("n_parts", given, most=typical)
    if typical < 2:
        raise InputError("A typical example has only one labelled part. Use smaller parts.")
    counts = [count for count in _USUAL_PARTS if count <= typical]
    half = max(typical // 2, 2)  # With all the parts, the two layouts would be the same.
    return counts if len(counts) > 2 else sorted({1, round(math.sqrt(half)), half})


def _counts_of_examples(given: Sequence[int] | None, most: int) -> list[int]:
    if given is not None:
        return _checked("n_train", given, most=most)
    largest = 2 ** int(math.log2(min(most, _MOST_TRAINING_EXAMPLES)))
    return sorted({1, round(math.sqrt(largest)), largest})


SOf = Callable[[Array], float]
"""Gives `s/r²` for some parts from the `(k, k)` distances between them, as `Decay.s_among` does."""

_SAME_SLOPE = 0.05
_EXAMPLES_FOR_S = 4


def fitted_slope(n_parts: Sequence[int], values: Array) -> float:
    """The `b` of the power `|P|^b` that best fits the positive `values`; NaN without two."""
    positive = np.asarray(values) > 0
    if positive.sum() < 2:
        return math.nan
    return float(np.polyfit(np.log(n_parts)[positive], np.log(values[positive]), deg=1)[0])


@dataclass(frozen=True, repr=False)
class PartsCurves:
    """The outcomes of a `PartsExperiment`, or those that are in so far."""

    experiment: PartsExperiment
    outcomes: Mapping[Job, Outcome]

    @property
    def scores(self) -> list[Row]:
        """A row for each `repeat`, `layout`, `n_train` and `n_parts`, with its test `error`."""
        done = [trial for trial in self.experiment.jobs() if trial in self.outcomes]
        return [x._asdict() | self.outcomes[x] | {"error": self._error(x)} for x in done]

    def _error(self, trial: PartsTrial) -> float:
        return float(self.outcomes[trial][self.experiment.learner.loss.metric])

    def errors(self, layout: str, n_train: int) -> Array:
        """`(repeats, len(n_parts))` the test error of the repeats whose whole curve is in."""
        n_parts, curves = self.experiment.n_parts, []
        for repeat in range(self.experiment.repeats):
            trials = [PartsTrial(repeat, layout, n_train, n_parts=count) for count in n_parts]
            if all(trial in self.outcomes for trial in trials):
                curves.append([self._error(trial) for trial in trials])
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
            trial = PartsTrial(repeat=0, layout=layout, n_train=_EXAMPLES_FOR_S, n_parts=count)
            drawn = [own.coordinates for own in self.experiment.places(trial).values()]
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
        noun = self.experiment.learner.noun
        found = (
            f"With {n_parts[-1]} parts from each of {n} {noun}s, the error is "
            f"{scattered.mean():.3g} if they are scattered and {side.mean():.3g} if they lie side "
            "by side."
        )
        if s is None:
            return f"{found} These {noun}s do not tell s, so there is no rate to compare with."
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
    if abs(gaps.mean()) <= margin(gaps):
        return f"Over {repeats} repeats, that difference could be chance."
    s_side, s_scattered = (s[layout][-1] for layout in LAYOUTS)
    agrees = "agrees" if gaps.mean() * (s_side - s_scattered) > 0 else "does not agree"
    return (
        f"That order {agrees} with the theorem, as their s is {s_scattered:.1f} and {s_side:.1f}."
    )


def _steepness(slope: float, promised: float) -> str:
    if math.isnan(slope):
        return "An error of 0 has no slope to compare."
    slopes = f"{slope:.2f} for scattered parts, where the rate has {promised:.2f}".replace("-", "−")
    if abs(slope - promised) <= _SAME_SLOPE:
        return f"The slope is close to the theorem's: {slopes}."
    if slope < promised:
        return (
            f"The slope does not agree: it is {slopes}. The error falls faster, as a bound allows."
        )
    return f"The slope does not agree: it is {slopes}. The error falls more slowly than the bound."
