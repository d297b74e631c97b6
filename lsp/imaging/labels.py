"""The classes of an image, read from label images or painted with a brush.

A grey level is the class of that number. Any other colour is the class `COLOURED + 0xRRGGBB`, and
so is black where it is a class, so that a result can be written in the colours that it came in.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.errors import InputError
from lsp.imaging.segmenter import MAX_CLASSES
from lsp.io.rasters import Raster

COLOURED = 2**24
BLACK_CLASS = COLOURED
_LARGEST_GREY = 2**16 - 1
_IF_TARGET = "If it is a picture to predict, change the task from segment to regress."

BLACK = Parameter(
    name="black",
    title="Black in a label image is",
    default="auto",
    help="Black is the background in a mask, but unlabelled in a sheet of strokes. Left to itself, "
    "it is a class if there is only one other, or if the unlabelled pixels are transparent.",
    choices={"auto": "decided for me", "class": "a class", "unlabelled": "unlabelled"},
)

ERASER = 0


class Sheet(NamedTuple):
    """A label image: `(H, W)` its `classes`, with 0 for black, and which pixels are `opaque`."""

    classes: Array
    opaque: Array

    @classmethod
    def of(cls, raster: Raster) -> "Sheet":
        """Read the numbers or the colours of a file."""
        values = raster.shown
        if values.dtype.kind == "f" and not (values == np.rint(values)).all():
            raise InputError(f"It holds fractions, so it is no image of classes. {_IF_TARGET}")
        opaque = np.ones(values.shape[:2], bool)
        if values.shape[2] in (2, 4):
            alpha, values = values[..., -1], values[..., :-1]
            opaque = alpha > alpha.max() / 2 if alpha.any() else opaque
        if values.min() < 0 or values.max() >= 2 * COLOURED:
            raise InputError("Its classes are negative or too large. Number them from 1.")
        classes = np.where(opaque, _packed(values), 0).astype(np.int32)
        if (count := len(np.unique(classes))) > MAX_CLASSES:
            raise InputError(
                f"It has {count:,} colours, and a label image can have {MAX_CLASSES}: one flat "
                f"colour for each class. Save it as a PNG without smoothed edges. {_IF_TARGET}"
            )
        return cls(classes, opaque)

    def labels(self, *, black_is_class: bool) -> Array:
        """`(H, W)` the classes, with 0 for unlabelled."""
        if not black_is_class:
            return self.classes
        return np.where(self.opaque & (self.classes == 0), np.int32(BLACK_CLASS), self.classes)


def _packed(values: Array) -> Array:
    """`(H, W, 1)` grey levels or `(H, W, 3)` colours as one number each."""
    if values.shape[2] == 1:
        return values[..., 0]
    colours = values.astype(np.int32) >> (8 if values.dtype == np.uint16 else 0)
    red, green, blue = np.moveaxis(colours, 2, 0)
    return np.where((red == green) & (red == blue), red, COLOURED + (red << 16 | green << 8 | blue))


def black_is_class(sheets: Sequence[Sheet], choice: str) -> bool:
    """What the setting `BLACK` comes to for these label images."""
    if choice != "auto":
        return choice == "class"
    others = {int(label) for sheet in sheets for label in np.unique(sheet.classes)} - {0}
    return len(others) == 1 or not all(sheet.opaque.all() for sheet in sheets)


def class_name(label: int) -> str:
    """How a class is called on a page and in a table."""
    if label < COLOURED:
        return str(label)
    return "black" if label == BLACK_CLASS else f"#{label - COLOURED:06x}"


def class_picture(classes: Array) -> Image.Image:
    """A label image with the grey levels or the colours that these classes were read from."""
    levels = np.where(classes == BLACK_CLASS, 0, classes) if classes.max() >= COLOURED else classes
    if levels.max() <= _LARGEST_GREY:
        return Image.fromarray(levels.astype(np.uint8 if levels.max() <= 255 else np.uint16))
    packed = np.where(levels < COLOURED, np.minimum(levels, 255) * 0x010101, levels)
    return Image.fromarray(np.dstack([packed >> 16, packed >> 8, packed]).astype(np.uint8))


@dataclass(frozen=True, kw_only=True)
class ClassStroke:
    """A line through `points` `(x, y)`, of a `width` in pixels. The `ERASER` unlabels."""

    label: int
    width: int
    points: tuple[tuple[float, float], ...]


def painted(labels: Array, strokes: Iterable[ClassStroke]) -> Array:
    """A copy of `labels (H, W)` with the strokes over it, in their order."""
    canvas = Image.fromarray(labels.astype(np.int32))
    brush = ImageDraw.Draw(canvas)
    for stroke in strokes:
        points = [(round(x), round(y)) for x, y in stroke.points]
        brush.line(points, fill=stroke.label, width=stroke.width)
        for point in points:  # These round the ends and the corners.
            brush.point(point, fill=stroke.label)
            brush.circle(point, radius=(stroke.width - 1) / 2, fill=stroke.label)
    return np.array(canvas)
