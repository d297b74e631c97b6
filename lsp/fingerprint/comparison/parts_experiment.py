"""Locality, seen in the error: train on `|P|` parts from each of `n` prints, and test on others.

The parts lie side by side, where they resemble each other, or are scattered over the finger.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import Progress, silent
from lsp.errors import InputError, check_int
from lsp.evaluation.splits import TRAIN_SHARE, random_split
from lsp.fingerprint.data.fingers import group_prints
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.metrics import mean_score, score
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.model.training import examples_of
from lsp.imaging.features import Picture
from lsp.imaging.parts import PatchParts
from lsp.runs.jobs import Job, Outcome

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


class Trial(NamedTuple):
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
    """Called with a `Trial`, it gives its outcome. `lsp.error_against_parts` has the arguments."""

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
        examples = examples_of(
            prints, patch_size=model.patch_size, features=model.features, progress=progress
        )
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

    def jobs(self) -> list[Trial]:
        """Every trial, a repeat at a time."""
        return [trial for repeat in range(self.repeats) for trial in self.trials(repeat)]

    def trials(self, repeat: int) -> list[Trial]:
        """The trials of one repeat."""
        return [
            Trial(repeat=repeat, layout=layout, n_train=n_train, n_parts=n_parts)
            for n_train in self.n_train
            for layout in LAYOUTS
            for n_parts in self.n_parts
        ]

    def n_samples(self, n_train: int, n_parts: int) -> int:
        """`m`: all the parts, unless the model allows fewer."""
        return min(n_train * n_parts, self.model.n_samples)

    def places(self, trial: Trial) -> dict[int, Array]:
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
        trial, model = Trial(*job), self.model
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
