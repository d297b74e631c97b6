"""The finder's two classifiers: their settings, and the file that ships their fits."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.imaging.classifier import PatchClassifier
from lsp.io.files import atomic_write

FINDER_FILE = Path(__file__).parents[1] / "fitted" / "finder.npz"

BACKGROUND, RIDGES, STRIPES = range(3)
"""The classes. Ridges at another scale are background. Stripes are too even to be skin."""


class Classifiers(NamedTuple):
    """`ridges` looks for ridges at every scale, and `outline` finishes the mask at the best one."""

    ridges: PatchClassifier
    outline: PatchClassifier

    def save(self, path: str | Path) -> None:
        """Write the fits to a NumPy archive."""
        arrays = {
            f"{role}.{name}": array
            for role, classifier in self._asdict().items()
            for name, array in classifier.arrays().items()
        }
        with atomic_write(path) as file:
            np.savez(file, allow_pickle=False, **arrays)


UNFITTED = Classifiers(
    ridges=PatchClassifier(
        n_classes=3,
        stride=2,
        bandwidth=0.7,
        lam=1e-6,
        n_samples=300_000,
        n_centers=1500,
        metric_rounds=2,
    ),
    outline=PatchClassifier(
        n_classes=2, bandwidth=0.8, lam=1e-6, n_samples=200_000, n_centers=500, metric_rounds=2
    ),
)


def read_classifiers(path: str | Path) -> Classifiers:
    """The classifiers that `save` wrote."""
    by_role: dict[str, dict[str, Array]] = {role: {} for role in Classifiers._fields}
    with np.load(path) as archive:
        for key, array in archive.items():
            role, name = key.split(".")
            by_role[role][name] = array
    return Classifiers(
        ridges=UNFITTED.ridges.with_arrays(by_role["ridges"]),
        outline=UNFITTED.outline.with_arrays(by_role["outline"]),
    )


@cache
def shipped_classifiers() -> Classifiers:
    """The classifiers that come with the package."""
    return read_classifiers(FINDER_FILE)
