"""Local gradient tensors: what `features="gradient"` sees of a print.

Every 4 pixels, the energy of the image's variation is measured in 16 directions with filters tuned
to ridge periods (Gabor pairs), squared, and summed as a doubled-angle vector. Energy does not
change when ridges shift sideways or swap colour. Tuning and squaring favour regular ridges over
creases, which mislead a plain derivative.
"""

import math
from functools import cache

import numpy as np

from lsp.core.arrays import Array, jit
from lsp.core.threads import blocks, map_blocks
from lsp.imaging.filters import blur, pool
from lsp.imaging.patches import gather

CELL = 4
"""The field has one vector for each square of this many pixels a side."""

# The filters. Lengths are in pixels of the image, but they run on the image at half its size.
_HALVING = 2
_PERIODS = (6.3, 7.7, 9.4, 11.5)
_DIRECTIONS = np.arange(16) * np.pi / 16
_ENVELOPE = 7.0  # The standard deviation of a filter's bell.
_TAPS = 16  # Along each side of a filter.
_CELLS_PER_BLOCK = 1024
_MARGIN = 2  # In cells: this much is kept around the mask when the image is cropped to it.

_SHADING_SIGMA = 2.5  # What survives this much blur is shading, not ridges.
_AMPLITUDE_SIGMA = 2.0
_FAINT_POWER = 0.01  # Ridges under this share of the print's mean power stay faint.
_FAINT_ENERGY = 0.02  # Cells under this share of the median energy get short vectors.

# Where a part reads the field, on a square lattice around its centre.
_LATTICE_SQUARED_RADIUS = 12
_WEIGHT_FALLOFF = 9
_LEAST_LATTICE_STEP = 2  # In cells.
_PATCH_PIXELS_PER_STEP = 10  # The step grows by a cell for each this many pixels of patch.


def tensor_field(pixels: Array, mask: Array) -> Array:
    """`(⌈H/4⌉, ⌈W/4⌉, 2)` doubled-angle vectors, no longer than 1, and 0 off the mask."""
    field = np.zeros((*grid_shape(mask.shape), 2), np.float32)
    if not mask.any():
        return field
    cells, crop = bounding_box(mask)
    inside = np.ascontiguousarray(mask[crop], np.float32)
    used = pool(inside, CELL) > 0
    sums = np.zeros((*used.shape, 3), np.float32)
    sums[used] = _energy_sums(_even_contrast(pixels[crop], inside), used)
    vectors, energy = sums[..., :2], sums[..., 2:]
    energy += np.float32(_FAINT_ENERGY * np.median(energy[used]) + 1e-12)
    field[cells] = vectors / energy
    return field


def grid_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """The rows and columns of cells that cover an image of this `shape`."""
    height, width = shape
    return math.ceil(height / CELL), math.ceil(width / CELL)


def bounding_box(mask: Array) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """A box with a margin around a `mask` that is not empty, in cells and in pixels."""
    cells = []
    for occupied in (mask.any(axis=1), mask.any(axis=0)):
        first, last = np.flatnonzero(occupied)[[0, -1]] // CELL
        cells.append(slice(max(first - _MARGIN, 0), last + 1 + _MARGIN))
    return tuple(cells), tuple(slice(side.start * CELL, side.stop * CELL) for side in cells)


def _even_contrast(pixels: Array, mask: Array) -> Array:
    """The ridges without their shading, at one amplitude everywhere; 0 outside the mask."""
    ridges = pixels - blur(pixels, _SHADING_SIGMA)
    ridges *= mask
    power = blur(ridges * ridges, _AMPLITUDE_SIGMA)
    power += np.float32(_FAINT_POWER * power.sum() / np.count_nonzero(mask) + 1e-9)
    ridges /= np.sqrt(power, out=power)
    return ridges


def _energy_sums(ridges: Array, used: Array) -> Array:
    """`(n, 3)` for each `used` cell, the sum over the filters of energy² · (cos 2θ, sin 2θ, 1)."""
    taps_per_cell = CELL // _HALVING
    before = (_TAPS - taps_per_cell) // 2  # This padding centres each filter on its cell.
    halved = np.pad(pool(ridges, _HALVING), (before, _TAPS))
    rows, columns = np.nonzero(used)
    corners = taps_per_cell * (rows * halved.shape[1] + columns)
    filters, doubled = _filters()

    def measure(block: slice) -> Array:
        responses = gather(halved, corners[block], _TAPS) @ filters
        even, odd = np.hsplit(np.square(responses), 2)
        return np.square(even + odd) @ doubled

    return np.concatenate(list(map_blocks(measure, blocks(corners.size, _CELLS_PER_BLOCK))))


@cache
def _filters() -> tuple[Array, Array]:
    """The even and the odd filters `(taps², 2n)`, and each pair's `(cos 2θ, sin 2θ, 1)`."""
    y, x = _HALVING * (np.indices((_TAPS, _TAPS)).reshape(2, -1, 1) - (_TAPS - 1) / 2)
    period, angle = (grid.ravel() for grid in np.meshgrid(_PERIODS, _DIRECTIONS))
    bell = np.exp(-(x**2 + y**2) / (2 * _ENVELOPE**2))
    bell /= bell.sum()
    waves = np.exp(2j * np.pi * (x * np.sin(angle) + y * np.cos(angle)) / period)
    flat_response = (bell * waves).sum(axis=0)
    waves = bell * (waves - flat_response)
    doubled = np.column_stack([np.cos(2 * angle), np.sin(2 * angle), np.ones_like(angle)])
    return np.hstack([waves.real, waves.imag]).astype(np.float32), doubled.astype(np.float32)


@cache
def context(patch_size: int) -> tuple[Array, Array]:
    """Where a part reads the field, `(n, 2)` in cells from its centre, and `(n,)` the weights.

    It reads a disc of 37 points, 8 pixels apart for patches up to 24 pixels and wider for larger
    ones. The weights fall from the centre and have unit length.
    """
    points, weights = disc(_LATTICE_SQUARED_RADIUS, _WEIGHT_FALLOFF)
    rounded_step = math.floor(patch_size / _PATCH_PIXELS_PER_STEP + 0.5)
    return max(_LEAST_LATTICE_STEP, rounded_step) * points, weights


def context_reach(patch_size: int) -> float:
    """The pixels from a part's centre to the rim of its farthest filter."""
    points, _ = context(patch_size)
    return CELL * float(np.hypot(*points.T).max()) + _HALVING * _TAPS / 2


def disc(squared_radius: int, falloff: float) -> tuple[Array, Array]:
    """The `(n, 2)` whole points of a disc, and weights `exp(−r² / falloff)` at unit length."""
    reach = math.isqrt(squared_radius)
    points = np.indices((2 * reach + 1, 2 * reach + 1)).reshape(2, -1).T - reach
    points = points[(points**2).sum(axis=1) <= squared_radius]
    weights = np.exp(-(points**2).sum(axis=1) / falloff)
    return points, (weights / np.linalg.norm(weights)).astype(np.float32)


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
