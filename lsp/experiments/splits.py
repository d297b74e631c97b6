"""Which prints train and which test. Whole images, or whole fingers, stay on one side."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from lsp.core.arrays import Array
from lsp.datasets.prints import Print
from lsp.errors import InputError


def fingers(prints: Sequence[Print]) -> list[str] | None:
    """Each print's finger, if all names follow FVC's `finger_impression`."""
    paths = [PurePosixPath(item.name) for item in prints]
    found = [re.fullmatch(r"(\d+)_\d+", path.stem) for path in paths]
    names = [f"{path.parent}/{m[1]}" for path, m in zip(paths, found, strict=True) if m]
    return names if len(names) == len(prints) else None


def group_prints(prints: Sequence[Print], by_finger: bool) -> Array:
    """A number for each print. Copies of an image share one, as do a finger's prints if asked."""
    names = fingers(prints) if by_finger else [item.name for item in prints]
    if names is None:
        raise InputError(
            "Keeping fingers together needs names such as 101_1.tif (finger_impression). "
            "Rename the files, or split by image."
        )
    first: dict[str, int] = {}
    groups = np.arange(len(prints))
    for i, item in enumerate(prints):
        for key in (f"name {names[i]}" if by_finger else f"place {i}", item.image_digest):
            groups[groups == groups[i]] = groups[first.setdefault(key, i)]
    return np.unique(groups, return_inverse=True)[1]


def random_split(groups: Array, share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Training and test prints. The former are shuffled, so any start of them is a sample."""
    count = int(groups.max()) + 1
    if count < 3:
        raise InputError(
            f"A comparison needs at least 3 different images (or fingers), two to tune on and one "
            f"to test on, and there are {count}. Add more."
        )
    rank = rng.permutation(count)[groups]
    training = rank < np.clip(round(share * count), 2, count - 1)
    turn = [np.count_nonzero(groups[:i] == group) for i, group in enumerate(groups)]
    order = np.lexsort((rank, turn))  # One print of each finger, then another of each.
    return order[training[order]], np.flatnonzero(~training)


def make_folds(groups: Array, folds: int, rng: np.random.Generator) -> list[Array]:
    """For each fold, whether each print is held out. With too few groups, each is a fold."""
    _, number = np.unique(groups, return_inverse=True)
    count = int(number.max()) + 1
    if count < 2:
        raise InputError(
            "Cross-validation holds out whole images, so it needs at least two different ones. "
            "Add another, or train on the samples."
        )
    fold = rng.permutation(count)[number] % folds
    return [fold == k for k in range(min(folds, count))]


def folds_note(asked: int, used: int) -> list[str]:
    """A sentence if there were too few images for the folds."""
    note = f"There are too few training images for {asked} folds, so {used} were used."
    return [note] if used < asked else []
