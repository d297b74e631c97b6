"""The server's own care: uploads off its disk, memory freed, and faults reported."""

import asyncio
import ctypes
import gc
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import streamlit as st

from lsp.io.files import MAX_FILE_BYTES
from lsp.ui import internals, warm_up

GRACE_SECONDS = 60  # For reconnecting. It must be less than Streamlit's own two minutes.
_PATROL_SECONDS = 5
_QUIET_SECONDS = 3
_RUNS_PER_COLLECTION = 100


@dataclass(kw_only=True)
class Tab:
    """When a tab was last connected, and how to empty it."""

    seen: float
    clearers: list[Callable[[], None]]


_tabs: dict[str, Tab] = {}
_runs_since_collection: list[float] = []  # When each began.


def note_tab(*clearers: Callable[[], None]) -> None:
    """Have this tab's session closed, and `clearers` called, once the tab has gone."""
    now = time.monotonic()
    _runs_since_collection.append(now)
    if tab := internals.tab_id():
        _tabs[tab] = Tab(seen=now, clearers=[*clearers, *internals.state_clearers()])


def tab_is_open() -> Callable[[], bool]:
    """A test, for any thread, of whether this tab is still connected."""
    return internals.connection_test(internals.tab_id())


def close_lost_tabs() -> bool:
    """Empty the tabs whose grace has run out, and say whether there were any."""
    now, closed = time.monotonic(), False
    for name in list(_tabs):
        is_connected = internals.connection_test(name)
        if is_connected():
            _tabs[name].seen = now
        elif now - _tabs[name].seen > GRACE_SECONDS:
            internals.close_tab(name)
            for clear in _tabs.pop(name).clearers:
                clear()
            closed = True
    return closed


def _collection_is_due() -> bool:
    """A collection after every run, as Streamlit has it, would hold up a slider's next answer."""
    runs = _runs_since_collection
    quiet = bool(runs) and time.monotonic() - runs[-1] > _QUIET_SECONDS
    return quiet or len(runs) >= _RUNS_PER_COLLECTION


def _free_memory() -> None:
    _runs_since_collection.clear()
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # Only glibc hoards, and has this.
        ctypes.CDLL(None).malloc_trim(0)


@asynccontextmanager
async def housekeeping(app: object) -> AsyncIterator[None]:
    """The lifespan of the server."""
    internals.keep_uploads_in_memory(up_to_bytes=2 * MAX_FILE_BYTES)

    async def patrol() -> None:
        while True:
            await asyncio.sleep(_PATROL_SECONDS)
            if close_lost_tabs() or _collection_is_due():
                _free_memory()

    task = asyncio.create_task(patrol())
    try:
        with warm_up.in_background():
            yield
    finally:
        task.cancel()


def report_failure(error: Exception) -> bool:
    """Stand in for the traceback of a fault, which goes to the server's log."""
    cause = "The server ran out of memory" if isinstance(error, MemoryError) else "Something failed"
    st.error(f"{cause}. Your images and settings are kept: change a setting to go on.")
    return True
