"""Errors between orientation fields, on the foreground."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array


class Score(NamedTuple):
    """Mean sin² (the paper's loss) and RMSD in degrees; NaN when no pixel was scored."""

    sin2: float
    rmsd: float


def score(angle: Array, label: Array, mask: Array | None = None) -> Score:
    """Compare two fields on `mask`, leaving out pixels whose label is NaN."""
    error = (
        angle_difference(angle, label)
        if mask is None
        else angle_difference(angle[mask], label[mask])
    )
    error = error[~np.isnan(error)]
    if not error.size:
        return Score(math.nan, math.nan)
    return Score(float(np.mean(np.sin(error) ** 2)), math.degrees(math.sqrt(np.mean(error**2))))


def mean_score(scores: Iterable[Score]) -> Score:
    """Average over images, leaving out those with nothing to score."""
    known = [item for item in scores if not math.isnan(item.sin2)]
    return Score(*np.mean(known, axis=0).tolist()) if known else Score(math.nan, math.nan)
