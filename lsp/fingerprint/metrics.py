"""How good an orientation field is: against a label, or by its own confidence."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.errors import InputError

READABLE = 0.7
"""The least confidence at which a pixel counts as readable."""


class Score(NamedTuple):
    """Mean sin² (the paper's loss) and RMSD in degrees; NaN when no pixel was scored."""

    sin2: float
    rmsd: float


class Quality(NamedTuple):
    """Over the print: the mean confidence, and the share that is readable. NaN with no print."""

    confidence: float
    readable: float

    @classmethod
    def of(cls, confidence: Array, mask: Array) -> "Quality":
        on_print = confidence[mask]
        if not on_print.size:
            return cls(confidence=math.nan, readable=math.nan)
        return cls(confidence=float(on_print.mean()), readable=float(np.mean(on_print >= READABLE)))


def score(angle: Array, label: Array, mask: Array | None = None) -> Score:
    """Compare two fields of directions. 179° and 1° are 2° apart.

    Args:
        angle: `(H, W)` radians.
        label: `(H, W)` radians. Its NaN pixels are left out.
        mask: `(H, W)` true or positive where to compare; everywhere by default.

    Returns:
        `.sin2`, the mean of `sin²` of the difference, and `.rmsd`, its root mean square in degrees.
        Both are NaN if no pixel is left to compare.

    Raises:
        InputError: if the shapes differ.

    >>> import lsp, numpy as np
    >>> round(lsp.score(np.radians([[179.0]]), np.radians([[1.0]])).rmsd, 6)
    2.0
    """
    try:
        angle, label = np.broadcast_arrays(angle, label)
        if mask is not None:
            inside = np.asarray(mask) > 0 if np.shape(mask) == angle.shape else mask
            angle, label = angle[inside], label[inside]
    except (ValueError, IndexError):
        raise InputError("The field, its label and the mask must have one shape.") from None
    error = angle_difference(angle, label)
    error = error[~np.isnan(error)]
    if not error.size:
        return Score(sin2=math.nan, rmsd=math.nan)
    return Score(
        sin2=float(np.mean(np.sin(error) ** 2)), rmsd=math.degrees(math.sqrt(np.mean(error**2)))
    )


def mean_score(scores: Iterable[Score]) -> Score:
    """Average over images, leaving out those with nothing to score."""
    known = [item for item in scores if not math.isnan(item.sin2)]
    if not known:
        return Score(sin2=math.nan, rmsd=math.nan)
    return Score(*np.mean(known, axis=0).tolist())
