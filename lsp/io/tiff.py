"""TIFF files, through tifffile, which knows their many layouts and number types."""

import io
import logging
import math
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, RESUNIT, TiffPage

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.pixels import MAX_PIXELS, check_size
from lsp.io.rasters import Entry, Raster, broken_entry, decode_image, square_dpi, upright

_COLOUR_CHANNELS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
}
_MAX_VALUES = 4 * MAX_PIXELS

# What it would log about a damaged file reaches the user as an InputError.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def tiff_entries(data: bytes, *, channels: bool = False) -> list[Entry]:
    """The pages of a TIFF file, without its thumbnails and masks.

    With `channels`, an image keeps those that are no colours, even if each has a page of its own.
    """
    pages: list[TiffPage] = []
    damage = []
    try:
        for page in _pages(data):
            pages.append(page)
    except Exception as error:
        damage = [broken_entry(error)]
    full_size = [page for page in pages if not (page.is_reduced or page.is_mask)]
    if not (full_size or damage):  # The file is a preview, and says so.
        full_size = pages[:1]
    images = _by_channel(full_size) if channels and not damage else [[page] for page in full_size]
    entries = [
        Entry(
            f"page {number}",
            partial(_decode_channels, own, data)
            if own[1:]
            else partial(_decode, own[0], data, channels),
            sum(map(_count_pixels, own)),
        )
        for number, own in enumerate(images, 1)
    ]
    return entries + damage


def _by_channel(pages: list[TiffPage]) -> list[list[TiffPage]]:
    """The pages of each image. ImageJ and OME files say along which axis the channels lie."""
    series = pages[0].parent.series[0] if pages[1:] else None
    axes = series.axes.partition("Y")[0] if series else ""
    if not series or "C" not in axes or math.prod(series.shape[: len(axes)]) != len(pages):
        return [[page] for page in pages]
    numbers = np.arange(len(pages)).reshape(series.shape[: len(axes)])
    numbers = np.moveaxis(numbers, axes.index("C"), -1)
    return [[pages[k] for k in own] for own in numbers.reshape(-1, numbers.shape[-1])]


def _decode_channels(pages: list[TiffPage], data: bytes) -> Raster:
    rasters = [_decode(page, data) for page in pages]
    values = np.dstack([raster.values for raster in rasters])
    return Raster(values, white=rasters[0].white, separate=True, dpi=rasters[0].dpi)


def _count_pixels(page: TiffPage) -> int:
    sides = page.imagelength, page.imagewidth
    return math.prod(sides) if all(isinstance(side, int) for side in sides) else 0


def _pages(data: bytes) -> Iterator[TiffPage]:
    file = tifffile.TiffFile(io.BytesIO(data))
    last, offsets = None, set()
    for frame in file.pages:
        if frame.offset in offsets:  # The pages form a ring, which tifffile would follow for ever.
            return
        offsets.add(frame.offset)
        yield (last := frame.aspage())
        if last.is_reduced:  # Cameras list a thumbnail, and put the picture itself under it.
            yield from (below.aspage() for below in last.pages or ())
    # Where a page points to one that is not there, tifffile stops without an error.
    if last is None or _has_successor(last, data):
        raise ValueError("a page is missing")


def _has_successor(page: TiffPage, data: bytes) -> bool:
    layout = page.parent.tiff
    (n_tags,) = struct.unpack_from(layout.tagnoformat, data, page.offset)
    pointer = page.offset + layout.tagnosize + n_tags * layout.tagsize
    return any(data[pointer : pointer + layout.offsetsize])


def _decode(page: TiffPage, data: bytes, channels: bool = False) -> Raster:
    check_size(page.imagelength, page.imagewidth)
    if _needs_libtiff(page):
        if page.is_subifd:
            raise InputError("This is a camera's raw file or the like. Export it as TIFF or PNG.")
        return decode_image(data, page=page.index)
    if page.imagedepth > 1 or max(page.size, math.prod(page.chunks)) > _MAX_VALUES:
        raise InputError("The TIFF holds a volume. Save each slice as a page or a file.")
    ends = np.add(page.dataoffsets, page.databytecounts)
    if len(ends) < math.prod(page.chunked) or ends.max() > len(data):
        raise ValueError("some of its pixels are missing")  # tifffile would fill them with zeros.
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # (planes, H, W, interleaved)
    samples = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)
    pictured = _colour_and_alpha(samples, page)
    separate = channels and pictured.shape[2] < samples.shape[2]
    values = upright(samples if separate else pictured, page.tags.valueof("Orientation", 1))
    if values.shape[2] == 1:
        values = values[..., 0]
    has_unit = page.resolutionunit != RESUNIT.NONE
    dpi = square_dpi(*page.get_resolution(RESUNIT.INCH)) if has_unit else None
    if page.photometric == PHOTOMETRIC.PALETTE:
        return replace(_with_palette(values, page), dpi=dpi)
    unusual_depth = values.dtype.kind == "u" and page.bitspersample in range(2, 16)
    return Raster(
        values,
        white=2**page.bitspersample - 1 if unusual_depth and page.bitspersample != 8 else None,
        negative=page.photometric == PHOTOMETRIC.MINISWHITE and not separate,
        separate=separate,
        dpi=dpi,
    )


def _needs_libtiff(page: TiffPage) -> bool:
    """Pillow's libtiff converts CMYK, Lab and YCbCr, and knows fax and older compressions."""
    return (
        page.photometric not in _COLOUR_CHANNELS
        or (page.photometric == PHOTOMETRIC.PALETTE and page.samplesperpixel > 1)
        or page.compression not in tifffile.TIFF.DECOMPRESSORS
        or page.compression == COMPRESSION.OJPEG
        or (page.bitspersample == 1 and page.compression != COMPRESSION.NONE)
    )


def _colour_and_alpha(samples: Array, page: TiffPage) -> Array:
    """Drop the channels that are neither, and undo a multiplication of the colours by alpha."""
    n_colours = _COLOUR_CHANNELS[PHOTOMETRIC(page.photometric)]
    if samples.shape[2] < n_colours:
        raise ValueError("a colour channel is missing")
    colours, alpha = samples[..., :n_colours], samples[..., n_colours : n_colours + 1]
    meaning = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNASSALPHA
    if not alpha.size or meaning == EXTRASAMPLE.UNSPECIFIED:
        return colours
    if meaning == EXTRASAMPLE.ASSOCALPHA:
        opaque = np.iinfo(alpha.dtype).max if alpha.dtype.kind in "iu" else 1
        restored = colours * (opaque / np.where(alpha > 0, alpha, opaque))
        colours = np.minimum(restored, opaque).astype(colours.dtype)
    return np.dstack([colours, alpha])


def _with_palette(values: Array, page: TiffPage) -> Raster:
    palette = np.asarray(page.colormap).T
    # The standard asks for 16 bits a colour, but some programs write 8.
    palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
    return Raster(values.astype(np.uint8) if values.dtype == bool else values, palette=palette)
