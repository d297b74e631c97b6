"""The ways in which a kernel can see a patch.

To add one, write a subclass of `FeatureKind` and list it in `FEATURE_KINDS`. The library, the
commands and the pages take everything else from there.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import blocks
from lsp.imaging import cells, ridges
from lsp.imaging.filters import pad_evenly, pool
from lsp.imaging.patches import gather, normalize_rows
from lsp.imaging.tensors import CELL, context, context_reach, read_field, tensor_field

_FLAT = 1e-3  # A patch whose RMS contrast is below this is not stretched further.
_PATCHES_IN_CACHE = 256
_TILE = 40  # In pixels.


@dataclass(frozen=True)
class Picture:
    """An image with its foreground, and the `field` that its kind of features reads, if any."""

    pixels: Array
    mask: Array
    field: Array | None = None


class FeatureKind(ABC):
    """How patches become vectors, and which bandwidths suit the distances between those.

    Attributes:
        help: a sentence that starts with the `name`.
        bandwidths: the grid that cross-validation tries, around the `usual_bandwidth`.
        distance_scale: about how many times farther apart these features lie than raw pixels.
        reads_surroundings: whether two patches with equal pixels can have different features.
        least_size: of a patch that it can describe.
    """

    name: str
    help: str
    usual_bandwidth: float
    bandwidths: tuple[float, ...]
    distance_scale = 3
    reads_surroundings = False
    least_size = 2

    def reach(self, size: int) -> float | None:
        """How many pixels from a patch's centre the features look, if that is beyond the patch."""
        return None

    def picture(self, pixels: Array, mask: Array) -> Picture:
        """Do the work that all the patches of an image share."""
        return Picture(pixels, mask)

    def emphasis(self, picture: Picture, ids: Array, size: int) -> Array | None:
        """`(n,)` how often training should draw each of the patches `ids`; `None` for evenly."""
        return None

    @abstractmethod
    def describe(self, picture: Picture, ids: Array, size: int) -> Array:
        """`(n, d)` float32 features of the patches `ids`."""

    @abstractmethod
    def describe_whole(self, picture: Picture, frame: tuple[int, int], cell: int) -> Array:
        """`(d,)` features of the whole image, centred in a `frame` of this height and width.

        To save memory, pixels may be averaged in blocks of `cell × cell`.
        """


class RawPixels(FeatureKind):
    """Pixels divided by the patch's side, so that a distance is an RMS grey difference."""

    name = "raw"
    help = "raw is the pixels as they are, which is what the paper uses."
    usual_bandwidth = 0.15
    bandwidths = (0.05, 0.1, 0.2, 0.4, 0.8)
    distance_scale = 1

    def describe(self, picture: Picture, ids: Array, size: int) -> Array:
        patches = gather(picture.pixels, ids, size)
        patches /= size
        return patches

    def describe_whole(self, picture: Picture, frame: tuple[int, int], cell: int) -> Array:
        pixels = _framed_pixels(picture, frame, cell)
        return pixels / math.sqrt(pixels.size)


class NormalizedPixels(FeatureKind):
    """Pixels less their mean, at unit length."""

    name = "normalized"
    help = "normalized is the pixels with their brightness and contrast taken out."
    usual_bandwidth = 0.8
    bandwidths = (0.3, 0.5, 0.8, 1.5, 3.0)

    def describe(self, picture: Picture, ids: Array, size: int) -> Array:
        patches = gather(picture.pixels, ids, size)
        normalize_rows(patches, floor=_FLAT * size)
        return patches

    def describe_whole(self, picture: Picture, frame: tuple[int, int], cell: int) -> Array:
        pixels = _framed_pixels(picture, frame, cell)
        return _unit_length(pixels - pixels.mean())


