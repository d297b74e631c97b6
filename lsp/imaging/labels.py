"""The classes of an image: their numbers, names and colours, and painting them with a brush.

A grey level is the class of that number. Any other colour is the class `COLOURED + 0xRRGGBB`, and
so is black where it is a class, so that a result can be written in the colours that it came in.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from lsp.core.arrays import Array

COLOURED = 2**24
BLACK_CLASS = COLOURED
_LARGEST_GREY = 2**16 - 1
ERASER = 0
PALETTE = (
    *("#1b7fc4", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"),
    *("#b68100", "#750d86", "#eb663b", "#511cfb", "#00a08b", "#fb00d1", "#b2828d", "#6c7c32"),
    *("#778aae", "#862a16", "#a777f1", "#620042", "#1616a7", "#6c4516", "#da60ca", "#e6c700"),
)
"""The colours of the classes 1, 2 and so on. Most colour-blind people can tell the first six."""


def class_colours(classes: Iterable[int]) -> dict[int, str]:
    """A colour for each class: the one it came in, or one that its number always has."""
    colours, from_the_end = {}, cycle(reversed(PALETTE))
    for label in sorted(classes, reverse=True):
        if label >= COLOURED:
            colours[label] = f"#{label - COLOURED:06x}"
        else:
            colours[label] = PALETTE[label - 1] if label <= len(PALETTE) else next(from_the_end)
    return colours


@cache
def palette_table() -> Array:
    """`(1 + len(PALETTE), 3)` black and then the classes' colours, as a file's palette."""
    return np.array([(0, 0, 0), *map(ImageColor.getrgb, PALETTE)], np.uint8)


def class_name(label: int) -> str:
    """How a class is called on a page and in a table."""
    if label < COLOURED:
        return str(label)
    return "black" if label == BLACK_CLASS else f"#{label - COLOURED:06x}"


class Renaming(NamedTuple):
    """What the user has made of some classes.

    Attributes:
        into: for each class that is merged or ignored, the class that it becomes, or 0.
        names: what each class that is left is called.
    """

    into: dict[int, int]
    names: dict[int, str]

    @classmethod
    def of(cls, classes: Iterable[int], wanted: Mapping[str, str | None]) -> "Renaming":
        """`wanted` has the new name by the `class_name`. Equal names merge, and `None` ignores."""
        first: dict[str | None, int] = {None: 0}
        names = {label: wanted.get(class_name(label), class_name(label)) for label in classes}
        for label in sorted(names, key=lambda label: class_name(label) in wanted):
            first.setdefault(names[label], label)
        return cls(
            into={label: first[name] for label, name in names.items() if first[name] != label},
            names={label: name for name, label in first.items() if name is not None},
        )

    def apply(self, labels: Array) -> Array:
        changed = labels.copy() if self.into else labels
        for old, new in self.into.items():
            changed[labels == old] = new
        return changed


def class_picture(classes: Array) -> Image.Image:
    """A label image with the grey levels or the colours that these classes were read from.

    Small numbers would look black, so they are the indices of a palette.
    """
    levels = np.where(classes == BLACK_CLASS, 0, classes) if classes.max() >= COLOURED else classes
    if levels.max() <= len(PALETTE):
        picture = Image.fromarray(levels.astype(np.uint8))
        picture.putpalette(palette_table().tobytes())
        return picture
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
