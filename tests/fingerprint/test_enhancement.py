"""The enhanced print."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

import lsp
from lsp.fingerprint.enhancement import filter_each_pixel, gabor_bank


def exact_field(made, period):
    return lsp.OrientationField(made.angle, np.ones_like(made.angle), made.mask, period)


def correlation(first, second, mask):
    return np.corrcoef(first[mask], second[mask])[0, 1]


def test_the_compiled_filter_is_the_plain_one():
    rng = np.random.default_rng(0)
    padded, bank = rng.standard_normal((52, 61), np.float32), gabor_bank(9.0)
    directions = rng.integers(-1, len(bank), (20, 29), np.int32)
    windows = sliding_window_view(padded, bank.shape[1:])[:20, :29]
    plain = (windows * bank[directions]).sum(axis=(2, 3)) * (directions >= 0)
    assert filter_each_pixel(padded, directions, bank) == pytest.approx(plain, abs=1e-5)


@pytest.mark.parametrize("period", [5, 9, 20])
def test_it_restores_dark_ridges_under_noise_at_any_period(period):
    made = lsp.generate_print("whorl", (30 * period, 26 * period), damage=0, period=period)
    noisy = made.image + np.random.default_rng(0).normal(0, 0.4, made.image.shape)
    enhanced = lsp.enhance(noisy, exact_field(made, period))
    assert (enhanced.dtype, enhanced.shape) == (np.float32, made.image.shape)
    assert 0 <= enhanced.min() < 0.05
    assert (enhanced[~made.mask] == 1).all()
    assert correlation(noisy, made.image, made.mask) < 0.7
    assert correlation(enhanced, made.image, made.mask) > 0.8


def test_a_wrong_field_turns_the_print_grey():
    made = lsp.generate_print("left-loop")
    field = exact_field(made, 9)
    right = lsp.enhance(made.image, field)
    wrong = lsp.enhance(made.image, replace(field, angle=field.angle + np.pi / 2))
    inner = ndimage.binary_erosion(made.mask, iterations=30)  # The rim fades to white.
    assert wrong[inner].std() < 0.3 * right[inner].std()


def test_exposure_does_not_matter_and_a_missing_period_is_measured():
    made = lsp.generate_print("arch", period=14)
    enhanced = lsp.enhance(made.image, exact_field(made, 14))
    dim = lsp.enhance(0.2 + 0.3 * made.image, exact_field(made, None))
    assert correlation(enhanced, dim, made.mask) > 0.97


def test_no_print_is_white_and_another_image_is_refused():
    made = lsp.generate_print("arch", (64, 64))
    field = exact_field(made, 9)
    assert (lsp.enhance(made.image, replace(field, mask=np.zeros((64, 64), bool))) == 1).all()
    blank = lsp.enhance(np.ones((64, 64)), replace(field, mask=np.ones((64, 64), bool)))
    assert blank[32, 32] == pytest.approx(0.5, abs=0.01)
    assert blank[0].min() > 0.97
    with pytest.raises(lsp.InputError, match="shape"):
        lsp.enhance(made.image[1:], field)
