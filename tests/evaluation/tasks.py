"""Problems whose rule is known, one for each kind of model."""

import numpy as np
from scipy import ndimage

import lsp
from lsp.core import GaussianKernel, LocalizedEstimator, SquaredLoss, WindowParts


def as_pairs(xs, ys):
    def strings(rows, letters):
        return ["".join(letters[i] for i in row) for row in rows]

    return list(zip(strings(xs, "ACGT"), strings(ys, "wxyz"), strict=True))


def random_letters(count=24, length=40):
    return np.random.default_rng(0).integers(4, size=(count, length))


def letters():
    """The rule reads the letters two back and one ahead."""
    xs = random_letters()
    padded = np.pad(xs, [(0, 0), (2, 1)])
    return as_pairs(xs, (padded[:, :-3] + padded[:, 3:]) % 4), lsp.SequenceModel(
        context=2, window=1
    )


def noise_images():
    return np.random.default_rng(0).random((6, 24, 24), np.float32)


def classes():
    """The class is read two pixels to the left."""
    pairs = [
        (x, 1 + (ndimage.shift(x, (0, 2), order=0, mode="nearest") > 0.5)) for x in noise_images()
    ]
    return pairs, lsp.Segmenter()


def blobs():
    images = [ndimage.gaussian_filter(x - 0.5, 2) * 4 + 0.5 for x in noise_images()]
    return [(x, 1 + (x > 0.5)) for x in images], lsp.Segmenter(n_samples=600, n_centers=60)


def blurs():
    pairs = [(x, 100 + ndimage.uniform_filter(x, 5, mode="nearest")) for x in noise_images()]
    return pairs, lsp.ImageRegressor(n_samples=1500, n_centers=60)


def series():
    xs = np.random.default_rng(0).normal(size=(24, 40))
    pairs = [(x, list(np.where(np.pad(x, (0, 2))[2:] > 0, "up", "down"))) for x in xs]
    return pairs, lsp.SequenceModel(window=1, context=2)


def core():
    xs = np.random.default_rng(0).normal(size=(24, 40))
    pairs = [(x, ndimage.uniform_filter1d(x, 5, mode="nearest")) for x in xs]
    parts = WindowParts(length=1, context=2, pad=0)
    return pairs, LocalizedEstimator(parts, GaussianKernel(4), SquaredLoss(), n_centers=100)
