"""Grey and colour images as stacks of planes, on a scale that their contents do not change."""

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.pixels import LUMA, as_numbers, check_size

_WHITE = {np.dtype(np.uint8): 255, np.dtype(np.uint16): 65535}
_OPPONENTS = np.array([LUMA, (0.5, -0.5, 0), (0.25, 0.25, -0.5)], np.float32)


def numbers(values: ArrayLike, what: str) -> Array:
    """`values` as an array of real numbers."""
    return as_numbers(values, what, wanted="an array", reader="lsp.read_examples")


def as_planes(image: ArrayLike) -> Array:
    """`(1, H, W)` or `(3, H, W)` float32: the brightness, then red − green and yellow − blue.

    uint8 and uint16 are divided by their largest value, and other numbers are taken as they are.
    A scale that followed each image's brightest pixel would make equal things look different.
    """
    values = numbers(image, "image")
    if values.ndim == 2:
        values = values[..., None]
    if values.ndim != 3 or values.shape[2] not in (1, 3, 4):
        raise InputError(
            f"An image must have the shape (height, width) or (height, width, 3), not "
            f"{np.shape(image)}."
        )
    check_size(*values.shape[:2])
    white = _WHITE.get(values.dtype.newbyteorder("="), 1)
    planes = np.moveaxis(values, 2, 0).astype(np.float32, order="C")
    planes /= white
    if not np.isfinite(planes).all():
        raise InputError("The image has NaN or infinite pixels. Replace them with a grey level.")
    if len(planes) == 4:  # What is transparent lies on white, as it does in a file that is read.
        planes = 1 - planes[3] * (1 - planes[:3])
    if len(planes) == 1 or (planes[1:] == planes[0]).all():
        return planes[:1]
    return np.einsum("oc,chw->ohw", _OPPONENTS, planes)


def with_channels(planes: Array, count: int) -> Array:
    """`planes` for a model of `count` channels: without their colour, or with a neutral one."""
    if len(planes) >= count:
        return planes[:count]
    return np.concatenate([planes, np.zeros((count - len(planes), *planes.shape[1:]), np.float32)])
