"""What surrounds every page: its style, its progress bar and its handling of errors."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from lsp.core import priority
from lsp.paths import ASSETS
from lsp.ui.runtime import feedback, internals, preview, server, session
from lsp.ui.widgets import components, links

_FIRST_DRAWING_SECONDS = 0.6
_HAS_CLAIMED, _HAS_EXPIRED = "_has_claimed", "_has_expired"


@contextmanager
def page(title: str) -> Iterator[list[Callable[[], None]]]:
    """Yields a list for slow work that should be done only once the page has been drawn."""
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_title=f"{title} · LSP Explorer", page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    st.html(ASSETS / "style.css")
    server.note_run()
    feedback.place_progress_bar()
    links.enter_page(title)
    run = str(time.monotonic_ns())
    _mark_start(run)
    afterwards: list[Callable[[], None]] = []
    with priority.urgent(), feedback.guarded():
        yield afterwards
    session.tab().settings = session.current_settings()
    _mark_end(run)
    internals.drop_old_callbacks()
    if st.session_state.pop(_HAS_EXPIRED, False):
        _say_that_it_expired()
    with priority.background(), feedback.guarded():
        for work in afterwards:
            work()


def let_browser_draw() -> None:
    """On a tab's first run, pause so that what was sent is drawn before more holds it up."""
    if "_has_drawn" not in st.session_state:
        st.session_state["_has_drawn"] = True
        with priority.background():
            time.sleep(_FIRST_DRAWING_SECONDS)


def _mark_start(run: str) -> None:
    """Tell web/page.js that a run has begun, and for which tab."""
    news = {
        "started": run,
        "secret": session.tab().secret,
        "visit": internals.session_id(),
        "hasClaimed": _HAS_CLAIMED in st.session_state,
    }
    components.mount("page", key="marker-start", data=json.dumps(news), claim=_claim)


def _mark_end(run: str) -> None:
    news = {"finished": run, "answers": components.last_serial(), "previews": preview.followed()}
    components.mount("page", key="marker-end", data=json.dumps(news))


def _claim(message: dict[str, Any]) -> None:
    """The browser has had another tab before it reloaded or reconnected."""
    st.session_state[_HAS_CLAIMED] = True
    if session.return_to(message["secret"]):
        links.prefer_link()
    else:
        st.session_state[_HAS_EXPIRED] = True


def _say_that_it_expired() -> None:
    st.toast(
        "This tab's uploads, corrections and runs have expired. It was away for more than half an "
        "hour, or the server was restarted. A saved workspace brings them back.",
        duration="infinite",
    )
