"""A last step of decoding: where a whole region is in doubt, confident parts nearby vote too.

The angular loss is minimised again with those votes added. A core or a delta is doubtful as well,
but only at a point, and is left alone.
"""

import numpy as np

from lsp.core import Decoded
from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.imaging.filters import blur, enlarge, pool

_CELL = 4
_REGION, _REACH = 20, 24  # In pixels: over which doubt is averaged, and from where votes come.
_TOLERATED, _GAIN = 0.2, 20


def own_and_borrowed(decoded: Decoded, mask: Array) -> tuple[Array, Array]:
    """Each pixel's two votes, as `(2, H, W)` doubled-angle vectors on the confidence's scale."""

    def mean(values: Array, weights: Array, sigma: float) -> Array:
        total, mass = (blur(pool(v, _CELL), sigma / _CELL) for v in (values, weights))
        return total / (mass + np.float32(1e-6))

    own = decoded.confidence * np.stack([np.cos(2 * decoded.value), np.sin(2 * decoded.value)])
    inside = mask.astype(np.float32)
    trust, doubt = decoded.confidence * inside, (1 - decoded.confidence) * inside
    need = _GAIN * np.maximum(mean(doubt, inside, _REGION) - _TOLERATED, 0)
    nearby = (mean(trust * channel, trust * trust, _REACH) for channel in own)
    spread = np.stack([enlarge(need * vote, float(_CELL), *mask.shape) for vote in nearby])
    return own, doubt * spread


def borrow(decoded: Decoded, mask: Array) -> Decoded:
    """The directions with the borrowed votes. The confidence stays the pixel's own."""
    cosine, sine = np.add(*own_and_borrowed(decoded, mask))
    return Decoded(to_polar(cosine, sine)[0], decoded.confidence)
