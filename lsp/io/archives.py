"""ZIP files of data sets, read in memory."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath

from lsp.errors import InputError
from lsp.io.files import MAX_FILE_BYTES, damage_reported
from lsp.io.pixels import MAX_IMAGES
from lsp.io.records import RECORD_NAME

KEEP_ORDER = "lsp-explorer-prints.txt"
"""A ZIP with a member of this name is read in its own order, and not in that of the names."""

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_MEMBERS = 3 * MAX_IMAGES
_UTF8_NAME = 0x800  # The flag of a member whose name is in UTF-8.
# In Shift-JIS, GBK and Big5, the second byte of a letter can be that of a backslash.
_CERTAIN_BACKSLASH = re.compile(r"(?<![^\x00-\x7f])\\")
_CORRECTIONS = re.compile(r"corrections.*\.json$")  # A browser may number it: corrections (1).
_NOT_DATA = {
    ".txt",
    ".md",
    ".rtf",
    ".pdf",
    ".doc",
    ".docx",
    ".htm",
    ".html",
    ".csv",
    ".json",
    ".xml",
    ".ini",
    ".db",
    ".log",
    ".npz",
    ".lspw",
}


def is_zip(data: bytes) -> bool:
    """Whether a file starts like a ZIP."""
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_clutter(name: str) -> bool:
    """Whether a file in a folder or a ZIP is a system's or a document, and so no data."""
    path = PurePosixPath(name.lower())
    parts = path.parent.parts if path.name == RECORD_NAME else path.parts
    hidden = any(part == "__macosx" or (part[0] == "." and part != "..") for part in parts)
    is_document = path.suffix in _NOT_DATA and not _CORRECTIONS.search(path.name)
    return hidden or is_document or path.name in ("readme", "license", "licence")


def _name(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _UTF8_NAME:
        return member.orig_filename.replace("\\", "/")
    return _CERTAIN_BACKSLASH.sub("/", member.orig_filename)


def _is_folder(member: zipfile.ZipInfo) -> bool:
    return member.file_size == 0 and member.orig_filename.endswith(("/", "\\"))


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > MAX_FILE_BYTES:
        raise InputError(f"It unpacks to more than {MAX_FILE_BYTES // 10**6:,} MB. Leave it out.")
    unpacking = damage_reported("It cannot be unpacked", "Pack it again as a plain ZIP.")
    with unpacking, archive.open(member) as file:
        return file.read(member.file_size + 1)  # Never more than it declared.


def zip_members(data: bytes) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """The name of each data file in a ZIP, in order, with a function that unpacks it."""
    with damage_reported("The ZIP is truncated or damaged", "Copy it again."):
        archive = zipfile.ZipFile(io.BytesIO(data))
    files = [member for member in archive.infolist() if not _is_folder(member)]
    members = [member for member in files if not is_clutter(_name(member))]
    if not members:
        raise InputError("The ZIP holds no images. Pack the image files themselves.")
    unpacked_bytes = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS or unpacked_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The ZIP is over the limits of {MAX_MEMBERS:,} files and "
            f"{MAX_UNPACKED_BYTES // 10**9} GB unpacked. Split it."
        )
    for member in members if KEEP_ORDER in archive.namelist() else sorted(members, key=_name):
        yield _name(member), partial(_read, archive, member)


def zip_bytes(files: Iterable[tuple[str, bytes]]) -> bytes:
    """A ZIP of named contents."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return file.getvalue()
