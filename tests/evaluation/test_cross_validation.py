from dataclasses import replace

import numpy as np
import pytest

import lsp
from lsp.core import GaussianKernel, LocalizedEstimator, SquaredLoss, StochasticLoss, WindowParts
from lsp.core import estimator as core
from lsp.evaluation.learners import learner_of
from lsp.evaluation.splits import group_by_keys, make_folds, random_split
from lsp.fingerprint.prints import Print, fingers_or_error, group_prints
from lsp.imaging.parts import Probe
from tests.helpers import rmsd

MODEL = lsp.OrientationModel(n_samples=1500, n_centers=100)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"stride": 7, "edges": "wrap", "weighting": "hann"},
        {"stride": 20, "compress": False, "loss": "squared"},
    ],
)
def test_probes_decode_what_predict_does(samples, settings):
    model = replace(MODEL, **settings).fit_prints(samples[1:3])
    item = Print("crop", samples[0].image[100:203, 100:191].copy())
    (picture,), _ = model.examples([item])
    probe = Probe.of(picture, model.estimator.parts, count=3000)
    models = [model.with_lam(lam) for lam in (1e-6, 1e-2)]
    path = np.stack([m.estimator.fitted.coefficients for m in models], axis=1)
    for found, plain in zip(probe.answers(model.estimator, path), models, strict=True):
        assert rmsd(found, plain.predict(item.image).angle.ravel()[probe.pixels]) < 0.02


def test_the_search_fits_once_per_bandwidth_and_fold_and_finds_the_sensible_cell(
    samples, monkeypatch
):
    fits, seen, solve = [], [], core.solve_nystrom
    monkeypatch.setattr(core, "solve_nystrom", lambda *a: fits.append(1) or solve(*a))
    found = lsp.cross_validate(
        MODEL,
        samples[:6],
        [0.02, 0.8, 300],
        [1e-5, 10],
        3,
        watch=lambda s: seen.append(np.isfinite(s.errors).sum()),
    )
    assert len(fits) == 9
    assert seen == list(range(2, 20, 2))
    assert found.best == {"bandwidth": 0.8, "lam": 1e-5}
    assert found.on_edge == ["lam"]


def test_held_out_images_are_not_trained_on():
    rng = np.random.default_rng(0)
    noise = [
        Print(
            str(i),
            rng.random((24, 24), "f"),
            np.full((24, 24), i * np.pi / 4, "f"),
            "file",
            masks="whole",
        )
        for i in range(4)
    ]
    memorising = lsp.OrientationModel(n_samples=300, n_centers=300)
    assert lsp.cross_validate(memorising, noise, [0.5], [1e-8], 4).mean.min() > 0.4


def test_too_few_images_for_the_folds(samples):
    assert "3 were used" in lsp.cross_validate(MODEL, samples[:3], [0.8], [1e-5]).notes[0]
    with pytest.raises(lsp.InputError, match="at least two different"):
        lsp.cross_validate(MODEL, [samples[0].image, samples[0].image])


def test_fingers_and_copies_stay_on_one_side():
    prints = [Print(f"db/{101 + i // 8}_{i % 8}.tif", np.full((2, 2), i, "f")) for i in range(80)]
    rng = np.random.default_rng(0)
    assert [len(side) for side in random_split(group_prints(prints), 0.625, rng)] == [50, 30]
    groups = group_by_keys([[finger] for finger in fingers_or_error(prints)])
    training, test = random_split(groups, 0.625, rng)
    assert sorted([*training, *test]) == list(range(80))
    assert not set(training // 8) & set(test // 8)
    assert len(set(training[:4] // 8)) == 4
    folds = make_folds(groups, 5, rng)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(80))
    assert all(len(set(fold.test // 8)) == 2 and len(fold.training) == 64 for fold in folds)
    images = np.random.default_rng(0).random((3, 24, 24), "f")
    named = zip(["1_1", "1_2", "2_1", "9_1"], [*images, images[1]], strict=True)
    copies = [Print(name, image, image, "file", masks="whole") for name, image in named]
    with_copy = learner_of(lsp.OrientationModel(), copies, by_finger=True).groups
    assert with_copy[3] == with_copy[0] != with_copy[2]
    with pytest.raises(lsp.InputError, match="finger_impression"):
        fingers_or_error([Print("thumb.png", prints[0].image)])


def test_borrowing_is_scored_through_the_models_own_prediction(samples):
    model, prints = replace(MODEL, stride=10, borrow=True), samples[5:7]
    found = lsp.cross_validate(model, prints, [0.8], [1e-2], folds=2)
    plain = []
    for training, item in (prints, prints[::-1]):
        fitted = replace(model, lam=1e-2).fit_prints([training])
        plain.append(lsp.score(fitted.predict(item.image, item.mask).angle, item.label).sin2)
    assert sorted(found.errors.ravel()) == pytest.approx(sorted(plain), rel=1e-4)
    without = lsp.cross_validate(replace(model, borrow=False), prints, [0.8], [1e-2], folds=2)
    assert without.errors != pytest.approx(found.errors, rel=0.05)


def test_a_core_estimator_is_scored_by_its_own_loss():
    xs = np.random.default_rng(0).normal(size=(2, 60))
    ys = 5 * np.sin(xs)
    estimator = LocalizedEstimator(WindowParts(1), GaussianKernel(1.0), SquaredLoss(), 1e-3)
    found = lsp.cross_validate(estimator, zip(xs, ys, strict=True), lams=[1e-3], folds=2)
    plain = [
        np.mean((estimator.fit([xs[a]], [ys[a]]).predict(xs[b]).value - ys[b]) ** 2)
        for a, b in [(0, 1), (1, 0)]
    ]
    assert found.bandwidths[2] == 1
    assert sorted(found.errors[2, 0]) == pytest.approx(sorted(plain))
    assert "mse" in found.rows()[0]
    with pytest.raises(lsp.InputError, match="mean_loss"):
        stochastic = replace(estimator, loss=StochasticLoss(np.subtract, steps=1))
        lsp.cross_validate(stochastic, zip(xs, ys, strict=True))
    with pytest.raises(lsp.InputError, match="pairs"):
        lsp.cross_validate(estimator, xs)
