"""Bringing a print to the ridge period that a model knows, and its field back."""

import numpy as np
from PIL import Image

from lsp.core import Decoded
from lsp.core.arrays import Array
from lsp.core.losses import to_polar
from lsp.errors import InputError
from lsp.fingerprint.features import Picture
from lsp.fingerprint.foreground import foreground_mask
from lsp.images import check_size


def resize(values: Array, shape: tuple[int, ...], sharp: bool = False) -> Array:
    """Resample to `shape` as float32, without aliasing: Lanczos if `sharp`, else bilinear."""
    method = Image.Resampling.LANCZOS if sharp else Image.Resampling.BILINEAR
    return np.array(Image.fromarray(values.astype(np.float32)).resize((shape[1], shape[0]), method))


def scaled_picture(pixels: Array, mask: Array | None, scale: float, features: str) -> Picture:
    """The print as the estimator gets it: resized by `scale`, with its own mask by default."""
    if scale != 1:
        shape = round(pixels.shape[0] * scale), round(pixels.shape[1] * scale)
        try:
            check_size(*shape)
        except InputError as error:
            raise InputError(f"After rescaling by {scale:.2g}: {error}") from None
        pixels = resize(pixels, shape, sharp=True)
        mask = None if mask is None else resize(mask, shape) > 0.25
    return Picture.of(pixels, foreground_mask(pixels) if mask is None else mask, features)


def resize_field(decoded: Decoded, shape: tuple[int, ...]) -> Decoded:
    """Interpolate directions as doubled-angle vectors, so that 179° and 1° meet at 0°."""
    weight, doubled = decoded.confidence + 1e-6, 2 * decoded.value
    angle, length = to_polar(*(resize(weight * part(doubled), shape) for part in (np.cos, np.sin)))
    return Decoded(angle, np.minimum(length, 1, out=length))
