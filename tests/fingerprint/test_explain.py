import numpy as np
import pytest

import lsp
from lsp.fingerprint.explain import Explainer
from lsp.fingerprint.model import with_training_set
from tests.helpers import rmsd, saved

POINT = (170, 141)


def check(model, image):
    field = model.predict(image)
    explainer, estimator = Explainer(model, image, field), model.estimator
    votes, weights = explainer.votes(POINT), explainer.weights(POINT)
    sets = [estimator.auxiliary, *(pairs for pairs, _ in estimator.fitted.added)]
    labels = np.concatenate([estimator.embed(pairs.outputs(slice(None))) for pairs in sets])
    rebuilt = estimator.expand(np.tensordot(weights.alpha, labels, 1)[None])[0]
    angle = (
        np.arctan2(rebuilt[1], rebuilt[0]) / 2
        if model.loss == "angular"
        else np.divide(*rebuilt[:2])
    )
    assert rmsd(votes.part.ravel(), angle) < 0.1
    assert abs(np.sin(votes.angle - field.angle[POINT])) < 1e-3
    assert weights.neighbours[0].alpha >= weights.alpha.max() > 0 > weights.neighbours[-1].alpha
    return votes, weights


@pytest.mark.parametrize(
    "settings", [{}, {"compress": False}, {"n_centers": 800}, {"loss": "squared", "edges": "wrap"}]
)
def test_the_weights_rebuild_the_predicted_part(samples, settings):
    model = lsp.OrientationModel(**{"lam": 1e-4, "n_samples": 800, "n_centers": 100} | settings)
    model.fit([p.image for p in samples[1:4]])
    for neighbour in check(model, samples[0].image)[1].neighbours:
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
    assert check(model, image)[0].surroundings[1] > 0


def test_background_is_refused(small_model, samples):
    image = np.pad(samples[0].image, 40, constant_values=1)
    with pytest.raises(lsp.InputError, match="background"):
        Explainer(small_model, image, small_model.predict(image)).votes((0, 0))


@pytest.mark.parametrize("n_centers", [100, 800])
def test_what_is_learned_from_corrections_has_weights_too(samples, n_centers):
    model = lsp.OrientationModel(lam=1e-4, n_samples=800, n_centers=n_centers).fit_prints(
        samples[1:4]
    )
    stroke = lsp.Corrections().with_stroke(np.add(POINT[::-1], [(-20, -20), (20, 20)]).tolist())
    _, weights = check(lsp.adapt(model, [samples[0].image], [stroke]), samples[0].image)
    added = weights.alpha[model.n_samples :]
    assert added.size
    assert added.sum() > 0.01


@pytest.mark.parametrize("loss", ["angular", "squared"])
def test_the_turns_of_all_patches_add_up_to_the_field(samples, loss):
    model = lsp.OrientationModel(
        stride=8, loss=loss, weighting="hann", n_samples=800, n_centers=100
    )
    field = model.fit_prints(samples[1:4]).predict(samples[0].image)
    nodes = 10 * np.argwhere(field.mask[::10, ::10])
    sums = np.zeros((len(nodes), 2))
    for turn in Explainer(model, samples[0].image, field).turns(nodes):
        sums[turn.nodes] += turn.votes
    angle = np.arctan2(sums[:, 1], sums[:, 0]) / 2 if loss == "angular" else np.divide(*sums.T)
    assert rmsd(angle, field.angle[tuple(nodes.T)]) < 0.1
