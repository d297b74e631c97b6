from dataclasses import replace

import numpy as np
import pytest

from lsp import InputError
from lsp.imaging.classifier import UNLABELLED, PatchClassifier
from lsp.imaging.filters import blur, blur_stack, smooth_noise

SMALL = PatchClassifier(n_classes=3, n_samples=3000, n_centers=100)


def mosaic(seed, useless=0):
    """Blobs of three classes. Two noisy features tell them apart, and the others are noise."""
    rng = np.random.default_rng(seed)
    labels = np.digitize(smooth_noise((60, 70), 7, rng), [-0.4, 0.4])
    telling = np.stack([labels == 0, 1000.0 * (labels == 2)], axis=2)
    telling = telling + rng.normal(0, [0.2, 200], telling.shape)
    return np.dstack([telling, rng.normal(size=(60, 70, useless))]), labels


def accuracy(classifier, useless=0):
    features, labels = mosaic(1, useless)
    return np.mean(classifier.votes(features).argmax(axis=0) == labels)


@pytest.fixture(scope="module")
def fitted():
    features, labels = mosaic(0)
    return SMALL.fit([features], [labels])


def test_it_classifies_an_unseen_image_whatever_the_features_units(fitted):
    assert accuracy(fitted) > 0.95


def test_one_cell_per_part_is_kernel_ridge_regression_on_one_hot_labels():
    features, labels = mosaic(0)
    exact = replace(SMALL, patch_size=1, n_samples=200, n_centers=200, lam=1e-3)
    exact = exact.fit([features], [labels])
    drawn = exact.estimator.auxiliary
    inputs, classes = drawn.inputs(slice(None)), drawn.outputs(slice(None)).ravel().astype(int)

    def kernel(a):
        return np.exp(-np.square(a[:, None] - inputs).sum(axis=2, dtype=float) / 2)

    weights = np.linalg.solve(kernel(inputs) + 200 * 1e-3 * np.eye(200), np.eye(3)[classes])
    expected = kernel(exact.metric.apply(features[0])) @ weights
    np.testing.assert_allclose(exact.votes(features)[:, 0].T, expected, atol=1e-4)


def test_a_few_labelled_rows_will_do():
    features, labels = mosaic(0)
    labels[np.arange(60) % 12 > 2] = UNLABELLED
    assert accuracy(SMALL.fit([features], [labels])) > 0.93


def test_a_learned_metric_sees_past_useless_features():
    features, labels = mosaic(0, useless=40)
    wrong = [
        1 - accuracy(replace(SMALL, n_centers=250, metric_rounds=n).fit([features], [labels]), 40)
        for n in (0, 3)
    ]
    assert wrong[1] < wrong[0] / 2


def test_a_mask_leaves_the_votes_within_it_as_they_are():
    """A mask moves a patch to another row of a float32 product, which BLAS may round otherwise.

    That changes a vote by up to `ε Σ|w|`. At λ = 1e-6 these two features give weights that add up
    to 90,000 and cancel, so the fit here has a λ at which the rounding is far below the tolerance.
    """
    training, labels = mosaic(0)
    steady = replace(SMALL, lam=1e-3).fit([training], [labels])
    weights = np.abs(steady.arrays()["coefficients"]).sum(axis=0)
    assert np.finfo(np.float32).eps * weights.max() < 5e-5

    features, _ = mosaic(1)
    mask = np.zeros(features.shape[:2], bool)
    mask[10:20, 30:50] = True
    votes = steady.votes(features, mask)
    np.testing.assert_allclose(votes[:, mask], steady.votes(features)[:, mask], atol=1e-4)
    assert not votes[:, 30:].any()


def test_its_arrays_are_all_that_a_prediction_needs(fitted):
    features, _ = mosaic(1)
    restored = SMALL.with_arrays(fitted.arrays())
    np.testing.assert_array_equal(restored.votes(features), fitted.votes(features))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda labels: labels + 1, "from 0 to 2"),
        (lambda labels: labels[1:], "has the shape"),
        (lambda labels: np.full_like(labels, UNLABELLED), "nothing to train on"),
    ],
)
def test_unusable_labels_are_refused(spoil, message):
    features, labels = mosaic(0)
    with pytest.raises(InputError, match=message):
        SMALL.fit([features], [spoil(labels)])


def test_a_stack_is_blurred_like_its_images():
    stack = np.random.default_rng(0).random((9, 2, 3, 14), np.float32)
    np.testing.assert_allclose(blur_stack(stack, 1.4)[:, 1, 2], blur(stack[:, 1, 2], 1.4), 1e-5)
