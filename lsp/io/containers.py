"""The two containers of finger images: ANSI/NIST-ITL transactions and ISO 19794-4 records.

Each is a row of records that start with their length, so a damaged one spares those before it.
"""

import io
import re
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.pixels import check_size
from lsp.io.rasters import Entry, Raster, broken_entry, count_pixels, decode_image, square_dpi

_NIST_START = re.compile(rb"1\.0*1:\d+\x1d")
_ISO_START = b"FIR\0"
_ISO_PLAIN = (0, 1)  # The codes for no compression, in whole bytes and in packed bits.
_FINGERS = ("thumb", "index finger", "middle finger", "ring finger", "little finger")
_POSITIONS = {  # The two standards share these codes.
    **{code: f"right {finger}" for code, finger in enumerate(_FINGERS, 1)},
    **{code: f"left {finger}" for code, finger in enumerate(_FINGERS, 6)},
    11: "plain right thumb",
    12: "plain left thumb",
    13: "right four fingers",
    14: "left four fingers",
    15: "both thumbs",
    21: "right palm",
    22: "right writer's palm",
    23: "left palm",
    24: "left writer's palm",
    25: "right lower palm",
    26: "right upper palm",
    27: "left lower palm",
    28: "left upper palm",
}
_FIELD = re.compile(rb"(\d+)\.(\d+):")
_TAGGED_START = re.compile(rb"(\d+)\.0*1:(\d+)[\x1d\x1c]")
_FIELD_END, _ITEM_END = b"\x1d", b"\x1e"
_DATA_FIELD = 999
_BINARY_BITS = {3: 8, 4: 8, 5: 1, 6: 1, 7: 8}  # Type 7 is user-defined, but mostly like type 4.
_TAGGED_RIDGES = (13, 14, 15, 16, 19)
_TEXT_ALONE = (1, 2, 9, 98)
_OTHER_TYPES = {
    7: "user-defined",
    8: "signature",
    10: "face or body mark",
    11: "voice",
    12: "dental",
    17: "iris",
    18: "DNA",
    20: "source",
    21: "context",
}
_TO_DPI = {1: 1, 2: 2.54}  # By the code for pixels per inch or per centimetre.
_MOST_STRETCH = 4  # Resolutions that differ by more are taken for a fault of the header.


class _Finger(NamedTuple):
    """A finger image and what its header says. If it is not `plain`, `data` is an image file.

    Attributes:
        resolution: across and down, in any one unit.
        to_dpi: the factor from that unit to pixels per inch, or 0 if it is not known.
    """

    position: int
    width: int
    height: int
    bits: int
    plain: bool
    data: bytes
    resolution: tuple[int, int] = (1, 1)
    to_dpi: float = 0

    def decode(self) -> Raster:
        raster = self._plain() if self.plain else decode_image(self.data)
        low, high = sorted(self.resolution)
        dpi = square_dpi(high * self.to_dpi, high * self.to_dpi)
        if not 0 < low < high <= _MOST_STRETCH * low:
            return replace(raster, dpi=dpi) if dpi and low == high else raster
        (height, width), (across, down) = raster.values.shape[:2], self.resolution
        size = round(width * high / across), round(height * high / down)
        check_size(*size[::-1])
        square = Image.fromarray(raster.pixels(colour=False)).resize(size, Image.Resampling.BICUBIC)
        return Raster(np.asarray(square).clip(0, 1), dpi=dpi)

    def _plain(self) -> Raster:
        check_size(self.height, self.width)
        is_rgb = self.bits in (24, 48)
        bits = self.bits // 3 if is_rgb else self.bits
        shape = (self.height, self.width, 3) if is_rgb else (self.height, self.width)
        values = _plain_values(self.data, count=int(np.prod(shape)), bits=bits).reshape(shape)
        return Raster(values, white=None if bits in (8, 16) else 2**bits - 1)


