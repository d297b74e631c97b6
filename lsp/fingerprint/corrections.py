"""What a user marks on an image: strokes along ridges, paint on the mask, and boxes to crop to.

Places are `(x, y)` in pixels from the centre of the top left one, and y points down.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from lsp.core.arrays import Array
from lsp.errors import InputError, check_float, check_int
from lsp.io.labels import DAMAGED_CORRECTIONS, MARK_FIELDS

Points = tuple[tuple[float, float], ...]

SMALLEST_BOX = 32  # Pixels along each side.
_SHORTEST_STROKE = 3
_FARTHEST = 100_000  # No image is this wide.
_MOST_BOXES = 200


@dataclass(frozen=True)
class Stroke:
    """A line along the true ridges."""

    points: Points

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", _as_points(self.points))
        if np.ptp(self.points, axis=0).max() < _SHORTEST_STROKE:
            raise InputError("The stroke is too short to have a direction. Draw a longer one.")
        if np.linalg.norm(np.diff(self.points, axis=0), axis=1).sum() > _FARTHEST:
            raise InputError(f"A stroke may be {_FARTHEST:,} pixels long. Draw a shorter one.")

    def crosses(self, mask: Array) -> bool:
        """Whether the line has a pixel on the `mask`."""
        track = UNCORRECTED.with_paint(self.points, radius=1, inside=True)
        return bool((track.painted(np.zeros_like(mask)) & mask).any())


@dataclass(frozen=True)
class Paint:
    """The track of a round brush, which puts pixels `inside` the mask or takes them out."""

    points: Points
    radius: float
    inside: bool

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", _as_points(self.points))
        object.__setattr__(self, "radius", check_float("The radius", self.radius, 0.5, _FARTHEST))
        if not isinstance(self.inside, bool):
            raise InputError(f"A paint's inside must be true or false, not {self.inside!r}.")


@dataclass(frozen=True, kw_only=True)
class Box:
    """A crop, which ends before its `right` and its `bottom`. Its `number` goes into its name."""

    number: int
    left: int
    top: int
    right: int
    bottom: int

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, check_int(f"A box's {name}", value, 0, _FARTHEST))
        if min(self.right - self.left, self.bottom - self.top) < SMALLEST_BOX:
            raise InputError(
                f"A box must be at least {SMALLEST_BOX} pixels wide and high. Draw a larger one."
            )

    @property
    def pixels(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


Mark = Stroke | Paint | Box
_KINDS: dict[str, type[Mark]] = {"stroke": Stroke, "paint": Paint, "box": Box}


@dataclass(frozen=True)
class Corrections:
    """The marks on one image, oldest first. Each `with_` method returns new corrections.

    Places are `(x, y)` in pixels from the top left. `lsp.predict_corrected` follows the strokes and
    the paint, `lsp.adapt` learns from the strokes, and `lsp.read_prints` crops to the boxes.

    Raises:
        InputError: if a stroke has no length, a box is tiny, or a place is not two numbers.

    >>> import lsp
    >>> corrections = lsp.Corrections().with_stroke([(100, 200), (160, 140)])
    >>> corrections = corrections.with_paint([(40, 60)], radius=20, inside=False)
    >>> len(corrections.marks), len(corrections.strokes)
    (2, 1)
    """

    marks: tuple[Mark, ...] = ()

    def __post_init__(self) -> None:
        numbers = [box.number for box in self.boxes]
        if len(numbers) > _MOST_BOXES or len(set(numbers)) < len(numbers):
            raise InputError(f"An image takes up to {_MOST_BOXES} boxes, each with its own number.")

    def __bool__(self) -> bool:
        return bool(self.marks)

    @property
    def strokes(self) -> list[Stroke]:
        return [mark for mark in self.marks if isinstance(mark, Stroke)]

    @property
    def paints(self) -> list[Paint]:
        return [mark for mark in self.marks if isinstance(mark, Paint)]

    @property
    def boxes(self) -> list[Box]:
        return [mark for mark in self.marks if isinstance(mark, Box)]

    @property
    def digest(self) -> str:
        """Names the marks."""
        return hashlib.sha256(repr(self.marks).encode()).hexdigest()[:20]

    def stored(self) -> list[dict[str, Any]]:
        """The marks as a file holds them."""
        return [
            {"kind": kind, **{name: getattr(mark, name) for name in MARK_FIELDS[kind]}}
            for mark in self.marks
            for kind, mark_class in _KINDS.items()
            if isinstance(mark, mark_class)
        ]

    @classmethod
    def from_stored(cls, marks: Iterable[dict[str, Any]]) -> Self:
        """The corrections that `stored` gave these marks for."""
        try:
            return cls(
                tuple(
                    _KINDS[mark["kind"]](**{name: mark[name] for name in MARK_FIELDS[mark["kind"]]})
                    for mark in marks
                )
            )
        except (KeyError, TypeError):
            raise InputError(DAMAGED_CORRECTIONS) from None

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether every box lies within an image of this shape."""
        return all(box.bottom <= shape[0] and box.right <= shape[1] for box in self.boxes)

    def with_stroke(self, points: ArrayLike) -> Self:
        """Add a line through the `(n, 2)` places, which runs along the true ridges."""
        return self.with_marks([Stroke(_as_points(points))])

    def with_paint(self, points: ArrayLike, *, radius: float, inside: bool) -> Self:
        """Put the pixels within `radius` of this line `inside` the mask, or take them out."""
        return self.with_marks([Paint(_as_points(points), radius=radius, inside=inside)])

    def with_box(self, *, left: int, top: int, right: int, bottom: int) -> Self:
        """Add a crop. An image that has boxes is read as one print for each."""
        number = 1 + max((box.number for box in self.boxes), default=0)
        return self.with_marks([Box(number=number, left=left, top=top, right=right, bottom=bottom)])

    def with_marks(self, marks: Iterable[Mark]) -> Self:
        return replace(self, marks=(*self.marks, *marks))

    def without(self, marks: Iterable[Mark]) -> Self:
        dropped = set(marks)
        return replace(self, marks=tuple(mark for mark in self.marks if mark not in dropped))

    def within(self, box: Box) -> Self:
        """The strokes and the paint that reach into a crop, in its own pixels."""
        corner, far_corner = np.array([box.left, box.top]), np.array([box.right, box.bottom])
        marks = []
        for mark in self.marks:
            if isinstance(mark, Box):
                continue
            points, reach = np.array(mark.points), mark.radius if isinstance(mark, Paint) else 0
            low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
            if (high >= corner).all() and (low < far_corner).all():
                marks.append(replace(mark, points=_as_points(points - corner)))
        return replace(self, marks=tuple(marks))

    def painted(self, mask: Array) -> Array:
        """`(H, W)` the `mask` after each paint in its turn."""
        if not self.paints:
            return mask
        canvas = Image.fromarray(mask.astype(np.uint8))
        brush = ImageDraw.Draw(canvas)
        for paint in self.paints:
            brush.line(paint.points, fill=int(paint.inside), width=round(2 * paint.radius))
            for point in paint.points:
                brush.circle(point, paint.radius, fill=int(paint.inside))
        return np.array(canvas, bool)


UNCORRECTED = Corrections()


def _as_points(points: ArrayLike) -> Points:
    """One or more places, to a hundredth of a pixel."""
    try:
        places = np.array(points, float)
    except (TypeError, ValueError, OverflowError):
        places = np.empty(0)
    if places.shape[1:] != (2,) or not places.size or not (np.abs(places) <= _FARTHEST).all():
        raise InputError("A mark's points must be a list of one or more (x, y), in pixels.")
    return tuple((x, y) for x, y in places.round(2).tolist())
