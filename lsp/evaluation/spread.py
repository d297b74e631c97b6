"""The mean and the spread of repeated measurements, as every table, bar and band gives them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Spread(NamedTuple):
    """The mean and the sample standard deviation of some values; NaN if there are too few."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        """Values that are NaN are left out."""
        known = [value for value in values if math.isfinite(value)]
        return cls(
            mean=float(np.mean(known)) if known else math.nan,
            deviation=float(np.std(known, ddof=1)) if len(known) > 1 else math.nan,
        )
