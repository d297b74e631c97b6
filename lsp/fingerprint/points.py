"""A core or a delta."""

import math
from typing import NamedTuple

CORE, DELTA = "core", "delta"


class SingularPoint(NamedTuple):
    """A place around which the ridges' direction makes half a turn.

    Attributes:
        x: its column, in pixels from the centre of the leftmost one.
        y: its row, counted downwards in the same way.
        kind: "core", which the ridges bend around, or "delta", where three flows meet.
    """

    x: float
    y: float
    kind: str

    def distance(self, other: "SingularPoint") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)
