"""The record that commands keep in a folder of which files there are their results.

It is lines of JSON, which are only ever added, so that commands may run side by side.
"""

import hashlib
import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsp.errors import InputError

RECORD_NAME = ".lsp-results.jsonl"


class Entry(NamedTuple):
    """A file as a `command` wrote it. Each digest in `made_from` names its input in one way."""

    name: str
    sha256: str
    command: str
    made_from: list[str]


class Record:
    """The entries of one folder. A line that cannot be read vouches for no file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        with suppress(OSError):
            for line in (folder / RECORD_NAME).read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    entry = Entry(**json.loads(line))
                    self._entries[entry.name].append(entry)

    def __contains__(self, name: str) -> bool:
        """Whether a command has ever written a file of this name."""
        return name in self._entries

    def entries_of(self, name: str) -> list[Entry]:
        """The entries that describe this file as it is now."""
        if name not in self:
            return []
        try:
            with (self.folder / name).open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return []
        return [entry for entry in self._entries[name] if entry.sha256 == sha256]

    def writer_of(self, name: str) -> str | None:
        """The command whose result this file is, unless it has been changed since."""
        return next((entry.command for entry in self.entries_of(name)), None)

    def add(self, name: str, data: bytes, *, command: str, made_from: list[str]) -> None:
        """Enter a file before it is written, so that an interruption leaves none unrecorded."""
        entry = Entry(name, hashlib.sha256(data).hexdigest(), command, made_from)
        if entry in self._entries[name]:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / RECORD_NAME).open("a", encoding="ascii") as file:
                # The line end comes first, in case a full disk has cut the last line short.
                file.write("\n" + json.dumps(entry._asdict()))
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.folder}: {error.strerror}. Choose another place."
            ) from None
        self._entries[name].append(entry)
