"""Bringing a print to the ridge period that a model knows, and its field back."""

from collections.abc import Callable

import numpy as np

from lsp.core import Decoded
from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.imaging.features import FEATURE_KINDS, Picture
from lsp.imaging.filters import resize
from lsp.io.pixels import check_size

# A print whose ridge period is within these ratios of a model's is not rescaled.
_LEAST_RATIO, _GREATEST_RATIO = 0.78, 1.33


def choose_scale(
    shape: tuple[int, ...], *, period: float | None, wanted: float | None, patch_size: int
) -> float:
    """The factor that brings a print of this `shape` and ridge `period` to the `wanted` period."""
    if period is None or wanted is None or _LEAST_RATIO <= period / wanted <= _GREATEST_RATIO:
        return 1.0
    holds_one_patch = patch_size / min(shape)
    return max(wanted / period, holds_one_patch)


def scaled_picture(
    pixels: Array,
    mask: Array | None,
    *,
    scale: float,
    features: str,
    find_mask: Callable[[Array], Array],
) -> Picture:
    """The print as the estimator gets it: resized by `scale`, with a found mask if it has none."""
    if scale != 1:
        height, width = (round(side * scale) for side in pixels.shape)
        try:
            check_size(height, width)
        except InputError as error:
            raise InputError(f"After rescaling by {scale:.2g}: {error}") from None
        pixels = resize(pixels, (height, width), sharp=True)
        if mask is not None:
            mask = resize(mask, (height, width)) > 0.25
    return FEATURE_KINDS[features].picture(pixels, find_mask(pixels) if mask is None else mask)


def resize_field(decoded: Decoded, shape: tuple[int, ...]) -> Decoded:
    """Interpolate directions as doubled-angle vectors, so that 179° and 1° meet at 0°."""
    weight = decoded.confidence + 1e-6
    cosine = resize(weight * np.cos(2 * decoded.value), shape)
    sine = resize(weight * np.sin(2 * decoded.value), shape)
    angle, length = to_polar(cosine, sine)
    return Decoded(value=angle, confidence=np.minimum(length, 1, out=length))
