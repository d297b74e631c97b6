"""The whole `|P| × |P|` matrix `C`, for a few parts."""

import numpy as np

from lsp.core.arrays import Array
from lsp.core.covariance import part_covariance
from lsp.core.kernels import GaussianKernel, LinearKernel
from lsp.locality.result import LocalityMap

SIDE = 7
_MOST_IMAGES = 128


def coarse_matrix(images: list[Array], result: LocalityMap) -> tuple[Array, Array]:
    """`C` between at most 7×7 patches in reading order, and their `(P, 2)` places on the grid.

    It uses the first 128 images. A stationary map reaches half an image, and so do its patches.
    """
    rows, columns = result.measured.shape
    if result.estimate == "stationary":
        places = _coarse_grid((rows + 1) // 2, (columns + 1) // 2)
        down, across = np.moveaxis(places - places[:, None], -1, 0)
        return result.measured[rows // 2 + down, columns // 2 + across], places
    places, similarity = _coarse_grid(rows, columns), result.similarity
    ids = similarity.ids(images[0].shape)[places[:, 0], places[:, 1]]
    pictures = map(similarity.picture, images[:_MOST_IMAGES])
    parts = np.stack([similarity.describe(picture, ids) for picture in pictures])
    squared_kernel = GaussianKernel(max(similarity.bandwidth / np.sqrt(2), 1e-9))
    kernel = LinearKernel() if similarity.kind == "linear" else squared_kernel
    return part_covariance(parts - parts.mean(axis=(0, 1)), kernel), places


def _coarse_grid(rows: int, columns: int) -> Array:
    """`(P, 2)` evenly spaced places on a grid of this size."""
    shares = (np.arange(SIDE) + 0.5) / SIDE
    down, across = (np.unique((shares * count).astype(int)) for count in (rows, columns))
    return np.array([(row, column) for row in down for column in across])
