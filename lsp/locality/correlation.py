"""The ensemble map for the inner product of raw pixels: a cross-correlation, with no pairs."""

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit_sums
from lsp.core.threads import map_blocks
from lsp.locality.similarity import Similarity


def correlation_map(images: list[Array], similarity: Similarity, anchor: tuple[int, int]) -> Array:
    """`(rows, columns)` the sample covariance of corresponding pixels, averaged over a patch."""
    size, stride = similarity.patch_size, similarity.stride
    top, left = anchor[0] * stride, anchor[1] * stride
    anchors = np.stack([image[top : top + size, left : left + size] for image in images])
    anchors -= anchors.mean(axis=0, dtype=np.float64)
    grid = similarity.grid(images[0].shape)

    def correlate(i: int) -> Array:
        return cross_correlate(images[i], images[0], anchors[i], stride, *grid)

    total = np.zeros(grid)
    for term in map_blocks(correlate, range(1, len(images))):
        total += term
    return total / ((len(images) - 1) * size**2)


@jit_sums
def cross_correlate(
    image: Array, base: Array, patch: Array, stride: int, rows: int, columns: int
) -> Array:
    """`(rows, columns)` the inner product of `patch` with each patch of `image − base`.

    The anchors sum to zero, so one `base` taken from every image changes only the rounding. Each
    line of the image is first dealt into `stride` phases, so that the innermost loop reads
    neighbouring values and can use vector instructions.
    """
    size, width = patch.shape[0], image.shape[1]
    padded = np.zeros((size, size + 3 * stride), np.float32)  # Taps are taken four at a time.
    padded[:, :size] = patch
    out = np.zeros((rows, columns), np.float32)
    phases = np.zeros((stride, width // stride + 4), np.float32)
    for y in range((rows - 1) * stride + size):
        line, level = image[y], base[y]
        for phase in range(stride):
            target = phases[phase]
            for k in range((width - phase + stride - 1) // stride):
                at = np.uint64(phase + k * stride)
                target[k] = line[at] - level[at]
        first_row = max(0, (y - size) // stride + 1)  # These rows of patches hold line y.
        last_row = min(rows - 1, y // stride)
        for i in range(first_row, last_row + 1):
            target, taps = out[i], padded[y - i * stride]
            for phase in range(stride):
                for first in range(phase, size, 4 * stride):
                    a, b = taps[first], taps[first + stride]
                    c, d = taps[first + 2 * stride], taps[first + 3 * stride]
                    s = phases[phase, first // stride :]
                    for k in range(columns):
                        target[k] += a * s[k] + b * s[k + 1] + c * s[k + 2] + d * s[k + 3]
    return out
