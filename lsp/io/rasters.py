"""The numbers that an image file stores, the picture that they stand for, and Pillow's formats."""

import io
import math
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io import fragile
from lsp.io.pixels import MAX_PIXELS, as_channels, as_image, check_size, white_level

_LEAST_CONTRAST = 0.02
_MOST_DPI = 100_000_000  # A PNG file can say no more.

# The first five come without loading all of Pillow's plug-ins.
_FORMATS = ("PNG", "BMP", "JPEG", "PPM", "GIF", "TIFF", "JPEG2000", "WEBP", "AVIF")
_WSQ_START = b"\xff\xa0\xff"
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx")
_PNG_DEPTH_AT = 24  # The byte of a PNG file that holds its bits per channel.
_JPEG_START, _LOSSLESS_FRAME, _WSQ_FRAME = b"\xff\xd8\xff", 0xC3, 0xA2
_LAST_HEADERS = (0xDA, 0xA3)  # The markers of a JPEG's and a WSQ's first coded data.


@dataclass(frozen=True)
class Raster:
    """One decoded image.

    Attributes:
        values: `(H, W)`, or `(H, W, C)` for grey and alpha, RGB, or RGB and alpha.
        palette: `(N, 3)` or `(N, 4)`, the colours that `values` index, if they do.
        white: the value of white, if the file has an unusual number of bits.
        negative: whether 0 is white.
        separate: whether `values (H, W, C)` are channels such as dyes, and no colours or alpha.
        dpi: the resolution, if the file says that its pixels are square and how large.
    """

    values: Array
    palette: Array | None = None
    white: int | None = None
    negative: bool = False
    separate: bool = False
    dpi: float | None = None

    @property
    def _top(self) -> int:
        """The largest number that the file's bits can hold, if they are unsigned."""
        return self.white or 2 ** (1 if self.values.dtype == bool else 8 * self.values.itemsize) - 1

    @property
    def shown(self) -> Array:
        """`(H, W, C)` the unscaled colours, with any alpha last, where a larger one is brighter."""
        values = np.atleast_3d(self.values if self.palette is None else self.palette[self.values])
        if not self.negative:
            return values
        grey = values[..., :1]
        top = self._top if grey.dtype.kind in "bu" else white_level(grey)
        return np.dstack([(top - grey).astype(grey.dtype), values[..., 1:]])

    def white_level(self) -> float:
        """The number that stands for white: the file's own, or else that of `io.pixels`."""
        shown = self.shown if self.values.dtype.kind in "bu" else np.atleast_3d(self.values)
        if self.separate:
            return self.white or white_level(shown)
        return self.white or white_level(shown[..., :3] if shown.shape[2] > 2 else shown[..., :1])

    def pixels(self, *, colour: bool, white: float | None = None, stretch: bool = True) -> Array:
        """`(H, W)` float32 with white at 1; with `colour`, `(H, W, 3)` if the image has any.

        Separate channels are all kept. Four get an empty fifth, since an array of four is RGBA.

        Args:
            white: in place of its own `white_level`.
            stretch: bring values that then lie outside `[0, 1]` into it.
        """
        white = white or self.white_level()
        if self.separate:
            pixels = self.values.astype(np.float32) / np.float32(white)
            return np.pad(pixels, [(0, 0), (0, 0), (0, int(pixels.shape[2] == 4))])
        # Corrections find their image by its exact pixels, so 1 − v / white must stay just that.
        inverts_last = self.negative and (white == self._top or self.values.dtype.kind in "if")
        values = np.atleast_3d(self.values) if inverts_last else self.shown
        if self.white:
            values, white = values / np.float32(self.white), 1
        has_alpha = values.shape[2] in (2, 4)
        pixels = _scaled(values[..., :-1] if has_alpha else values, colour=colour, white=white)
        if stretch:
            pixels = _stretched(pixels)
        if inverts_last:
            pixels = 1 - pixels
        return _on_paper(pixels, _stretched(as_image(values[..., -1]))) if has_alpha else pixels


class Entry(NamedTuple):
    """An image in a file, before it is decoded. `part` tells it from the file's others."""

    part: str
    decode: Callable[[], Raster]
    n_pixels: int = 0


class PassedOver(NamedTuple):
    """What stands for a file or a part of one that is left out, though nothing is wrong with it."""

    why: str


def broken_entry(error: Exception) -> Entry:
    """What stands for the images behind a damaged place, so that they are not lost silently."""

    def decode() -> NoReturn:
        raise error

    return Entry("the rest of the file", decode)


def square_dpi(across: float, down: float) -> float | None:
    """One resolution from a file's two. Programs that know none write 0 or 1."""
    is_told = 1 < across < _MOST_DPI and math.isclose(across, down, rel_tol=0.01)
    return round(float(across), 1) if is_told else None


