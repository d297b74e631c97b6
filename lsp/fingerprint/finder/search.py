"""Look for ridges at each scale, weigh the evidence, and find the scale that shows them best.

`detect_ridges` looks at one scale, and `best_detection` chooses the scales to look at. Evidence is
a number of cells that surely hold ridges. A whole fingertip gives 200 to 700.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from skimage import measure

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.finder.classifiers import RIDGES, STRIPES, ridge_cues
from lsp.fingerprint.finder.levels import (
    CELL,
    LEAST_CELLS,
    LEAST_CONTRAST,
    WORKING_PERIOD,
    Level,
    level_of,
)
from lsp.fingerprint.finder.period import period_in, ridge_period
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import blur, pool, resize

ENOUGH = 40.0
"""The evidence that a region needs to be called a print."""
SETTLING = 75.0
"""The evidence after which no other scale is tried."""
_CONVINCING = 120.0
FAINT_SIGN = 15.0
"""The evidence that will do beside a convincing print, or for a closer look."""
_ENOUGH_FOR_DOUBT = 20.0
_SHORTEST_DOUBTFUL = 3.8  # In pixels. Magnified further, a picture's noise looks like ridges.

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
class Detection:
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
        core = self.core() | self.doubtful_core()
        return period_in(self.level, self.ridges * core if core.any() else self.waves)

    def core(self) -> Array:
        """The surer cells of the regions that are prints. Beside one print, another needs less."""
        prints = self.evidence >= ENOUGH
        if self.strength >= _CONVINCING:  # The straight ridges of a finger's joints count now too.
            prints = (self.evidence >= FAINT_SIGN) | (self.sure_cells >= ENOUGH)
        return prints[self.regions] & (self.ridges > _CORE_VOTE)

    @property
    def doubtful_strength(self) -> float:
        """The sure cells of the best region that is too straight or too small to be a print."""
        if self.strength >= ENOUGH or self.level.period < _SHORTEST_DOUBTFUL:
            return 0.0
        return float(self.sure_cells.max())

    def doubtful_core(self) -> Array:
        """Where there is no print, the surer cells of the regions that may be one."""
        least = max(_ENOUGH_FOR_DOUBT, self.doubtful_strength / 2)
        regions = (self.sure_cells >= least) & (self.doubtful_strength > 0)
        return regions[self.regions] & (self.ridges > _CORE_VOTE)

    def settles_the_scale(self) -> bool:
        """Whether a print has ample evidence, or else holds most of the detail in the picture."""
        if self.strength >= SETTLING:
            return True
        detail = pool(self.level.contrast, CELL) - LEAST_CONTRAST
        return bool(detail[self.core()].sum() > detail.sum() / 2)


def sureness(votes: Array) -> Array:
    """The evidence that each cell gives, from 0 to 1."""
    return np.clip((votes - _LEAST_VOTE) / (_SURE_VOTE - _LEAST_VOTE), 0, 1)


def detect_ridges(
    pixels: Array, period: float, classifier: PatchClassifier, within: Array | None = None
) -> Detection:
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
    return Detection(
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


_PERIODS = [2.5 * 2 ** (step / 2) for step in reversed(range(16))]  # From 450 px to 2.5 px.
_LARGEST_LEVEL = 9_000_000  # In pixels. Ridges are not sought that would need a larger one.
_BYTES_PER_PIXEL_OF_A_LEVEL = 65
_MOST_ADDED_PIXELS = 1_000_000  # Nor is a picture magnified by more pixels than this.
_LARGEST_GUESSED_LEVEL = 600_000  # A larger one is not worth a look on a guess.
_LARGEST_BESIDE = 2_000_000  # Nor is a larger one than this, for a second print.
_SEEN_OCTAVES = 0.5  # A level shows ridges this far from its own period.
_CLOSE_OCTAVES = 0.3  # Ridges this close to a level's period need no level of their own.
_LONGEST_DOUBTFUL = 48  # At longer periods a picture has so few cells that chance fills them.
_FILLING_VOTE = 0.6  # A level with this mean vote is full of waves, however few cells it has.


def best_detection(
    pixels: Array,
    classifier: PatchClassifier,
    progress: Progress,
    *,
    expected: float | None = None,
    within: Array | None = None,
) -> Detection | None:
    """The detection at the scale of the picture's ridges, or `None` if there is no sign of any.

    The `expected` period is tried first, or else a quick guess, which is right for a plain print.
    """

    def look(period: float) -> Detection:
        return detect_ridges(pixels, period, classifier, within)

    progress(0, "Looking for the print")
    first = expected or _guess(pixels)
    best = look(first) if first and _can_hold(pixels.shape, first) else None
    if best is None or not (best.strength >= ENOUGH if expected else best.settles_the_scale()):
        best = _most_promising(_scan(pixels.shape, look, progress))
    if best is None:
        return None
    close = abs(math.log2(best.period / best.level.period)) <= _CLOSE_OCTAVES
    return best if close and best.settles_the_scale() else look(best.period)


def detection_beside(
    pixels: Array,
    period: float,
    classifier: PatchClassifier,
    *,
    within: Array,
    has_room: Callable[[float], bool],
) -> Detection | None:
    """A sure print `within` a mask, at another scale than the `period` of one that was found.

    It is sought only at the periods for which the mask `has_room`.
    """
    guess = ridge_period(np.where(within, pixels, np.float32(pixels[within].mean())))
    periods = [2 * period, period / 2]
    if guess and min(abs(math.log2(guess / seen)) for seen in (period, *periods)) > _SEEN_OCTAVES:
        periods.append(guess)
    detections = [
        detect_ridges(pixels, other, classifier, within)
        for other in filter(has_room, periods)
        if _can_hold(pixels.shape, other) and _level_size(pixels.shape, other) <= _LARGEST_BESIDE
    ]
    best = max(detections, key=lambda detection: detection.strength, default=None)
    if best is None or best.strength < FAINT_SIGN:
        return None
    if abs(math.log2(best.period / best.level.period)) > _CLOSE_OCTAVES:
        best = detect_ridges(pixels, best.period, classifier, within)
    return best if best.strength >= SETTLING else None


def bytes_to_search(n_pixels: int) -> int:
    """About the most memory that `best_detection` takes for a picture of this size."""
    return _BYTES_PER_PIXEL_OF_A_LEVEL * min(_LARGEST_LEVEL, n_pixels + _MOST_ADDED_PIXELS)


def _level_size(shape: tuple[int, ...], period: float) -> float:
    return math.prod(shape) * (WORKING_PERIOD / period) ** 2


def _can_hold(shape: tuple[int, ...], period: float) -> bool:
    """Whether ridges of this `period` are sought in a picture of this `shape`."""
    largest = min(_LARGEST_LEVEL, math.prod(shape) + _MOST_ADDED_PIXELS)
    wide_enough = min(shape) * WORKING_PERIOD / period >= (LEAST_CELLS - 1) * CELL
    return wide_enough and _level_size(shape, period) <= largest


def _guess(pixels: Array) -> float | None:
    period = ridge_period(pixels)
    cheap = period and _level_size(pixels.shape, period) <= _LARGEST_GUESSED_LEVEL
    return period if cheap else None


def _scan(
    shape: tuple[int, ...], look: Callable[[float], Detection], progress: Progress
) -> list[Detection]:
    """Look at periods a factor √2 apart, from the longest down, until one has ample evidence.

    Each level costs as much as all before it, so stopping early saves most of the work.
    """
    periods = [period for period in _PERIODS if _can_hold(shape, period)]
    detections = []
    for step, period in enumerate(periods):
        progress(step / len(periods), f"Looking for ridges {period:.0f} px apart")
        detections.append(look(period))
        if detections[-1].strength >= SETTLING:
            break
    return detections


def _most_promising(detections: list[Detection]) -> Detection | None:
    """The detection with the most evidence of a print, or else of mere stripes."""
    if any(detection.strength >= ENOUGH for detection in detections):
        return _strongest(detections)

    detections = [
        detection for detection in detections if detection.level.period <= _LONGEST_DOUBTFUL
    ]
    straight = max(detections, key=lambda detection: detection.doubtful_strength, default=None)
    if straight and straight.doubtful_core().any():
        return straight
    filled = [detection for detection in detections if detection.waves.mean() >= _FILLING_VOTE]
    if filled:
        return max(filled, key=lambda detection: float(detection.waves.mean()))

    def waves(detection: Detection) -> float:
        return float(sureness(detection.waves).sum())

    hopeful = [detection for detection in detections if waves(detection) >= FAINT_SIGN]
    return max(hopeful, key=waves, default=None)


def _strongest(detections: list[Detection]) -> Detection:
    """The detection with the most evidence, unless that is an overtone of a coarser one.

    Thin ridges also make a wave of half their period, and there they fill four times the cells.
    """
    best = max(detections, key=lambda detection: detection.strength)
    place = best.regions == np.argmax(best.evidence)

    def sure_area(detection: Detection) -> float:
        cells = resize(place, detection.level.grid) * sureness(detection.ridges)
        return float(cells.sum()) * detection.level.period**2

    coarser = [
        detection
        for detection in detections
        if detection.level.period > best.level.period and detection.strength >= ENOUGH
    ]
    return max([best, *coarser], key=sure_area)