class CellTensors(FeatureKind):
    """The direction of the gradients in each of the patch's cells, from `cells.py`."""

    name = "cells"
    help = "cells is the direction of the lines in each of 5×5 cells of the patch."
    usual_bandwidth = 0.6
    bandwidths = (0.15, 0.3, 0.6, 1.5, 3.0)
    least_size = cells.LEAST_SIZE

    def describe(self, picture: Picture, ids: Array, size: int) -> Array:
        pieces = [ids[rows] for rows in blocks(ids.size, _PATCHES_IN_CACHE)] or [ids]
        return np.concatenate(
            [cells.cell_tensors(gather(picture.pixels, own, size), size) for own in pieces]
        )

    def describe_whole(self, picture: Picture, frame: tuple[int, int], cell: int) -> Array:
        """The cells of patches that tile the frame."""
        shape = _in_cells(frame, _TILE)
        height, width = (_TILE * count for count in shape)
        paper = float(np.median(picture.pixels[0]))
        framed = pad_evenly(picture.pixels, (height, width), fill=paper)
        rows, columns = _TILE * np.indices(shape).reshape(2, -1)
        tiles = self.describe(Picture(framed, picture.mask), rows * width + columns, _TILE)
        return _unit_length(tiles.ravel())


class GradientTensors(FeatureKind):
    """The tensor field around the patch, weighted towards its centre."""

    name = "gradient"
    help = "gradient is the direction and the strength of the lines in and around the patch."
    usual_bandwidth = 1.5
    bandwidths = (0.5, 0.8, 1.5, 3.0, 6.0)
    reads_surroundings = True

    def picture(self, pixels: Array, mask: Array) -> Picture:
        return Picture(pixels, mask, field=tensor_field(pixels, mask))

    def reach(self, size: int) -> float:
        return context_reach(size)

    def describe(self, picture: Picture, ids: Array, size: int) -> Array:
        assert picture.field is not None
        return read_field(picture.field, *_centres(picture, ids, size), *context(size))

    def describe_whole(self, picture: Picture, frame: tuple[int, int], cell: int) -> Array:
        assert picture.field is not None
        return _unit_length(pad_evenly(picture.field, _in_cells(frame, CELL), fill=0).ravel())


class RidgeMaps(FeatureKind):
    """The three maps of `ridges.py` around the patch. Training favours where the ridges turn."""

    name = "ridges"
    help = (
        "ridges is the direction of the lines in and far around the patch. It discounts outlines "
        "and creases, and draws more training patches from tight curves."
    )
    usual_bandwidth = 1.5
    bandwidths = (0.5, 0.8, 1.5, 3.0, 6.0)
    reads_surroundings = True

    def picture(self, pixels: Array, mask: Array) -> Picture:
        return Picture(pixels, mask, field=ridges.ridge_maps(pixels, mask))

    def reach(self, size: int) -> float:
        return ridges.reach(size)

    def emphasis(self, picture: Picture, ids: Array, size: int) -> Array:
        assert picture.field is not None
        weights = ridges.emphasis(picture.field).astype(np.float64)
        in_pixels = weights.repeat(CELL, axis=0).repeat(CELL, axis=1)
        height, width = picture.mask.shape
        at_centres = np.roll(in_pixels[:height, :width], shift=-(size // 2), axis=(0, 1))
        return at_centres.ravel()[ids]

    def describe(self, picture: Picture, ids: Array, size: int) -> Array:
        assert picture.field is not None
        centres = _centres(picture, ids, size)
        pairs = zip(picture.field, ridges.readings(size), strict=True)
        return np.hstack([read_field(values, *centres, *reading) for values, reading in pairs])

    def describe_whole(self, picture: Picture, frame: tuple[int, int], cell: int) -> Array:
        assert picture.field is not None
        tuned = picture.field[0]
        return _unit_length(pad_evenly(tuned, _in_cells(frame, CELL), fill=0).ravel())


FEATURE_KINDS = {
    kind.name: kind
    for kind in (RawPixels(), NormalizedPixels(), CellTensors(), GradientTensors(), RidgeMaps())
}


def _centres(picture: Picture, ids: Array, size: int) -> tuple[Array, Array]:
    """The row and the column of each patch's centre, in cells of the field."""
    height, width = picture.mask.shape
    top, left = np.divmod(ids, width)
    return (top + size / 2) % height / CELL - 0.5, (left + size / 2) % width / CELL - 0.5


def _in_cells(frame: tuple[int, int], cell: int) -> tuple[int, int]:
    return math.ceil(frame[0] / cell), math.ceil(frame[1] / cell)


def _framed_pixels(picture: Picture, frame: tuple[int, int], cell: int) -> Array:
    pooled = pool(picture.pixels, cell)
    background = float(np.median(pooled[0]))
    return pad_evenly(pooled, _in_cells(frame, cell), fill=background).ravel()


def _unit_length(vector: Array) -> Array:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)
