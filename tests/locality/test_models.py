"""Locality under a model's own parts and kernel."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

import lsp
from lsp.core import GaussianKernel, LocalizedEstimator, SquaredLoss, TaskParts
from lsp.imaging.examples import mosaic

SINGLE = lsp.SequenceModel(window=1, context=0)


@pytest.mark.parametrize("repeat", [0.5, 0.9])
def test_letters_that_repeat_have_the_rate_of_their_chain(repeat):
    pairs = lsp.SequenceTask.generated(count=100, length=200, correlation=repeat).training
    found = lsp.locality_map([x for x, _ in pairs] + ["", "AC"], model=SINGLE)
    assert found.gamma == pytest.approx(-math.log(repeat), rel=0.2)
    assert found.s == pytest.approx((1 + repeat) / (1 - repeat), rel=0.15)
    assert found.s_interval[0] < found.s < found.s_interval[1]
    assert (found.values.shape, found.n_images) == ((1, 200), 100)
    assert "left out (2)" in found.notes[0]


def test_a_matrix_of_series_is_not_one_image():
    noise = np.random.default_rng(0).normal(size=(200, 300))
    series = lfilter([1], [1, -math.exp(-0.1)], noise)[:, 100:]
    found = lsp.locality_map(series, model=replace(SINGLE, bandwidth=30.0))  # It is nearly linear.
    assert found.n_images == 200
    assert found.decay.interval[0] < 0.1 < found.decay.interval[1]
    assert found.plot().data[0].y.size == 200


def test_a_prints_model_stands_for_its_settings(samples):
    model = lsp.OrientationModel(patch_size=24, stride=12, features="cells", bandwidth=0.6)
    images = [item.image for item in samples[:3]]
    plain = lsp.locality_map(images, 24, 12, "cells", bandwidth=0.6)
    np.testing.assert_array_equal(lsp.locality_map(images, model=model).values, plain.values)


@pytest.mark.slow
def test_a_segmenter_is_measured_by_the_cues_that_it_has_learned_to_use():
    images, textures = zip(*(mosaic(seed) for seed in range(2)), strict=True)
    images = [image[:200, :200] for image in images]
    model = lsp.Segmenter(stride=4, n_samples=2000, n_centers=50)
    assert "not fitted" in lsp.locality_map(images, model=model).notes[0]
    by_texture = lsp.locality_map(
        images, model=model.fit(images, [y[:200, :200] for y in textures])
    )
    by_grey = lsp.locality_map(images, model=model.fit(images, [1 + (x > 0.5) for x in images]))
    near = [found.decay.profile[5] / found.decay.peak for found in (by_texture, by_grey)]
    assert near[0] > 2 * near[1]
    assert len(pickle.dumps(by_grey)) < 200_000


def test_a_core_estimator_needs_parts_that_have_a_place():
    images = lsp.example_images("field")[:8]
    estimator = LocalizedEstimator(lsp.PatchParts(10, 10), GaussianKernel(0.3), SquaredLoss())
    plain = lsp.locality_map(images, 10, 10, estimate="stationary")
    assert lsp.locality_map(images, model=estimator).gamma == pytest.approx(plain.gamma, rel=0.01)
    with pytest.raises(lsp.InputError, match="how far apart"):
        lsp.locality_map(images, model=replace(estimator, parts=TaskParts([1.0])))