def is_container(data: bytes) -> bool:
    """Whether a file starts like one of the two containers."""
    return data.startswith(_ISO_START) or bool(_NIST_START.match(data))


def container_entries(data: bytes) -> tuple[list[Entry], list[str]]:
    """A container's images of ridges, each named after its finger, and the records not read."""
    fingers: list[_Finger] = []
    others: list[str] = []
    damage = []
    try:
        for found in _iso_fingers(data) if data.startswith(_ISO_START) else _nist_records(data):
            if isinstance(found, _Finger):
                fingers.append(found)
            elif isinstance(found, str):
                others.append(found)
            else:
                damage.append(found)
    except Exception as error:
        damage.append(broken_entry(error))
    if others and not (fingers or damage):
        raise InputError(f"The record holds no image of ridges, only {' and '.join(others)}.")
    if not (fingers or damage):
        raise InputError("The record holds no finger image. Export it with the images included.")
    names = [_POSITIONS.get(finger.position, "image") for finger in fingers]
    totals, seen = Counter(names), Counter[str]()
    entries = []
    for name, finger in zip(names, fingers, strict=True):
        seen[name] += 1
        part = name if totals[name] == 1 else f"{name} {seen[name]}"
        entries.append(Entry(part, finger.decode, finger.width * finger.height))
    return entries + damage, others


def _plain_values(data: bytes, *, count: int, bits: int) -> Array:
    """`count` big-endian numbers, each in whole bytes or all packed bit after bit."""
    if 1 <= bits <= 16:
        whole_bytes = 1 if bits <= 8 else 2
        if len(data) == count * whole_bytes:
            return np.frombuffer(data, f">u{whole_bytes}")
        if len(data) == (count * bits + 7) // 8:
            digits = np.unpackbits(np.frombuffer(data, np.uint8), count=count * bits)
            return digits.reshape(count, bits) @ (2 ** np.arange(bits, dtype=np.uint16)[::-1])
    raise ValueError(f"{len(data):,} bytes are not {count:,} values of {bits} bits")


def _nist_records(data: bytes) -> Iterator[_Finger | Entry | str]:
    """Each image of ridges, each damaged record, and the name of each other record with data."""
    first = _next_record(data, 0)
    _, *listed = _fields(first)[3].split(_ITEM_END)
    start = len(first)
    for kind in (int(item.split(b"\x1f")[0]) for item in listed):
        record = _next_record(data, start)
        start += len(record)
        try:
            if found := _nist_record(kind, record):
                yield found
        except (KeyError, ValueError, struct.error) as error:
            fault = ValueError(f"a field is missing or wrong: {error}")
            yield broken_entry(fault)._replace(part=f"a record of type {kind}")


def _next_record(data: bytes, start: int) -> bytes:
    tagged = _TAGGED_START.match(data, start)
    length = int(tagged[2]) if tagged else int.from_bytes(data[start : start + 4])
    if not 4 < length <= len(data) - start:
        raise ValueError("it ends too early")
    return data[start : start + length]


def _fields(record: bytes) -> dict[int, bytes]:
    """A tagged record's fields by their numbers. Of a repeated one, the first counts."""
    fields: dict[int, bytes] = {}
    start = 0
    while start < len(record):
        tag, end = _FIELD.match(record, start), record.find(_FIELD_END, start)
        if end < 0 or (tag and int(tag[2]) == _DATA_FIELD):
            end = len(record) - 1  # The record's last byte closes it.
        if tag:
            fields.setdefault(int(tag[2]), record[tag.end() : end])
        start = end + 1
    return fields


