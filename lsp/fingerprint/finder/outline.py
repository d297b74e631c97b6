"""A print's outline: by the gradient mask on a plain background, or else by a classifier.

The gradient mask is kept if the ridges that were detected are all there is in it. Otherwise the
outline is drawn around the ridges that the finder is sure of, the *core*. Weak ridges at the rim
cannot be told from clutter by themselves. But the core shows what this print looks like, and the
cells far from it show what its background looks like. So each cell is described to the classifier
by which of the two it resembles.
"""

import numpy as np
from scipy import ndimage
from skimage import measure, morphology

from lsp.core.arrays import Array
from lsp.fingerprint.finder.classifiers import RIDGES
from lsp.fingerprint.finder.levels import CELL, LEAST_CONTRAST, Level
from lsp.fingerprint.finder.plain import GradientMask
from lsp.fingerprint.finder.search import Detection
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import blur, correlate, enlarge, pool, resize, resize_mask
from lsp.imaging.foreground import fill_holes

_SHORTEST_PLAIN_PERIOD = 4.5  # In a tinier picture, the gradient mask takes in any frame.


def draw_outline(
    pixels: Array, detection: Detection, classifier: PatchClassifier, *, thorough: bool = True
) -> Array:
    """`(H, W)` the mask of the prints in a `detection`. The `classifier` is that of outlines.

    If it is `thorough`, it has the doubtful prints too, and no captions.
    """
    core = detection.core() | (detection.doubtful_core() & thorough)
    gradient = GradientMask(pixels, detection.period, detection.level.grid)
    if not detection.core().any() and gradient.is_filled_with(detection.waves):
        return gradient.mask  # Even stripes may be ridges, but only on a plain background.
    if not core.any():
        return np.zeros(pixels.shape, bool)
    mask = _around(core, detection, gradient, classifier)
    lettering = _lettering(detection, core, mask) if thorough else None
    return mask if lettering is None else mask & ~resize_mask(lettering, mask.shape)


def _around(
    core: Array, detection: Detection, gradient: GradientMask, classifier: PatchClassifier
) -> Array:
    level = detection.level
    trusted = detection.period >= _SHORTEST_PLAIN_PERIOD
    if trusted and gradient.is_explained_by(detection.wavy) and not gradient.misses(core).any():
        return gradient.mask
    votes = _outline_votes(level, detection.ridges, core, classifier)
    outlined = resize(votes, level.grid) > 0.5
    if not (trusted and gradient.is_explained_by(outlined)):
        return resize_mask(votes, gradient.shape)
    near_missed = morphology.dilation(gradient.misses(outlined), np.ones((3, 3), bool))
    if not near_missed.any():
        return gradient.mask
    return gradient.mask | resize_mask(votes * resize(near_missed, votes.shape), gradient.shape)


FINE_CELL = 4
"""The outline is drawn on cells of this many pixels of a level."""

_REACH = 22  # No print goes on farther than this many fine cells from its core.
_LARGEST_HOLE = 400  # In fine cells: about 16 ridges across.
_BACKGROUND_FROM = 9  # In fine cells from the core. Nearer cells count only if there is no other.
_NEIGHBOURHOOD_CELL, _NEIGHBOURHOOD_SIGMA = 4, 3.0
_SMOOTH = np.array([1, 2, 1], np.float32) / 4
_DERIVE = np.array([-1, 0, 1], np.float32) / 2
_THIN = morphology.footprint_rectangle((5, 5), decomposition="separable")


def _outline_votes(level: Level, votes: Array, core: Array, classifier: PatchClassifier) -> Array:
    """The vote for print in each fine cell: above ½ in the regions that hold a `core`."""
    cues, near = outline_cues(level, votes, core)
    inside = classifier.votes(cues, near)[RIDGES] * near
    regions = measure.label(inside > 0.5, connectivity=1)
    anchored = np.unique(regions[resize(core, near.shape) > 0.5])
    kept = np.isin(regions, anchored[anchored > 0])
    return blur(fill_holes(kept, largest=_LARGEST_HOLE), sigma=1.0)


