"""ANSI/NIST-ITL and ISO 19794-4, on files that are built here from the standards' layouts."""

import struct
import sys
from contextlib import suppress

import imagecodecs
import numpy as np
import pytest
import wsq  # noqa: F401  (lets Pillow write WSQ)
from hypothesis import given
from PIL import Image

import lsp
from tests.helpers import encode, pages_in, stripes
from tests.io.test_properties import mangled

HEIGHT, WIDTH = 120, 100
FIRST, SECOND = (np.rint(255 * stripes(a, (HEIGHT, WIDTH))).astype(np.uint8) for a in (30, 100))
FS, GS, RS, US = b"\x1c", b"\x1d", b"\x1e", b"\x1f"
# Each compression, and its code in a type 4 record, a tagged one, and ISO's of 2005 and 2011.
CODES = {
    "plain": (0, b"NONE", 0, 0),
    "WSQ": (1, b"WSQ20", 2, 2),
    "JPEG": (2, b"JPEGB", 3, 3),
    "JPEG2000": (5, b"JP2L", 4, 5),
    "PNG": (6, b"PNG", 5, 6),
}


def packed(values, kind):
    if kind == "plain":
        return values.tobytes()
    return encode(Image.fromarray(values), kind, **({"quality": 95} if kind == "JPEG" else {}))


def tagged(kind, fields):
    body = b"".join(GS + b"%d.%03d:%s" % (kind, tag, value) for tag, value in fields.items()) + FS
    start = b"%d.001:" % kind
    return start + b"%07d" % (len(start) + 7 + len(body)) + body


def nist(*records):
    listed = [b"1" + US + b"%d" % len(records)]
    listed += [b"%d" % kind + US + b"1" for kind, _ in records]
    header = tagged(1, {2: b"0500", 3: RS.join(listed), 4: b"CAR"})
    return header + b"".join(data for _, data in records)


def type_4(position, data, kind="plain"):
    fingers = bytes([position]) + b"\xff" * 5
    layout = ">IBB6sBHHB"
    return 4, struct.pack(
        layout, 18 + len(data), 1, 0, fingers, 0, WIDTH, HEIGHT, CODES[kind][0]
    ) + data


def type_14(position, data, kind="plain", bits=8, record=14):
    size = {6: b"%d" % WIDTH, 7: b"%d" % HEIGHT}
    about = {11: CODES[kind][1], 12: b"%d" % bits, 13: b"%d" % position, 999: data}
    return record, tagged(record, {2: b"1", 3: b"0"} | size | about)


def iso_2005(fingers, kind="plain", bits=8, product=b""):
    body = b"".join(
        struct.pack(">IBBBBBHHB", 14 + len(data), position, 1, 1, 80, 0, WIDTH, HEIGHT, 0) + data
        for position, data in fingers
    )
    about = struct.pack(">HHBB4HBBH", 0, 31, len(fingers), 1, *[500] * 4, bits, CODES[kind][2], 0)
    total = 32 + len(product) + len(body)
    return b"FIR\x00010\x00" + total.to_bytes(6) + product + about + body


def iso_2011(fingers, kind="plain", bits=8):
    body = b""
    for position, data in fingers:
        blocks = bytes(14) + b"\x02" + bytes(10) + b"\x01" + bytes(3)  # Qualities, a certificate.
        about = position, 0, 1, *[500] * 4, bits, CODES[kind][3], 0, WIDTH, HEIGHT, len(data)
        rest = blocks + struct.pack(">BBB4HBBBHHI", *about) + data + b"extended"
        body += struct.pack(">I", 4 + len(rest)) + rest
    return b"FIR\x00020\x00" + struct.pack(">IH?B", 16 + len(body), len(fingers), True, 2) + body


CONTAINERS = {
    "type 4": lambda fingers, kind: nist(*(type_4(*finger, kind) for finger in fingers)),
    "type 13": lambda fingers, kind: nist(*(type_14(*f, kind, record=13) for f in fingers)),
    "type 14": lambda fingers, kind: nist(*(type_14(*finger, kind) for finger in fingers)),
    "ISO 2005": iso_2005,
    "INCITS 381": lambda fingers, kind: iso_2005(fingers, kind, product=b"\0\x2a\0\1"),
    "ISO 2011": iso_2011,
}


def two_fingers(container, kind="plain"):
    return CONTAINERS[container]([(1, packed(FIRST, kind)), (7, packed(SECOND, kind))], kind)


@pytest.mark.parametrize("kind", CODES)
@pytest.mark.parametrize("container", CONTAINERS)
def test_each_finger_image_is_one_picture(container, kind):
    found = list(pages_in(two_fingers(container, kind)))
    assert [picture.part for picture in found] == ["right thumb", "left index finger"]
    for picture, values in zip(found, (FIRST, SECOND), strict=True):
        error = np.abs(picture.pixels - values / 255).mean()
        assert error < (0.05 if kind in ("WSQ", "JPEG") else 1e-6)


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_truncated_container_gives_what_is_whole_and_says_so(container):
    pictures = pages_in(two_fingers(container)[:-500])
    np.testing.assert_allclose(next(pictures).pixels, FIRST / 255, atol=1e-6)
    with pytest.raises(lsp.InputError, match="truncated or damaged"):
        next(pictures)


