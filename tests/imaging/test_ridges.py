import numpy as np
import pytest

import lsp
from lsp.imaging.features import FEATURE_KINDS
from lsp.imaging.parts import PatchParts
from lsp.imaging.ridges import ridge_maps
from tests.helpers import rmsd, stripes

RIDGES = FEATURE_KINDS["ridges"]
MIDDLE = np.s_[8:-8, 8:-8]


def maps_of(image):
    return ridge_maps(image.astype(np.float32), np.ones(image.shape, bool))


def direction(vectors):
    return np.arctan2(vectors[..., 1], vectors[..., 0]) / 2


@pytest.mark.parametrize("period", [6.5, 9, 12])
@pytest.mark.parametrize("degrees", [0, 17, 45, 90, 128])
def test_both_maps_point_along_stripes(degrees, period):
    tuned, fine, order = maps_of(stripes(degrees, period=period))
    assert rmsd(direction(tuned[MIDDLE]), np.radians(degrees)) < 1
    assert rmsd(direction(fine[MIDDLE]), np.radians(degrees)) < 3
    assert order[MIDDLE].min() > 0.8


def test_an_edge_across_faint_ridges_misleads_it_less_than_the_gradient_features():
    image = (0.06 * stripes(0) + 0.9 * (np.arange(128) > 64)).astype(np.float32)
    gradient = FEATURE_KINDS["gradient"].picture(image, np.ones(image.shape, bool)).field
    ours, theirs = (-field[MIDDLE][..., 0].min() for field in (maps_of(image)[0], gradient))
    assert ours < theirs / 4  # Each is the strongest vote for the edge's direction.


def test_training_favours_a_core_and_not_blank_paper():
    made = lsp.generate_print("left-loop", damage=0)
    picture = RIDGES.picture(made.image, np.ones(made.mask.shape, bool))
    ids, weights = PatchParts(size=16, stride=8, features=RIDGES).distribution(picture)
    centres = tuple(np.add(np.unravel_index(ids, made.mask.shape), 8))
    turning = np.hypot(*np.gradient(np.cos(2 * made.angle)))[centres] > 0.15
    inside = made.mask[centres]
    assert weights[turning & inside].mean() > 10 * np.median(weights[inside])
    assert weights[0] < 2


@pytest.mark.parametrize("shape", [(2, 2), (5, 3), (17, 33)])
@pytest.mark.parametrize("edges", ["reflect", "wrap"])
def test_tiny_and_odd_images_fit_and_predict(shape, edges):
    image = np.random.default_rng(0).random(shape)
    everywhere = np.ones(shape, bool)
    model = lsp.OrientationModel(
        2, 1, features="ridges", n_samples=20, n_centers=20, edges=edges, smooth=True
    )
    model.fit([image], labels=[image], masks=[everywhere])
    one_pixel = np.arange(image.size).reshape(shape) == 1
    for mask in (everywhere, one_pixel, ~everywhere):
        field = model.predict(image, mask)
        assert np.isfinite(field.angle).all() and np.isfinite(field.confidence).all()
