"""The numbers that an image file stores, and the picture that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

import numpy as np
from PIL import Image

from lsp.core.arrays import Array
from lsp.io.pixels import as_channels, as_image

_LEAST_CONTRAST = 0.02


@dataclass(frozen=True)
class Raster:
    """One decoded image.

    Attributes:
        values: `(H, W)`, or `(H, W, C)` for grey and alpha, RGB, or RGB and alpha.
        palette: `(N, 3)` or `(N, 4)`, the colours that `values` index, if they do.
        white: the value of white, if the file has an unusual number of bits.
        negative: whether 0 is white.
    """

    values: Array
    palette: Array | None = None
    white: int | None = None
    negative: bool = False

    def pixels(self, *, colour: bool) -> Array:
        """`(H, W)` float32 in `[0, 1]`; with `colour`, `(H, W, 3)` if the image has any."""
        values = np.atleast_3d(self.values if self.palette is None else self.palette[self.values])
        if self.white:
            values = values / np.float32(self.white)
        has_alpha = values.shape[2] in (2, 4)
        shown = _scaled(values[..., :-1] if has_alpha else values, colour=colour)
        if self.negative:
            shown = 1 - shown
        return _on_paper(shown, _scaled(values[..., -1:], colour=False)) if has_alpha else shown


class Entry(NamedTuple):
    """An image in a file, before it is decoded. `part` tells it from the file's others."""

    part: str
    decode: Callable[[], Raster]


def broken_entry(error: Exception) -> Entry:
    """What stands for the images behind a damaged place, so that they are not lost silently."""

    def decode() -> NoReturn:
        raise error

    return Entry("the rest of the file", decode)


def upright(values: Array, orientation: int) -> Array:
    """Turn and mirror `values` as an orientation tag of TIFF or EXIF, from 1 to 8, asks."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        values = values[:, ::-1]
    if orientation in (3, 4, 7, 8):
        values = values[::-1]
    return values


def _scaled(values: Array, *, colour: bool) -> Array:
    """`(H, W, 1)` or `(H, W, 3)` numbers of any type, brought into `[0, 1]`."""
    is_rgb = values.shape[2] == 3
    if is_rgb and colour and np.ptp(values, axis=2).any():
        pixels = as_channels(values)
    elif is_rgb and values.dtype == np.uint8:  # In whole grey levels, as other programs show it.
        pixels = as_image(np.asarray(Image.fromarray(values).convert("L")))
    else:
        pixels = as_image(values)
    low, high = min(pixels.min(), 0), max(pixels.max(), 1)
    return pixels if (low, high) == (0, 1) else (pixels - low) / (high - low)


def _on_paper(pixels: Array, alpha: Array) -> Array:
    if not alpha.any():  # Some programs leave the channel empty.
        return pixels
    opacity = alpha if pixels.ndim == 2 else alpha[..., None]
    on_white = 1 - opacity * (1 - pixels)
    # White ridges on a clear ground vanish on white paper; then the opacity is the ink.
    vanishes = np.ptp(on_white) <= _LEAST_CONTRAST and np.ptp(alpha) > 0
    return 1 - alpha if vanishes else on_white
