"""Image files as people have them, read into arrays. The content decides the format."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image, PngImagePlugin

from lsp.core import machine
from lsp.core.arrays import Array
from lsp.core.threads import bands
from lsp.errors import InputError
from lsp.io.containers import container_entries, is_container
from lsp.io.files import Source, damage_reported, read_bytes
from lsp.io.pixels import MAX_PIXELS, without_no_data
from lsp.io.rasters import Entry, PassedOver, Raster, count_pixels, decode_image

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BYTES_TO_DECODE_A_PIXEL = 11
_NOT_PRINTS = PassedOver("Not read, as they are records of something other than ridges")


def read_image(source: Source, *, colour: bool = False) -> Array:
    """Read an image file as pixels. Its content decides the format, not its name.

    Args:
        source: a path, bytes or a binary file: TIFF, PNG, BMP, JPEG, PGM, GIF, JPEG 2000, WebP,
            AVIF, ANSI/NIST-ITL or ISO 19794-4, and WSQ or HEIC with the `wsq` or `heic` extra.
            Of several pages or finger images it takes the first, with a warning.
        colour: whether to keep the colours of an image that has any.

    Returns:
        `(H, W)` float32 in `[0, 1]`, where white is 1, or `(H, W, 3)` if colours are kept.

    Raises:
        InputError: if the file is missing, damaged, not an image, or over 64 megapixels.

    >>> import lsp
    >>> lsp.read_image(b"P2 2 1 255 0 255")  # A PGM file of a black and a white pixel.
    array([[0., 1.]], dtype=float32)
    """
    data = read_bytes(source)
    entries, _ = _entries(data)
    with _decoding():
        pixels = _decoded(entries[0]).pixels(colour=colour)
    if len(entries) > 1:
        parts = "finger images" if is_container(data) else "pages"
        warnings.warn(f"The file has {len(entries)} {parts}; the first was taken.", stacklevel=2)
    return pixels


def read_rasters(
    data: bytes, *, channels: bool = False
) -> Iterator[tuple[Raster | PassedOver, str]]:
    """Every image in a file. Those that cannot be read are named in an error after the others.

    In a file of several, each comes with its part: "page 2", "left thumb" or the like. With
    `channels`, a TIFF keeps those that are no colours.
    """
    entries, others = _entries(read_bytes(data), channels=channels)
    for part in others:
        yield _NOT_PRINTS, part
    several = len(entries) > 1
    unread = defaultdict(list)
    for entry in entries:
        try:
            with _decoding():
                raster = _decoded(entry)
        except InputError as error:
            if not several:
                raise
            unread[str(error)].append(entry.part)
        else:
            yield raster, entry.part if several else ""
    if unread:
        lines = (f"Not read: {', '.join(parts)}. {cause}" for cause, parts in unread.items())
        raise InputError(" ".join(lines))


def declared_pixels(data: bytes) -> int:
    """The size of all the images in a file together, from their headers alone."""
    with suppress(InputError):
        sizes = [entry.n_pixels for entry in _entries(data)[0]]
        return sum(size for size in sizes if size <= MAX_PIXELS)
    return 0


def _entries(data: bytes, *, channels: bool = False) -> tuple[list[Entry], list[str]]:
    """A file's images, and the names of its records that hold something else."""
    with _decoding():
        if data.startswith(_TIFF_STARTS):
            from lsp.io.tiff import tiff_entries  # Slow to import, and the samples are PNG files.

            return tiff_entries(data, channels=channels), []
        if is_container(data):
            return container_entries(data)
    return [Entry("", partial(decode_image, data), count_pixels(data))], []


def _decoded(entry: Entry) -> Raster:
    with machine.reserve(_BYTES_TO_DECODE_A_PIXEL * min(entry.n_pixels, MAX_PIXELS)):
        raster = entry.decode()
    return replace(raster, values=without_no_data(raster.values))


def _decoding() -> AbstractContextManager[None]:
    return damage_reported("The image is truncated or damaged", "Copy or export it again.")


def to_pillow(pixels: Array) -> Image.Image:
    """An 8-bit picture of grey, RGB or RGBA values in `[0, 1]`."""
    levels = np.empty(pixels.shape, np.uint8)
    for rows in bands(pixels.shape):
        levels[rows] = np.clip(pixels[rows], 0, 1) * 255 + 0.5
    return Image.fromarray(levels)


def png_bytes(
    image: Image.Image, description: str = "", level: int = 6, *, dpi: float | None = None
) -> bytes:
    """A PNG file; `level` trades time for size, from 1 to 9."""
    file, info = io.BytesIO(), PngImagePlugin.PngInfo()
    if description:
        info.add_text("Description", description)
    image.save(file, "PNG", pnginfo=info, compress_level=level, dpi=dpi and (dpi, dpi))
    return file.getvalue()


def exact_image_file(pixels: Array) -> tuple[str, bytes]:
    """The extension and the contents of a file that gives these pixels back exactly."""
    if pixels.shape[2:] in ((), (3,)):
        picture = to_pillow(pixels)
        if np.array_equal(np.asarray(picture) / np.float32(255), pixels):
            return ".png", png_bytes(picture, level=1)
    import tifffile  # Slow to import, and seldom needed.

    file = io.BytesIO()
    kind = "rgb" if pixels.shape[2:] == (3,) else "minisblack"
    tifffile.imwrite(
        file, pixels, photometric=kind, planarconfig="contig" if pixels.ndim == 3 else None
    )
    return ".tif", file.getvalue()
