"""The finder's two classifiers: their settings, their shipped fits, and the cues for ridges.

The cues are numbers that tell ridges from clutter, whichever way they run. Ridges are one strong
wave of the working period, which turns slowly and keeps its contrast. Text comes in bursts, rules
are too straight, and an edge or a grain has all periods at once. The cues for the outline are in
`outline`.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import bands
from lsp.fingerprint.finder.levels import (
    CELL,
    LEAST_CONTRAST,
    N_DIRECTIONS,
    RIDGE_RINGS,
    RINGS,
    Level,
    local_spectra,
)
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import blur, blur_stack, pool, resize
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


_NEAR, _FAR = 1.4, 3.5  # The σ of two neighbourhoods, in cells.
_LEAST_POWER = 2e-5
_TURNS = (1, 2, 4, 8)  # In steps of direction, away from the strongest.
_COHERENCE_SIGMAS = (1.0, 2.5, 6.0)


def ridge_cues(level: Level) -> Array:
    """`(rows, columns, d)` the features of each cell of `level`."""
    power = local_spectra(level.evened)
    own = _Waves(power)
    shared = _Waves(blur_stack(power, _NEAR))
    cues = [
        *own.profile(),
        *shared.profile(),
        *_log(shared.crosswise()),
        *(blur(cue, sigma) for cue in own.summary() for sigma in (_NEAR, _FAR)),
        *(blur(cue, _FAR) for cue in shared.summary()),
        *_flow_cues(own, shared),
        *_contrast_cues(level),
    ]
    return np.stack(cues).transpose(1, 2, 0)


def _log(power: Array) -> Array:
    return np.log(power + np.float32(_LEAST_POWER))


class _Waves:
    """Local spectra, seen from the direction in which each cell's ridge-like waves are strongest.

    Attributes:
        by_direction: `(rows, directions, columns)` the power at about the working period.
        direction: `(rows, columns)` the number of the strongest direction.
        along: `(rings, rows, columns)` the power in that direction.
        around: `(rings, rows, columns)` the mean power over all directions.
    """

    def __init__(self, power: Array) -> None:
        self.by_direction = power[:, RIDGE_RINGS].mean(axis=1)
        self.direction = self.by_direction.argmax(axis=1)
        self._rows, self._columns = np.indices(self.direction.shape, sparse=True)
        self._power = power
        self.along = self._rings(self.direction)
        self.around = power.mean(axis=2).transpose(1, 0, 2)
        self.peak = self.along[RIDGE_RINGS].max(axis=0)

    def _rings(self, direction: Array) -> Array:
        return self._power[self._rows, :, direction, self._columns].transpose(2, 0, 1)

    def crosswise(self) -> Array:
        """`along` at a right angle. There the strokes of text show its lines, and lines strokes."""
        return self._rings((self.direction + N_DIRECTIONS // 2) % N_DIRECTIONS)

    def _turned(self, steps: int) -> Array:
        return self.by_direction[self._rows, (self.direction + steps) % N_DIRECTIONS, self._columns]

    def profile(self) -> list[Array]:
        """The shape of the spectrum through its peak: along the radius, and around the ring."""
        beside = [_log(self._turned(steps) + self._turned(-steps)) for steps in _TURNS]
        return [*_log(self.along), *_log(self.around), *beside]

    def summary(self) -> list[Array]:
        """The peak, and how far it stands above other directions and longer and shorter waves."""
        peak = _log(self.peak)
        return [
            np.sqrt(self.peak),
            peak - _log(self.around[RIDGE_RINGS].mean(axis=0)),
            peak - _log(self.along[:2].max(axis=0)),
            peak - _log(self.along[-2:].max(axis=0)),
        ]

    def frequency(self) -> Array:
        """The logarithm of the peak's frequency."""
        weights = np.square(self.along[2:-1] + np.float32(_LEAST_POWER))
        return np.tensordot(np.log(RINGS[2:-1], dtype=np.float32), weights, 1) / weights.sum(axis=0)


def _flow_cues(own: _Waves, shared: _Waves) -> list[Array]:
    """How well neighbouring cells agree on the direction and the period."""
    doubled = 2 * np.pi * np.arange(N_DIRECTIONS, dtype=np.float32) / N_DIRECTIONS
    weights = np.square(own.by_direction + np.float32(_LEAST_POWER))
    weights /= weights.sum(axis=1, keepdims=True)
    cosine, sine = np.cos(doubled) @ weights, np.sin(doubled) @ weights
    cues = []
    for sigma in _COHERENCE_SIGMAS:
        coherence = np.hypot(blur(cosine, sigma), blur(sine, sigma))
        cues += [coherence, blur(coherence, _FAR)]
    # Quadrupled angles agree on lines that are straight, and on those that cross at right angles.
    quadrupled = 2 * doubled[shared.direction]
    for sigma in (2.5, 6.0):
        cues.append(np.hypot(blur(np.cos(quadrupled), sigma), blur(np.sin(quadrupled), sigma)))
    return [*cues, np.log(_spread(own.frequency(), _FAR) + np.float32(0.01))]


def _contrast_cues(level: Level) -> list[Array]:
    """The contrast, how evenly it is spread, and how much of it lies at other scales."""
    contrast = np.log(pool(level.contrast, CELL))
    squared = np.square(level.evened)
    lopsided = pool(squared * level.evened, CELL)
    spiky = pool(np.square(squared), CELL)
    coarse = np.log(_spread(pool(level.pixels, CELL), _NEAR) + np.float32(LEAST_CONTRAST))
    return [
        blur(contrast, _NEAR),
        contrast - blur(contrast, _FAR),
        _spread(contrast, _NEAR),
        _spread(contrast, _FAR),
        np.abs(blur(lopsided, _NEAR)),
        blur(spiky, _NEAR),
        coarse - blur(contrast, _NEAR),
        blur(_fine_contrast(level) - contrast, _NEAR),
    ]


def _fine_contrast(level: Level) -> Array:
    """The logarithm of the detail too fine for the level. It tells lines of text from ridges."""
    finer, pooled = level.finer, []
    for rows in bands(finer.shape, multiple=4):
        first = max(rows.start - 4, 0)  # The blur looks two rows beyond the band.
        wider = finer[first : rows.stop + 4]
        detail = np.abs(wider - blur(wider, sigma=0.7))
        pooled.append(pool(detail[rows.start - first : rows.stop - first], 4))
    return np.log(resize(np.concatenate(pooled), level.grid) + np.float32(LEAST_CONTRAST / 4))


def _spread(values: Array, sigma: float) -> Array:
    """The standard deviation of `values` around each cell."""
    return np.sqrt(np.maximum(blur(values * values, sigma) - np.square(blur(values, sigma)), 0))