def _nist_record(kind: int, record: bytes) -> _Finger | str | None:
    if kind in _TEXT_ALONE:
        return None
    if kind in _TAGGED_RIDGES or (kind == 7 and _TAGGED_START.match(record)):
        fields = _fields(record)
        if kind != 7 or {6, 7, 11} <= fields.keys():
            # An amputated finger has a record without data.
            return _nist_tagged(fields) if fields.get(_DATA_FIELD) else None
    elif kind in _BINARY_BITS:
        finger = _nist_binary(record, bits=_BINARY_BITS[kind])
        if (
            kind != 7
            or count_pixels(finger.data)
            or len(finger.data) == finger.width * finger.height
        ):
            return finger
    return f"type {kind}" + (f", {_OTHER_TYPES[kind]}" if kind in _OTHER_TYPES else "")


def _nist_binary(record: bytes, *, bits: int) -> _Finger:
    header = struct.Struct(">6xB6xHHB")
    position, width, height, compression = header.unpack_from(record)
    data = record[header.size :]
    return _Finger(position, width, height, bits, plain=compression == 0, data=data)


def _nist_tagged(fields: dict[int, bytes]) -> _Finger:
    """A latent print may list several fingers, and is then unnamed."""

    def number(field: int, default: int) -> int:
        return int(fields[field]) if fields.get(field, b"").strip().isdigit() else default

    return _Finger(
        position=number(13, default=0),
        width=int(fields[6]),
        height=int(fields[7]),
        bits=number(12, default=8),
        plain=fields[11].strip().upper() in (b"NONE", b"0"),
        data=fields[_DATA_FIELD],
        resolution=(number(9, default=0), number(10, default=0)),
        to_dpi=_TO_DPI.get(number(8, default=0), 0),
    )


def _iso_fingers(data: bytes) -> Iterator[_Finger]:
    version = data[4:7]
    if version not in (b"010", b"020"):
        raise InputError(
            "The record is not of the 2005 or the 2011 edition of ISO 19794-4. Export it as one."
        )
    file = io.BytesIO(data[8:])
    return _iso_2005(file) if version == b"010" else _iso_2011(file)


def _take(file: io.BytesIO, layout: str) -> tuple[Any, ...]:
    """The next big-endian fields. In a layout, B, H and I are numbers, and x is a byte skipped."""
    size = struct.calcsize(f">{layout}")
    fields = file.read(size)
    if len(fields) < size:
        raise ValueError("it ends too early")
    return struct.unpack(f">{layout}", fields)


def _iso_2005(file: io.BytesIO) -> Iterator[_Finger]:
    general_header, finger_header = 32, 14
    total, across, down, bits, compression = _take(file, "2xI10xHHBB2x")
    remaining = total - general_header
    # ANSI INCITS 381 is the same record with four more bytes in its general header. Its last
    # four, where ISO has the first image's length, then hold a number that is far too large.
    start = file.tell()
    if _take(file, "I")[0] > remaining:
        file.seek(start - 4)
        across, down, bits, compression = _take(file, "HHBB2x")
        remaining -= 4
    else:
        file.seek(start)
    while remaining > 0:
        length, position, width, height = _take(file, "IB4xHHx")
        (image,) = _take(file, f"{length - finger_header}s")
        plain = compression in _ISO_PLAIN
        yield _Finger(position, width, height, bits, plain, data=image, resolution=(across, down))
        remaining -= length


def _iso_2011(file: io.BytesIO) -> Iterator[_Finger]:
    n_images, certified = _take(file, "4xH?x")
    for _ in range(n_images):
        start = file.tell()
        length, n_quality_blocks = _take(file, "I14xB")
        _take(file, f"{5 * n_quality_blocks}x")
        if certified:
            (n_certificates,) = _take(file, "B")
            _take(file, f"{3 * n_certificates}x")
        position, across, down, bits, compression = _take(file, "B6xHHBB")
        width, height, size = _take(file, "xHHI")
        (image,) = _take(file, f"{size}s")
        if file.tell() > start + length:
            raise ValueError("an image is longer than its header says")
        plain = compression in _ISO_PLAIN
        yield _Finger(position, width, height, bits, plain, data=image, resolution=(across, down))
        file.seek(start + length)  # Past any extended data.
