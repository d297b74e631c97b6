"""A file that gets each job's outcome as it comes, and from which a later run resumes.

It holds lines of JSON: a header with the settings, and then an entry for each job. Entries are
only ever added. docs/formats.md describes the versions.
"""

import json
import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from lsp.errors import InputError
from lsp.io.files import locked, read_bytes, write_bytes

Job: TypeAlias = tuple[Any, ...]
"""Numbers and strings that name a piece of work. They alone, with the settings, fix its result."""
Outcome: TypeAlias = dict[str, Any]

VERSION = 2
FIRST_REVISION = 1  # That of every entry in a journal of version 1.


def _to_json(value: Any) -> str:
    return json.dumps(value, default=lambda number: number.item())  # It may hold NumPy numbers.


def _checksum(value: Any) -> str:
    return f"{zlib.crc32(_to_json(value).encode()):08x}"


def stored_settings(path: Path) -> dict[str, Any]:
    """The settings in a journal's header, or none if there is no such header."""
    try:
        with path.open("rb") as file:
            return dict(json.loads(file.readline())["settings"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


class Journal:
    """The stored outcomes of one set of settings.

    Args:
        defaults: stand in for the settings that an older header does not have.
        revision: numbers the code that makes the outcomes. Raise it when a result changes.
        changed_since: whether a job would now give another outcome than an earlier revision did.

    Attributes:
        outdated: whether `resume` gave back outcomes that would now differ.
        notes: what `resume` has warned of.
    """

    def __init__(
        self,
        path: Path,
        settings: Mapping[str, Any],
        *,
        defaults: Mapping[str, Any] | None = None,
        revision: int = FIRST_REVISION,
        changed_since: Callable[[Job, int], bool] = lambda job, revision: False,
    ) -> None:
        self.path = path
        self.outdated = False
        self.notes: list[str] = []
        self._revision = revision
        self._changed_since = changed_since
        self._settings, self._defaults = json.loads(_to_json(settings)), defaults or {}
        self._header = _to_json({"version": VERSION, "settings": settings})
        self._owner = _checksum(self._settings)
        self._read()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep other runs out of the file, and take in what they have written until now."""
        lock = self.path.with_name(f".{self.path.name}.lock")
        with locked(lock, waiting=f"Waiting for the other run that is writing {self.path}."):
            self._read()
            yield

    def _read(self) -> None:
        path = self.path
        stored = read_bytes(path) if path.is_file() and path.stat().st_size else b""
        self._by_revision: dict[int, dict[Job, Outcome]] = defaultdict(dict)
        self._lines: list[bytes] = []
        self._n_damaged = 0
        if not stored:
            return
        first, *others = stored.split(b"\n")
        owners = set()
        for line in others[:-1]:  # What follows the last line end was cut off.
            try:
                entry = dict(json.loads(line))
                if entry.pop("check", None) not in (None, _checksum(entry)):
                    raise ValueError(line)
                revision = int(entry.get("revision", FIRST_REVISION))
                self._by_revision[revision][tuple(entry["job"])] = dict(entry["outcome"])
                owners.add(str(entry.get("of")))
                self._lines.append(line)
            except (ValueError, KeyError, TypeError):
                self._n_damaged += 1
        newer = max(self._by_revision, default=0) > self._revision
        usable = owners == {self._owner}  # The entries can vouch for a damaged header.
        try:
            header = json.loads(first)
            newer |= header["version"] > VERSION
            usable |= {**self._defaults, **header["settings"]} == self._settings
        except (ValueError, KeyError, TypeError):
            if not usable:
                raise InputError(
                    f"The first line of {path} is damaged, so it is not known which settings its "
                    "results are for. Choose another output folder."
                ) from None
        if newer:
            raise InputError(
                f"{self.path} is from a newer version of LSP Explorer. Upgrade lsp-explorer."
            )
        if not usable:
            raise InputError(
                f"{self.path} holds results for other settings or data. "
                "Choose another output folder, or delete that file to start afresh."
            )

    def _as_of(self, revision: int) -> dict[Job, Outcome]:
        """The stored outcomes that this revision made, or would make again."""
        earlier = {
            job: outcome
            for made_by, outcomes in sorted(self._by_revision.items())
            for job, outcome in outcomes.items()
            if made_by < revision and not self._changed_since(job, made_by)
        }
        return earlier | self._by_revision[revision]

    def resume(self, jobs: Sequence[Job]) -> dict[Job, Outcome]:
        """The stored outcomes that stand for these jobs. If some are missing, get ready to `add`.

        A run that an earlier revision finished comes back as it was stored. To extend it, the jobs
        whose outcomes would now differ count as missing, so that old and new are never mixed.
        """
        current = self._as_of(self._revision)
        missing = [job for job in jobs if job not in current]
        if not missing:
            return {job: current[job] for job in jobs}
        for revision in reversed(range(FIRST_REVISION, self._revision)):
            stored = self._as_of(revision)
            if all(job in stored for job in jobs):
                self.outdated = True
                self._note(
                    f"These are the results that an earlier version stored in {self.path}, and "
                    f"{len(missing):,} of them would now differ. To redo those, extend the run or "
                    "choose another output folder."
                )
                return {job: stored[job] for job in jobs}
        if self._n_damaged:
            self._note(
                f"{self._n_damaged:,} line(s) of {self.path} are damaged. Their results are "
                "redone, and all the others are kept."
            )
        redone = sum(any(job in made for made in self._by_revision.values()) for job in missing)
        if redone:
            self._note(
                f"{redone:,} of the results in {self.path} come from an earlier version and would "
                "now differ. They are redone, so that old and new results are not mixed."
            )
        write_bytes(self.path, b"\n".join([self._header.encode(), *self._lines, b""]))
        return {job: current[job] for job in jobs if job in current}

    def _note(self, text: str) -> None:
        self.notes.append(text)
        warnings.warn(text, stacklevel=2)

    def add(self, job: Job, outcome: Outcome) -> None:
        """Store an outcome, after `resume`."""
        entry = {"job": job, "outcome": outcome, "revision": self._revision, "of": self._owner}
        line = _to_json(entry | {"check": _checksum(entry)})
        try:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(line + "\n")
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. Free some space."
            ) from None
        self._lines.append(line.encode())
        self._by_revision[self._revision][job] = outcome
