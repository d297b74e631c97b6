"""The whole `|P| × |P|` matrix `C`, for a few parts."""

import numpy as np

from lsp.core.arrays import Array
from lsp.core.covariance import part_covariance
from lsp.core.kernels import GaussianKernel, LinearKernel
from lsp.locality.map import LocalityMap

SIDE = 7
_MOST_IMAGES = 128


def coarse_matrix(images: list[Array], result: LocalityMap) -> tuple[Array, Array]:
    """`C` between at most 7×7 patches in reading order, and their `(P, 2)` places on the grid.

    It uses the first 128 images. A stationary map reaches half an image, and so do its patches.
    """
    stationary, similarity = result.estimate == "stationary", result.similarity
    spans = [(side + 1) // 2 if stationary else side for side in result.values.shape]
    lines = (np.unique(((np.arange(SIDE) + 0.5) * span / SIDE).astype(int)) for span in spans)
    places = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(-1, 2)
    if stationary:
        offsets = places - places[:, None] + np.array(result.values.shape) // 2
        return result.measured[offsets[..., 0], offsets[..., 1]], places
    ids = similarity.ids(images[0].shape)[tuple(places.T)]
    parts = np.stack(
        [similarity.describe(similarity.picture(image), ids) for image in images[:_MOST_IMAGES]]
    )
    squared = GaussianKernel(max(similarity.bandwidth / np.sqrt(2), 1e-9))
    kernel = LinearKernel() if similarity.kind == "linear" else squared
    return part_covariance(parts - parts.mean(axis=(0, 1)), kernel), places
