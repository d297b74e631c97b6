"""Where the finger is: the regions that are rich in gradients, whatever their brightness."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from lsp.core.arrays import Array
from lsp.fingerprint.filters import blur, correlate, enlarge, pool
from lsp.images import as_image

_CELL = 4
_SMOOTH = np.array([1, 4, 6, 4, 1], np.float32) / 16
_DERIVE = np.array([-1, -2, 0, 2, 1], np.float32) / 8
_FLAT = 2e-4  # A mean gradient below this is rounding, not ink.


def foreground_mask(image: ArrayLike) -> Array:
    """`(H, W)` bool, true on the print. A blank image gives no pixel."""
    pixels = as_image(image)
    gx, gy = correlate(pixels, _SMOOTH, _DERIVE), correlate(pixels, _DERIVE, _SMOOTH)
    gx *= gx
    gx += np.square(gy, out=gy)
    activity = blur(pool(np.sqrt(gx, out=gx), _CELL), 1.0)
    found = activity > max(_threshold(activity), _FLAT)
    found = _erode(~_erode(~found, 1.6), 1.6)  # Close the gaps between broken ridges.
    found = ~_keep_regions(~found, _open_to_border)
    found = ~_erode(~_erode(found, 3.0), 3.0)  # Drop lines, such as a sensor's frame.
    found = _keep_regions(found, _comparable_to_largest)
    return enlarge(blur(found, 1.0), float(_CELL), *pixels.shape) > 0.5


def _threshold(activity: Array) -> float:
    """A fifth of the ridges' level, or more where the background is noisy."""
    levels = np.sort(activity, axis=None)
    # Weighting by the level finds the ridges' own however little of the image they fill.
    share = np.cumsum(np.square(levels - levels[levels.size // 20], dtype=np.float64))
    ridges = levels[np.searchsorted(share, 0.6 * share[-1])]
    quiet, typical = levels[levels.size // 50], levels[levels.size // 5]
    noisy_background = typical < 1.35 * quiet and typical < 0.5 * ridges
    return float(max(0.2 * ridges, 1.5 * typical if noisy_background else 0))


def _erode(region: Array, sigma: float) -> Array:
    """Shrink by about `1.1 · sigma` cells."""
    return blur(region, sigma) > 0.865


def _open_to_border(labels: Array, sizes: Array) -> Array:
    keep = sizes > 1500  # A hole of more than about 150×150 pixels is real.
    keep[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = True
    return keep


def _comparable_to_largest(labels: Array, sizes: Array) -> Array:
    return sizes >= 0.25 * sizes[1:].max(initial=0)


def _keep_regions(region: Array, rule: Callable[[Array, Array], Array]) -> Array:
    labels, _ = ndimage.label(region)
    keep = rule(labels, np.bincount(labels.ravel()))
    keep[0] = False
    return keep[labels]