@pytest.mark.parametrize(
    ("bits", "data", "wanted"),
    [
        (16, (FIRST.astype(int) * 256).astype(">u2").tobytes(), FIRST / 255 * (65280 / 65535)),
        (10, (FIRST.astype(int) * 4).astype(">u2").tobytes(), FIRST / 255 * (1020 / 1023)),
        (24, np.dstack([FIRST] * 3).tobytes(), FIRST / 255),
        (4, ((FIRST[:, ::2] & 0xF0) | (FIRST[:, 1::2] >> 4)).tobytes(), (FIRST >> 4) / 15),
        (1, np.packbits(FIRST > 127).tobytes(), FIRST > 127),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_plain_pixels_of_any_depth(bits, data, wanted):
    for file in (nist(type_14(1, data, bits=bits)), iso_2011([(1, data)], bits=bits)):
        np.testing.assert_allclose(lsp.read_image(file), wanted, atol=1e-6)


def test_other_records_are_passed_over_and_repeated_fingers_numbered():
    face = 10, tagged(10, {2: b"1", 3: b"FACE", 999: packed(SECOND, "JPEG")})
    amputated = 14, tagged(14, {2: b"1", 13: b"3", 18: b"3" + US + b"XX"})
    text = 2, tagged(2, {2: b"1", 18: "MÜLLER".encode()})
    thumb = FIRST.tobytes()
    data = nist(text, type_4(1, thumb), face, amputated, type_14(1, thumb), type_14(0, thumb))
    assert [item.part for item in pages_in(data)] == [
        "right thumb 1",
        "right thumb 2",
        "image",
    ]
    with pytest.warns(UserWarning, match="3 finger images; the first"):
        lsp.read_image(data)
    with pytest.raises(lsp.InputError, match="no image of ridges, only type 10, face"):
        lsp.read_image(nist(text, face))
    with pytest.raises(lsp.InputError, match="no finger image"):
        lsp.read_image(nist(text, amputated))


def test_a_record_that_is_not_read_is_named_and_leaves_the_print_its_name(tmp_path):
    voice = 11, tagged(11, {2: b"1", 999: bytes(range(256))})
    (tmp_path / "a.an2").write_bytes(nist(voice, type_4(1, FIRST.tobytes())))
    with pytest.warns(UserWarning, match=r"other than ridges: a.an2 \(type 11, voice\)"):
        assert list(lsp.read_prints(tmp_path)) == ["a.an2"]


def with_fields(more, kind=14, data=None):
    size = {6: b"%d" % WIDTH, 7: b"%d" % HEIGHT, 11: b"NONE"}
    return kind, tagged(kind, size | more | {999: data or FIRST.tobytes()})


AWKWARD = {
    "a comment like a tag": with_fields({20: b"see 14.999: and 999: there"}),
    "a repeated field": with_fields({20: b"once" + GS + b"14.020:twice"}),
    "a palm": with_fields({13: b"21"}, kind=15),
    "a latent of type 7": (7, type_4(0, FIRST.tobytes())[1]),
    "lossless JPEG": with_fields({11: b"JPEGL"}, data=imagecodecs.ljpeg_encode(FIRST)),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_records_give_their_image(kind):
    assert np.array_equal(lsp.read_image(nist(AWKWARD[kind])), FIRST / np.float32(255))


def test_a_record_that_lacks_a_field_spares_those_after_it():
    pages = pages_in(nist((14, tagged(14, {999: b"?"})), type_4(2, FIRST.tobytes())))
    assert next(pages).part == "right index finger"
    with pytest.raises(lsp.InputError, match="Not read: a record of type 14"):
        next(pages)


def test_pixels_that_are_not_square_are_made_so():
    every_second_row = stripes(30, (2 * HEIGHT, WIDTH), period=16)[::2]
    data = (255 * every_second_row).astype(np.uint8).tobytes()
    image = lsp.read_image(nist(with_fields({9: b"500", 10: b"250"}, data=data)))
    assert image.shape == (2 * HEIGHT, WIDTH)
    assert np.degrees(np.median(lsp.sobel_orientation(image))) == pytest.approx(30, abs=2)


def test_an_image_that_cannot_be_read_does_not_hide_the_others(monkeypatch, tmp_path):
    records = type_4(1, packed(FIRST, "WSQ"), "WSQ"), type_4(2, FIRST.tobytes())
    (tmp_path / "card.eft").write_bytes(nist(*records))
    monkeypatch.setitem(sys.modules, "wsq", None)
    with pytest.warns(UserWarning, match=r"Not read: right thumb\..*lsp-explorer\[wsq\]"):
        assert list(lsp.read_prints(tmp_path)) == ["card.eft (right index finger)"]


@pytest.mark.filterwarnings("ignore")
@given(mangled(*(two_fingers(container, "PNG") for container in CONTAINERS)))
def test_a_mangled_container_gives_pictures_or_an_input_error(data):
    with suppress(lsp.InputError):
        for picture in pages_in(data):
            assert 0 <= picture.pixels.min() <= picture.pixels.max() <= 1


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("type-4-slaps.an2", [(1000, 1608), (1000, 412), (1000, 392), (1000, 1572)]),
        ("type-13-tip-eji-wsq.an2", [(370, 344), (1426, 678), *[(1460, 399)] * 3]),
        ("type-7-latent.an2", [(768, 800)]),
        ("lossless-jpeg.an2", [(512, 288)]),
        ("../faults/palm-record.an2", [(200, 200)]),
        ("../faults/repeated-text-field.an2", [(200, 200)]),
        ("twofingers.fir", [(250, 250)] * 2),
    ],
)
def test_the_containers_of_the_data_folder(data_dir, name, shapes):
    prints = lsp.read_prints(data_dir / "formats" / name)
    assert [item.image.shape for item in prints.values()] == shapes


@pytest.mark.real_data
def test_a_slap_has_the_pixels_that_another_decoder_finds(data_dir):
    slap = next(pages_in((data_dir / "formats" / "type-4-slaps.an2").read_bytes()))
    wanted = lsp.read_image(data_dir / "formats" / "slap.png")
    np.testing.assert_allclose(slap.pixels, wanted, atol=1.01 / 255)
