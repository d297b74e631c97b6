"""Local gradient tensors: what `features="gradient"` sees of a print.

Every 4 pixels, the energy of the image's variation is measured in 16 directions with filters tuned
to ridge periods (Gabor pairs), squared, and summed as a doubled-angle vector. Energy does not
change when ridges shift sideways or swap colour. Tuning and squaring favour regular ridges over
creases, which mislead a plain derivative.
"""

from functools import cache

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit
from lsp.core.threads import blocks, map_blocks
from lsp.imaging.filters import blur, pool
from lsp.imaging.patches import gather

CELL = 4
_PERIODS = (6.3, 7.7, 9.4, 11.5)
_DIRECTIONS = np.arange(16) * np.pi / 16
_SIDE = 16  # Of a filter, on the image at half its size.
_ENVELOPE = 7.0


@cache
def _filters() -> tuple[Array, Array]:
    """The filters `(side², 2n)`, and each one's `(cos 2θ, sin 2θ, 1)` as `(n, 3)`."""
    y, x = 2 * (np.indices((_SIDE, _SIDE)).reshape(2, -1, 1) - (_SIDE - 1) / 2)
    period, angle = (grid.ravel() for grid in np.meshgrid(_PERIODS, _DIRECTIONS))
    bell = np.exp(-(x**2 + y**2) / (2 * _ENVELOPE**2))
    bell /= bell.sum()
    waves = np.exp(2j * np.pi * (x * np.sin(angle) + y * np.cos(angle)) / period)
    waves = bell * (waves - (bell * waves).sum(axis=0))
    doubled = np.column_stack([np.cos(2 * angle), np.sin(2 * angle), np.ones_like(angle)])
    return np.hstack([waves.real, waves.imag]).astype(np.float32), doubled.astype(np.float32)


def _even_contrast(pixels: Array, mask: Array) -> Array:
    """The ridges without their shading, at one amplitude everywhere; 0 outside the mask."""
    ridges = pixels - blur(pixels, 2.5)
    ridges *= mask
    power = blur(ridges * ridges, 2.0)
    power += np.float32(0.01 * power.sum() / np.count_nonzero(mask) + 1e-9)
    ridges /= np.sqrt(power, out=power)
    return ridges


def tensor_field(pixels: Array, mask: Array) -> Array:
    """`(⌈H/4⌉, ⌈W/4⌉, 2)` doubled-angle vectors, no longer than 1, and 0 off the mask."""
    field = np.zeros((*(-(-side // CELL) for side in mask.shape), 2), np.float32)
    if not mask.any():
        return field
    rows, columns = (np.flatnonzero(mask.any(axis=axis))[[0, -1]] // CELL for axis in (1, 0))
    box = [slice(max(first - 2, 0), last + 3) for first, last in (rows, columns)]
    crop = tuple(slice(side.start * CELL, side.stop * CELL) for side in box)
    inside = np.ascontiguousarray(mask[crop], np.float32)
    half = np.pad(pool(_even_contrast(pixels[crop], inside), 2), (_SIDE // 2 - 1, _SIDE))
    used = pool(inside, CELL) > 0
    i, j = np.nonzero(used)
    corners = 2 * (i * half.shape[1] + j)
    filters, doubled = _filters()

    def measure(block: slice) -> Array:
        power = np.square(gather(half, corners[block], _SIDE) @ filters)
        return np.square(power[:, : len(doubled)] + power[:, len(doubled) :]) @ doubled

    sums = np.zeros((3, *used.shape), np.float32)
    sums[:, i, j] = np.concatenate(list(map_blocks(measure, blocks(corners.size, 1024)))).T
    cosine, sine, total = sums
    total += np.float32(0.02 * np.median(total[used]) + 1e-12)
    field[box[0], box[1]] = np.stack([cosine / total, sine / total], axis=-1)
    return field


@cache
def context(patch_size: int) -> tuple[Array, Array]:
    """Where a part reads the field, `(n, 2)` in cells from its centre, and `(n,)` the weights.

    It reads a disc of 37 points, 8 pixels apart for patches up to 24 pixels and wider for larger
    ones. The weights fall from the centre and have unit length.
    """
    points = np.indices((7, 7)).reshape(2, -1).T - 3
    radii = (points**2).sum(axis=1)
    weights = np.exp(-radii[radii <= 12] / 9)
    step = max(2, (patch_size + 5) // 10)
    return step * points[radii <= 12], (weights / np.linalg.norm(weights)).astype(np.float32)


@jit
def read_field(field: Array, rows: Array, columns: Array, offsets: Array, weights: Array) -> Array:
    """`(n, 2k)` bilinear readings at `k` offsets from each fractional cell; 0 beyond the border."""
    height, width, _ = field.shape
    out = np.zeros((rows.size, 2 * weights.size), np.float32)
    for p in range(rows.size):
        top, left = int(np.floor(rows[p])), int(np.floor(columns[p]))
        for down in range(2):
            for right in range(2):
                share = (1 - abs(rows[p] - top - down)) * (1 - abs(columns[p] - left - right))
                for k in range(weights.size):
                    i, j = top + down + offsets[k, 0], left + right + offsets[k, 1]
                    if 0 <= i < height and 0 <= j < width:
                        weight = np.float32(share) * weights[k]
                        out[p, 2 * k] += weight * field[i, j, 0]
                        out[p, 2 * k + 1] += weight * field[i, j, 1]
    return out
