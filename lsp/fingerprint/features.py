"""The parts of a print, and the three ways in which the kernel can see them."""

from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parts import Parts
from lsp.core.patches import GridCover, gather, normalize_rows
from lsp.fingerprint.tensors import CELL, context, read_field, tensor_field

FEATURES = ("raw", "normalized", "gradient")
USUAL_BANDWIDTH = {"raw": 0.15, "normalized": 0.8, "gradient": 1.5}
_FLAT = 1e-3  # A patch whose RMS contrast is below this is not stretched further.


@dataclass(frozen=True)
class Picture:
    """An image with its foreground and, for gradient features, its tensor field."""

    pixels: Array
    mask: Array
    field: Array | None = None

    @classmethod
    def of(cls, pixels: Array, mask: Array, features: str) -> "Picture":
        return cls(pixels, mask, tensor_field(pixels, mask) if features == "gradient" else None)


def describe_patches(picture: Picture, ids: Array, size: int, features: str) -> Array:
    """`(n, d)` float32 features of the patches `ids`.

    raw: pixels divided by `size`, so that a distance is an RMS grey difference.
    normalized: pixels less their mean, at unit length.
    gradient: the tensor field around the patch, weighted towards its centre.
    """
    if picture.field is not None:
        rows, columns = (
            (corner + size / 2) % side / CELL - 0.5
            for corner, side in zip(
                np.divmod(ids, picture.mask.shape[1]), picture.mask.shape, strict=True
            )
        )
        return read_field(picture.field, rows, columns, *context(size))
    patches = gather(picture.pixels, ids, size)
    if features == "normalized":
        normalize_rows(patches, _FLAT * size)
    else:
        patches /= size
    return patches


@dataclass(frozen=True)
class PrintParts(Parts[Picture]):
    """Square patches. Training draws them at any pixel, so the stride matters only to predict."""

    size: int
    stride: int
    features: str
    wrap: bool
    taper: bool

    def cover(self, x: Picture) -> GridCover:
        return GridCover.of(x.mask, self.size, self.stride, self.wrap, self.taper)

    def inputs(self, x: Picture, ids: Array) -> Array:
        return describe_patches(x, ids, self.size, self.features)

    def outputs(self, x: Picture, y: Array, ids: Array) -> Array:
        return gather(y, ids, self.size)

    def distribution(self, x: Picture) -> tuple[Array, None]:
        """Uniform on the patches whose centre is foreground."""
        centred = np.roll(x.mask, (-(self.size // 2),) * 2, axis=(0, 1))
        if not self.wrap:
            centred[len(centred) - self.size + 1 :] = False
            centred[:, centred.shape[1] - self.size + 1 :] = False
        return np.flatnonzero(centred), None
