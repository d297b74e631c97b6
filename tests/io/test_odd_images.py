"""Valid files that a plain reader gets wrong."""

import io
import sys
import zipfile

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps

import lsp
from lsp.io import rasters
from lsp.io.archives import zip_bytes, zip_members
from lsp.io.files import read_npy
from lsp.io.images import read_rasters
from lsp.io.pixels import as_channels
from lsp.io.rasters import upright
from tests.helpers import encode, npy, pages_in, stripes

GREY = np.rint(20 + 220 * stripes(30, (48, 64)) * np.linspace(0.5, 1, 64)).astype(np.uint8)
CLEAN = GREY / 255
DEEP = GREY.astype(np.uint16) * 257
RGB = np.dstack([GREY, GREY // 2, 255 - GREY])
OPAQUE = np.full_like(DEEP, 65535)


def thrice(values):
    return np.dstack([values] * 3)


def tiff(*pages, byteorder=None, bigtiff=False, **options):
    """A TIFF of arrays, or of arrays with options of their own."""
    file = io.BytesIO()
    with tifffile.TiffWriter(file, byteorder=byteorder, bigtiff=bigtiff) as writer:
        for page in pages:
            values, own = page if isinstance(page, tuple) else (page, {})
            writer.write(values, metadata=None, **options | own)
    return file.getvalue()


def heic(values):
    file = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(values)).save(file, quality=100, chroma=444)
    return file.getvalue()


THUMBNAIL = GREY[::4, ::4]
INK = 255 - GREY
FILES = {
    "8 bits in RGB16": lambda: tiff(thrice(GREY).astype(np.uint16)),
    "RGB16 with LZW": lambda: tiff(thrice(DEEP), compression="lzw", predictor=True),
    "planar RGB16": lambda: tiff(np.stack([DEEP] * 3), photometric="rgb", planarconfig="separate"),
    "big-endian float": lambda: tiff(CLEAN.astype("f4"), byteorder=">", compression="zlib"),
    "big-endian int16": lambda: tiff(GREY.astype("i2"), byteorder=">", compression="zlib"),
    "float16": lambda: tiff(CLEAN.astype("f2")),
    "float64": lambda: tiff(CLEAN, compression="zlib", predictor=True),
    "float RGB": lambda: tiff(thrice(CLEAN), photometric="rgb"),
    "12 packed bits": lambda: tiff(DEEP >> 4, bitspersample=12),
    "white is zero, 8": lambda: tiff(INK, photometric="miniswhite"),
    "white is zero, 16": lambda: tiff(~DEEP, photometric="miniswhite"),
    "thumbnail first": lambda: tiff((THUMBNAIL, {"subfiletype": 1}), GREY),
    "thumbnail last": lambda: tiff(GREY, (THUMBNAIL, {"subfiletype": 1})),
    "under its thumbnail": lambda: tiff((THUMBNAIL, {"subfiletype": 1, "subifds": 1}), GREY),
    "tiled BigTIFF": lambda: tiff(GREY, bigtiff=True, tile=(32, 32), compression="zstd"),
    "grey and alpha": lambda: tiff(
        np.dstack([DEEP, OPAQUE]), photometric="minisblack", extrasamples=["unassalpha"]
    ),
    "a spare channel": lambda: tiff(
        np.dstack([thrice(GREY), INK]), photometric="rgb", extrasamples=["unspecified"]
    ),
    "CMYK": lambda: encode(Image.fromarray(GREY).convert("CMYK"), "TIFF"),
    "8 bits in an RGB16 PNG": lambda: imagecodecs.png_encode(thrice(GREY).astype(np.uint16)),
    "12 bits in an RGBA16 PNG": lambda: imagecodecs.png_encode(
        np.dstack([thrice(DEEP >> 4), OPAQUE])
    ),
    "12 bits in an RGB16 JPEG 2000": lambda: imagecodecs.jpeg2k_encode(thrice(DEEP >> 4), level=0),
    "an empty alpha": lambda: encode(Image.fromarray(np.dstack([thrice(GREY), 0 * GREY]))),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", FILES)
def test_an_odd_file_gives_the_clean_picture(kind):
    data = bytes(FILES[kind]())
    for colour in (False, True):
        image = lsp.read_image(data, colour=colour)
        assert image.dtype == np.float32
        np.testing.assert_allclose(image, CLEAN, atol=1e-3)


@pytest.mark.parametrize("save", [heic, lambda x: encode(Image.fromarray(x), "AVIF", quality=100)])
def test_phones_images(save):
    data = save(thrice(GREY))
    np.testing.assert_allclose(lsp.read_image(data), CLEAN, atol=0.03)
    with pytest.raises(lsp.InputError, match="damaged"):
        lsp.read_image(data[:-200])


def test_heic_without_the_extra_names_it(monkeypatch):
    data = heic(thrice(GREY))
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(lsp.InputError, match=r"lsp-explorer\[heic\]"):
        lsp.read_image(data)


@pytest.mark.real_data
@pytest.mark.filterwarnings("error")
def test_the_odd_files_of_the_data_folder(data_dir):
    clean = lsp.read_image(data_dir / "odd" / "clean.png")
    paths = sorted((data_dir / "odd").iterdir())
    assert len(paths) == 11
    for path in paths:
        brightness = 100 * 255 / 32767 if "int16" in path.name else 1  # It holds 100 times 8 bits.
        tolerance = 0.03 if "phone" in path.name else 1e-6
        image = lsp.read_image(path)
        np.testing.assert_allclose(image, brightness * clean, atol=tolerance, err_msg=path.name)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_turning_agrees_with_pillow(orientation):
    image = Image.fromarray(GREY)
    image.getexif()[0x0112] = orientation
    wanted = np.asarray(ImageOps.exif_transpose(image))
    np.testing.assert_array_equal(upright(GREY, orientation), wanted)
    data = tiff(DEEP, extratags=[(0x0112, "H", 1, orientation)])
    np.testing.assert_allclose(lsp.read_image(data), wanted / 255, atol=1e-6)


@pytest.mark.parametrize("mode", ["RGB", "P"])
@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP"])
def test_colours_are_kept_on_request(kind, mode):
    image = Image.fromarray(RGB).convert(mode)
    data = encode(image, kind)
    colours, grey = (np.asarray(image.convert(to)) / 255 for to in ("RGB", "L"))
    np.testing.assert_allclose(lsp.read_image(data, colour=True), colours, atol=1e-6)
    np.testing.assert_allclose(lsp.read_image(data), grey, atol=1e-6)
    ((raster, _),) = read_rasters(data)
    np.testing.assert_array_equal(raster.values, np.asarray(image))


def test_colours_multiplied_by_alpha_go_on_white_like_the_others():
    alpha = np.full_like(GREY, 51)
    multiplied = np.dstack([np.rint(RGB / 5).astype(np.uint8), alpha])
    data = tiff(multiplied, photometric="rgb", extrasamples=["assocalpha"])
    wanted = as_channels(np.dstack([RGB, alpha]))
    np.testing.assert_allclose(wanted, 0.8 + 0.2 * RGB / 255, atol=1e-6)
    np.testing.assert_allclose(lsp.read_image(data, colour=True), wanted, atol=0.005)


def test_pages_are_numbered_without_their_thumbnails():
    small = THUMBNAIL, {"subfiletype": 1}
    found = list(pages_in(tiff(small, GREY, small, CLEAN.T)))
    assert [picture.part for picture in found] == ["page 1", "page 2"]
    np.testing.assert_allclose(found[1].pixels, CLEAN.T, atol=1e-6)


@pytest.mark.parametrize("lost", [1, GREY.size + 100, GREY.size + 300])
def test_no_page_is_lost_silently(lost):
    pictures = pages_in(tiff(GREY, GREY, GREY)[:-lost])
    np.testing.assert_allclose(next(pictures).pixels, CLEAN, atol=1e-6)
    with pytest.raises(lsp.InputError, match=r"Not read: .* truncated"):
        list(pictures)


def test_a_page_that_points_to_itself_is_read_once():
    data = bytearray(tiff(GREY))
    pointer = tifffile.TiffFile(io.BytesIO(data)).pages.next_page_offset
    data[pointer : pointer + 4] = data[4:8]
    assert len(list(pages_in(data))) == 1


def test_a_raw_photograph_is_not_taken_for_its_thumbnail():
    data = tiff((THUMBNAIL, {"subfiletype": 1, "subifds": 1}), (DEEP, {"photometric": "cfa"}))
    with pytest.raises(lsp.InputError, match="raw file"):
        lsp.read_image(data)


def zip_with_raw_name(name):
    stand_in = b"#" * len(name)
    return zip_bytes([(stand_in.decode(), b"pixels")]).replace(stand_in, name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("指紋表.bmp", "shift_jis"),
        ("ソ/表", "shift_jis"),
        ("功.png", "big5"),
        ("set\\表.tif", "cp932"),
        ("乗.png", "gbk"),
        ("Größe\\ä.png", "utf-8"),
    ],
)
def test_a_zip_loses_no_image_to_the_encoding_of_its_name(name, encoding):
    ((found, read),) = zip_members(zip_with_raw_name(name.encode(encoding)))
    assert read() == b"pixels"
    assert found.count("/") == name.replace("\\", "/").count("/")


def test_the_names_that_a_zip_can_declare_are_kept():
    name = "Größe\\ä.png"
    for data in (zip_bytes([(name, b"pixels")]), zip_with_raw_name(name.encode("cp437"))):
        assert [found for found, _ in zip_members(data)] == ["Größe/ä.png"]


@pytest.mark.parametrize(
    ("owner", "step", "read"),
    [
        (rasters, "_raster", lambda: lsp.read_image(encode(CLEAN))),
        (tifffile.TiffPage, "asarray", lambda: lsp.read_image(tiff(GREY))),
        (np.lib.format, "read_array", lambda: read_npy(npy(GREY))),
        (zipfile.ZipExtFile, "read", lambda: next(zip_members(zip_with_raw_name(b"a.png")))[1]()),
    ],
)
def test_a_lack_of_memory_is_not_blamed_on_the_file(monkeypatch, owner, step, read):
    def fail(*_, **__):
        raise MemoryError

    monkeypatch.setattr(owner, step, fail)
    with pytest.raises(lsp.InputError, match=r"^There is not enough memory"):
        read()
