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
from lsp.fingerprint.finder.levels import CELL, LEAST_CONTRAST, Level, level_of
from lsp.fingerprint.finder.period import period_in
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import blur, pool, resize

ENOUGH = 40.0
"""The evidence that a region needs to be called a print."""
SETTLING = 75.0
"""The evidence after which no other scale is tried."""
_CONVINCING = 120.0
FAINT_SIGN = 15.0
"""The evidence that will do beside a convincing print, or for a closer look."""

# The classifier saw more than its share of deceptive clutter, so its votes are cautious.
_LEAST_VOTE = 0.3  # Cells above this vote form regions, and give evidence in proportion.
_CORE_VOTE = 0.4
_SURE_VOTE = 0.9
# Weak votes add up over a wide field of noise, so a region must also be clear somewhere.
_CLEAR_VOTE = 0.75
_LEAST_CLEAR_CELLS = 5
_STRIPES_WEIGHT = 1.5  # Stripes share their vote with ruled paper, which is background.
_FLOW_SIGMA = 1.5  # In cells. It keeps ragged lines from passing for turning ones.
_USUAL_TURNING = 0.12  # The evidence of ridges that turn less is discounted. See `_turning`.


@dataclass(frozen=True, eq=False)
class Sighting:
    """The ridges seen in one level. The arrays are on the level's cells.

    Attributes:
        ridges: the vote for ridges.
        waves: the vote for ridges or for even stripes.
        regions: the connected regions that may be ridges, numbered from 1.
        sure_cells: `(regions + 1,)` the evidence of each of them, however straight it is.
        evidence: the same, discounted where the ridges hardly turn.
    """

    level: Level
    ridges: Array
    waves: Array
    regions: Array
    sure_cells: Array
    evidence: Array

    @property
    def strength(self) -> float:
        """The evidence of the strongest region."""
        return float(self.evidence.max())

    @property
    def wavy(self) -> Array:
        """The cells that hold ridges or stripes, whatever the evidence of their region."""
        return self.waves > _CORE_VOTE

    @cached_property
    def period(self) -> float:
        """The measured period of the prints, or of whatever waves there are if there is none."""
        core = self.core()
        return period_in(self.level, self.ridges * core if core.any() else self.waves)

    def core(self) -> Array:
        """The surer cells of the regions that are prints. Beside one print, another needs less."""
        prints = self.evidence >= ENOUGH
        if self.strength >= _CONVINCING:  # The straight ridges of a finger's joints count now too.
            prints = (self.evidence >= FAINT_SIGN) | (self.sure_cells >= ENOUGH)
        return prints[self.regions] & (self.ridges > _CORE_VOTE)

    def settles_the_scale(self) -> bool:
        """Whether a print has ample evidence, or else holds most of the detail in the picture."""
        if self.strength >= SETTLING:
            return True
        detail = pool(self.level.contrast, CELL) - LEAST_CONTRAST
        return bool(detail[self.core()].sum() > detail.sum() / 2)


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
    weights = sureness(ridges)
    clear_cells = np.bincount(regions.ravel(), ridges.ravel() > _CLEAR_VOTE)
    sure_cells = np.bincount(regions.ravel(), weights.ravel()) * (clear_cells >= _LEAST_CLEAR_CELLS)
    turning = _turning(level, regions, weights) if sure_cells.any() else 0.0
    return Sighting(
        level=level,
        ridges=ridges,
        waves=np.minimum(ridges + _STRIPES_WEIGHT * votes[STRIPES], 1),
        regions=regions,
        sure_cells=sure_cells,
        evidence=sure_cells * np.minimum(turning / _USUAL_TURNING, 1),
    )


def _turning(level: Level, regions: Array, weights: Array) -> Array:
    """For each region, one minus the length of its mean doubled direction.

    It is 0 for parallel lines, such as wood grain or a grille, and about 0.7 for a fingertip.
    """
    down, across = np.gradient(level.evened)
    cosine = blur(weights * pool(across * across - down * down, CELL), _FLOW_SIGMA)
    sine = blur(weights * pool(2 * across * down, CELL), _FLOW_SIGMA)

    def total(values: Array) -> Array:
        return np.bincount(regions.ravel(), (weights * values).ravel())

    return 1 - np.hypot(total(cosine), total(sine)) / (total(np.hypot(cosine, sine)) + 1e-9)
