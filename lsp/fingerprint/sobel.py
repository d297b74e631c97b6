"""The paper's labels: ridge directions from 7×7 Sobel filtering."""

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.errors import InputError, check_float
from lsp.imaging.filters import blur, correlate
from lsp.io.pixels import as_image

_SMOOTH = np.array([1, 6, 15, 20, 15, 6, 1], np.float32) / 64
_DERIVE = np.array([-1, -4, -5, 0, 5, 4, 1], np.float32) / 32


def sobel_orientation(image: ArrayLike, smoothing: float = 7.0) -> Array:
    """`(H, W)` ridge directions, in radians in `[0, π)` counter-clockwise from the x axis.

    The doubled-angle gradient is averaged with a Gaussian of `smoothing` pixels.
    """
    pixels = as_image(image)
    smoothing = check_float("The smoothing", smoothing, 0, 500)
    if min(pixels.shape) < _SMOOTH.size:
        raise InputError("The image is smaller than the 7×7 Sobel filter. Use a larger one.")
    # A reflected border mirrors the ridges, so gradients that reach over it are left out.
    gx = correlate(pixels, _SMOOTH, _DERIVE)[3:-3, 3:-3]
    gy = correlate(pixels, _DERIVE, _SMOOTH)[3:-3, 3:-3]
    cosine, sine = (
        blur(np.pad(part, 3, "symmetric"), smoothing, reach=4)
        for part in (gy * gy - gx * gx, 2 * gx * gy)
    )
    return to_polar(cosine, sine)[0]
