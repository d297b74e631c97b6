"""Keeps uploads off the server's disk, and frees a closed tab's memory."""

import asyncio
import ctypes
import gc
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from lsp.io.files import MAX_FILE_BYTES

GRACE_SECONDS = 60  # For reconnecting. It must be less than Streamlit's own two minutes.


@dataclass
class Tab:
    """When a tab was last connected, and how to empty it."""

    seen: float
    clearers: list[Callable[[], None]]


_tabs: dict[str, Tab] = {}


def note_tab(*clearers: Callable[[], None]) -> None:
    """Have this tab's session closed, and `clearers` called, once the tab has gone."""
    context = get_script_run_ctx()
    own = context and runtime.get_instance().get_app_session(context.session_id)
    if context and own:
        # Streamlit holds on to the last session to end, so closing it is not enough.
        states = [own.session_state.clear, context.fragment_storage.clear]
        _tabs[context.session_id] = Tab(time.monotonic(), [*clearers, *states])


def tab_is_open() -> Callable[[], bool]:
    """A test, for any thread, of whether this tab is still connected."""
    context = get_script_run_ctx()
    return partial(runtime.get_instance().is_active_session, context.session_id if context else "")


def close_lost_tabs(server: runtime.Runtime) -> None:
    """Streamlit drops an expired session only when another ends, so a quiet server keeps it."""
    now, closed = time.monotonic(), False
    for name in list(_tabs):
        if server.is_active_session(name):
            _tabs[name].seen = now
        elif now - _tabs[name].seen > GRACE_SECONDS:
            server.close_session(name)
            for clear in _tabs.pop(name).clearers:
                clear()
            closed = True
    if closed:
        gc.collect()
        with suppress(AttributeError, OSError, TypeError):  # Only glibc hoards, and has this.
            ctypes.CDLL(None).malloc_trim(0)


@asynccontextmanager
async def housekeeping(app: object) -> AsyncIterator[None]:
    """The lifespan of the server."""
    MultiPartParser.spool_max_size = 2 * MAX_FILE_BYTES  # Beyond it, an upload would go to disk.

    async def patrol() -> None:
        while True:
            await asyncio.sleep(5)
            close_lost_tabs(runtime.get_instance())

    task = asyncio.create_task(patrol())
    try:
        yield
    finally:
        task.cancel()
