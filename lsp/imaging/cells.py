"""What `features="cells"` sees of a patch: the direction of its gradients in overlapping cells.

The cells lie on a lattice that grows with the patch, and no pixel outside the patch is read.
"""

import math
from functools import cache

import numpy as np

from lsp.core.arrays import Array, jit_sums

LEAST_SIZE = 3  # A gradient needs a pixel on each side.
_CELLS = 5  # Along each side.
_FAINT_SHARE = 0.25  # Cells under this share of the patch's mean energy get short vectors.
_FLAT_ENERGY = 1e-6
_FALLOFF = 5  # The cells count less towards the rim, as the patch's vote does.
_WEIGHTS = np.exp(-np.square(np.indices((_CELLS, _CELLS)) - _CELLS // 2).sum(axis=0) / _FALLOFF)
_WEIGHTS = (_WEIGHTS / np.linalg.norm(_WEIGHTS)).ravel().astype(np.float32)


def cell_tensors(patches: Array, size: int) -> Array:
    """`(n, 50)` the doubled-angle vectors of the cells of `patches (n, size²)`."""
    tents = _tents(size - 2)
    by_column = _sums_down(patches.reshape(-1, size, size), tents)
    means = (by_column.reshape(-1, size - 2) @ tents.T).reshape(len(patches), 3, _CELLS**2)
    energy = means[:, 2:]
    floor = _FAINT_SHARE * energy.mean(axis=2, keepdims=True) + _FLAT_ENERGY
    vectors = _WEIGHTS * means[:, :2] / (energy + floor)
    return vectors.reshape(len(patches), 2 * _CELLS**2)


@cache
def _tents(length: int) -> Array:
    """`(_CELLS, length)` weights that fall from each cell's centre to its neighbours' centres."""
    centres = (np.arange(_CELLS) + 0.5) * length / _CELLS - 0.5
    width = max(length / _CELLS, math.sqrt(2))
    tents = np.maximum(1 - np.abs(np.arange(length) - centres[:, None]) / width, 0)
    return (tents / tents.sum(axis=1, keepdims=True)).astype(np.float32)


@jit_sums
def _sums_down(patches: Array, tents: Array) -> Array:
    """`(n, 3, cells, size − 2)`: `gx² − gy²`, `2 gx gy` and `gx² + gy²`, under each tent of rows.

    The gradients are Scharr's, which favour no direction.
    """
    n_cells, inner = tents.shape
    sums = np.zeros((len(patches), 3, n_cells, inner), np.float32)
    terms = np.empty((3, inner), np.float32)
    side, middle = np.float32(3 / 32), np.float32(10 / 32)
    for p in range(len(patches)):
        for i in range(inner):
            above, own, below = patches[p, i], patches[p, i + 1], patches[p, i + 2]
            for j in range(inner):
                falling, rising = below[j + 2] - above[j], above[j + 2] - below[j]
                gx = side * (falling + rising) + middle * (own[j + 2] - own[j])
                gy = side * (falling - rising) + middle * (below[j + 1] - above[j + 1])
                terms[0, j] = gx * gx - gy * gy
                terms[1, j] = np.float32(2) * gx * gy
                terms[2, j] = gx * gx + gy * gy
            for cell in range(n_cells):
                weight = tents[cell, i]
                if weight > 0:
                    for term in range(3):
                        for j in range(inner):
                            sums[p, term, cell, j] += weight * terms[term, j]
    return sums
