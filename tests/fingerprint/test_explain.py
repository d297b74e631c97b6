import numpy as np
import pytest

import lsp
from lsp.fingerprint.explain import explain
from lsp.fingerprint.model import with_training_set
from tests.helpers import rmsd, saved

POINT = (170, 141)


def check(model, image):
    field = model.predict(image)
    found = explain(model, image, field, POINT)
    estimator = model.estimator
    labels = estimator.embed(estimator.auxiliary.outputs(slice(None)))
    rebuilt = estimator.expand(np.tensordot(found.alpha, labels, 1)[None])[0]
    angle = (
        np.arctan2(rebuilt[1], rebuilt[0]) / 2
        if model.loss == "angular"
        else np.divide(*rebuilt[:2])
    )
    assert rmsd(found.part.ravel(), angle) < 0.1
    assert abs(np.sin(found.angle - field.angle[POINT])) < 1e-3
    assert found.neighbours[0].alpha >= found.alpha.max() > 0 > found.neighbours[-1].alpha
    return found


@pytest.mark.parametrize(
    "settings", [{}, {"compress": False}, {"n_centers": 800}, {"loss": "squared", "edges": "wrap"}]
)
def test_the_weights_rebuild_the_predicted_part(samples, settings):
    model = lsp.OrientationModel(**{"lam": 1e-4, "n_samples": 800, "n_centers": 100} | settings)
    model.fit([p.image for p in samples[1:4]])
    for neighbour in check(model, samples[0].image).neighbours:
        source = np.roll(
            samples[1 + neighbour.example].image, np.negative(neighbour.corner), (0, 1)
        )
        np.testing.assert_array_equal(neighbour.pixels, source[:20, :20])


@pytest.mark.slow
def test_the_default_model_regenerates_its_auxiliary_set(default_model, samples):
    stored = lsp.OrientationModel.load(saved(default_model))
    check(with_training_set(stored), samples[0].image)


@pytest.mark.parametrize("steps", [["borrow"], ["smooth"], ["borrow", "smooth"]])
def test_borrowed_votes_are_part_of_the_sum(small_model, samples, steps):
    model = small_model.with_learned(small_model.learned, **dict.fromkeys(steps, True))
    image = samples[0].image.copy()
    image[140:200, 110:170] = np.random.default_rng(0).random((60, 60))
    assert check(model, image).borrowed.any()


def test_background_is_refused(small_model, samples):
    image = np.pad(samples[0].image, 40, constant_values=1)
    with pytest.raises(lsp.InputError, match="background"):
        explain(small_model, image, small_model.predict(image), (0, 0))
