"""Compiled filters on float32 images. Edges reflect.

scipy.ndimage gives the same numbers, and the tests hold these to it, but it does not vectorise
and would take most of a prediction's time.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PIL import Image

from lsp.core.arrays import Array, jit
from lsp.core.threads import bands
from lsp.imaging.tiles import LARGEST_WHOLE

_WIDEST_FILTER = 3  # Lanczos reaches this many pixels.


@jit
def _reflect(i: int, length: int) -> int:
    """The index within `length` that mirrors `i`."""
    if 0 <= i < length:
        return i
    i %= 2 * length
    return i if i < length else 2 * length - 1 - i


@jit
def correlate(image: Array, down: Array, across: Array) -> Array:
    """Correlate the columns with the odd-length taps `down`, then the rows with `across`."""
    height, width = image.shape
    reach = across.size // 2
    out = np.zeros((height, width), np.float32)
    padded = np.empty(width + 2 * reach, np.float32)
    line = padded[reach : reach + width]
    for i in range(height):
        padded[:] = 0
        for t in range(down.size):
            source, tap = image[_reflect(i + t - down.size // 2, height)], down[t]
            for j in range(width):
                line[j] += tap * source[j]
        for j in range(reach):
            padded[j] = line[_reflect(j - reach, width)]
            padded[reach + width + j] = line[_reflect(width + j, width)]
        target = out[i]
        for t in range(across.size):
            shifted, tap = padded[t:], across[t]
            for j in range(width):
                target[j] += tap * shifted[j]
    return out


def gaussian_taps(sigma: float, reach: float = 3.0) -> Array:
    """A Gaussian cut off at `reach` standard deviations."""
    radius = int(reach * sigma + 0.5)
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 1e-6)) ** 2)
    return (taps / taps.sum()).astype(np.float32)


_shared_taps = lru_cache(maxsize=64)(gaussian_taps)  # On a small image they cost half of a blur.


def blur(image: Array, sigma: float, reach: float = 3.0) -> Array:
    """Gaussian smoothing."""
    taps = _shared_taps(sigma, reach)
    return correlate(np.ascontiguousarray(image, np.float32), taps, taps)


def blur_stack(stack: Array, sigma: float) -> Array:
    """`blur` for `(H, ..., W)` many images at once, which are stacked along the middle axes."""
    taps, unchanged = _shared_taps(sigma), np.ones(1, np.float32)
    down = correlate(stack.reshape(len(stack), -1), taps, unchanged)
    return correlate(down.reshape(-1, stack.shape[-1]), unchanged, taps).reshape(stack.shape)


@jit
def pool(image: Array, cell: int) -> Array:
    """The mean over each `cell × cell` block; blocks at the far borders may be smaller."""
    height, width = image.shape
    out = np.empty((-(-height // cell), -(-width // cell)), np.float32)
    line = np.empty(width, np.float32)
    for i in range(out.shape[0]):
        rows = min(cell, height - i * cell)
        line[:] = 0
        for k in range(rows):
            source = image[i * cell + k]
            for j in range(width):
                line[j] += source[j]
        for j in range(out.shape[1]):
            columns = min(cell, width - j * cell)
            total = np.float32(0)
            for k in range(columns):
                total += line[j * cell + k]
            out[i, j] = total / (rows * columns)
    return out


@jit
def enlarge(cells: Array, cell: float, height: int, width: int) -> Array:
    """Interpolate bilinearly between the centres of cells that are `cell` pixels wide."""
    rows, columns = cells.shape
    wide = np.empty((rows, width), np.float32)  # The rows are stretched first, then the columns.
    for j in range(width):
        x = min(max((j + 0.5) / cell - 0.5, 0.0), columns - 1.0)
        left = int(x)
        right, share = min(left + 1, columns - 1), np.float32(x - left)
        for i in range(rows):
            wide[i, j] = cells[i, left] + share * (cells[i, right] - cells[i, left])
    out = np.empty((height, width), np.float32)
    for i in range(height):
        y = min(max((i + 0.5) / cell - 0.5, 0.0), rows - 1.0)
        above, below = wide[int(y)], wide[min(int(y) + 1, rows - 1)]
        share, target = np.float32(y - int(y)), out[i]
        for j in range(width):
            target[j] = above[j] + share * (below[j] - above[j])
    return out


def smooth_noise(shape: tuple[int, ...], scale: float, rng: np.random.Generator) -> Array:
    """A random field of about unit variance, smooth over `scale` pixels."""
    cell = max(1.0, scale / 1.5)  # So smooth a field can be drawn on cells and then enlarged.
    grid = tuple(int(length / cell) + 2 for length in shape)
    taps = gaussian_taps(scale / cell)
    taps /= np.linalg.norm(taps)
    field = correlate(rng.standard_normal(grid, np.float32), taps, taps)
    return enlarge(field, cell, shape[0], shape[1])


def pad_evenly(values: Array, frame: tuple[int, int], fill: float) -> Array:
    """Centre `values (H, W, ...)` in a `frame` of this height and width."""
    gaps = [frame[0] - values.shape[0], frame[1] - values.shape[1]] + [0] * (values.ndim - 2)
    return np.pad(values, [(gap // 2, gap - gap // 2) for gap in gaps], constant_values=fill)


def resized_bands(
    values: Array, shape: tuple[int, ...], sharp: bool = False
) -> Iterator[tuple[slice, Array]]:
    """`resize`, a few rows at a time if either image is large."""
    method = Image.Resampling.LANCZOS if sharp else Image.Resampling.BILINEAR
    (height, width), zoom = shape, len(values) / shape[0]
    is_small = max(values.size, height * width) <= LARGEST_WHOLE
    reach = math.ceil(_WIDEST_FILTER * max(zoom, 1)) + 1
    row_pixels = max(width, values.size // height)
    for rows in [slice(0, height)] if is_small else bands((height, row_pixels)):
        top, bottom = rows.start * zoom, min(rows.stop * zoom, len(values))
        first = max(int(top) - reach, 0)
        piece = Image.fromarray(values[first : int(bottom) + reach].astype(np.float32))
        box = None if is_small else (0, top - first, values.shape[1], bottom - first)
        yield rows, np.asarray(piece.resize((width, rows.stop - rows.start), method, box))


def resize(values: Array, shape: tuple[int, ...], sharp: bool = False) -> Array:
    """Resample to `shape` as float32, without aliasing: Lanczos if `sharp`, else bilinear."""
    resized = np.empty(shape, np.float32)
    for rows, band in resized_bands(values, shape, sharp):
        resized[rows] = band
    return resized


def resize_mask(values: Array, shape: tuple[int, ...], above: float = 0.5) -> Array:
    """Where the resized values are `above` this level."""
    return np.concatenate([band > above for _, band in resized_bands(values, shape)])
