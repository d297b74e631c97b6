"""Find the print in a picture: its mask and its ridge period, or that there is none.

1. Look for ridges at the likeliest period, and if that does not settle it, at all (`search`).
2. Measure the period of the ridges that were seen (`period`).
3. Draw their outline: by the gradient mask if they are all there is (`plain`), or else by how the
   cells around them resemble them (`outline`).
"""

from dataclasses import dataclass

import numpy as np
from skimage import morphology

from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion, silent, single_blas
from lsp.fingerprint.finder.classifiers import Classifiers, shipped_classifiers
from lsp.fingerprint.finder.outline import outline_votes
from lsp.fingerprint.finder.plain import GradientMask
from lsp.fingerprint.finder.search import best_sighting
from lsp.fingerprint.finder.sighting import Sighting
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import resize

_SEARCHING = 0.8  # Its share of the progress bar.
_SHORTEST_PLAIN_PERIOD = 4.5  # In a tinier picture, the gradient mask takes in any frame.


@dataclass(frozen=True)
class Finding:
    """What the finder saw in a picture.

    Attributes:
        mask: `(H, W)` bool, true on ridges. It is empty if there is no print.
        period: the pixels from one ridge to the next, or `None` if there is no print.
    """

    mask: Array
    period: float | None


def find_print(
    pixels: Array,
    *,
    period: float | None = None,
    progress: Progress = silent,
    classifiers: Classifiers | None = None,
) -> Finding:
    """Find the ridges in a picture.

    Args:
        pixels: `(H, W)` float32, with white at 1.
        period: the ridge period, if it is known. Ridges of that period are sought first, and it is
            the period of whatever is found.
        progress: called with the share done and a text. It may raise to cancel.
        classifiers: in place of those that come with the package.
    """
    classifiers = classifiers or shipped_classifiers()
    with single_blas():
        searching = portion(progress, 0, _SEARCHING)
        sighting = best_sighting(pixels, classifiers.ridges, searching, expected=period)
        if sighting is None:
            return Finding(np.zeros(pixels.shape, bool), None)
        progress(_SEARCHING, "Drawing the print's outline")
        mask = _draw_mask(pixels, sighting, classifiers.outline)
    return Finding(mask, (period or sighting.period) if mask.any() else None)


def _draw_mask(pixels: Array, sighting: Sighting, classifier: PatchClassifier) -> Array:
    level, core = sighting.level, sighting.core()
    gradient = GradientMask(pixels, sighting.period, level.grid)
    all_there_is = gradient.is_explained_by(sighting.waves > 0.5)
    if not core.any():  # Straight or even stripes count as ridges only on a plain background.
        return gradient.mask if all_there_is else np.zeros(pixels.shape, bool)
    trusted = sighting.period >= _SHORTEST_PLAIN_PERIOD
    if trusted and all_there_is and not gradient.misses(core).any():
        return gradient.mask
    votes = outline_votes(level, sighting.ridges, core, classifier)
    outlined = resize(votes, level.grid) > 0.5
    if not (trusted and gradient.is_explained_by(outlined)):
        return resize(votes, pixels.shape) > 0.5
    near_missed = morphology.dilation(gradient.misses(outlined), np.ones((3, 3), bool))
    if not near_missed.any():
        return gradient.mask
    return gradient.mask | (resize(votes * resize(near_missed, votes.shape), pixels.shape) > 0.5)


def find_period(pixels: Array, mask: Array, *, progress: Progress = silent) -> float | None:
    """The period of the ridges within `mask`, or `None` if none are seen there."""
    if not mask.any():
        return None
    top, bottom = np.flatnonzero(mask.any(axis=1))[[0, -1]]
    left, right = np.flatnonzero(mask.any(axis=0))[[0, -1]]
    box = np.s_[top : bottom + 1, left : right + 1]
    with single_blas():
        sighting = best_sighting(
            pixels[box].copy(), shipped_classifiers().ridges, progress, within=mask[box]
        )
        return None if sighting is None else sighting.period


def find_mask(pixels: Array) -> Array:
    """The mask of `find_print`."""
    return find_print(pixels).mask
