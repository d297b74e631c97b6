"""What counts as an image, a list of images or a mask, and the one rule for their scale."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.core.threads import map_blocks
from lsp.errors import InputError

Arrays = Iterable[ArrayLike] | Array
OptionalArrays = Iterable[ArrayLike | None] | Array | None

MAX_PIXELS = 64_000_000
MAX_IMAGES = 10_000
LUMA = (0.299, 0.587, 0.114)
_WHITE_OF_INT16 = 32767
WHITE_LEVELS = (255, 4095, 65535)
_OVERSHOOT = 1.002  # Resampling can leave a pixel a little brighter than white.
_BRIGHTEST_UNSCALED_FLOAT = 16
_NO_DATA, _HUGE = (-9999, -32767, -32768), 1e30
_SAMPLED_PIXELS, _ONE_OUTLIER_IN = 10_000, 2_000
_NARROW_BAND, _FEWEST_LEVELS = 0.08, 32
MOST_CHANNELS = 16


def check_size(height: int, width: int) -> None:
    """Refuse an image that is empty or too large, before anything of its size is allocated."""
    if height < 1 or width < 1:
        raise InputError("The image has no pixels. Give an array of shape (height, width).")
    if height * width > MAX_PIXELS:
        raise InputError(
            f"The image is {width:,}×{height:,} pixels, which is over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels. Crop it or scale it down."
        )


def as_numbers(
    array: ArrayLike, what: str, *, wanted: str = "a 2-D array", reader: str = "lsp.read_image"
) -> Array:
    """`array` as real numbers. A refusal names what is `wanted`, and the `reader` for files."""
    try:
        values = np.asarray(array)
    except ValueError:
        raise InputError(f"The {what} has rows of unequal length. Give {wanted}.") from None
    if values.dtype.kind not in "buif":
        raise InputError(
            f"The {what} must be an array of numbers, not {type(array).__name__} of "
            f"{values.dtype}. Files are read with {reader}."
        )
    return values


def without_no_data(values: Array) -> Array:
    """The values with a typical one wherever the file marks a pixel as having no data."""
    if values.dtype.kind not in "if" or not values.size:
        return values
    low, high = float(values.min()), float(values.max())
    if not np.isfinite([low, high]).all() or not (low in _NO_DATA or max(-low, high) > _HUGE):
        return values
    missing = np.abs(values) > _HUGE if max(-low, high) > _HUGE else values == low
    rest = values[~missing]
    if not rest.size or (low in _NO_DATA and rest.min() < low / 2):  # Then it is just the darkest.
        return values
    return np.where(missing, np.median(rest), values).astype(values.dtype)


def in_full_contrast(pixels: Array) -> Array:
    """`(H, W)` pixels, stretched to `[0, 1]` if nearly all of them lie in a narrow band of greys.

    One hot pixel or a small unit does that to a good picture. A band of few levels is left as it
    is, because it holds no more than the noise of a blank page.
    """
    step = max(math.isqrt(pixels.size // _SAMPLED_PIXELS), 1)
    sample = np.sort(pixels[::step, ::step], axis=None)
    outliers = sample.size // _ONE_OUTLIER_IN
    band = sample[outliers : sample.size - outliers]
    low, high = float(band[0]), float(band[-1])
    if high - low >= _NARROW_BAND or np.count_nonzero(np.diff(band)) < _FEWEST_LEVELS:
        return pixels
    return np.clip((pixels - np.float32(low)) / np.float32(high - low), 0, 1)


def white_level(values: Array) -> float:
    """The number that stands for white. Every image, from a file or an array, is divided by it.

    It is 255 for uint8, and 1 for floats that stay within 16. For other numbers it is the smallest
    of 1, 255, 4095 and 65535 (32767 for int16) that holds them, since a camera of 12 bits saves
    files of 16.
    """
    if values.dtype == np.uint8:
        return 255
    peak = float(values.max())
    if not np.isfinite([values.min(), peak]).all():
        raise InputError("The image has NaN or infinite pixels. Replace them with a grey level.")
    if peak <= (_BRIGHTEST_UNSCALED_FLOAT if values.dtype.kind == "f" else 1):
        return 1
    white = next((level for level in WHITE_LEVELS if peak <= level * _OVERSHOOT), peak)
    return min(white, _WHITE_OF_INT16) if values.dtype.str[1:] == "i2" else white


def as_image(image: ArrayLike, white: float | None = None) -> Array:
    """Return `(H, W)` float32, divided by `white` or else by its own `white_level`.

    RGB becomes grey. The input is never modified.
    """
    values = as_numbers(image, "image")
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.ndim != 2 and values.shape[2:] != (3,):
        raise InputError(f"An image must have the shape (height, width), not {values.shape}.")
    check_size(*values.shape[:2])
    values = without_no_data(values)
    white = white or white_level(values)
    if values.ndim == 3:
        values = values @ np.array(LUMA, np.float32)
    if white != 1:
        values = values / np.float32(white)
    return np.require(values, np.float32, ["C", "W", "A"])


def as_channels(image: ArrayLike, white: float | None = None) -> Array:
    """Return `(H, W, 1)` or `(H, W, 3)` float32, scaled as by `as_image`. RGBA is put on white."""
    values = as_numbers(image, "image")
    if values.shape[2:] not in ((3,), (4,)):
        return as_image(values, white)[..., None]
    check_size(*values.shape[:2])
    colours = without_no_data(values[..., :3])
    pixels = colours.astype(np.float32, order="C")
    pixels /= np.float32(white or white_level(colours))
    if values.shape[2] == 4:
        return 1 - as_image(values[..., 3])[..., None] * (1 - pixels)
    return pixels


def is_one_image(value: Any) -> bool:
    """Whether this is `(H, W)` or `(H, W, channels)`, rather than a list or a stack of those.

    What is neither counts as one image, and is refused as such.
    """
    if not isinstance(value, list | tuple | np.ndarray):
        return True
    if getattr(value, "ndim", 1) == 0 or len(value) == 0:
        return True
    first = value[0]
    if not isinstance(first, np.ndarray):
        return True
    most = MOST_CHANNELS if isinstance(value, np.ndarray) else 4  # A list may be of tiny images.
    is_row_of_pixels = first.ndim < 2 or (first.ndim == 2 and first.shape[1] <= most)
    return is_row_of_pixels


def as_list(arrays: Iterable[Any], what: str) -> list[Any]:
    """The items of a list or a stack. A lone array, grey or in colour, is a list of one."""
    if isinstance(arrays, str | bytes) or not isinstance(arrays, Iterable):
        raise InputError(f"Give the {what} as a list of arrays, not {type(arrays).__name__}.")
    is_lone = isinstance(arrays, np.ndarray) and arrays.ndim > 1 and is_one_image(arrays)
    items = [arrays] if is_lone else list(arrays)
    if len(items) > MAX_IMAGES:
        raise InputError(f"There are {len(items):,} {what}; the limit is {MAX_IMAGES:,}.")
    return items


def one_per_image(arrays: Iterable[Any] | None, count: int, what: str) -> list[Any]:
    """As many items as there are images, or as many times `None`."""
    items = [None] * count if arrays is None else as_list(arrays, what)
    if len(items) != count:
        raise InputError(f"There are {count} images but {len(items)} {what}. Give one per image.")
    return items


def as_images(images: Iterable[ArrayLike] | Array) -> list[Array]:
    """`as_image` on each of one or more images."""
    items = as_list(images, "images")
    if not items:
        raise InputError("There are no images. Give at least one.")
    return list(map_blocks(as_image, items))


def like_image(array: ArrayLike, shape: tuple[int, ...], what: str) -> Array:
    """`array`, if it has one number for each pixel of an image of this shape."""
    values = as_numbers(array, what)
    if values.shape != shape:
        raise InputError(
            f"The {what} has the shape {values.shape} but its image {shape}. "
            "Give one value per pixel."
        )
    return values


def as_mask(mask: ArrayLike, shape: tuple[int, ...]) -> Array:
    """`(H, W)` bool, true where `mask` is positive."""
    return np.ascontiguousarray(like_image(mask, shape, "mask") > 0)


def check_patch_fits(shape: tuple[int, ...], patch_size: int) -> None:
    """Refuse an image that is smaller than one patch."""
    if min(shape) < patch_size:
        raise InputError(
            f"The image is {shape[1]}×{shape[0]} pixels, smaller than a patch of "
            f"{patch_size}×{patch_size}. Use a larger image or a smaller patch size."
        )


def digest(*arrays: Array) -> str:
    """A short name for the exact contents of arrays."""
    state = hashlib.sha256()
    for array in arrays:
        state.update(f"{array.shape}{array.dtype}".encode())
        state.update(np.ascontiguousarray(array).data)
    return state.hexdigest()[:20]
