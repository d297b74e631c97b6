"""The server's own care: uploads off its disk, memory freed, and faults reported."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from lsp.ui.runtime import addresses, internals, memory, tabs, warm_up

PATROL_SECONDS = 5
_QUIET_SECONDS = 3
_RUNS_PER_COLLECTION = 100
_THREAD_SWITCH_SECONDS = 0.001  # Each step of a prediction may wait this long for the GIL.
_MEGABYTE = 2**20

_runs_since_collection: list[float] = []  # When each began.


def note_run() -> None:
    _runs_since_collection.append(time.monotonic())


def _collection_is_due() -> bool:
    """A collection after every run, as Streamlit has it, would hold up a slider's next answer."""
    runs = _runs_since_collection
    quiet = bool(runs) and time.monotonic() - runs[-1] > _QUIET_SECONDS
    return quiet or len(runs) >= _RUNS_PER_COLLECTION


async def _patrol() -> None:
    while True:
        await asyncio.sleep(PATROL_SECONDS)
        if tabs.tidy() or _collection_is_due():
            _runs_since_collection.clear()
            memory.return_to_system()


def _say_where() -> None:
    """Streamlit's own welcome is hidden, because it asks an outside host for an address."""
    welcome = addresses.welcome(
        st.get_option("server.address"),
        st.get_option("server.port"),
        scheme="https" if st.get_option("server.sslCertFile") else "http",
        path=st.get_option("server.baseUrlPath"),
    )
    print(welcome, flush=True)


@asynccontextmanager
async def housekeeping(app: object) -> AsyncIterator[None]:
    """The lifespan of the server."""
    largest_upload = st.get_option("server.maxUploadSize") * _MEGABYTE
    internals.keep_uploads_in_memory(up_to_bytes=2 * largest_upload)
    internals.never_ask_for_public_address()
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    _say_where()
    task = asyncio.create_task(_patrol())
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
