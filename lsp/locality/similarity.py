"""The similarity `S` between patches of images, and the grid that they lie on."""

from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit_sums
from lsp.core.kernels import gaussian_in_place, squared_norms
from lsp.errors import InputError, check_choice, check_float, check_int
from lsp.fingerprint.features import FEATURES, Picture, describe_patches
from lsp.fingerprint.model import check_patches

SIMILARITIES = ("gaussian", "linear")


@dataclass(frozen=True)
class Similarity:
    """`S = k²` with `k` Gaussian, or the inner product, on the patches wholly inside an image."""

    patch_size: int
    stride: int
    features: str
    kind: str
    bandwidth: float

    def __post_init__(self) -> None:
        check_patches(self.patch_size, self.stride)
        check_choice("features", self.features, FEATURES)
        check_choice("similarity", self.kind, SIMILARITIES)
        check_float("The bandwidth", self.bandwidth, 1e-9, 1e9)

    def grid(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The rows and columns of patches in an image of this shape."""
        rows, columns = ((side - self.patch_size) // self.stride + 1 for side in shape)
        return rows, columns

    def ids(self, shape: tuple[int, ...]) -> Array:
        """`(rows, columns)` the id of each patch."""
        rows, columns = np.indices(self.grid(shape)) * self.stride
        return rows * shape[1] + columns

    def picture(self, image: Array) -> Picture:
        return Picture.of(image, np.broadcast_to(True, image.shape), self.features)

    def describe(self, picture: Picture, ids: Array) -> Array:
        """`(n, d)` the features of the patches `ids`."""
        return describe_patches(picture, ids, self.patch_size, self.features)

    def between(self, patches: Array, anchors: Array, origin: Array) -> tuple[Array, Array]:
        """`S (u, a)` of the patches with the anchors, and each patch's row in it.

        Both are taken relative to `origin`, which spares float32 digits and leaves `C` as it is;
        `anchors` must be so already. A run of equal patches, such as blank background, shares one
        row. `patches` is overwritten.
        """
        rows, count = pack_rows(patches, origin)
        products: Array = patches[:count] @ anchors.T
        if self.kind == "gaussian":
            norms = squared_norms(patches[:count]), squared_norms(anchors)
            gaussian_in_place(products, *norms, np.float32(self.bandwidth**-2))
        return products, rows


def check_anchor(anchor: object, grid: tuple[int, int]) -> tuple[int, int]:
    """`anchor` as a row and a column of `grid`; the central patch for `None`."""
    if anchor is None:
        return grid[0] // 2, grid[1] // 2
    if not isinstance(anchor, tuple | list | np.ndarray) or np.shape(anchor) != (2,):
        raise InputError(f"The anchor must be a pair (row, column) on the grid, not {anchor!r}.")
    return (
        check_int("The anchor's row", anchor[0], 0, grid[0] - 1),
        check_int("The anchor's column", anchor[1], 0, grid[1] - 1),
    )


@jit_sums
def pack_rows(rows: Array, origin: Array) -> tuple[Array, int]:
    """Subtract `origin`, and move rows that differ from their predecessor to the front.

    Returns where each row is now, and how many are left.
    """
    places = np.empty(rows.shape[0], np.int64)
    count = 0
    for p in range(rows.shape[0]):
        row, target, last = rows[p], rows[count], rows[max(count - 1, 0)]
        change = np.float32(0)
        for j in range(row.size):
            row[j] -= origin[j]
        for j in range(row.size):
            change += abs(row[j] - last[j])
        if count == 0 or change > 0:
            if count < p:
                for j in range(row.size):
                    target[j] = row[j]
            count += 1
        places[p] = count - 1
    return places, count
