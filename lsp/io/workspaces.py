"""The workspace file: a ZIP of one JSON record and the arrays and files that it refers to.

It holds no pickle. A record is read into the dataclass that the caller names, so a file can bring
about no other kind of object. docs/workspaces.md describes it.
"""

import io
import json
import zipfile
from collections.abc import Callable
from typing import Any, TypeVar, get_origin

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.files import damage_reported, read_npy

T = TypeVar("T")

FORMAT, VERSION = "lsp-explorer workspace", 1
SUFFIX = ".lspw"
_RECORD = "lsp-workspace.json"
_FIRST_NAME_AT = 30  # The length of a member's header in a ZIP.
_FASTEST = 1  # The compression level.


def _converter(**options: Any) -> Any:
    import cattrs  # It is slow to import, and most callers only ask `is_workspace`.

    return cattrs.Converter(**options)


def _is_array(kind: Any) -> bool:
    return kind is Array or np.ndarray in (kind, get_origin(kind))


def _plain(value: Any) -> Any:
    return value.item()  # A NumPy scalar, which is all else that a record may hold.


def is_workspace(data: bytes) -> bool:
    """Whether a file starts like a workspace, whose first member is its record."""
    return data.startswith(b"PK") and data.startswith(_RECORD.encode(), _FIRST_NAME_AT)


def workspace_bytes(record: object) -> bytes:
    """The file of a dataclass, whose annotations say what it holds."""
    members: dict[str, Array | bytes] = {}

    def put_aside(value: Array | bytes) -> str:
        name = f"data/{len(members)}"
        members[name] = value
        return name

    converter = _converter(unstruct_collection_overrides={set: sorted})
    converter.register_unstructure_hook_func(_is_array, put_aside)
    converter.register_unstructure_hook(bytes, put_aside)
    header = {"format": FORMAT, "version": VERSION, "contents": converter.unstructure(record)}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_FASTEST) as archive:
        archive.writestr(_RECORD, json.dumps(header, default=_plain))
        for name, value in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                if isinstance(value, bytes):
                    member.write(value)
                else:
                    np.save(member, value, allow_pickle=False)
    return file.getvalue()


def read_workspace(data: bytes, kind: type[T], *, admit: Callable[[int], None]) -> T:
    """The record that `workspace_bytes` wrote.

    Args:
        admit: is told how many bytes the file unpacks to, and may raise to refuse them.

    Raises:
        InputError: if the file is damaged, is no workspace, or is from a newer version.
    """
    with damage_reported("The file is damaged or is not a workspace", "Copy it again."):
        archive = zipfile.ZipFile(io.BytesIO(data))
        unread = {member.filename: member for member in archive.infolist()}
        if _RECORD not in unread:
            raise InputError("This is not a workspace. Add prints and models on their own pages.")
        admit(sum(member.file_size for member in unread.values()))

        def take(name: str) -> bytes:  # Each member is read once, so no more is made than admitted.
            with archive.open(member := unread.pop(name)) as file:
                return file.read(member.file_size + 1)

        header = json.loads(take(_RECORD))
        if header["version"] > VERSION:
            raise InputError(
                f"The workspace is in format {header['version']}, from a newer version of LSP "
                f"Explorer; this one reads formats up to {VERSION}. Upgrade lsp-explorer."
            )
        converter = _converter(detailed_validation=False, forbid_extra_keys=True)
        converter.register_structure_hook_func(_is_array, lambda name, _: read_npy(take(name)))
        converter.register_structure_hook(bytes, lambda name, _: take(name))
        return converter.structure(header["contents"], kind)
