"""The files in a folder or a ZIP, less the product's own results."""

import io
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lsp.errors import InputError
from lsp.fingerprint.x_results import gt_of_npz
from lsp.io.archives import is_clutter, zip_members
from lsp.io.files import read_bytes
from lsp.io.records import Record

Reader = Callable[[], bytes]

KEEP_ORDER = "lsp-explorer-prints.txt"
"""A ZIP with a member of this name is read in its own order, and not in that of the names."""


class Listing(NamedTuple):
    """The `files` to read, by their paths within, and those of the `results` that are left out."""

    files: list[tuple[str, Reader]]
    results: list[str]


def list_folder(folder: Path, *, avoid: Path | None = None) -> Listing:
    """A folder with its subfolders, but for a subfolder `avoid`, where results go."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    if avoid and avoid.resolve().is_relative_to(folder.resolve()):
        paths = [path for path in paths if avoid.resolve() not in path.resolve().parents]
    by_name = {path.relative_to(folder).as_posix(): path for path in paths}
    names = sorted(name for name in by_name if not is_clutter(name))
    record_of = cache(Record)

    def is_recorded(name: str) -> bool:
        path = by_name[name]
        writer = record_of(path.parent).writer_of(path.name)
        is_sample = writer == "samples" and path.parent.name != "labels"
        return writer is not None and not is_sample

    return list_files([(name, partial(read_bytes, by_name[name])) for name in names], is_recorded)


def list_zip(data: bytes) -> Listing:
    members = list(zip_members(data))
    stored = zipfile.ZipFile(io.BytesIO(data)).namelist()
    if KEEP_ORDER in stored:
        position = {name: number for number, name in enumerate(stored)}
        members.sort(key=lambda member: position.get(member[0], 0))
    return list_files(members)


def list_files(
    files: list[tuple[str, Reader]], is_recorded: Callable[[str], bool] = lambda name: False
) -> Listing:
    """Files that came together."""
    readers = dict(files)
    results = [name for name in readers if is_recorded(name) or _is_exported_gt(name, readers)]
    left_out = set(results)
    return Listing([file for file in files if file[0] not in left_out], results)


def is_recorded_prediction(path: Path) -> bool:
    """Whether a `.gt` file is as `lsp predict` wrote it."""
    return path.suffix == ".gt" and Record(path.parent).writer_of(path.name) == "predict"


def _is_exported_gt(name: str, readers: Mapping[str, Reader]) -> bool:
    """Whether this is a `.gt` file that repeats the predicted field in the `.npz` beside it."""
    field = f"{name.removesuffix('.gt')}.npz"
    if PurePosixPath(name).suffix == ".gt" and field in readers:
        with suppress(InputError):  # It is reported when the file is read for itself.
            return gt_of_npz(readers[field]()) == readers[name]()
    return False
