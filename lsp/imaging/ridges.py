"""What `features="ridges"` sees of a print: three maps, with a pair of numbers for each cell.

- The *tuned* map is the doubled-angle energy of filters tuned to ridge periods, as in
  `tensors.py`. An outline, a crease or a letter also excites a much coarser filter of the same
  direction, and ridges do not, so that filter's energy counts against the direction.
- The *fine* map is the plain gradient tensor. It is easily misled, but follows a tight curve.
- The *order* map says how well the tuned vectors agree, nearby and in the wider region. From it
  the kernel can tell a core, where it should look closely, from damage, where it should not.

All the work is done on the image at half its size. Lengths here are in pixels of the full image.
"""

import math
from functools import cache

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import blocks, map_blocks
from lsp.imaging.filters import blur, correlate, pool
from lsp.imaging.patches import gather
from lsp.imaging.tensors import CELL, bounding_box, disc, grid_shape

_HALVING = 2
_STEPS_PER_CELL = CELL // _HALVING
_SMOOTH = np.array([3, 10, 3], np.float32) / 16  # Scharr's pair, which favours no direction.
_DERIVE = np.array([-1, 0, 1], np.float32) / 2

# Evening the contrast.
_SHADING_SIGMA = 3.0  # What survives this much blur is shading, not ridges.
_AMPLITUDE_SIGMA = 1.7
_FAINT_POWER = 0.01  # Ridges under this share of the print's mean power stay faint.
_EDGE_SIGMA = 2.0
_EDGE_LENGTH = 3.2  # The change of the shading over this length counts as amplitude too.
_RIM_SIGMA = 4.0  # The ridges fade out towards the mask's outline.

# The tuned map.
_PERIODS = (6.2, 7.6, 9.3, 11.4)
_COARSE_PERIOD = 40.0
_COARSE_WEIGHT = 5
_N_DIRECTIONS = 16
_ENVELOPE_ACROSS = 7.5  # The standard deviations of a filter's bell.
_ENVELOPE_ALONG = 6.0
_TAPS = 16  # Along each side of a filter.
_CELLS_PER_BLOCK = 1024
_FAINT_TUNED = 0.03  # Cells under this share of the median energy get short vectors.

# The fine map.
_FINE_SIGMA = 2.0
_FAINT_FINE = 0.1

# The order map.
_AGREEMENT_SIGMA = 4.8
_REGION_SIGMAS = (12.0, 32.0)
_LEAST_COVER = 0.02  # A mean fades to 0 where less than about this share is foreground.

# Drawing training patches.
_TURNING_SIGMA = 8.0
_TURNING_EMPHASIS = 120
_FAINT_LENGTH = 0.05  # Vectors much shorter than this, as on blank paper, do not turn.

# A part reads each map on a disc of points. Spacings are in cells.
_SQUARED_RADIUS = 8
_TUNED_SPACING, _TUNED_FALLOFF = 2, 6
_FINE_SPACING, _FINE_FALLOFF, _FINE_WEIGHT = 1, 8, 0.9
_ORDER_WEIGHT = 2.5
_USUAL_PATCH_SIZE = 20  # The discs grow with a patch that is a multiple of this.


def ridge_maps(pixels: Array, mask: Array) -> Array:
    """`(3, ⌈H/4⌉, ⌈W/4⌉, 2)` the tuned, the fine and the order map."""
    maps = np.zeros((3, *grid_shape(mask.shape), 2), np.float32)
    if not mask.any():
        return maps
    cells, crop = bounding_box(mask)
    inside = pool(np.ascontiguousarray(mask[crop], np.float32), _HALVING)
    ridges = _even_contrast(pool(np.ascontiguousarray(pixels[crop]), _HALVING), inside)
    used = pool(inside, _STEPS_PER_CELL) > 0
    tuned = _as_vectors(_tuned_sums(ridges, used), used, faint=_FAINT_TUNED)
    fine = _as_vectors(_gradient_sums(ridges)[used], used, faint=_FAINT_FINE)
    maps[:, *cells] = tuned, fine, _order(tuned, used)
    return maps


@cache
def readings(patch_size: int) -> list[tuple[Array, Array]]:
    """For each map, where a part reads it, `(n, 2)` in cells from its centre, and the weights."""
    spread = max(1, math.floor(patch_size / _USUAL_PATCH_SIZE + 0.5))
    tuned_points, tuned_weights = disc(_SQUARED_RADIUS, _TUNED_FALLOFF)
    fine_points, fine_weights = disc(_SQUARED_RADIUS, _FINE_FALLOFF)
    centre, unit_weight = disc(squared_radius=0, falloff=1)
    return [
        (spread * _TUNED_SPACING * tuned_points, tuned_weights),
        (spread * _FINE_SPACING * fine_points, _FINE_WEIGHT * fine_weights),
        (centre, _ORDER_WEIGHT * unit_weight),
    ]


def reach(patch_size: int) -> float:
    """The pixels from a part's centre to its farthest filter's rim, or to 3σ of its widest mean."""
    farthest = max(np.hypot(*points.T).max() for points, _ in readings(patch_size))
    return max(CELL * float(farthest) + _HALVING * _TAPS / 2, 3 * max(_REGION_SIGMAS))


