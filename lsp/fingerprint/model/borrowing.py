"""A last step of decoding: where a whole region is in doubt, confident parts nearby vote too.

The angular loss is minimised again with those votes added. A core or a delta is doubtful as well,
but only at a point, and is left alone.
"""

import numpy as np

from lsp.core import Decoded
from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.imaging.filters import blur, enlarge, pool

_CELL = 4  # Means are taken on cells of this many pixels a side.
_REGION_SIGMA = 20  # In pixels: doubt is averaged over a region this wide.
_REACH_SIGMA = 24  # In pixels: votes are borrowed from this far.
_TOLERATED_DOUBT = 0.2  # A region whose mean doubt is below this borrows nothing.
_GAIN = 20  # The weight of the borrowed vote, per unit of doubt beyond what is tolerated.


def borrow(decoded: Decoded, mask: Array) -> Decoded:
    """The directions with the borrowed votes. The confidence stays the pixel's own."""
    own, borrowed = own_and_borrowed(decoded, mask)
    angle, _ = to_polar(*(own + borrowed))
    return Decoded(value=angle, confidence=decoded.confidence)


def own_and_borrowed(decoded: Decoded, mask: Array) -> tuple[Array, Array]:
    """Each pixel's two votes, as `(2, H, W)` doubled-angle vectors on the confidence's scale."""
    own = decoded.confidence * np.stack([np.cos(2 * decoded.value), np.sin(2 * decoded.value)])
    inside = mask.astype(np.float32)
    trust = decoded.confidence * inside
    doubt = (1 - decoded.confidence) * inside
    regional_doubt = _local_ratio(doubt, inside, _REGION_SIGMA)
    need = _GAIN * np.maximum(regional_doubt - _TOLERATED_DOUBT, 0)
    offered = []
    for channel in own:
        # A vote is as long as its trust, so this mean weights each direction by trust squared.
        nearby = _local_ratio(trust * channel, trust * trust, _REACH_SIGMA)
        offered.append(enlarge(need * nearby, float(_CELL), *mask.shape))
    return own, doubt * np.stack(offered)


def _local_ratio(values: Array, weights: Array, sigma: float) -> Array:
    """For each cell, the Gaussian-weighted sum of the `values` over that of the `weights`."""
    total = blur(pool(values, _CELL), sigma / _CELL)
    mass = blur(pool(weights, _CELL), sigma / _CELL)
    return total / (mass + np.float32(1e-6))
