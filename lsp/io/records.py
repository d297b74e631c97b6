"""The record that commands keep in a folder of which files there are their results.

It is the one way in which we know our own output. It is lines of JSON, which are only ever added.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsp.errors import InputError

RECORD_NAME = ".lsp-results.jsonl"


class Written(NamedTuple):
    """A file as a `command` wrote it. Each digest in `made_from` names its input in one way."""

    name: str
    sha256: str
    command: str
    made_from: list[str]

    @classmethod
    def of(cls, name: str, data: bytes, *, command: str, made_from: list[str]) -> "Written":
        return cls(name, hashlib.sha256(data).hexdigest(), command, made_from)

    @property
    def line(self) -> str:
        """The line end comes first, in case a full disk has cut the last line short."""
        return "\n" + json.dumps(self._asdict())


class Record:
    """The entries of one folder. A line that cannot be read vouches for no file.

    Args:
        read: gives the record's contents, if the folder is not on the disk.
    """

    def __init__(self, folder: Path, read: Callable[[], bytes] | None = None) -> None:
        self.folder = folder
        self._entries: dict[str, list[Written]] = defaultdict(list)
        with suppress(OSError, InputError):
            for line in (read or (folder / RECORD_NAME).read_bytes)().splitlines():
                with suppress(ValueError, TypeError):
                    entry = Written(**json.loads(line))
                    self._entries[entry.name].append(entry)

    def __contains__(self, name: str) -> bool:
        """Whether a command has ever written a file of this name."""
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._entries))

    def entries_of(self, name: str, data: bytes | None = None) -> list[Written]:
        """The entries that describe this file as it is now, or as `data` if that is read."""
        if name not in self:
            return []
        try:
            data = (self.folder / name).read_bytes() if data is None else data
        except OSError:
            return []
        sha256 = hashlib.sha256(data).hexdigest()
        return [entry for entry in self._entries[name] if entry.sha256 == sha256]

    def writer_of(self, name: str, data: bytes | None = None) -> str | None:
        """The command whose result this file is, unless it has been changed since."""
        return next((entry.command for entry in self.entries_of(name, data)), None)

    def add(self, name: str, data: bytes, *, command: str, made_from: list[str]) -> None:
        """Enter a file before it is written, so that an interruption leaves none unrecorded."""
        entry = Written.of(name, data, command=command, made_from=made_from)
        if entry in self._entries[name]:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / RECORD_NAME).open("a", encoding="ascii") as file:
                file.write(entry.line)
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.folder}: {error.strerror}. Choose another place."
            ) from None
        self._entries[name].append(entry)


def with_record(files: Iterable[tuple[str, bytes]], command: str) -> Iterator[tuple[str, bytes]]:
    """The named `files` of a download, and then their record, as if `command` had written them."""
    lines = []
    for name, data in files:
        lines.append(Written.of(name, data, command=command, made_from=[]).line)
        yield name, data
    yield RECORD_NAME, "".join(lines).encode("ascii")
