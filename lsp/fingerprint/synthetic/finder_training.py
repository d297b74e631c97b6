"""Fit the finder to generated scenes. It never sees a real print or a photograph."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from skimage import morphology

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.fingerprint.finder.classifiers import (
    BACKGROUND,
    RIDGES,
    STRIPES,
    UNFITTED,
    Classifiers,
    ridge_cues,
)
from lsp.fingerprint.finder.levels import level_of
from lsp.fingerprint.finder.outline import outline_cues
from lsp.fingerprint.finder.search import detect_ridges
from lsp.fingerprint.synthetic.scenes import ScenePieces, TrainingScene, draw_scene
from lsp.imaging.classifier import PatchClassifier
from lsp.imaging.filters import resize

N_SCENES = 2400
SCENES_PER_PIECE = 14  # Of each kind: prints, marks, pages and surfaces.
_OUTLINED_SHARE = 0.55  # Of the scenes.

_RIGHT_OCTAVES = 0.33  # Ridges within this many octaves of a level's period count as ridges.
_WRONG_OCTAVES = (0.75, 1.9)  # Those this far from it count as background.
_SHORTEST_PERIOD = 2.4
_WRONG_SCALE_SHARE = 0.6
_WRONG_SCALE_PERIODS = 40  # The side of the piece that is looked at too closely, in its periods.
_FALSE_ALARM = 0.4  # A vote for ridges above this, well away from any, is trained on again.
_LEAST_FALSE_CELLS = 10


class LabelledCues(NamedTuple):
    """A feature map, its labels, and the cells to train on."""

    features: Array
    labels: Array
    mask: Array


def refit_finder(path: str | Path, progress: Progress = silent) -> None:
    """Fit the finder as it is shipped, and write it to `path`."""
    fit_finder(progress=progress).save(path)


def fit_finder(
    settings: Classifiers = UNFITTED, n_scenes: int = N_SCENES, progress: Progress = silent
) -> Classifiers:
    """Classifiers with these `settings`, fitted to `n_scenes` scenes."""
    pieces = ScenePieces(n_scenes // SCENES_PER_PIECE)

    def for_ridges(number: int) -> list[LabelledCues]:
        return ridge_examples(draw_scene(pieces, number), np.random.default_rng(number))

    drawn = map_blocks(for_ridges, range(n_scenes), portion(progress, 0, 0.5), "Drawing scenes")
    examples = list(chain.from_iterable(drawn))
    ridges = fit_with_false_alarms(settings.ridges, examples, portion(progress, 0.5, 0.8))

    def for_outline(number: int) -> list[LabelledCues]:
        return outline_examples(draw_scene(pieces, number), ridges, np.random.default_rng(number))

    numbers = range(round(_OUTLINED_SHARE * n_scenes))
    drawn = map_blocks(for_outline, numbers, portion(progress, 0.8, 0.95), "Outlining prints")
    examples = list(chain.from_iterable(drawn))
    return Classifiers(ridges, _fit(settings.outline, examples, portion(progress, 0.95, 1)))


def _fit(
    classifier: PatchClassifier, examples: list[LabelledCues], report: Progress
) -> PatchClassifier:
    maps, labels, masks = zip(*examples, strict=True)
    return classifier.fit(maps, labels, masks, progress=report)


def fit_with_false_alarms(
    classifier: PatchClassifier, examples: list[LabelledCues], progress: Progress = silent
) -> PatchClassifier:
    """Fit roughly, collect the clutter that passes for ridges, and fit again with more of that."""
    rough = replace(
        classifier,
        n_samples=classifier.n_samples // 4,
        n_centers=classifier.n_centers // 3,
        metric_rounds=1,
    )
    rough = _fit(rough, examples, portion(progress, 0, 0.1))

    def false_alarms(example: LabelledCues) -> LabelledCues:
        near_ridges = morphology.dilation(example.labels == RIDGES, morphology.disk(2))
        alarms = rough.votes(example.features)[RIDGES] > _FALSE_ALARM
        return example._replace(mask=alarms & ~near_ridges)

    found = map_blocks(false_alarms, examples, portion(progress, 0.1, 0.3), "Finding false alarms")
    hard = [example for example in found if example.mask.sum() >= _LEAST_FALSE_CELLS]
    return _fit(classifier, examples + hard, portion(progress, 0.3, 1))


def ridge_examples(scene: TrainingScene, rng: Generator) -> list[LabelledCues]:
    """A scene at about its own scale, and often at a wrong one too."""
    level = level_of(scene.pixels, scene.period * 2 ** rng.uniform(-_RIGHT_OCTAVES, _RIGHT_OCTAVES))
    covered = resize(scene.mask, level.grid) > 0.5
    labelled = [(level, np.where(covered, STRIPES if scene.striped else RIDGES, BACKGROUND))]
    if rng.random() < _WRONG_SCALE_SHARE:
        ratio = 2 ** rng.uniform(*_WRONG_OCTAVES)
        too_close = rng.random() < 0.6 and scene.period / ratio >= _SHORTEST_PERIOD
        period = scene.period / ratio if too_close else scene.period * ratio
        level = level_of(_middle(scene.pixels, round(_WRONG_SCALE_PERIODS * period)), period)
        labelled.append((level, np.full(level.grid, BACKGROUND)))
    return [
        LabelledCues(ridge_cues(level).astype(np.float16), labels, np.ones(level.grid, bool))
        for level, labels in labelled
    ]


def _middle(pixels: Array, side: int) -> Array:
    top, left = (max(length - side, 0) // 2 for length in pixels.shape)
    return pixels[top : top + side, left : left + side].copy()


def outline_examples(
    scene: TrainingScene, ridges: PatchClassifier, rng: Generator
) -> list[LabelledCues]:
    """The surroundings of what the fitted classifier of `ridges` finds, if it finds the print."""
    if scene.striped or not scene.mask.any():
        return []
    detection = detect_ridges(
        scene.pixels, scene.period * 2 ** rng.uniform(-_RIGHT_OCTAVES, _RIGHT_OCTAVES), ridges
    )
    core = detection.core()
    if not core.any():
        return []
    cues, near = outline_cues(detection.level, detection.ridges, core)
    labels = np.where(resize(scene.mask, near.shape) > 0.5, RIDGES, BACKGROUND)
    return [LabelledCues(cues.astype(np.float16), labels, near)]
