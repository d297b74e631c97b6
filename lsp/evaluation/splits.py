"""Which examples train and which test, and the spread of a score over such splits.

The examples of one group always stay on one side.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.errors import InputError

FOLDS = Parameter(
    name="folds",
    title="Folds",
    default=5,
    help="To choose λ and σ, the training examples are cut into this many folds. Each fold in "
    "turn is predicted from the others.",
    limits=(2, 100),
    offered=range(2, 11),
)
TRAIN_SHARE = Parameter(
    name="train_share",
    title="Training share",
    default=50 / 80,
    help="This share of the examples is trained on, and the rest are tested. The paper trains on "
    "50 of 80.",
    limits=(0.01, 0.99),
)
_LEAST_TRAINING_GROUPS = 2


class Split(NamedTuple):
    """The numbers of the training examples and of the test examples."""

    training: Array
    test: Array


def group_by_keys(keys: Sequence[Iterable[Hashable]]) -> Array:
    """A group number for each example. Examples that have a key in common share a group."""
    first_with: dict[Hashable, int] = {}
    groups = np.arange(len(keys))
    for example, own_keys in enumerate(keys):
        for key in own_keys:
            earlier = first_with.setdefault(key, example)
            groups[groups == groups[example]] = groups[earlier]
    return np.unique(groups, return_inverse=True)[1]


def random_split(groups: Array, train_share: float, rng: np.random.Generator) -> Split:
    """Split the groups at random.

    The training examples are shuffled, one of each group before a second of any, so that the
    first few of them are a fair sample.
    """
    count = int(groups.max()) + 1
    if count <= _LEAST_TRAINING_GROUPS:
        raise InputError(
            "A comparison needs at least 3 different examples (or groups, such as fingers), two to "
            f"tune on and one to test on, and there are {count}. Add more."
        )
    rank = rng.permutation(count)[groups]
    in_training = rank < np.clip(round(train_share * count), _LEAST_TRAINING_GROUPS, count - 1)
    place_in_group = [np.count_nonzero(groups[:i] == group) for i, group in enumerate(groups)]
    order = np.lexsort((rank, place_in_group))
    return Split(training=order[in_training[order]], test=np.flatnonzero(~in_training))


def make_folds(groups: Array, folds: int, rng: np.random.Generator) -> list[Split]:
    """A split for each fold, which is its test. With too few groups, each group is a fold."""
    _, renumbered = np.unique(groups, return_inverse=True)
    count = int(renumbered.max()) + 1
    if count < 2:
        raise InputError(
            "Cross-validation holds out whole examples, so it needs at least two different ones. "
            "Add another."
        )
    fold_of = rng.permutation(count)[renumbered] % folds
    return [
        Split(training=np.flatnonzero(fold_of != fold), test=np.flatnonzero(fold_of == fold))
        for fold in range(min(folds, count))
    ]


def folds_note(asked: int, used: int) -> list[str]:
    """A sentence if there were too few examples for the folds."""
    if used >= asked:
        return []
    return [f"There are too few training examples for {asked} folds, so {used} were used."]


class Spread(NamedTuple):
    """The mean and the sample standard deviation of some values; NaN if there are too few."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        """Values that are NaN are left out."""
        known = [value for value in values if math.isfinite(value)]
        return cls(
            mean=float(np.mean(known)) if known else math.nan,
            deviation=float(np.std(known, ddof=1)) if len(known) > 1 else math.nan,
        )


def student(units: int, confidence: float = 0.95) -> float:
    """How many standard errors an interval reaches to each side, with so many units."""
    return float(special.stdtrit(units - 1, (1 + confidence) / 2))


def margin(values: Array, confidence: float = 0.95) -> Array:
    """Half the width of Student's interval for the mean over the last axis."""
    units = values.shape[-1]
    return student(units, confidence) * values.std(axis=-1, ddof=1) / np.sqrt(units)
