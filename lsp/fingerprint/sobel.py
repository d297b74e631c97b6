"""The paper's labels: ridge directions from 7×7 Sobel filtering."""

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import machine
from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.errors import InputError, check_float
from lsp.fingerprint.finder.period import USUAL_PERIOD, is_usual
from lsp.imaging.filters import blur, correlate, resize, resized_bands
from lsp.io.pixels import as_image, check_size

_SMOOTH = np.array([1, 6, 15, 20, 15, 6, 1], np.float32) / 64
_DERIVE = np.array([-1, -4, -5, 0, 5, 4, 1], np.float32) / 32
_BYTES_PER_PIXEL = 28
_REACH = _SMOOTH.size // 2


def sobel_orientation(
    image: ArrayLike, smoothing: float = 7.0, *, period: float | None = None
) -> Array:
    """Estimate ridge directions from the gradient, as the paper does for its labels.

    Args:
        image: `(H, W)` grey or `(H, W, 3)` colour pixels.
        smoothing: the doubled-angle gradient is averaged with a Gaussian of this many pixels.
        period: the pixels from ridge to ridge. The filter is made for about 9, so a print whose
            period is far from that is resized for it, and `smoothing` applies at that size.

    Returns:
        `(H, W)` radians in `[0, π)`, counter-clockwise from the x axis as displayed.

    Raises:
        InputError: if `image` is not an image or is smaller than the filter.

    >>> import lsp, numpy as np
    >>> vertical_ridges = np.tile(np.sin(0.7 * np.arange(64)), (64, 1))
    >>> round(float(np.degrees(lsp.sobel_orientation(vertical_ridges)[32, 32])))
    90
    """
    pixels = as_image(image)
    smoothing = check_float("The smoothing", smoothing, 0, 500)
    if min(pixels.shape) < _SMOOTH.size:
        raise InputError("The image is smaller than the 7×7 Sobel filter. Use a larger one.")
    period = USUAL_PERIOD if period is None else check_float("The ridge period", period, 2, 1000)
    scale = 1 if is_usual(period) else max(USUAL_PERIOD / period, _SMOOTH.size / min(pixels.shape))
    height, width = (round(side * scale) for side in pixels.shape)
    check_size(height, width)
    with machine.reserve(4 * pixels.size + _BYTES_PER_PIXEL * height * width):
        if scale == 1:
            return to_polar(*_doubled_gradient(pixels, smoothing))[0]
        parts = _doubled_gradient(resize(pixels, (height, width), sharp=True), smoothing)
        cosines, sines = (resized_bands(part, pixels.shape) for part in parts)
        angle = np.empty(pixels.shape, np.float32)
        for (rows, cosine), (_, sine) in zip(cosines, sines, strict=True):
            angle[rows], _ = to_polar(cosine, sine)
    return angle


def _doubled_gradient(pixels: Array, smoothing: float) -> tuple[Array, Array]:
    """The smoothed doubled-angle vector along the ridges."""
    # A reflected border mirrors the ridges, so gradients that reach over it are left out.
    inside = np.s_[_REACH:-_REACH, _REACH:-_REACH]
    across = correlate(pixels, _SMOOTH, _DERIVE)[inside]
    down = correlate(pixels, _DERIVE, _SMOOTH)[inside]

    def smoothed(part: Array) -> Array:
        return blur(np.pad(part, _REACH, "symmetric"), smoothing, reach=4)

    return smoothed(down * down - across * across), smoothed(2 * across * down)
