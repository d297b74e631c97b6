"""How a command writes: alone in its folder, replacing only its own results for the same input."""

import hashlib
import os
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from lsp.errors import InputError
from lsp.io.files import locked, remove_abandoned_drafts, write_bytes
from lsp.io.records import Record

_REMEDY = "Choose another --out, or add --overwrite."


def made_from(
    *, paths: Iterable[str | os.PathLike[str]] = (), contents: Iterable[str | bytes] = ()
) -> list[str]:
    """Names for an input. It stays the same one for as long as its `paths` or `contents` do."""
    places = [os.fsencode(Path(path).resolve()) for path in paths]
    held = [part.encode() if isinstance(part, str) else part for part in contents]
    return [_digest(parts) for parts in (places, held) if parts]


def _digest(parts: Iterable[bytes]) -> str:
    each = sorted(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(b"".join(each)).hexdigest()[:20]


ANY_INPUT = made_from(contents=["any"])
"""For a result that has no input, or whose input is guarded in another way, as by a journal."""


def _check_writable(folder: Path) -> None:
    """Refuse a folder that takes no files, or that cannot be made. Nothing is left behind."""
    try:
        nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"Cannot write in {folder}: {error.strerror}. Choose another --out."
        ) from None


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


class Results:
    """The files that one run of a `command` writes into a `folder`.

    `claim` them all before the work, so that a refusal comes at once, and `write` them after it.
    Until the command ends, another one that would write there waits.

    Args:
        only: the one file that is written, which leaves the rest of the folder to other commands.
    """

    def __init__(self, folder: Path, *, command: str, overwrite: bool, only: str = "") -> None:
        _check_writable(folder)
        context = click.get_current_context()
        for made in reversed([place for place in (folder, *folder.parents) if not place.exists()]):
            context.call_on_close(partial(_remove_if_empty, made))
        waiting = f"Waiting for the other command that is writing {folder / only}."
        name = f".lsp-{_digest([only.encode()])}.lock" if only else ".lsp.lock"
        context.with_resource(locked(folder / name, waiting=waiting))
        remove_abandoned_drafts(folder)
        self.folder = folder
        self._command = command
        self._overwrite = overwrite
        self._record = Record(folder)
        self._claimed: dict[str, list[str]] = {}

    def is_own(self, name: str) -> bool:
        """Whether the folder has this file just as this command wrote it."""
        return any(entry.command == self._command for entry in self._record.entries_of(name))

    def claim(self, names: Iterable[str], source: list[str] = ANY_INPUT) -> None:
        """Make sure that these files may be written. `source` comes from `made_from`."""
        for name in names:
            path = self.folder / name
            if os.path.isdir(path):
                raise InputError(f"{path} is a folder. Move it, or choose another --out.")
            if os.path.lexists(path) and not self._overwrite:
                self._check_is_own(name, source)
            self._claimed[name] = source

    def _check_is_own(self, name: str, source: list[str]) -> None:
        path = self.folder / name
        entries = self._record.entries_of(name)
        own = [entry for entry in entries if entry.command == self._command]
        if any(set(entry.made_from) & set(source) for entry in own):
            return
        if own:
            cause = "is the result for another input"
        elif entries:
            cause = f"is a result of lsp {entries[0].command}"
        elif name in self._record:
            cause = "has been changed since lsp wrote it"
        else:
            cause = f"is not known as a result of lsp {self._command}"
        raise InputError(f"{path} {cause}, so it is kept. {_REMEDY}")

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            try:
                (self.folder / name).unlink(missing_ok=True)
            except OSError as error:
                raise InputError(
                    f"Cannot replace {self.folder / name}: {error.strerror}. Choose another --out."
                ) from None

    def clear(self, *, sparing: Collection[str] = ()) -> None:
        """Remove what is claimed, and this command's other results for the same input.

        Call it before the first `write`, so that old and new never stand side by side.
        """
        sources = {digest for source in self._claimed.values() for digest in source}
        earlier = [
            name
            for name in self._record
            if name not in sparing and Path(name).name == name
            for entry in self._record.entries_of(name)
            if entry.command == self._command and sources & set(entry.made_from)
        ]
        self.remove([*self._claimed, *earlier])

    def write(self, name: str, data: bytes) -> None:
        """Write a file that was claimed, whole or not at all."""
        self._record.add(name, data, command=self._command, made_from=self._claimed[name])
        write_bytes(self.folder / name, data)
