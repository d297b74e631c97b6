"""The similarity `S` between patches of images, and the grid that they lie on."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from lsp.core import parameters
from lsp.core.arrays import Array, jit_sums
from lsp.core.kernels import gaussian_in_place, squared_norms
from lsp.core.parameters import Parameter
from lsp.core.parts import PartKernel
from lsp.errors import InputError, check_int
from lsp.imaging import parts
from lsp.imaging.features import FEATURE_KINDS
from lsp.imaging.parts import check_patches
from lsp.imaging.patches import touches

# The library starts from the paper's kernel, where the models start from normalized features.
FEATURES = replace(parts.FEATURES, default="raw")
BANDWIDTH = replace(parameters.BANDWIDTH, default=0.3)

SIMILARITY = Parameter(
    name="similarity",
    title="Similarity",
    default="gaussian",
    help="This is how two patches are compared: by the square of the Gaussian kernel, as in the "
    "paper's Fig. 4, or by their inner product (linear), as in its Fig. 1.",
    choices={"gaussian": "squared kernel", "linear": "inner product"},
)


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
        FEATURES.check(self.features)
        SIMILARITY.check(self.kind)
        BANDWIDTH.check(self.bandwidth)

    @property
    def unit(self) -> str:
        """What distances are counted in."""
        return "pixel"

    @property
    def settings(self) -> dict[str, Any]:
        """What tells it from others, as plain values."""
        return {item.name: getattr(self, item.name) for item in fields(Similarity)}

    @property
    def is_pixel_covariance(self) -> bool:
        """Whether `C` is the covariance of corresponding pixels, averaged over the patch."""
        return self.kind == "linear" and self.features == "raw"

    def grid(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The rows and columns of patches in an image of this shape."""
        rows, columns = ((side - self.patch_size) // self.stride + 1 for side in shape[:2])
        return max(rows, 0), max(columns, 0)

    def ids(self, shape: tuple[int, ...]) -> Array:
        """`(rows, columns)` the id of each patch."""
        rows, columns = np.indices(self.grid(shape)) * self.stride
        return rows * shape[1] + columns

    def centres_on(self, mask: Array) -> Array:
        """`(rows, columns)` whether each patch has its centre on `mask`."""
        rows, columns = self.grid(mask.shape)
        half = self.patch_size // 2
        return mask[half :: self.stride, half :: self.stride][:rows, :columns]

    def centre(self, place: Array | int) -> Array:
        """The pixel coordinate of the centre of the patch in this row, or this column."""
        return np.asarray(place) * self.stride + (self.patch_size - 1) / 2

    def nearest(self, pixel: float, count: int) -> int:
        """Which of `count` rows, or columns, has its centre nearest to this pixel coordinate."""
        return int(np.abs(self.centre(np.arange(count)) - pixel).argmin())

    def picture(self, image: Array) -> Any:
        """The work that all the patches of an image share."""
        return FEATURE_KINDS[self.features].picture(image, np.broadcast_to(True, image.shape))

    def describe(self, picture: Any, ids: Array) -> Array:
        """`(n, d)` the features of the patches `ids`."""
        return FEATURE_KINDS[self.features].describe(picture, ids, self.patch_size)

    def fresh(self, image: Array) -> Array:
        """`(rows, columns)` false where a patch equals its left neighbour, as on blank paper."""
        ids = self.ids(image.shape)
        if FEATURE_KINDS[self.features].reads_surroundings:
            return np.ones(ids.shape, bool)
        changed = np.ones(image.shape, bool)
        changed[:, self.stride :] = image[:, self.stride :] != image[:, : -self.stride]
        return touches(changed, ids.ravel(), self.patch_size).reshape(ids.shape)

    def origin(self, parts: Array) -> Array:
        """Features are taken relative to this, which spares digits and leaves `C` as it is."""
        return parts.mean(axis=0, dtype=np.float64).astype(parts.dtype)

    def between(self, parts: Array, anchors: Array, origin: Array) -> Array:
        """`S (q, a)`. The `anchors` are relative to `origin`, and the `parts` are made so."""
        norms = recentre(parts, origin)
        products: Array = parts @ anchors.T
        if self.kind == "gaussian":
            scale = np.float32(self.bandwidth**-2)
            gaussian_in_place(products, norms, squared_norms(anchors), scale)
        return products


@dataclass(frozen=True)
class ModelSimilarity(Similarity):
    """`S = k²` under a model's `own` parts and kernel. A sequence is an image of one row."""

    own: PartKernel

    @classmethod
    def of(cls, own: PartKernel) -> "ModelSimilarity":
        return cls(
            patch_size=own.size,
            stride=own.stride,
            features=own.features,
            kind="gaussian",
            bandwidth=getattr(own.kernel, "bandwidth", math.nan),
            own=own,
        )

    def __post_init__(self) -> None:
        """The model has checked its settings."""

    @property
    def unit(self) -> str:
        return "position" if self.own.is_window else "pixel"

    def grid(self, shape: tuple[int, ...]) -> tuple[int, int]:
        rows, columns = super().grid(shape)
        return 1 if self.own.is_window else rows, columns

    def picture(self, image: Array) -> Any:
        return self.own.prepare(image[0] if self.own.is_window else image)

    def describe(self, picture: Any, ids: Array) -> Array:
        return self.own.parts.inputs(picture, ids)

    def fresh(self, image: Array) -> Array:
        return np.ones(self.grid(image.shape), bool)

    def origin(self, parts: Array) -> Array:
        return np.zeros(parts.shape[1], parts.dtype)  # Not every kernel allows another.

    def between(self, parts: Array, anchors: Array, origin: Array) -> Array:
        return np.square(self.own.kernel(parts, anchors))


def check_anchor(anchor: object, grid: tuple[int, int]) -> tuple[int, int]:
    """`anchor` as a row and a column of `grid`; the central patch for `None`."""
    if anchor is None:
        return grid[0] // 2, grid[1] // 2
    if grid[0] == 1 and isinstance(anchor, int | np.integer):
        anchor = 0, anchor
    if not isinstance(anchor, tuple | list | np.ndarray) or np.shape(anchor) != (2,):
        raise InputError(f"The anchor must be a pair (row, column) on the grid, not {anchor!r}.")
    return (
        check_int("The anchor's row", anchor[0], 0, grid[0] - 1),
        check_int("The anchor's column", anchor[1], 0, grid[1] - 1),
    )


@jit_sums
def recentre(rows: Array, origin: Array) -> Array:
    """Subtract `origin` from each row, and return their squared norms."""
    norms = np.empty(rows.shape[0], np.float32)
    for p in range(rows.shape[0]):
        row, total = rows[p], np.float32(0)
        for j in range(row.size):
            row[j] -= origin[j]
            total += row[j] * row[j]
        norms[p] = total
    return norms
