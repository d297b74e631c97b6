"""Reading and writing whole files, with errors that name the cause."""

import io
import math
import os
import re
import secrets
import sys
import unicodedata
import warnings
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError

OUT_OF_MEMORY = "There is not enough memory. Close other programs, or work on less at a time."

MAX_FILE_BYTES = 1_000_000_000
_LONGEST_STEM_BYTES = 180
_DRAFT_NAME = re.compile(r"\.[0-9a-f]{12}\.part")
_FORBIDDEN_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]


@contextmanager
def damage_reported(problem: str, remedy: str) -> Iterator[None]:
    """Raise an `InputError` for whatever a decoder raises, which on broken data is almost anything.

    A lack of memory is no fault of the file, and gets a message of its own.
    """
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(OUT_OF_MEMORY) from None
    except Exception as error:
        raise InputError(f"{problem} ({error}). {remedy}") from None


def read_bytes(source: Source, limit: int = MAX_FILE_BYTES) -> bytes:
    """The contents of a path, a binary file or bytes, if there are some and at most `limit`."""
    too_large = InputError(f"The file is larger than the limit of {limit // 10**6:,} MB. Split it.")
    if isinstance(source, str | os.PathLike):
        try:
            if os.stat(source).st_size > limit:
                raise too_large
            data = Path(source).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif hasattr(source, "read"):
        data = source.read()
    else:
        raise InputError(f"Give a path, bytes or a binary file, not {type(source).__name__}.")
    if len(data) > limit:
        raise too_large
    if not data:
        raise InputError("The file is empty. Copy or download it again.")
    return data


def _lock(file: IO[bytes]) -> None:
    """Mark an open file as in use, or raise if it is. Windows deletes no open file anyway."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete what `atomic_write` left behind in processes that were killed."""
    for draft in folder.glob(".*.part"):
        if _DRAFT_NAME.fullmatch(draft.name):
            with suppress(OSError):
                with draft.open("r+b") as file:
                    _lock(file)
                draft.unlink()


@contextmanager
def atomic_write(path: str | Path) -> Iterator[IO[bytes]]:
    """Write `path` whole or not at all, making its folder if need be."""
    path = Path(path)
    draft = path.parent / f".{secrets.token_hex(6)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                with suppress(OSError):  # Some network drives have no locks.
                    _lock(file)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


@contextmanager
def locked(path: Path, *, waiting: str) -> Iterator[None]:
    """Hold a lock file for as long as the block lasts. If another holds it, warn and wait."""
    import filelock  # The app starts sooner without it.

    lock = filelock.FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            warnings.warn(waiting, stacklevel=3)
            lock.acquire()
    except OSError as error:
        raise InputError(
            f"Cannot write in {path.parent}: {error.strerror}. Choose another place."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Whoever waits then makes a new one. Windows removes it later.
            path.unlink()
        lock.release()


def write_bytes(path: str | Path, data: bytes) -> None:
    """Write `data` atomically."""
    with atomic_write(path) as file:
        file.write(data)


def printable_name(name: str) -> str:
    """A file's name with its accents composed, and a space for each letter that cannot be shown."""
    composed = unicodedata.normalize("NFC", name)
    return "".join(letter if letter.isprintable() else " " for letter in composed)


def unique_name(name: str, taken: Container[str], form: str = "{} ({})") -> str:
    """`name`, numbered if it is taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = form.format(name, number)
    return candidate


def output_stem(name: str, taken: set[str]) -> str:
    """A harmless file name without folder or extension, new to `taken` whatever its case."""
    stem = PurePosixPath(name.replace("\\", "/")).stem
    stem = _FORBIDDEN_IN_NAMES.sub("_", stem).strip(". ")
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore") or "image"
    if _WINDOWS_DEVICE.fullmatch(stem):
        stem += "_"
    unique = unique_name(stem.casefold(), taken, form="{}-{}")
    taken.add(unique)
    numbering = unique.removeprefix(stem.casefold())
    return stem + numbering


def read_npy(data: bytes) -> Array:
    """The array in a `.npy` file. It runs no pickle, and allocates no more than it holds."""
    file = io.BytesIO(data)
    with damage_reported("The .npy file cannot be read", "Save it again with numpy.save."):
        if np.lib.format.read_magic(file) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(file)
        if math.prod(shape) * dtype.itemsize > len(data):
            raise ValueError("it is shorter than its header says")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def npz_bytes(**arrays: Any) -> bytes:
    """A compressed `.npz` file of arrays, numbers and strings."""
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def npy_bytes(values: Array) -> bytes:
    """A `.npy` file."""
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()
