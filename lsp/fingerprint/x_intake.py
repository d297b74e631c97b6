"""What a file, a folder or a ZIP holds, one thing after another. The content decides."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.fingerprint import x_folders as folders
from lsp.fingerprint.x_catalogue import CORRECTIONS, LABEL, Origin
from lsp.fingerprint.x_correction_files import CorrectionsFile, is_corrections, read_corrections
from lsp.fingerprint.x_folders import Listing, Reader
from lsp.fingerprint.x_results import is_enhanced, is_overlay, is_result_archive
from lsp.io.angles import Label, is_label, read_label
from lsp.io.archives import is_zip
from lsp.io.files import printable_name
from lsp.io.images import read_pictures
from lsp.io.pixels import digest
from lsp.io.workspaces import is_workspace

_FOREGROUND_SUFFIX = ".fg"  # FVC-onGoing's, which repeats what the .gt file beside it holds.


class Found(NamedTuple):
    """The `content` is `None` for one of our own results, and an error for an unusable file."""

    origin: Origin
    content: Array | Label | CorrectionsFile | InputError | None


def in_file(name: str, read: Reader, *, path: str, place: str) -> Iterator[Found]:
    """What is in a file that the user gave, which may be a ZIP."""
    return _in_file(Origin(title=printable_name(name), path=path, given=path, place=place), read)


def in_folder(path: str, *, avoid: Path | None) -> Iterator[Found]:
    """What is in a folder and its subfolders, but for a subfolder `avoid`."""
    folder = Origin(title=path, path=path, given=path, place=path)
    listing = folders.list_folder(Path(path), avoid=avoid)
    if not listing.files and not listing.results:
        yield Found(folder, InputError("The folder holds no images."))
    yield from _in_listing(listing, folder, in_zip=False)


def _in_listing(listing: Listing, container: Origin, *, in_zip: bool) -> Iterator[Found]:
    def origin_of(name: str) -> Origin:
        path = f"{container.path.rstrip('/')}/{name}"
        return replace(container, title=printable_name(name), path=path)

    for name in listing.results:
        yield Found(origin_of(name), None)
    for name, read in listing.files:
        yield from _in_file(origin_of(name), read, in_zip=in_zip)


def _in_file(origin: Origin, read: Reader, *, in_zip: bool = False) -> Iterator[Found]:
    if origin.title.lower().endswith(_FOREGROUND_SUFFIX):
        return
    try:
        yield from _in_data(origin, read(), in_zip=in_zip)
    except InputError as error:
        yield Found(origin, error)


def _in_data(origin: Origin, data: bytes, *, in_zip: bool) -> Iterator[Found]:
    origin = replace(origin, digest=hashlib.sha256(data).hexdigest()[:20])
    was_given = origin.path == origin.given
    if was_given:
        origin = replace(origin, given_digest=origin.digest)
    is_stray = not was_given and (is_enhanced(data) or is_workspace(data))
    if is_stray or is_overlay(data) or is_result_archive(data):
        yield Found(origin, None)
    elif is_workspace(data):
        raise InputError("This is a workspace. Open it on the Workspace page.")
    elif is_label(data):
        yield Found(replace(origin, kind=LABEL), read_label(data))
    elif is_corrections(data):
        yield Found(replace(origin, kind=CORRECTIONS), read_corrections(data))
    elif not is_zip(data):
        for picture in read_pictures(data):
            title = printable_name(picture.title(origin.title))
            yield Found(replace(origin, title=title, digest=digest(picture.pixels)), picture.pixels)
    elif in_zip:
        raise InputError("It is a ZIP inside a ZIP. Unpack it and add it on its own.")
    else:
        archive = replace(origin, place=origin.digest)
        yield from _in_listing(folders.list_zip(data), archive, in_zip=True)
