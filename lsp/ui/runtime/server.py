"""The server's own care: uploads off its disk, memory freed, and faults reported."""

import asyncio
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st

from lsp.ui.runtime import addresses, internals, memory, tabs, warm_up

PATROL_SECONDS = 5
_QUIET_SECONDS = 3
_RUNS_PER_COLLECTION = 100
_THREAD_SWITCH_SECONDS = 0.001  # Each step of a prediction may wait this long for the GIL.
_MEGABYTE = 2**20
_TRIES_TO_CONNECT, _SECONDS_BETWEEN_TRIES = 600, 0.1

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


async def _open_browser(site: addresses.Site) -> None:
    """Once the server listens. Under `st.App`, Streamlit opens none itself."""
    for _ in range(_TRIES_TO_CONNECT):
        with suppress(OSError):
            _, connection = await asyncio.open_connection(site.own_host, site.port)
            connection.close()
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[site.url()], daemon=True).start()
            return
        await asyncio.sleep(_SECONDS_BETWEEN_TRIES)


@asynccontextmanager
async def housekeeping(app: object) -> AsyncIterator[None]:
    """The lifespan of the server."""
    largest_upload = st.get_option("server.maxUploadSize") * _MEGABYTE
    internals.keep_uploads_in_memory(up_to_bytes=2 * largest_upload)
    internals.never_ask_for_public_address()
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    site = addresses.Site(
        st.get_option("server.address"),
        st.get_option("server.port"),
        scheme="https" if st.get_option("server.sslCertFile") else "http",
        path=st.get_option("server.baseUrlPath"),
    )
    print(addresses.welcome(site), flush=True)  # Streamlit's own would ask an outside host.
    tasks = [asyncio.create_task(_patrol())]
    if not st.get_option("server.headless"):
        tasks.append(asyncio.create_task(_open_browser(site)))
    try:
        with warm_up.in_background():
            yield
    finally:
        for task in tasks:
            task.cancel()


def report_failure(error: Exception) -> bool:
    """Stand in for the traceback of a fault, which goes to the server's log."""
    cause = "The server ran out of memory" if isinstance(error, MemoryError) else "Something failed"
    st.error(f"{cause}. Your images and settings are kept: change a setting to go on.")
    return True
