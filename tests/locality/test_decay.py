import math

import numpy as np
import pytest

import lsp
from lsp.core.bound import chain_s, theorem_rate
from lsp.locality.fields import example_images, random_fields


@pytest.mark.parametrize("gamma", [0.05, 0.1, 0.2])
def test_the_fit_recovers_gamma_and_its_interval_covers_it(gamma):
    fits = [
        lsp.locality_map(random_fields(gamma, 100, 90, seed), 20, 5, similarity="linear")
        for seed in range(40)
    ]
    assert np.mean([abs(fit.gamma / gamma - 1) < 0.25 for fit in fits]) >= 0.95
    low, high = np.array([fit.decay.interval for fit in fits]).T
    assert np.mean((low <= gamma) & (gamma <= high)) >= 0.85
    assert np.mean(high - low) < 6 * np.std([fit.gamma for fit in fits])  # 3.9 would be exact.
    assert not any(fit.notes for fit in fits)


def test_random_fields_have_their_covariance():
    fields = random_fields(0.1, 400, 40)
    for dy, dx in [(0, 0), (0, 5), (6, 8), (30, 0)]:
        found = np.mean(fields[:, dy:, dx:] * fields[:, : 40 - dy, : 40 - dx])
        assert found == pytest.approx(math.exp(-0.1 * math.hypot(dy, dx)), abs=0.05)


@pytest.mark.parametrize("similarity", ["gaussian", "linear"])
def test_independent_noise_stays_within_the_floor(similarity):
    found = lsp.locality_map(example_images("noise"), similarity=similarity)
    apart = np.abs(np.indices(found.values.shape) - 16).max(axis=0) >= 4
    assert 0.5 * found.decay.floor < np.abs(found.values[apart]).max() <= found.decay.floor
    assert found.gamma == math.inf
    assert found.independent_parts == pytest.approx(33 * 33, rel=0.1)


@pytest.mark.parametrize("similarity", ["gaussian", "linear"])
def test_identical_parts_are_worth_one(similarity):
    found = lsp.locality_map(example_images("identical"), similarity=similarity)
    assert found.gamma == pytest.approx(0, abs=1e-6)
    assert found.independent_parts == pytest.approx(1, rel=0.01)


def test_a_spike_on_a_tail_is_called_a_bad_fit():
    images = random_fields(0.02, 100, 120) + 3 * np.random.default_rng(0).normal(
        size=(100, 120, 120)
    )
    assert "fits badly" in lsp.locality_map(images / 4, similarity="linear").notes[0]


@pytest.mark.parametrize("n", [2, 3])
def test_too_few_images_give_a_map_and_say_so(samples, n):
    found = lsp.locality_map([item.image for item in samples[:n]])
    assert np.isfinite(found.values).all()
    assert math.isnan(found.gamma)
    assert "too few" in found.notes[0]


def test_blank_images_have_nothing_to_fit():
    found = lsp.locality_map(np.ones((100, 100)))
    assert not found.values.any()
    assert "blank" in found.notes[0]


def test_the_theorems_limits():
    assert chain_s(50, 0) == pytest.approx(50)
    gaps = np.abs(np.subtract.outer(np.arange(9), np.arange(9)))
    assert chain_s(9, 0.4) == pytest.approx(np.exp(-0.4 * gaps).sum() / 9)
    assert theorem_rate(16, 1e6, 1e6) == pytest.approx(16**-0.25, rel=1e-5)
    assert theorem_rate(16, 81, 1) == pytest.approx(3**0.25 / 6)
    assert theorem_rate(1e9, 100, 5, m=10_000) == pytest.approx(0.1, rel=1e-5)
