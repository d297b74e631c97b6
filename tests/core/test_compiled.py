"""Each compiled kernel of the core against plain NumPy."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lsp.core import AngularLoss, Cover, GaussianKernel
from lsp.core.angles import to_polar
from lsp.imaging.patches import GridCover, cosine_basis, gather, normalize_rows, touches

RNG = np.random.default_rng(0)
IMAGE = RNG.random((23, 31), np.float32)
IDS = np.arange(IMAGE.size)


def plain_patches(image, size):
    padded = np.pad(image, (0, size - 1), "wrap")
    return np.lib.stride_tricks.sliding_window_view(padded, (size, size)).reshape(image.size, -1)


@pytest.mark.parametrize("bandwidth", [1e-3, 0.2, 1.0, 50.0])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 3e-5), (np.float64, 1e-12)])
def test_gaussian_kernel(bandwidth, dtype, tolerance):
    a, b = (np.random.default_rng(n).random((n, 5)).astype(dtype) for n in (40, 33))
    a[0] = 0
    plain = np.exp(-cdist(a, b, "sqeuclidean") / (2 * bandwidth**2))
    np.testing.assert_allclose(GaussianKernel(bandwidth)(a, b), plain, atol=tolerance)


@pytest.mark.parametrize("size", [2, 7, 23])
def test_gather_wraps_at_the_border(size):
    np.testing.assert_array_equal(gather(IMAGE, IDS, size), plain_patches(IMAGE, size))


def test_touches():
    mask = IMAGE > 0.97
    np.testing.assert_array_equal(touches(mask, IDS, 5), plain_patches(mask, 5).any(axis=1))


def test_normalize_rows_guards_flat_rows():
    rows = IMAGE.copy()
    rows[0], rows[1] = 0, 0.7
    centred = rows - rows.mean(axis=1, keepdims=True)
    plain = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 0.02)
    normalize_rows(rows, 0.02)
    np.testing.assert_allclose(rows, plain, atol=2e-5)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("stride", [1, 4, 6])
def test_overlap_add_covers_every_pixel_like_the_plain_cover(stride, wrap):
    cover = GridCover.of(IMAGE >= 0, 6, stride, wrap, taper=True)
    values = RNG.random((cover.ids.size, 2, 36), np.float32)
    fast, plain = ((np.zeros((2, 713), "f"), np.zeros(713, "f")) for _ in range(2))
    cover.add(*fast, slice(None), values)
    Cover.add(cover, *plain, slice(None), values)
    np.testing.assert_allclose(np.vstack(fast), np.vstack(plain), rtol=1e-5)
    assert fast[1].min() > 0


def test_each_pixel_lies_in_sixteen_patches_in_the_papers_protocol():
    cover = GridCover.of(np.ones((40, 60), bool), 20, 5, wrap=True, taper=False)
    assert (np.bincount(cover.entries(slice(None)).ravel()) == 16).all()


def test_the_angular_embedding():
    angles = np.linspace(-7, 7, 3000, dtype=np.float32).reshape(10, -1)
    plain = AngularLoss().embed(angles.astype(float))
    np.testing.assert_allclose(AngularLoss().embed(angles), plain, atol=2e-6)


def test_to_polar():
    cosine, sine = RNG.normal(size=(2, 5000)).astype(np.float32)
    cosine[:5], sine[:5] = [0, 1, -1, 0, 1], [0, 0, 0, -1, -1e-12]
    angle, length = to_polar(cosine, sine)
    assert np.abs(np.sin(angle - np.arctan2(sine, cosine) / 2)).max() < 1e-6
    assert angle.min() >= 0
    assert angle.max() < np.pi
    np.testing.assert_allclose(length, np.hypot(cosine, sine), rtol=1e-6)


def test_cosine_basis_is_orthonormal_and_holds_constants():
    basis = cosine_basis(20, 5)
    np.testing.assert_allclose(basis.T @ basis, np.eye(basis.shape[1]), atol=1e-5)
    np.testing.assert_allclose(basis @ basis.sum(axis=0), 1, atol=1e-5)
