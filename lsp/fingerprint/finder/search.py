"""Search for the scale at which a picture shows ridges best."""

import math
from collections.abc import Callable

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.finder.levels import CELL, LEAST_CELLS, WORKING_PERIOD
from lsp.fingerprint.finder.period import ridge_period
from lsp.fingerprint.finder.sighting import (
    ENOUGH,
    FAINT_SIGN,
    SETTLING,
    Sighting,
    sight,
    sureness,
)
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import resize

_PERIODS = [2.5 * 2 ** (step / 2) for step in reversed(range(16))]  # From 450 px to 2.5 px.
_LARGEST_LEVEL = 9_000_000  # In pixels. Ridges are not sought that would need a larger one.
_MOST_ADDED_PIXELS = 1_000_000  # Nor is a picture magnified by more pixels than this.
_LARGEST_GUESSED_LEVEL = 600_000  # A larger one is not worth a look on a guess.
_CLOSE_OCTAVES = 0.3  # Ridges this close to a level's period need no level of their own.
_LONGEST_DOUBTFUL = 48  # At longer periods a picture has so few cells that chance fills them.
_FILLING_VOTE = 0.6  # A level with this mean vote is full of waves, however few cells it has.


def best_sighting(
    pixels: Array,
    classifier: PatchClassifier,
    progress: Progress,
    *,
    expected: float | None = None,
    within: Array | None = None,
) -> Sighting | None:
    """The sighting at the scale of the picture's ridges, or `None` if there is no sign of any.

    The `expected` period is tried first, or else a quick guess, which is right for a plain print.
    """

    def look(period: float) -> Sighting:
        return sight(pixels, period, classifier, within)

    progress(0, "Looking for the print")
    first = expected or _guess(pixels)
    best = look(first) if first and _can_hold(pixels.shape, first) else None
    if best is None or not (best.strength >= ENOUGH if expected else best.settles_the_scale()):
        best = _most_promising(_scan(pixels.shape, look, progress))
    if best is None:
        return None
    close = abs(math.log2(best.period / best.level.period)) <= _CLOSE_OCTAVES
    return best if close and best.settles_the_scale() else look(best.period)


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
    shape: tuple[int, ...], look: Callable[[float], Sighting], progress: Progress
) -> list[Sighting]:
    """Look at periods a factor √2 apart, from the longest down, until one has ample evidence.

    Each level costs as much as all before it, so stopping early saves most of the work.
    """
    periods = [period for period in _PERIODS if _can_hold(shape, period)]
    sightings = []
    for step, period in enumerate(periods):
        progress(step / len(periods), f"Looking for ridges {period:.0f} px apart")
        sightings.append(look(period))
        if sightings[-1].strength >= SETTLING:
            break
    return sightings


def _most_promising(sightings: list[Sighting]) -> Sighting | None:
    """The sighting with the most evidence of a print, or else of mere stripes."""
    if any(sighting.strength >= ENOUGH for sighting in sightings):
        return _strongest(sightings)

    sightings = [sighting for sighting in sightings if sighting.level.period <= _LONGEST_DOUBTFUL]
    filled = [sighting for sighting in sightings if sighting.waves.mean() >= _FILLING_VOTE]
    if filled:
        return max(filled, key=lambda sighting: float(sighting.waves.mean()))

    def waves(sighting: Sighting) -> float:
        return float(sureness(sighting.waves).sum())

    hopeful = [sighting for sighting in sightings if waves(sighting) >= FAINT_SIGN]
    return max(hopeful, key=waves, default=None)


def _strongest(sightings: list[Sighting]) -> Sighting:
    """The sighting with the most evidence, unless that is an overtone of a coarser one.

    Thin ridges also make a wave of half their period, and there they fill four times the cells.
    """
    best = max(sightings, key=lambda sighting: sighting.strength)
    place = best.regions == np.argmax(best.evidence)

    def sure_area(sighting: Sighting) -> float:
        cells = resize(place, sighting.level.grid) * sureness(sighting.ridges)
        return float(cells.sum()) * sighting.level.period**2

    coarser = [
        sighting
        for sighting in sightings
        if sighting.level.period > best.level.period and sighting.strength >= ENOUGH
    ]
    return max([best, *coarser], key=sure_area)
