"""Telling the product's own results from prints and labels, by what they hold."""

import io
import zipfile

from lsp.io.angles import gt_bytes
from lsp.io.archives import is_zip, zip_members
from lsp.io.files import read_npy

CONVENTION = (
    "Ridge directions in radians in [0, pi), counter-clockwise from the x axis as displayed: "
    "horizontal ridges are 0 and vertical ones pi/2."
)
ENHANCED = "A print that LSP Explorer has filtered along its predicted ridges."

_PNG_TEXT_BYTES = 1000  # Our descriptions stand at the start of the file.
_GT_HEADER_BYTES = 32
_FIELD_ARRAYS = ("angle.npy", "confidence.npy", "mask.npy")
_RESULT_ARRAYS = (
    {*_FIELD_ARRAYS, "convention.npy"},
    {"values.npy", "profile.npy", "summary.npy"},  # A locality map.
    {"header.npy", "coefficients.npy"},  # A model.
)


def _is_png_described_as(data: bytes, description: str) -> bool:
    chunk = b"tEXtDescription\0" + description.encode()
    return data.startswith(b"\x89PNG") and chunk in data[:_PNG_TEXT_BYTES]


def is_overlay(data: bytes) -> bool:
    """Whether a file is a print with our strokes drawn over it."""
    return _is_png_described_as(data, CONVENTION)


def is_enhanced(data: bytes) -> bool:
    """Whether a file is a print that we have enhanced."""
    return _is_png_described_as(data, ENHANCED)


def is_result_archive(data: bytes) -> bool:
    """Whether a file is the `.npz` of a field, a locality map or a model."""
    if not is_zip(data):
        return False
    try:
        names = set(zipfile.ZipFile(io.BytesIO(data)).namelist())
    except MemoryError:
        raise
    except Exception:  # A broken ZIP raises almost anything, and is reported when it is read.
        return False
    return any(arrays <= names for arrays in _RESULT_ARRAYS)


def gt_of_npz(data: bytes) -> bytes | None:
    """The `.gt` file that is exported beside this `.npz`, if that is a field's."""
    if not is_result_archive(data):
        return None
    try:
        members = dict(zip_members(data))
        return gt_bytes(*(read_npy(members[name]()) for name in _FIELD_ARRAYS))
    except (ValueError, KeyError, IndexError, TypeError):  # It is damaged, or holds other arrays.
        return None


def is_graded_gt(data: bytes) -> bool:
    """Whether the strengths of a `.gt` file vary as a confidence does."""
    strengths = set(data[_GT_HEADER_BYTES + 1 :: 2])
    return len(strengths - {0}) > 1
