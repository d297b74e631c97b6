"""The gradient mask: the regions that are rich in gradients, whatever their brightness."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from skimage import measure, morphology, segmentation

from lsp.core.arrays import Array
from lsp.imaging.filters import blur, correlate, enlarge, pool
from lsp.io.pixels import as_image

_CELL = 4  # The mask is worked out on cells of this many pixels a side.
_SMOOTH = np.array([1, 4, 6, 4, 1], np.float32) / 16
_DERIVE = np.array([-1, -2, 0, 2, 1], np.float32) / 8
_FLAT = 2e-4  # A mean gradient below this is rounding, not ink.
_GAP = morphology.disk(2)  # Gaps this narrow, as between broken ridges, are closed.
_LINE = morphology.disk(4)  # Lines this thin, such as a sensor's frame, are dropped.
_LARGEST_FILLED_HOLE = 1500  # In cells: about 150×150 pixels.
_LEAST_SHARE_OF_LARGEST = 0.25
_FOREGROUND_ENERGY = 0.6  # This share of the gradients' energy lies below the foreground's level.
_SHARE_OF_FOREGROUND = 0.2
_EVEN_NOISE_RATIO = 1.35
_NOISE_MARGIN = 1.5


def foreground_mask(image: ArrayLike) -> Array:
    """Find the part of an image that is rich in gradients, such as a print on a plain background.

    Args:
        image: `(H, W)` grey or `(H, W, 3)` colour pixels.

    Returns:
        `(H, W)` bool, true on the foreground. A blank image gives no pixel.

    Raises:
        InputError: if `image` is not an image, has NaN pixels, or is past the size limit.

    >>> import lsp
    >>> mask = lsp.foreground_mask(lsp.generate_print("whorl").image)
    >>> bool(mask[200, 160]), bool(mask[0, 0])
    (True, False)
    """
    return gradient_mask(
        as_image(image),
        close_gaps=lambda cells: morphology.closing(cells, _GAP),
        drop_lines=lambda cells: morphology.opening(cells, _LINE),
    )


def gradient_mask(
    pixels: Array, *, close_gaps: Callable[[Array], Array], drop_lines: Callable[[Array], Array]
) -> Array:
    """`foreground_mask` with this closing and this opening of the grid of cells."""
    activity = _mean_gradient(pixels)
    cells = activity > max(_threshold(activity), _FLAT)
    cells = fill_holes(close_gaps(cells), largest=_LARGEST_FILLED_HOLE)
    cells = _drop_small_regions(drop_lines(cells))
    height, width = pixels.shape
    return enlarge(blur(cells, sigma=1.0), float(_CELL), height, width) > 0.5


def _mean_gradient(pixels: Array) -> Array:
    """The length of the gradient, averaged over each cell and its neighbours."""
    across = correlate(pixels, _SMOOTH, _DERIVE)
    down = correlate(pixels, _DERIVE, _SMOOTH)
    squared = np.square(across, out=across)
    squared += np.square(down, out=down)
    return blur(pool(np.sqrt(squared, out=squared), _CELL), sigma=1.0)


def _threshold(activity: Array) -> float:
    """A fifth of the foreground's level, or more where the background is noisy."""
    levels = np.sort(activity, axis=None)
    # The 2nd, 5th and 20th percentiles. If they are close and low, the background is even noise.
    quietest = levels[levels.size // 50]
    quiet = levels[levels.size // 20]
    background = levels[levels.size // 5]
    # Weighting by the level finds the foreground's own, however little of the image it fills.
    energy = np.cumsum(np.square(levels - quiet, dtype=np.float64))
    foreground = levels[np.searchsorted(energy, _FOREGROUND_ENERGY * energy[-1])]
    evenly_noisy = background < _EVEN_NOISE_RATIO * quietest and background < foreground / 2
    above_noise = _NOISE_MARGIN * background if evenly_noisy else 0
    return float(max(_SHARE_OF_FOREGROUND * foreground, above_noise))


def fill_holes(cells: Array, largest: int) -> Array:
    """Fill the holes of at most `largest` cells. A gap that reaches the border is no hole."""
    enclosed = segmentation.clear_border(measure.label(~cells, connectivity=1))
    large = morphology.remove_small_objects(enclosed > 0, max_size=largest)
    return cells | ((enclosed > 0) & ~large)


def _drop_small_regions(cells: Array) -> Array:
    regions = measure.label(cells, connectivity=1)
    areas = np.bincount(regions.ravel())
    areas[0] = 0  # The background.
    return cells & (areas >= _LEAST_SHARE_OF_LARGEST * areas.max())[regions]
