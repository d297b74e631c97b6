"""One budget of memory for the whole server.

What is counted is what the system says that the process holds, so nothing escapes the count. When
room is short, results that can be computed again are freed first. Nobody's own work is. Large work
waits or is refused while there is still room for small work.
"""

import ctypes
import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from lsp.errors import InputError
from lsp.paths import MEMORY_VARIABLE
from lsp.ui.runtime import tabs

_SHARE_OF_MACHINE = 0.5
_LARGE_WORK_BYTES, _LARGE_UPLOAD_BYTES = 100_000_000, 20_000_000
# Shares of the budget. Uploads stop early, so that there is room left to work on them.
_FOR_LARGE_WORK, _FOR_UPLOADS, _FOR_LARGE_UPLOADS = 0.9, 0.9, 0.7
_SECONDS_BETWEEN_CLEARINGS = 5
_LONGEST_WAIT_SECONDS = 120
_GIGABYTE = 1e9

_changed = threading.Condition()
_reservations: list[int] = []  # Of the large work under way.
_held_besides = 0  # What the process holds apart from that work, while there is any.
_cleared_at = -float("inf")


class ServerFull(InputError):
    """The server has no memory to spare."""


def budget() -> float:
    """In bytes."""
    from lsp.core import machine  # It loads the engine, which the server must not wait for.

    if given := os.environ.get(MEMORY_VARIABLE):
        return float(given) * _GIGABYTE
    return _SHARE_OF_MACHINE * min(psutil.virtual_memory().total, machine.memory_limit())


def _held() -> int:
    return psutil.Process().memory_info().rss


def _lasting() -> int:
    """The bytes that the process will still hold when the large work under way has ended."""
    return min(_held(), _held_besides) if _reservations else _held()


def in_use() -> int:
    """The bytes that the process holds, or will hold at the height of the work under way."""
    return max(_held(), _lasting() + sum(_reservations))


def return_to_system() -> None:
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # Only glibc hoards, and has this.
        ctypes.CDLL(None).malloc_trim(0)


def _fits(n_bytes: int, *, beside: Callable[[], int], share: float, is_large: bool) -> bool:
    """Whether so many bytes fit into a share of the budget, if need be once results are freed."""
    from lsp.runs import sharing

    global _cleared_at
    limit = share * budget()
    is_due = is_large or time.monotonic() - _cleared_at > _SECONDS_BETWEEN_CLEARINGS
    if beside() + n_bytes > limit and n_bytes < limit and is_due:
        sharing.clear_all()
        for tab in tabs.all_tabs():
            tab.drop_results()
        return_to_system()
        _cleared_at = time.monotonic()
    return beside() + n_bytes <= limit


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
    is_large = n_bytes >= _LARGE_UPLOAD_BYTES
    share = _FOR_LARGE_UPLOADS if is_large else _FOR_UPLOADS
    with _changed:
        if not _fits(n_bytes, beside=_lasting, share=share, is_large=is_large):
            raise _refusal("more files", "Remove some uploads, or try again later.")


@contextmanager
def reserved(n_bytes: int) -> Iterator[None]:
    """Set bytes aside for the length of some work. Large work waits for other large work.

    Raises:
        ServerFull: if they do not fit.
    """
    global _held_besides
    refusal = "this work", "Choose smaller settings or images, or try again later."
    if n_bytes < _LARGE_WORK_BYTES:
        if not _fits(n_bytes, beside=_lasting, share=1, is_large=False):
            raise _refusal(*refusal)
        yield
        return

    def has_its_turn() -> bool:
        return not _reservations or in_use() + n_bytes <= _FOR_LARGE_WORK * budget()

    with _changed:
        _changed.wait_for(has_its_turn, _LONGEST_WAIT_SECONDS)
        if not _fits(n_bytes, beside=in_use, share=_FOR_LARGE_WORK, is_large=True):
            raise _refusal(*refusal)
        _held_besides = _lasting()
        _reservations.append(n_bytes)
    try:
        yield
    finally:
        with _changed:
            _reservations.remove(n_bytes)
            _held_besides += n_bytes  # Its result may be as large.
            _changed.notify_all()