def upright(values: Array, orientation: int) -> Array:
    """Turn and mirror `values` as an orientation tag of TIFF or EXIF, from 1 to 8, asks."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        values = values[:, ::-1]
    if orientation in (3, 4, 7, 8):
        values = values[::-1]
    return values


def _scaled(values: Array, *, colour: bool, white: float) -> Array:
    """`(H, W, 1)` or `(H, W, 3)` numbers of any type, divided by `white`."""
    is_rgb = values.shape[2] == 3
    if is_rgb and colour and (values != values[..., :1]).any():
        return as_channels(values, white)
    if is_rgb and values.dtype == np.uint8:  # In whole grey levels, as other programs show it.
        return as_image(np.asarray(Image.fromarray(values).convert("L")))
    return as_image(values, white)


def _stretched(pixels: Array) -> Array:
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


def _frame(data: bytes, marker: int) -> bytes:
    """The header with this marker in a JPEG or a WSQ file, if it has one."""
    at = 2
    while data[at : at + 1] == b"\xff" and at + 4 < len(data) and data[at + 1] not in _LAST_HEADERS:
        if data[at + 1] == marker:
            return data[at + 4 : at + 12]
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return b""


def _fragile_shape(data: bytes) -> tuple[int, ...] | None:
    """The height and the width of an image that must not be decoded in this process."""
    if data.startswith(_WSQ_START):
        try:
            import wsq  # noqa: F401
        except ImportError:
            raise _missing_extra("wsq", package="wsq") from None
        return struct.unpack_from(">2xHH", _frame(data, _WSQ_FRAME))
    frame = _frame(data, _LOSSLESS_FRAME) if data.startswith(_JPEG_START) else b""
    return struct.unpack_from(">xHH", frame) if frame else None


def _decode_fragile(data: bytes) -> Raster:
    if data.startswith(_WSQ_START):
        return Raster(fragile.decode_apart(fragile.wsq_values, data))
    values, bits = (
        fragile.decode_apart(fragile.lossless_jpeg_values, data),
        _frame(data, _LOSSLESS_FRAME)[0],
    )
    if bits == 8:
        return Raster(values.astype(np.uint8))
    return Raster(values, white=None if bits == 16 else 2**bits - 1)


def count_pixels(data: bytes) -> int:
    """The size of the image in a file, from its header; 0 if that cannot be read."""
    with suppress(Exception):  # Decoding it will name the fault.
        if shape := _fragile_shape(data):
            return math.prod(shape)
        with Image.open(io.BytesIO(data), formats=_formats(data)) as image:
            return image.height * image.width
    return 0


def decode_image(data: bytes, page: int = 0) -> Raster:
    """The image in a file, or on one page of it, turned upright."""
    if shape := _fragile_shape(data):
        check_size(*shape)
        return _decode_fragile(data)
    try:
        with Image.open(io.BytesIO(data), formats=_formats(data)) as image:
            if page:
                image.seek(page)
            check_size(image.height, image.width)
            dpi = square_dpi(*image.info.get("dpi", (0, 0)))
            if (deep := _deep_colour(image, data)) is not None:
                return Raster(
                    upright(deep, image.getexif().get(ExifTags.Base.Orientation, 1)), dpi=dpi
                )
            ImageOps.exif_transpose(image, in_place=True)
            return replace(_raster(image), dpi=dpi)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(
            f"The image is larger than the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Crop it or scale it down."
        ) from None
    except UnidentifiedImageError:
        raise InputError(
            "The file is not an image that can be read, or its start is damaged. Use TIFF, PNG, "
            "BMP, JPEG, PGM, GIF, JPEG 2000, WebP, AVIF, HEIC, WSQ, ANSI/NIST-ITL or ISO 19794-4."
        ) from None


def _formats(data: bytes) -> tuple[str, ...]:
    """The formats to try. An extra's plug-in is loaded when a file needs it."""
    if _is_heic(data):
        try:
            import pillow_heif
        except ImportError:
            raise _missing_extra("heic", package="pillow-heif") from None
        pillow_heif.register_heif_opener()
        return ("HEIF",)
    return _FORMATS


def _is_heic(data: bytes) -> bool:
    """Whether the file opens with a list of brands that names HEIC."""
    if data[4:8] != b"ftyp":
        return False
    brands = data[8 : int.from_bytes(data[:4])]
    return any(brand in brands for brand in _HEIC_BRANDS)


def _missing_extra(extra: str, *, package: str) -> InputError:
    return InputError(
        f"This is a {extra.upper()} image, which needs the {extra} extra (lsp-explorer[{extra}]). "
        f"Install it with: pip install {package}"
    )


def _deep_colour(image: Image.Image, data: bytes) -> Array | None:
    """Channels of 16 bits, if the file has several: Pillow would keep only their top 8 bits."""
    if len(image.getbands()) == 1:
        return None
    import imagecodecs  # The app starts sooner without it.

    if image.format == "PNG" and data[_PNG_DEPTH_AT] == 16:
        return imagecodecs.png_decode(data)
    if image.format == "JPEG2000" and image.mode in ("LA", "RGB", "RGBA"):
        values = imagecodecs.jpeg2k_decode(data, planar=False)
        return values if values.itemsize > 1 else None
    return None


def _raster(image: Image.Image) -> Raster:
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):  # Converting would clip these.
        return Raster(np.asarray(image))
    if image.mode == "LAB":
        return Raster(np.asarray(image.getchannel("L")))
    alpha = "A" if image.has_transparency_data else ""
    if image.mode == "P":
        swatches = image.crop((0, 0, 256, 1))
        swatches.frombytes(bytes(range(256)))
        return Raster(np.asarray(image), palette=np.asarray(swatches.convert("RGB" + alpha))[0])
    colours = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return Raster(
        np.asarray(image if image.mode == colours + alpha else image.convert(colours + alpha))
    )
