"""A core or a delta, and how many of those that were found are right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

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


def count_matches(
    found: Sequence[SingularPoint], known: Sequence[SingularPoint], *, within: float
) -> int:
    """The most pairs of one kind, at most `within` pixels apart, that use no point twice."""
    close = np.zeros((len(found), len(known)), bool)
    for i, point in enumerate(found):
        close[i] = [point.kind == other.kind and point.distance(other) <= within for other in known]
    return int(close[scipy.optimize.linear_sum_assignment(close, maximize=True)].sum())
