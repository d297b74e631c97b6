"""Look for ridges at one scale, and weigh the evidence of each region.

Evidence is a number of cells that surely hold ridges. A whole fingertip gives 200 to 700.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from skimage import measure

from lsp.core.arrays import Array
from lsp.fingerprint.finder.classifiers import RIDGES, STRIPES
from lsp.fingerprint.finder.cues import ridge_cues
from lsp.fingerprint.finder.levels import CELL, Level, level_of
from lsp.fingerprint.finder.period import period_in
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import pool, resize

ENOUGH = 40.0
"""The evidence that a region needs to be called a print."""
CONVINCING = 120.0
"""The evidence that settles the scale."""
_ENOUGH_BESIDE_A_PRINT = 15.0

# The classifier saw more than its share of deceptive clutter, so its votes are cautious.
_LEAST_VOTE = 0.3  # Cells above this vote form regions, and give evidence in proportion.
_CORE_VOTE = 0.4
_SURE_VOTE = 0.9
_USUAL_TURNING = 0.15  # The evidence of ridges that turn less is discounted. See `_turning`.


@dataclass(frozen=True, eq=False)
class Sighting:
    """The ridges seen in one level. The arrays are on the level's cells.

    Attributes:
        ridges: the vote for ridges.
        waves: the vote for ridges or for even stripes.
        regions: the connected regions that may be ridges, numbered from 1.
        evidence: `(regions + 1,)` the evidence of each of them.
    """

    level: Level
    ridges: Array
    waves: Array
    regions: Array
    evidence: Array

    @property
    def strength(self) -> float:
        """The evidence of the strongest region."""
        return float(self.evidence.max())

    @cached_property
    def period(self) -> float:
        """The measured period of the prints, or of whatever waves there are if there is none."""
        core = self.core()
        return period_in(self.level, self.ridges * core if core.any() else self.waves)

    def core(self) -> Array:
        """The surer cells of the regions that are prints. Beside one print, another needs less."""
        needed = _ENOUGH_BESIDE_A_PRINT if self.strength >= CONVINCING else ENOUGH
        return (self.evidence >= needed)[self.regions] & (self.ridges > _CORE_VOTE)


def sureness(votes: Array) -> Array:
    """The evidence that each cell gives, from 0 to 1."""
    return np.clip((votes - _LEAST_VOTE) / (_SURE_VOTE - _LEAST_VOTE), 0, 1)


def sight(
    pixels: Array, period: float, classifier: PatchClassifier, within: Array | None = None
) -> Sighting:
    """Look for ridges of about this `period`: everywhere, or only `within` a mask."""
    level = level_of(pixels, period)
    votes = np.clip(classifier.votes(ridge_cues(level)), 0, 1)
    if within is not None:
        votes *= resize(within, level.grid) > 0.5
    ridges = votes[RIDGES]
    regions = measure.label(ridges > _LEAST_VOTE, connectivity=1)
    evidence = np.bincount(regions.ravel(), sureness(ridges).ravel())
    if evidence.any():
        evidence *= np.minimum(_turning(level, regions, sureness(ridges)) / _USUAL_TURNING, 1)
    return Sighting(level, ridges, ridges + votes[STRIPES], regions, evidence)


def _turning(level: Level, regions: Array, weights: Array) -> Array:
    """For each region, one minus the length of its mean doubled direction.

    It is 0 for parallel lines, such as wood grain or a grille, and about 0.7 for a fingertip.
    """
    down, across = np.gradient(level.evened)
    doubled = pool(across * across - down * down, CELL) + 2j * pool(across * down, CELL)
    doubled *= weights / (np.abs(doubled) + 1e-9)
    cosine, sine, total = (
        np.bincount(regions.ravel(), part.ravel()) for part in (doubled.real, doubled.imag, weights)
    )
    return 1 - np.hypot(cosine, sine) / np.maximum(total, 1e-9)
