"""One budget of memory for the whole server.

What is counted is what the system says that the process holds, so nothing escapes the count. When
room is short, results that can be computed again are freed first. Nobody's own work is.
"""

import ctypes
import gc
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from lsp.errors import InputError
from lsp.paths import MEMORY_VARIABLE
from lsp.ui.runtime import tabs

_SHARE_OF_MACHINE = 0.5
_SHARE_FOR_KEEPING = 0.75  # Uploads stop here, so that there is room left to work on them.
_SECONDS_BETWEEN_CLEARINGS = 5
_GIGABYTE = 1e9

_lock = threading.Lock()
_reservations: list[int] = []
_cleared_at = -float("inf")


class ServerFull(InputError):
    """The server has no memory to spare."""


def budget() -> float:
    """In bytes."""
    given = os.environ.get(MEMORY_VARIABLE)
    return float(given) * _GIGABYTE if given else _SHARE_OF_MACHINE * psutil.virtual_memory().total


def in_use() -> int:
    """The bytes that the process holds, and those that work under way has asked for."""
    return psutil.Process().memory_info().rss + sum(_reservations)


def return_to_system() -> None:
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # Only glibc hoards, and has this.
        ctypes.CDLL(None).malloc_trim(0)


def _fits(n_bytes: int, limit: float) -> bool:
    from lsp.runs import sharing  # It loads the engine, which the server must not wait for.

    global _cleared_at
    could_fit = n_bytes < limit
    is_due = time.monotonic() - _cleared_at > _SECONDS_BETWEEN_CLEARINGS
    if in_use() + n_bytes > limit and could_fit and is_due:
        sharing.clear_all()
        for tab in tabs.all_tabs():
            tab.results.clear()
        return_to_system()
        _cleared_at = time.monotonic()
    return in_use() + n_bytes <= limit


def _refusal(what: str, advice: str) -> ServerFull:
    return ServerFull(
        f"The server has no room for {what} in its {budget() / _GIGABYTE:.3g} GB of memory, which "
        f"all its users share. Nothing that you have is lost. {advice}"
    )


def has_room() -> bool:
    """Whether more work may start."""
    return in_use() <= budget()


def admit(n_bytes: int) -> None:
    """Call this before keeping so many more bytes for a user.

    Raises:
        ServerFull: if they do not fit.
    """
    with _lock:
        if not _fits(n_bytes, _SHARE_FOR_KEEPING * budget()):
            raise _refusal("more files", "Remove some uploads, or try again later.")


@contextmanager
def reserved(n_bytes: int) -> Iterator[None]:
    """Set bytes aside for the length of some work.

    Raises:
        ServerFull: if they do not fit.
    """
    with _lock:
        if not _fits(n_bytes, budget()):
            raise _refusal("this work", "Choose smaller settings, or try again later.")
        _reservations.append(n_bytes)
    try:
        yield
    finally:
        _reservations.remove(n_bytes)
