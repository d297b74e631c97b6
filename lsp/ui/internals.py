"""Every use of what Streamlit and Starlette do not make public.

Each function only saves memory or work. When an upgrade takes its means away, it logs that once
and does without; tests/browser/test_internals.py fails on that log line.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

log = logging.getLogger(__name__)

_lost: set[str] = set()


@contextmanager
def _or_without(ability: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, ImportError, TypeError) as error:
        if ability not in _lost:
            _lost.add(ability)
            log.warning("This Streamlit has changed, so the app cannot %s: %r", ability, error)


def _script_context() -> Any:
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    return get_script_run_ctx()


def _runtime() -> Any:
    from streamlit import runtime

    return runtime.get_instance()


def in_script_run() -> bool:
    """Whether Streamlit is running `app.py` for a tab, and not importing it to find the app."""
    with _or_without("be run as a plain script"):
        from streamlit import runtime

        return runtime.exists()
    return False


def tab_id() -> str | None:
    """The name by which the server knows this tab."""
    with _or_without("tell its tabs apart"):
        context = _script_context()
        return context and context.session_id
    return None


def connection_test(tab: str | None) -> Callable[[], bool]:
    """A test, for any thread, of whether a tab is connected. It passes if the server cannot say."""
    with _or_without("notice a closed tab"):
        if tab is not None:
            test = partial(_runtime().is_active_session, tab)
            test()
            return test
    return lambda: True


def state_clearers() -> list[Callable[[], None]]:
    """What empties this tab. Streamlit holds on to the last session to end, even once closed."""
    with _or_without("empty a closed tab"):
        context = _script_context()
        own = _runtime().get_app_session(context.session_id)
        return [own.session_state.clear, context.fragment_storage.clear] if own else []
    return []


def close_tab(tab: str) -> None:
    """End a session. Streamlit drops an expired one only when another ends."""
    with _or_without("close a lost tab"):
        _runtime().close_session(tab)


def release_uploads(files: Iterable[Any]) -> None:
    """Free uploaded bytes, which Streamlit would keep until the tab closes."""
    with _or_without("free an upload that it has read"):
        context = _script_context()
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def keep_uploads_in_memory(up_to_bytes: int) -> None:
    """Starlette would spool any upload beyond a megabyte to disk."""
    with _or_without("keep uploads off the disk"):
        from starlette.formparsers import MultiPartParser

        MultiPartParser.spool_max_size = max(MultiPartParser.spool_max_size, up_to_bytes)
