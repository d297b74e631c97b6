"""Decoding one image in an everyday format, through Pillow and its plug-ins."""

import io
import threading

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.pixels import MAX_PIXELS, check_size
from lsp.io.rasters import Raster, upright

# The first five come without loading all of Pillow's plug-ins.
_FORMATS = ("PNG", "BMP", "JPEG", "PPM", "GIF", "TIFF", "JPEG2000", "WEBP", "AVIF")
_WSQ_START = b"\xff\xa0\xff"
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx")
_PNG_DEPTH_AT = 24  # The byte of a PNG file that holds its bits per channel.
_wsq_lock = threading.Lock()  # The decoder keeps its tables in globals.


def decode_image(data: bytes, page: int = 0) -> Raster:
    """The image in a file, or on one page of it, turned upright."""
    try:
        with Image.open(io.BytesIO(data), formats=_formats(data)) as image:
            if page:
                image.seek(page)
            check_size(image.height, image.width)
            if image.format == "WSQ":
                with _wsq_lock:
                    image.load()
            if (deep := _deep_colour(image, data)) is not None:
                return Raster(upright(deep, image.getexif().get(ExifTags.Base.Orientation, 1)))
            return _raster(ImageOps.exif_transpose(image))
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
    if data.startswith(_WSQ_START):
        try:
            import wsq  # noqa: F401  (registers itself with Pillow)
        except ImportError:
            raise _missing_extra("wsq", package="wsq") from None
        return ("WSQ",)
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
    return Raster(np.asarray(image.convert(colours + alpha)))
