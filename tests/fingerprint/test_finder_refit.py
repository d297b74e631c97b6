"""The shipped finder is what the code makes. A whole refit takes minutes, so these take parts."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lsp.fingerprint.finder.classifiers import (
    FINDER_FILE,
    UNFITTED,
    Classifiers,
    read_classifiers,
    shipped_classifiers,
)
from lsp.fingerprint.finder.finding import find_print
from lsp.fingerprint.synthetic import finder_training
from lsp.fingerprint.synthetic.scenes import ScenePieces, draw_scene
from lsp.imaging.filters import smooth_noise
from tests.helpers import iou


def centres_among(classifier, examples):
    """How many of the classifier's centres are cells of these examples."""
    cells = np.concatenate([example.features[example.mask] for example in examples])
    distances = cdist(classifier.arrays()["centers"], classifier.metric.apply(cells))
    return np.count_nonzero(distances.min(axis=1) < 0.01)


@pytest.mark.slow
def test_the_shipped_centres_are_cells_of_the_scenes_as_they_are_drawn_now():
    shipped = shipped_classifiers()
    pieces = ScenePieces(finder_training.N_SCENES // finder_training.SCENES_PER_PIECE)
    for_ridges, for_outline = [], []
    for number in range(20):
        scene = draw_scene(pieces, number)
        for_ridges += finder_training.ridge_examples(scene, np.random.default_rng(number))
        for_outline += finder_training.outline_examples(
            scene, shipped.ridges, np.random.default_rng(number)
        )
    assert centres_among(shipped.ridges, for_ridges) >= 4
    assert centres_among(shipped.outline, for_outline) >= 4


@pytest.mark.slow
def test_a_smaller_refit_finds_the_same_prints(samples, tmp_path):
    small = Classifiers(*(replace(each, n_samples=12_000, n_centers=200) for each in UNFITTED))
    finder_training.fit_finder(small, n_scenes=126).save(tmp_path / "finder.npz")
    refitted = read_classifiers(tmp_path / "finder.npz")
    for item in samples[::3]:
        pixels = np.pad(item.image, 60, mode="edge")
        pixels *= 0.7 + 0.1 * smooth_noise(pixels.shape, 3, np.random.default_rng(0))
        ours, shipped = find_print(pixels, classifiers=refitted), find_print(pixels)
        assert iou(ours.mask, shipped.mask) > 0.88
        assert abs(ours.period / shipped.period - 1) < 0.05


def test_the_file_is_small():
    assert FINDER_FILE.stat().st_size < 3_000_000