def outline_cues(level: Level, votes: Array, core: Array) -> tuple[Array, Array]:
    """The features `(rows, columns, d)` of the fine cells, and which cells are near the `core`.

    `votes` for ridges and the `core` are given on the level's own cells.
    """
    rows, columns = (side // FINE_CELL for side in level.pixels.shape)

    def finely(cells: Array) -> Array:
        return enlarge(cells.astype(np.float32), rows / len(cells), rows, columns)

    distance = finely(ndimage.distance_transform_edt(~core) * rows / len(core))
    ridges, sure = finely(np.clip(votes, 0, 1)), finely(core)
    cues = [
        ridges,
        blur(ridges, sigma=3),
        blur(sure, sigma=2),
        blur(sure, sigma=6),
        np.sqrt(np.minimum(distance, _REACH)),
        np.sqrt(_Sample(np.ones_like(sure)).mean(1 - sure).clip(0)),
    ]
    inside = _Sample(sure * ridges**2)
    outside = _Sample(np.minimum(distance / _BACKGROUND_FROM, 1) ** 4)
    activity, coherence = _gradients(level)
    relative = np.minimum(activity / inside.mean(activity), 2)
    cues += [*_activity_cues(relative), np.minimum(outside.mean(relative), 2)]
    cues += [coherence, blur(coherence, sigma=2), outside.mean(coherence)]
    blocks = level.pixels.reshape(rows, FINE_CELL, columns, FINE_CELL)
    cells = blocks.transpose(1, 3, 0, 2).reshape(-1, rows, columns)
    for tone in (cells.mean(axis=0), cells.min(axis=0), cells.max(axis=0)):
        cues += _resemblance(tone, inside, outside, least_spread=0.01)
    cues += _resemblance(np.log(activity), inside, outside, least_spread=0.1)
    return np.stack(cues).transpose(1, 2, 0), distance < _REACH


class _Sample:
    """Weighted cells, whose mean is taken near each cell, or over all where none is near."""

    def __init__(self, weights: Array) -> None:
        self._weights = weights + np.float32(1e-6)
        self._total = self._nearby(self._weights)

    @staticmethod
    def _nearby(values: Array) -> Array:
        coarse = pool(values, _NEIGHBOURHOOD_CELL)
        return blur(coarse, _NEIGHBOURHOOD_SIGMA) + 0.01 * coarse.mean()

    def mean(self, values: Array) -> Array:
        means = self._nearby(self._weights * values) / self._total
        return enlarge(means, float(_NEIGHBOURHOOD_CELL), *values.shape)

    def mean_and_spread(self, values: Array, least_spread: float) -> tuple[Array, Array]:
        mean = self.mean(values)
        variance = np.maximum(self.mean(values * values) - mean * mean, 0)
        return mean, np.sqrt(variance + np.float32(least_spread**2))


def _gradients(level: Level) -> tuple[Array, Array]:
    """The mean length of the gradient in each fine cell, and how well its directions agree."""
    across = correlate(level.pixels, _SMOOTH, _DERIVE)
    down = correlate(level.pixels, _DERIVE, _SMOOTH)
    length = np.sqrt(across * across + down * down) + np.float32(LEAST_CONTRAST / 4)
    evening = 1 / (length * level.contrast)
    cosine, sine, total = (
        blur(pool(product * evening, FINE_CELL), sigma=1.3)
        for product in (across * across - down * down, 2 * across * down, length * length)
    )
    return pool(length, FINE_CELL), np.hypot(cosine, sine) / total


def _activity_cues(relative: Array) -> list[Array]:
    """The gradients against the core's: as they are, without thin lines, and without thin gaps."""
    smooth = np.sqrt(blur(relative, sigma=0.6))
    busy = np.clip(8 * (smooth - 0.4), 0, 1)
    return [
        smooth,
        blur(morphology.opening(smooth, _THIN), sigma=0.8),
        blur(morphology.closing(smooth, _THIN), sigma=0.8),
        blur(busy, sigma=1.2),
        blur(busy, sigma=3),
        blur(np.maximum(smooth - 1, 0), sigma=1.5),
    ]


def _resemblance(
    values: Array, inside: _Sample, outside: _Sample, least_spread: float
) -> list[Array]:
    """How much more `values` are like those `inside` than those `outside`, and how those differ."""
    own, own_spread = inside.mean_and_spread(values, least_spread)
    other, other_spread = outside.mean_and_spread(values, least_spread)
    gap = own - other
    spread = own_spread + other_spread
    # This is 1 at the print's value and −1 at the background's, and fades where they are alike.
    side = np.clip((2 * values - own - other) * gap / (gap * gap + (spread / 2) ** 2), -1.5, 1.5)
    like_print = 1 / (1 + np.square((values - own) / own_spread))
    like_background = 1 / (1 + np.square((values - other) / other_spread))
    return [
        blur(side, sigma=1),
        blur(side, sigma=3),
        blur(like_print, sigma=1.5),
        blur(like_background, sigma=1.5),
        np.tanh(np.abs(gap) / spread),
    ]


# Lengths are in pixels of a level.
_INK = 0.4  # Ink has gradients of at least this share of the ridges' mean.
_BOLD = 0.85  # The mean gradient of lettering is at least this share of the ridges' ink's.
_LETTERING_VOTE = 0.42
_MOST_OF_THE_CORE = 0.02
_FEWEST_LETTER_PIXELS = 40
_CLEARANCE = 8


def _lettering(detection: Detection, core: Array, mask: Array) -> Array | None:
    """On the level's pixels, the captions that reach into the `mask`, with a clearance around them.

    A caption is ink that a blank gap parts from the ridges, that is as bold as they are, and that
    holds no waves. The broken rim of a print is fainter.
    """
    level = detection.level
    cover = resize(pool(mask.astype(np.float32), CELL), level.grid)
    contrast = pool(level.contrast, CELL)
    is_bold = contrast > _INK * contrast[core].mean()
    if not (is_bold & (cover > 0.5) & (detection.waves < _LETTERING_VOTE)).any():
        return None
    waves, in_core = (
        cells.repeat(CELL, axis=0).repeat(CELL, axis=1) for cells in (detection.waves, core)
    )
    slope = np.hypot(*np.gradient(level.pixels))
    ink = slope > _INK * slope[in_core].mean()
    pieces = measure.label(blur(ink, sigma=0.8) > 0.3)
    areas = np.bincount(pieces[ink], minlength=pieces.max() + 1)

    def means(values: Array) -> Array:
        return np.bincount(pieces[ink], values[ink], len(areas)) / np.maximum(areas, 1)

    is_large = (areas >= _FEWEST_LETTER_PIXELS) & (np.arange(len(areas)) > 0)
    may_be = (
        (np.arange(len(areas)) > 0)
        & (means(slope) >= _BOLD * slope[ink & in_core].mean())
        & (means(in_core) * areas < _MOST_OF_THE_CORE * np.count_nonzero(ink & in_core))
    )
    is_lettering = may_be & is_large & (means(waves) < _LETTERING_VOTE)
    if not is_lettering.any():
        return None
    in_line = ndimage.maximum_filter(is_lettering[pieces], 3 * _CLEARANCE)
    is_lettering |= may_be & (means(in_line) > 0)
    near_letters = ndimage.maximum_filter(is_lettering[pieces], 2 * _CLEARANCE + 1)
    return near_letters & ~fill_holes((is_large & ~is_lettering)[pieces], largest=_LARGEST_HOLE)
