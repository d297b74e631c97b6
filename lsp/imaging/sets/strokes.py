"""Classes painted with a round brush."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from lsp.core.arrays import Array

ERASER = 0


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
