"""Image files as people have them, read into grey arrays. The content decides the format."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.files import Source, read_bytes
from lsp.io.pixels import MAX_PIXELS, as_image, check_size

_FORMATS = ("TIFF", "PNG", "BMP", "JPEG", "PPM", "GIF", "JPEG2000", "WEBP")
_LEAST_CONTRAST = 0.02
_WSQ_START = b"\xff\xa0\xff"
_wsq_lock = threading.Lock()  # The decoder keeps its tables in globals.


def read_image(source: Source) -> Array:
    """Read an image file as grey pixels. Its content decides the format, not its name.

    Args:
        source: a path, bytes or a binary file: TIFF, PNG, BMP, JPEG, PGM, GIF, JPEG 2000 or WebP,
            or WSQ with the `wsq` extra. Of a multi-page TIFF it takes the first, with a warning.

    Returns:
        `(H, W)` float32 in `[0, 1]`, where white is 1.

    Raises:
        InputError: if the file is missing, damaged, not an image, or over 64 megapixels.

    >>> import lsp
    >>> lsp.read_image(b"P2 2 1 255 0 255")  # A PGM file of a black and a white pixel.
    array([[0., 1.]], dtype=float32)
    """
    data = read_bytes(source)
    with _opened(data) as image:
        pages, pixels = _page_count(image), _grey(image)
    if pages > 1:
        warnings.warn(f"The file has {pages} pages; the first was taken.", stacklevel=2)
    return pixels


def read_pages(data: bytes) -> Iterator[tuple[Array, int]]:
    """Each page of an image file, with the number of pages."""
    with _opened(read_bytes(data)) as image:
        pages = _page_count(image)
        for page in range(pages):
            image.seek(page)
            yield _grey(image), pages


def _page_count(image: Image.Image) -> int:
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        formats = _wsq_format() if data.startswith(_WSQ_START) else _FORMATS
        with Image.open(io.BytesIO(data), formats=formats) as image:
            yield image
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(
            f"The image is larger than the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Crop it or scale it down."
        ) from None
    except UnidentifiedImageError:
        raise InputError(
            "The file is not an image that can be read, or its start is damaged. "
            "Use TIFF, PNG, BMP, JPEG, PGM, GIF, JPEG 2000, WebP or WSQ."
        ) from None
    except Exception as error:  # Pillow's decoders raise almost anything on broken data.
        raise InputError(
            f"The image is truncated or damaged ({error}). Copy or export it again."
        ) from None


def _wsq_format() -> tuple[str, ...]:
    try:
        import wsq  # noqa: F401  (registers itself with Pillow)
    except ImportError:
        raise InputError(
            "This is a WSQ file, which needs the wsq extra (lsp-explorer[wsq]). "
            "Install it with: pip install wsq"
        ) from None
    return ("WSQ",)


def _grey(image: Image.Image) -> Array:
    check_size(image.height, image.width)
    if image.format == "WSQ":
        with _wsq_lock:
            image.load()
    image = ImageOps.exif_transpose(image)  # TIFF is turned on loading and then left alone.
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):  # convert("L") would clip these.
        return _into_range(as_image(np.asarray(image)))
    if not image.has_transparency_data:
        lightness = image.getchannel("L") if image.mode == "LAB" else image.convert("L")
        return as_image(np.asarray(lightness))
    bands = image.convert("RGBA").convert("LA").split()
    grey, alpha = (as_image(np.asarray(band)) for band in bands)
    on_white = 1 - alpha * (1 - grey)
    # White ridges on a clear ground vanish on white paper; then the opacity is the ink.
    vanishes = np.ptp(on_white) <= _LEAST_CONTRAST and np.ptp(alpha) > 0
    return 1 - alpha if vanishes else on_white


def _into_range(pixels: Array) -> Array:
    low, high = min(pixels.min(), 0), max(pixels.max(), 1)
    return pixels if (low, high) == (0, 1) else (pixels - low) / (high - low)


def to_pillow(pixels: Array) -> Image.Image:
    """An 8-bit picture of grey, RGB or RGBA values in `[0, 1]`."""
    return Image.fromarray((np.clip(pixels, 0, 1) * 255 + 0.5).astype(np.uint8))


def png_bytes(image: Image.Image, description: str = "", level: int = 6) -> bytes:
    """A PNG file; `level` trades time for size, from 1 to 9."""
    file, info = io.BytesIO(), PngImagePlugin.PngInfo()
    if description:
        info.add_text("Description", description)
    image.save(file, "PNG", pnginfo=info, compress_level=level)
    return file.getvalue()
