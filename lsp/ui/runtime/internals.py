"""Every use of what Streamlit and Starlette do not make public.

Each function only saves memory, work or a request. When an upgrade takes its means away, it
logs that once and does without; tests/browser/test_internals.py fails on that log line.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any

import streamlit as st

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


def session_id() -> str | None:
    """The name by which the server knows this session."""
    with _or_without("tell its tabs apart"):
        context = _script_context()
        return context and context.session_id
    return None


def is_connected(session: str | None) -> bool:
    """Whether a session has a browser. Any thread may ask. It has if the server cannot say."""
    with _or_without("notice a closed tab"), suppress(RuntimeError):  # Tests have no server.
        return session is None or bool(_runtime().is_active_session(session))
    return True


def state_clearers() -> list[Callable[[], None]]:
    """What empties this tab. Streamlit holds on to the last session to end, even once closed."""
    with _or_without("empty a closed tab"):
        context = _script_context()
        own = _runtime().get_app_session(context.session_id)
        return [own.session_state.clear, context.fragment_storage.clear] if own else []
    return []


def close_session(session: str | None) -> None:
    """End a session. Streamlit drops an expired one only when another ends."""
    with _or_without("close a lost tab"):
        _runtime().close_session(session)


def release_uploads(files: Iterable[Any]) -> None:
    """Free uploaded bytes, which Streamlit would keep until the tab closes."""
    with _or_without("free an upload that it has read"):
        context = _script_context()
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def drop_old_callbacks() -> None:
    """Streamlit keeps the callbacks of widgets that are gone, with the images that they hold."""
    with _or_without("free the callbacks of widgets that are gone"):
        context = _script_context()
        known = context.session_state._state._new_widget_state.widget_metadata  # noqa: SLF001
        for name, widget in list(known.items()):
            is_gone = name not in context.shared.widget_ids_this_run
            if is_gone and (widget.callback or widget.callbacks):
                known[name] = replace(
                    widget, callback=None, callbacks=None, callback_args=None, callback_kwargs=None
                )


def keep_uploads_in_memory(up_to_bytes: int) -> None:
    """Starlette would spool any upload beyond a megabyte to disk."""
    with _or_without("keep uploads off the disk"):
        from starlette.formparsers import MultiPartParser

        MultiPartParser.spool_max_size = max(MultiPartParser.spool_max_size, up_to_bytes)


def rerun_fragment(key: str) -> None:
    """From one fragment, ask for a run of another. Streamlit offers that to callbacks alone."""
    with _or_without("redraw a live view by itself"):
        from streamlit.runtime.scriptrunner import RerunData

        context = _script_context()
        request = RerunData(
            query_string=context.query_string,
            page_script_hash=context.page_script_hash,
            fragment_id_queue=context.fragment_storage.resolve_target(key),
            cached_message_hashes=context.cached_message_hashes,
            context_info=context.context_info,
            is_auto_rerun=True,
        )
        context.script_requests.request_rerun(request)
        return
    st.rerun()


def never_ask_for_public_address() -> None:
    """Streamlit would ask an outside host for it whenever a page of another origin connects."""
    with _or_without("keep Streamlit from looking up the machine's public address"):
        from streamlit import net_util

        _ = net_util.get_external_ip
        net_util.get_external_ip = cache(lambda: None)
