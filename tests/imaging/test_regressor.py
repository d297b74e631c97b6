import numpy as np
import pytest
from scipy import ndimage

import lsp
from lsp.core import GaussianKernel, LocalizedEstimator, SquaredLoss
from lsp.imaging.examples import NOISE, example
from tests.imaging.scenes import COLOURS, bright_blobs, coloured_blobs, some_rows

PHOTOGRAPHS = example("noise")
NOISY, CLEAN = PHOTOGRAPHS.images, PHOTOGRAPHS.truth


def rms(difference):
    return np.sqrt(np.mean(np.square(difference)))


@pytest.fixture(scope="module")
def denoised():
    return lsp.ImageRegressor().fit(NOISY["astronaut"], CLEAN["astronaut"]).decode(NOISY["camera"])


def test_it_denoises_an_unseen_photograph_better_than_any_blur(denoised):
    blurs = [ndimage.gaussian_filter(NOISY["camera"], sigma) for sigma in np.arange(0.5, 2, 0.1)]
    assert rms(denoised.value - CLEAN["camera"]) < 0.9 * min(
        rms(blur - CLEAN["camera"]) for blur in blurs
    )


def test_the_confidence_tells_the_size_of_the_error(denoised):
    error = denoised.value - CLEAN["camera"]
    expected = (1 - denoised.confidence) * CLEAN["astronaut"].std()
    assert rms(error) == pytest.approx(rms(expected), rel=0.3)
    sure = denoised.confidence > np.median(denoised.confidence)
    assert rms(error[sure]) < 0.75 * rms(error[~sure])


def test_a_few_labelled_rows_will_do():
    sparse = some_rows(CLEAN["astronaut"], every=24, unlabelled=np.nan)
    found = lsp.ImageRegressor().fit(NOISY["astronaut"], sparse).predict(NOISY["camera"])
    assert rms(found - CLEAN["camera"]) < NOISE / 2


def test_colour_in_and_out_in_the_targets_own_units():
    (image, classes), (other, truth) = coloured_blobs(0), coloured_blobs(1, shape=(50, 60))
    model = lsp.ImageRegressor(n_samples=4000, n_centers=200)
    found = model.fit(image, 255 * COLOURS[classes - 1]).predict(other)
    assert found.shape == (50, 60, 3)
    assert rms(found - 255 * COLOURS[truth - 1]) < 255 * 0.03
    with pytest.raises(lsp.InputError, match="the model predicts"):
        model.score(other, truth)


def test_the_score_is_r_squared():
    from sklearn.metrics import r2_score

    image, target = NOISY["cat"][:60, :60], CLEAN["cat"][:60, :60]
    model = lsp.ImageRegressor(n_centers=50).fit(image, target)
    expected = r2_score(target.ravel(), model.predict(image).ravel())
    assert model.score([image], [target]) == pytest.approx(expected, abs=1e-5)


def test_a_flat_image_and_a_constant_target_give_that_constant():
    found = lsp.ImageRegressor().fit(np.zeros((9, 9)), np.full((9, 9), 7)).predict(np.zeros((5, 5)))
    np.testing.assert_allclose(found, 7)


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ([np.ones((9, 9)), np.ones((9, 8))], "Image 2: The target has the shape"),
        ([np.ones((9, 9)), np.ones((9, 9, 3))], "more channels"),
        ([np.ones((9, 9)), np.full((9, 9), np.inf)], "infinite"),
        ([np.ones((9, 9))], "2 images but 1"),
    ],
)
def test_a_bad_target_is_named(targets, message):
    with pytest.raises(lsp.InputError, match=message):
        lsp.ImageRegressor().fit([np.eye(9)] * 2, targets)


def test_patch_parts_on_plain_arrays_are_kernel_ridge_regression_on_patches():
    image, target = np.random.default_rng(0).random((2, 6, 6))
    estimator = LocalizedEstimator(
        lsp.PatchParts(3, 3), GaussianKernel(0.2), SquaredLoss(), lam=0.01
    )
    found = estimator.fit([image], [target]).predict(image).value

    inputs, outputs = (
        np.lib.stride_tricks.sliding_window_view(values, (3, 3)).reshape(16, 9)
        for values in (image / 3, target)
    )
    kernel = np.exp(-np.square(inputs[:, None] - inputs).sum(axis=2) / (2 * 0.2**2))
    expected = kernel @ np.linalg.solve(kernel + 16 * 0.01 * np.eye(16), outputs)
    np.testing.assert_allclose(found[3:, 3:].ravel(), expected[-1], atol=1e-5)


def test_patch_parts_take_colour_and_the_names_of_features():
    image, classes = coloured_blobs(0, shape=(40, 40))
    parts = lsp.PatchParts(size=4, stride=2, features="normalized")
    assert parts.inputs(image, parts.cover(image).ids).shape == (19 * 19, 3 * 16)
    with pytest.raises(lsp.InputError, match="smaller than a patch"):
        parts.cover(classes[:3])


@pytest.mark.parametrize("model", [lsp.Segmenter(n_centers=40), lsp.ImageRegressor(n_centers=40)])
def test_cross_validation_scores_the_labelled_pixels_of_held_out_images(model):
    pairs = [bright_blobs(seed, shape=(40, 40)) for seed in range(2)]
    unlabelled = 0 if isinstance(model, lsp.Segmenter) else np.nan
    pairs = [(image, some_rows(label, 8, unlabelled)) for image, label in pairs]
    blank = (np.zeros((9, 9)), np.full((9, 9), unlabelled))
    search = lsp.cross_validate(model, [*pairs, blank], bandwidths=[0.7], lams=[1e-5, 0.1])

    expected = []
    for training, (image, label) in (pairs, pairs[::-1]):
        fitted = type(model)(n_centers=40, bandwidth=0.7, lam=0.1).fit(*training)
        known = label > 0
        expected.append(model.loss.mean_loss(fitted.predict(image)[known], label[known]))
    np.testing.assert_allclose(sorted(search.errors[0, 1]), sorted(expected), rtol=1e-5)
    assert model.bandwidth == 1
