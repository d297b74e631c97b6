import sys

import numpy as np
import pytest
from PIL import Image

import lsp
from tests.helpers import encode, iou, rmsd


def rgba(colour, alpha):
    return Image.fromarray(np.rint(255 * np.dstack([*colour, alpha])).astype(np.uint8))


def grey(x):
    return Image.fromarray(np.rint(255 * x).astype(np.uint8))


def turned(x, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encode(np.rot90(x), kind, exif=exif)


def deep(x, white, dtype, kind):
    return encode(Image.fromarray((x * white).astype(dtype)), kind)


FILES = {
    "16-bit PNG": lambda x: deep(x, 65535, np.uint16, "PNG"),
    "16-bit TIFF": lambda x: deep(x, 65535, np.uint16, "TIFF"),
    "big-endian TIFF": lambda x: deep(x, 65535, ">u2", "TIFF"),
    "16-bit PGM": lambda x: deep(x, 65535, np.uint16, "PPM"),
    "12 bits in 16": lambda x: deep(x, 4095, np.uint16, "PNG"),
    "float TIFF to 1": lambda x: deep(x, 1, np.float32, "TIFF"),
    "float TIFF to 255": lambda x: deep(x, 255, np.float32, "TIFF"),
    "1-bit": lambda x: encode(Image.fromarray(x > 0.65), "TIFF", compression="group4"),
    "palette": lambda x: encode(grey(x).convert("RGB").quantize(64), "TIFF"),
    "LZW": lambda x: encode(x, "TIFF", compression="tiff_lzw"),
    **{k: lambda x, k=k: encode(x, k) for k in ("GIF", "BMP", "PPM", "JPEG", "JPEG2000", "WEBP")},
    "CMYK": lambda x: encode(grey(x).convert("CMYK"), "JPEG"),
    "ridges in alpha": lambda x: encode(rgba([0 * x] * 3, 1 - x)),
    "white ridges in alpha": lambda x: encode(rgba([0 * x + 1] * 3, 1 - x)),
    "clear background": lambda x: encode(rgba([x * (x < 0.93)] * 3, x < 0.93)),
    **{f"EXIF {k}": lambda x, k=k: turned(x, k) for k in ("JPEG", "PNG", "TIFF", "WEBP")},
    "inverted": lambda x: encode(1 - x),
    "faint": lambda x: encode(0.85 + 0.08 * x),
    "blue ink": lambda x: encode(np.dstack([x, 0.2 + 0.8 * x, 0.9 + 0.1 * x])),
    "meaningless dpi": lambda x: encode(x, "TIFF", dpi=(1, 9600)),
}


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_of_file_gives_the_clean_prints_field(default_model, samples, kind):
    clean = default_model.predict(samples[1].image)
    image = lsp.read_image(FILES[kind](samples[1].image))
    assert image.dtype == np.float32
    assert 0 <= image.min() < image.max() <= 1
    field = default_model.predict(image)
    assert rmsd(field.angle, clean.angle, clean.mask & field.mask) < 3
    assert iou(field.mask, clean.mask) > 0.95


@pytest.mark.parametrize("kind", [k for k in FILES if "16" in k or "TIFF" in k or k == "LZW"])
def test_deep_files_keep_their_grey_levels(samples, kind):
    image = samples[0].image
    np.testing.assert_allclose(lsp.read_image(FILES[kind](image)), image, atol=1e-3)


def test_the_content_decides_and_not_the_extension(samples, tmp_path):
    path = tmp_path / "отпечаток 1.JPG"
    path.write_bytes(encode(samples[0].image))
    np.testing.assert_array_equal(lsp.read_image(path), samples[0].image)


def test_a_multi_page_tiff_says_which_page_was_taken(samples):
    data = encode(samples[0].image, "TIFF", save_all=True, append_images=[grey(samples[1].image)])
    with pytest.warns(UserWarning, match="2 pages; the first"):
        np.testing.assert_array_equal(lsp.read_image(data), samples[0].image)


def test_wsq_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "wsq", None)
    with pytest.raises(lsp.InputError, match=r"lsp-explorer\[wsq\]"):
        lsp.read_image(b"\xff\xa0\xff\xa8" + bytes(50))


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP", "JPEG", "PPM", "GIF", "JPEG2000", "WEBP"])
def test_a_truncated_file_is_refused(samples, kind):
    data = encode(samples[0].image, kind)
    with pytest.raises(lsp.InputError, match="damaged"):
        lsp.read_image(data[: len(data) // 2])
