"""Each compiled image filter against SciPy or plain NumPy."""

import numpy as np
import pytest
from scipy import ndimage

from lsp.fingerprint.synthetic.patterns import iterate_filter
from lsp.imaging.filters import blur, correlate, enlarge, pool
from lsp.imaging.tensors import context, read_field

RNG = np.random.default_rng(0)
IMAGE = RNG.random((19, 26), np.float32)


def test_correlate():
    down, across = RNG.random(5, np.float32), RNG.random(7, np.float32)
    plain = ndimage.correlate(IMAGE, np.outer(down, across))
    np.testing.assert_allclose(correlate(IMAGE, down, across), plain, rtol=1e-5)


@pytest.mark.parametrize("sigma", [0, 1.5, 12])
def test_blur_even_wider_than_the_image(sigma):
    plain = ndimage.gaussian_filter(IMAGE, sigma, truncate=3)
    np.testing.assert_allclose(blur(IMAGE, sigma), plain, atol=1e-5)


def test_pool():
    plain = [[IMAGE[i : i + 4, j : j + 4].mean() for j in range(0, 26, 4)] for i in range(0, 19, 4)]
    np.testing.assert_allclose(pool(IMAGE, 4), plain, rtol=1e-5)


def test_enlarge():
    points = (np.indices((47, 65)) + 0.5) / 2.5 - 0.5
    plain = ndimage.map_coordinates(IMAGE, points, order=1, mode="nearest")
    np.testing.assert_allclose(enlarge(IMAGE, 2.5, 47, 65), plain, atol=1e-5)


def test_read_field_is_zero_beyond_the_border():
    field, (rows, columns) = RNG.random((12, 14, 2), np.float32), RNG.uniform(-1, 13, (2, 30))
    offsets, weights = context(16)
    points = [rows[:, None] + offsets[:, 0], columns[:, None] + offsets[:, 1]]
    plain = [
        weights * ndimage.map_coordinates(field[..., c], points, order=1, mode="grid-constant")
        for c in range(2)
    ]
    ours = read_field(field, rows, columns, offsets, weights)
    np.testing.assert_allclose(ours, np.stack(plain, axis=-1).reshape(30, -1), atol=1e-6)


def test_iterate_filter():
    dy, dx = np.array([0, 1, 2]), np.array([1, -2, 0])
    own, *taps = RNG.uniform(-0.3, 0.3, (4, *IMAGE.shape)).astype(np.float32)
    state = IMAGE
    for _ in range(3):
        padded, plain = np.pad(state, 2), own * state
        for tap, y, x in zip(taps, dy, dx, strict=True):
            both = np.roll(padded, (y, x), (0, 1)) + np.roll(padded, (-y, -x), (0, 1))
            plain += tap * both[2:-2, 2:-2]
        state = np.clip(2.5 * plain, -1, 1)
    ours = iterate_filter(np.pad(IMAGE, 2), own, np.array(taps), dy, dx, 3)
    np.testing.assert_allclose(ours, plain, atol=1e-5)
