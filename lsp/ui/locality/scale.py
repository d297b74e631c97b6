"""The prints' γ per pixel, as the Simulation page counts it."""

import math
from typing import NamedTuple

from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.samples import sample_prints
from lsp.locality.map import locality_map
from lsp.locality.result import LocalityMap
from lsp.ui.runtime import session
from lsp.ui.runtime.calls import cached

_NAME = "measured prints"


class MeasuredPrints(NamedTuple):
    """What is needed of a map.

    Attributes:
        width: in pixels, of a square with a print's area.
        nearby: the correlation of neighbouring patches.
    """

    title: str
    gamma: float
    width: float
    stride: int
    nearby: float

    @classmethod
    def of(cls, result: LocalityMap, title: str) -> "MeasuredPrints":
        stride = result.similarity.stride
        nearby = float(result.decay.correlation(stride))
        return cls(title, result.gamma, stride * math.sqrt(result.n_parts), stride, nearby)


def remember(result: LocalityMap, title: str) -> None:
    """Keep what Locality has just measured on prints, if it has a rate."""
    if 0 < result.gamma < math.inf:
        session.tab().until_removal[_NAME] = MeasuredPrints.of(result, title)


@cached("Measuring the sample prints", keep=1)
def _of_samples() -> MeasuredPrints:
    prints = list(sample_prints().values())
    masks = list(map(mask_of, prints))
    result = locality_map(prints, model=OrientationModel(), estimate="stationary", masks=masks)
    return MeasuredPrints.of(result, f"{len(prints)} sample prints")


def measured_prints() -> MeasuredPrints:
    """Those that this tab last measured, or else the samples as Locality opens on them."""
    return session.tab().until_removal.get(_NAME) or _of_samples()