def emphasis(maps: Array) -> Array:
    """A weight for each cell: 1 where the tuned vectors agree, and far more where they turn."""
    cosine, sine = np.moveaxis(maps[0], -1, 0)
    sigma = _TURNING_SIGMA / CELL
    length_of_mean = np.hypot(blur(cosine, sigma), blur(sine, sigma))
    mean_length = blur(np.hypot(cosine, sine), sigma)
    turning = (mean_length - length_of_mean) / (mean_length + _FAINT_LENGTH)
    return 1 + _TURNING_EMPHASIS * np.square(turning)


def _even_contrast(halved: Array, inside: Array) -> Array:
    """The ridges without their shading, at one amplitude, but faint along an edge and the rim."""
    shading = blur(halved, _SHADING_SIGMA / _HALVING)
    ridges = (halved - shading) * inside
    power = blur(ridges * ridges, _AMPLITUDE_SIGMA / _HALVING)
    power += np.float32(_FAINT_POWER * power.sum() / inside.sum() + 1e-9)
    across, down = _gradient(blur(shading, _EDGE_SIGMA / _HALVING))
    power += (_EDGE_LENGTH / _HALVING) ** 2 * (across * across + down * down)
    fade = np.maximum(2 * blur(inside, _RIM_SIGMA / _HALVING) - 1, 0)
    return ridges * fade * fade / np.sqrt(power)


def _gradient(values: Array) -> tuple[Array, Array]:
    return correlate(values, _SMOOTH, _DERIVE), correlate(values, _DERIVE, _SMOOTH)


def _tuned_sums(ridges: Array, used: Array) -> Array:
    """`(n, 3)` for each `used` cell, the sum over directions of strength · (cos 2θ, sin 2θ, 1)."""
    before = (_TAPS - _STEPS_PER_CELL) // 2  # This padding centres each filter on its cell.
    padded = np.pad(ridges, (before, _TAPS))
    rows, columns = np.nonzero(used)
    corners = _STEPS_PER_CELL * (rows * padded.shape[1] + columns)
    filters, doubled = _filters()

    def measure(block: slice) -> Array:
        responses = filters @ gather(padded, corners[block], _TAPS).T
        powers = np.square(responses, out=responses).reshape(2, -1, _N_DIRECTIONS, len(responses.T))
        energies = powers.sum(axis=0)  # Of the even and the odd filter.
        tuned, coarse = energies[:-1].sum(axis=0), energies[-1]
        share = tuned / (tuned + _COARSE_WEIGHT * coarse + np.float32(1e-9))
        return np.square(tuned * share).T @ doubled

    return np.concatenate(list(map_blocks(measure, blocks(corners.size, _CELLS_PER_BLOCK))))


@cache
def _filters() -> tuple[Array, Array]:
    """The filters as rows, by phase, period and direction; and each direction's doubled vector."""
    y, x = _HALVING * (np.indices((_TAPS, _TAPS)).reshape(2, -1) - (_TAPS - 1) / 2)
    angle = np.arange(_N_DIRECTIONS)[:, None] * np.pi / _N_DIRECTIONS
    across = x * np.sin(angle) + y * np.cos(angle)
    along = x * np.cos(angle) - y * np.sin(angle)
    bell = np.exp(-0.5 * ((across / _ENVELOPE_ACROSS) ** 2 + (along / _ENVELOPE_ALONG) ** 2))
    bell /= bell.sum(axis=-1, keepdims=True)
    periods = np.array([*_PERIODS, _COARSE_PERIOD])[:, None, None]
    waves = np.exp(2j * np.pi * across / periods)
    flat_response = (bell * waves).sum(axis=-1, keepdims=True)
    waves = bell * (waves - flat_response)
    filters = np.stack([waves.real, waves.imag]).reshape(-1, _TAPS * _TAPS)
    doubled = np.hstack([np.cos(2 * angle), np.sin(2 * angle), np.ones_like(angle)])
    return filters.astype(np.float32), doubled.astype(np.float32)


def _gradient_sums(ridges: Array) -> Array:
    """`(rows, columns, 3)` each cell's mean of gradient² · (cos 2θ, sin 2θ, 1) along the ridges."""
    across, down = _gradient(ridges)
    products = (down * down - across * across, 2 * across * down, down * down + across * across)
    means = [blur(pool(values, _STEPS_PER_CELL), _FINE_SIGMA / CELL) for values in products]
    return np.stack(means, axis=-1)


def _as_vectors(sums: Array, used: Array, faint: float) -> Array:
    """`(rows, columns, 2)` vectors no longer than 1, from the `(n, 3)` sums of the used cells."""
    energy = sums[:, 2:]
    vectors = np.zeros((*used.shape, 2), np.float32)
    vectors[used] = sums[:, :2] / (energy + np.float32(faint * np.median(energy) + 1e-12))
    return vectors


def _order(tuned: Array, used: Array) -> Array:
    """`(rows, columns, 2)` the length of the local mean vector, averaged over two regions."""

    def mean(values: Array, sigma: float) -> Array:
        cover = blur(used, sigma / CELL) + np.float32(_LEAST_COVER)
        return blur(values * used, sigma / CELL) / cover

    cosine, sine = (mean(tuned[..., channel], _AGREEMENT_SIGMA) for channel in range(2))
    agreement = np.hypot(cosine, sine)
    return np.stack([mean(agreement, sigma) for sigma in _REGION_SIGMAS], axis=-1)
