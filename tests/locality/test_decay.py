import math

import numpy as np
import pytest

import lsp
from lsp.core.theory import theorem_rate
from lsp.locality.decay import squared
from lsp.locality.fields import example_images, random_fields


def distances(found):
    """Of each patch from the anchor, in pixels."""
    down, across = np.indices(found.values.shape) - np.reshape(found.anchor, (2, 1, 1))
    return found.similarity.stride * np.hypot(down, across)


def holds(interval, value):
    return interval[0] <= value <= interval[1]


@pytest.mark.parametrize("gamma", [0.05, 0.1, 0.2])
@pytest.mark.slow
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
    true_s = np.exp(-gamma * distances(fits[0])).sum()
    assert np.mean([fit.s for fit in fits]) == pytest.approx(true_s, rel=0.1)
    assert np.mean([holds(fit.s_interval, true_s) for fit in fits]) >= 0.85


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


def test_noise_on_a_field_lowers_s_and_leaves_gamma():
    fields = random_fields(0.1, 200, 90)
    noisy = fields + np.random.default_rng(0).normal(size=fields.shape)
    clean, found = (lsp.locality_map(x / 4, similarity="linear") for x in (fields, noisy))
    assert found.gamma == pytest.approx(clean.gamma, rel=0.05)
    assert found.s - 1 == pytest.approx((clean.s - 1) / 2, rel=0.15)


@pytest.mark.slow
def test_a_spike_on_a_tail_is_called_a_bad_fit():
    levels = np.random.default_rng(1).normal(size=(400, 1, 1))
    images = 4 * random_fields(0.5, 400, 80) + levels
    found = lsp.locality_map(images / 8, 16, 1, similarity="linear", batch_size=16)
    exact = (16 * np.exp(-0.5 * distances(found)) + 1).sum() / 17
    assert found.decay.s_with_tail == pytest.approx(exact, rel=0.25)
    assert "fits badly" in found.notes[0]


@pytest.mark.slow
def test_a_c_that_changes_sign_is_fitted_by_its_square():
    waves = np.arange(90) * 2 * np.pi / 9
    first, second = (random_fields(0.05, 300, 90, seed) for seed in (0, 1))
    ridges = first * np.cos(waves) + second * np.sin(waves)  # Its C is exp(−γd) cos(kx).
    found = lsp.locality_map(ridges, 9, 2, similarity="linear")
    assert found.decay.oscillates
    assert found.gamma == pytest.approx(0.05, rel=0.25)
    exact = np.exp(-0.05 * distances(found)) * np.abs(np.cos(waves[2] * (np.arange(41) - 20)))
    assert found.s == pytest.approx(exact.sum(), rel=0.3)


def test_squares_are_the_jackknifes_of_products_of_different_units():
    values = np.random.default_rng(0).random(6)

    def estimate(v):
        return np.outer(v, v)[~np.eye(len(v), dtype=bool)].mean()

    left_out = np.array([estimate(np.delete(values, i)) for i in range(6)])
    np.testing.assert_allclose(squared(values), 6 * estimate(values) - 5 * left_out)


def test_a_map_of_noise_from_few_images_gives_no_numbers(samples):
    found = lsp.locality_map([p.image for p in samples], features="normalized", similarity="linear")
    assert np.isnan([found.gamma, found.s, found.independent_parts]).all()
    assert "too noisy" in found.notes[0]


@pytest.mark.parametrize("similarity", ["gaussian", "linear"])
def test_the_stationary_estimate_tells_identical_parts_from_blank_ones(similarity):
    images = example_images("identical")[:8]
    found = lsp.locality_map(images, 20, 5, "normalized", similarity, estimate="stationary")
    assert found.independent_parts == pytest.approx(1, rel=0.01)


def stationary(images):
    return lsp.locality_map(images, 20, 10, similarity="linear", estimate="stationary")


@pytest.mark.parametrize("gamma", [0.004, 0.01, 0.02])
@pytest.mark.slow
def test_slow_decays_come_out_right(gamma):
    """Fields of 10×10 blocks have the same C at this stride, and are far quicker to make."""
    fields = random_fields(10 * gamma, 400, 30)
    fits = [stationary(np.kron(fields[first::20], np.ones((10, 10), "f"))) for first in range(20)]
    assert np.nanmedian([fit.gamma for fit in fits]) == pytest.approx(gamma, rel=0.15)
    assert sum(holds(fit.decay.interval, gamma) for fit in fits) >= 17


@pytest.mark.parametrize("count", [1, 2])
def test_few_images_of_a_slow_decay_give_a_bound_and_no_number(count):
    found = stationary(random_fields(0.01, count, 240))
    assert np.isnan([found.gamma, found.s]).all()
    assert 0.01 < found.gamma_bound < 0.08
    assert "γ is at most" in found.notes[0]


@pytest.mark.real_data
@pytest.mark.parametrize("sensor", ["DB1_B", "DB2_B"])
@pytest.mark.slow
def test_gamma_and_s_are_the_sensors_whatever_the_number_of_prints(data_dir, sensor):
    prints = list(lsp.read_prints(data_dir / "fvc2004" / sensor).values())

    def measure(some, stride=5):
        images, masks = [p.image for p in some], [p.mask for p in some]
        return lsp.locality_map(
            images, 20, stride, "normalized", bandwidth=0.8, estimate="stationary", masks=masks
        )

    whole, small = measure(prints), [measure(prints[first::8]) for first in range(8)]
    gammas = [found.gamma for found in (whole, *small)]
    assert max(gammas) / min(gammas) <= 1.3
    assert measure(prints, stride=8).gamma == pytest.approx(whole.gamma, rel=0.05)
    assert sum(holds(found.decay.interval, whole.gamma) for found in small) >= 7
    assert sum(holds(found.s_interval, whole.s) for found in small) >= 7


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
    assert theorem_rate(16, 1e6, 1e6) == pytest.approx(16**-0.25, rel=1e-5)
    assert theorem_rate(16, 81, 1) == pytest.approx(3**0.25 / 6)
    assert theorem_rate(1e9, 100, 5, m=10_000) == pytest.approx(0.1, rel=1e-5)
