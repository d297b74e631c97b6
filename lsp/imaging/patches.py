"""Square patches of an image as parts: the grid, and compiled gathering and overlap-add.

A patch is known by the flat position `row · width + column` of its top-left pixel. A patch that
runs over the border wraps around.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from lsp.core.arrays import Array, jit, jit_sums
from lsp.core.parts import Cover


def grid_starts(length: int, size: int, stride: int, wrap: bool) -> Array:
    """Where patches start along one axis, so that every pixel is covered.

    Without wrapping, a last patch is added flush with the border if the stride falls short of it.
    """
    if wrap:
        return np.arange(0, length, stride)
    return np.append(np.arange(0, length - size, stride), length - size)


def hann_window(size: int) -> Array:
    """`(size²,)` weights that fall from a patch's centre and stay positive at its rim."""
    line = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    return np.outer(line, line).ravel().astype(np.float32)


@cache
def cosine_basis(size: int, order: int) -> Array:
    """`(size², r)` orthonormal patch-sized cosines, with frequencies `u² + v² < order²`."""
    frequencies = np.arange(min(order, size))
    waves = np.cos(np.pi * np.outer(np.arange(size) + 0.5, frequencies) / size)
    waves /= np.linalg.norm(waves, axis=0)
    smooth = np.add.outer(frequencies**2, frequencies**2) < order**2
    return np.kron(waves, waves)[:, smooth.ravel()].astype(np.float32, order="C")


@jit
def gather(image: Array, ids: Array, size: int) -> Array:
    """`(n, size²)` float32 copies of the patches `ids`."""
    height, width = image.shape
    out = np.empty((ids.size, size * size), np.float32)
    for p in range(ids.size):
        top, left = divmod(ids[p], width)
        run = min(size, width - left)
        for i in range(size):
            line = image[top + i if top + i < height else top + i - height]
            source, target = line[left:], out[p, i * size :]
            for j in range(run):
                target[j] = source[j]
            for j in range(run, size):
                target[j] = line[j - run]
    return out


@jit_sums
def normalize_rows(rows: Array, floor: float) -> None:
    """Centre each float32 row and divide it by its length, or by `floor` if that is larger."""
    for p in range(rows.shape[0]):
        row = rows[p]
        total = np.float32(0)
        for j in range(row.size):
            total += row[j]
        mean = total / np.float32(row.size)
        total = np.float32(0)
        for j in range(row.size):
            row[j] -= mean
            total += row[j] * row[j]
        scale = np.float32(1 / max(np.sqrt(total), floor))
        for j in range(row.size):
            row[j] *= scale


@jit
def touches(mask: Array, ids: Array, size: int) -> Array:
    """`(n,)` whether each patch holds a pixel of `mask`."""
    height, width = mask.shape
    ahead = np.empty((height, width), np.bool_)  # Is a pixel set within `size` rows from here?
    count = np.zeros(width, np.int32)
    for i in range(height + size - 1):
        entering = mask[i % height]
        for j in range(width):
            count[j] += entering[j]
        if i >= size - 1:
            leaving, line = mask[i - size + 1], ahead[i - size + 1]
            for j in range(width):
                line[j] = count[j] > 0
                count[j] -= leaving[j]
    found = np.zeros(ids.size, np.bool_)
    for p in range(ids.size):
        top, left = divmod(ids[p], width)
        for j in range(left, left + size):
            found[p] |= ahead[top, j if j < width else j - width]
    return found


@jit
def overlap_add(
    total: Array, mass: Array, ids: Array, weights: Array, window: Array, values: Array
) -> None:
    """Add weighted patches `values (n, c, size²)` to `total (c, H, W)` and weights to `mass`."""
    channels, height, width = total.shape
    size = window.shape[0]
    for p in range(ids.size):
        top, left = divmod(ids[p], width)
        run, weight = min(size, width - left), weights[p]
        for i in range(size):
            y = top + i if top + i < height else top + i - height
            taper, target = window[i], mass[y, left:]
            for j in range(run):
                target[j] += weight * taper[j]
            for j in range(run, size):
                mass[y, j - run] += weight * taper[j]
            for c in range(channels):
                source, target = values[p, c, i * size :], total[c, y, left:]
                for j in range(run):
                    target[j] += weight * taper[j] * source[j]
                for j in range(run, size):
                    total[c, y, j - run] += weight * taper[j] * source[j]


@dataclass(frozen=True)
class GridCover(Cover):
    """Patches of side `size` on a regular grid."""

    size: int

    @classmethod
    def of(cls, mask: Array, size: int, stride: int, wrap: bool, taper: bool) -> "GridCover":
        """The patches that touch `mask`; `taper` weights each by a Hann window."""
        rows, columns = (grid_starts(length, size, stride, wrap) for length in mask.shape)
        ids = (rows[:, None] * mask.shape[1] + columns).ravel()
        ids = ids[touches(mask, ids, size)]
        window = hann_window(size) if taper else np.ones(size * size, np.float32)
        return cls(
            mask.shape, ids=ids, weights=np.ones(ids.size, np.float32), window=window, size=size
        )

    def entries(self, rows: slice) -> Array:
        height, width = self.shape
        top, left = np.divmod(self.ids[rows, None], width)
        down, across = np.divmod(np.arange(self.size**2), self.size)
        return (top + down) % height * width + (left + across) % width

    def add(self, total: Array, mass: Array, rows: slice, values: Array) -> None:
        overlap_add(
            total.reshape(-1, *self.shape),
            mass.reshape(self.shape),
            self.ids[rows],
            self.weights[rows],
            self.window.reshape(self.size, self.size),
            np.ascontiguousarray(values, np.float32),
        )
