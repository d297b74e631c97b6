"""The two containers of finger images: ANSI/NIST-ITL transactions and ISO 19794-4 records.

nistitl parses the first. The second is a few fixed headers, which are read here.
"""

import io
import re
import struct
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.pixels import check_size
from lsp.io.rasters import Entry, Raster, broken_entry, decode_image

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
}


class _Finger(NamedTuple):
    """A finger image and what its header says. If it is not `plain`, `data` is an image file."""

    position: int
    width: int
    height: int
    bits: int
    plain: bool
    data: bytes

    def decode(self) -> Raster:
        if not self.plain:
            return decode_image(self.data)
        check_size(self.height, self.width)
        is_rgb = self.bits in (24, 48)
        bits = self.bits // 3 if is_rgb else self.bits
        shape = (self.height, self.width, 3) if is_rgb else (self.height, self.width)
        values = _plain_values(self.data, count=int(np.prod(shape)), bits=bits).reshape(shape)
        return Raster(values, white=None if bits in (8, 16) else 2**bits - 1)


def is_container(data: bytes) -> bool:
    """Whether a file starts like one of the two containers."""
    return data.startswith(_ISO_START) or bool(_NIST_START.match(data))


def container_entries(data: bytes) -> list[Entry]:
    """The finger images in a container, each named after its finger."""
    fingers: list[_Finger] = []
    damage = []
    try:
        for finger in _iso_fingers(data) if data.startswith(_ISO_START) else _nist_fingers(data):
            fingers.append(finger)
    except Exception as error:
        damage = [broken_entry(error)]
    if not (fingers or damage):
        raise InputError("The record holds no finger image. Export it with the images included.")
    names = [_POSITIONS.get(finger.position, "image") for finger in fingers]
    totals, seen = Counter(names), Counter[str]()
    entries = []
    for name, finger in zip(names, fingers, strict=True):
        seen[name] += 1
        entries.append(Entry(name if totals[name] == 1 else f"{name} {seen[name]}", finger.decode))
    return entries + damage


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


def _nist_fingers(data: bytes) -> Iterator[_Finger]:
    import nistitl  # type: ignore[import-untyped]

    message = nistitl.Message()
    try:
        message.parse(data)
    finally:  # The records before a damaged place are still good.
        for record in message:
            if record.type == 4:
                yield _nist_binary(record.value)
            elif record.type in (13, 14) and _field(record, "DATA"):
                yield _nist_tagged(record)  # An amputated finger has a record without data.


def _nist_binary(record: bytes) -> _Finger:
    """A record of type 4, from its impression type on."""
    header = struct.Struct(">xB6xHHB")
    position, width, height, compression = header.unpack_from(record)
    return _Finger(position, width, height, 8, plain=compression == 0, data=record[header.size :])


def _nist_tagged(record: Any) -> _Finger:
    """A record of type 13 or 14. A latent print may list several fingers, and is then unnamed."""
    position = _field(record, "FGP")
    return _Finger(
        position=int(position) if isinstance(position, str) and position.isdecimal() else 0,
        width=int(record.HLL),
        height=int(record.VLL),
        bits=int(_field(record, "BPX") or 8),
        plain=record.CGA.strip().upper() in ("NONE", "0"),
        data=record.DATA,
    )


def _field(record: Any, name: str) -> Any:
    """The value of a field that a record may lack."""
    field = record[name]
    return None if field is None else field.value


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
    total, bits, compression = _take(file, "2xI14xBB2x")
    remaining = total - general_header
    # ANSI INCITS 381 is the same record with four more bytes in its general header. Its last
    # four, where ISO has the first image's length, then hold a number that is far too large.
    start = file.tell()
    if _take(file, "I")[0] > remaining:
        file.seek(start)
        bits, compression = _take(file, "BB2x")
        remaining -= 4
    else:
        file.seek(start)
    while remaining > 0:
        length, position, width, height = _take(file, "IB4xHHx")
        (image,) = _take(file, f"{length - finger_header}s")
        yield _Finger(position, width, height, bits, plain=compression in _ISO_PLAIN, data=image)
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
        position, bits, compression, width, height, size = _take(file, "B10xBBxHHI")
        (image,) = _take(file, f"{size}s")
        if file.tell() > start + length:
            raise ValueError("an image is longer than its header says")
        yield _Finger(position, width, height, bits, plain=compression in _ISO_PLAIN, data=image)
        file.seek(start + length)  # Past any extended data.
