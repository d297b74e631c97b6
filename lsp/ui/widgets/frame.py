"""What surrounds every page: its address, its question, its progress bar and its errors."""

import json
import time
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from lsp.core import priority
from lsp.paths import ASSETS
from lsp.ui.runtime import feedback, internals, mailbox, server, session, web_files
from lsp.ui.runtime.tabs import Tab
from lsp.ui.widgets import address, binding
from lsp.ui.widgets.settings import Setting

_FIRST_DRAWING_SECONDS = 0.6

TOUR_STEP = Setting(key="step", label="Step of the tour", default=0, options=range(100), help="")
"""On the tour it is the step to show, and on any other page the step that led there."""


@contextmanager
def page(
    name: str, settings: Sequence[Setting] = (), *, question: str = ""
) -> Iterator[list[Callable[[], None]]]:
    """Yields a list for slow work that should be done only once the page has been drawn.

    Args:
        name: one of `PAGES`.
        settings: all that its address may hold.
        question: what the page answers, in a sentence that it opens with.
    """
    settings = (*settings, TOUR_STEP)
    logo, title = str(ASSETS / "logo.svg"), name.replace("_", " ").capitalize()
    st.set_page_config(page_title=f"{title} · LSP Explorer", page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    st.html(ASSETS / "style.css")
    if not session.has_joined():  # The page is run without app.py, as Streamlit's tests do.
        session.join(Tab())
    server.note_run()
    feedback.place_progress_bar()
    tab, own, run = session.tab(), session.connection(), str(time.monotonic_ns())
    with st.container(key="marker-notes"):  # Toasts come and go in here, so that nothing moves.
        address.follow(name, settings)
        for refusal in mailbox.deliver():
            st.toast(feedback.as_text(refusal))
    address.write(settings)
    # What is on the screen can still be downloaded until this run has replaced it.
    own.files, own.tables, earlier_offer = own.files.new_child(), {}, own.preview
    names = {"secret": tab.secret, "tab": tab.name, "connection": own.name}
    _mark("start", started=run, received=mailbox.answered(), **names)
    with st.container(key="way-back"):  # It keeps what follows in its place.
        if TOUR_STEP.value and name != "start":
            there = tab.addresses.get("start", {}) | {TOUR_STEP.key: str(TOUR_STEP.value)}
            address.link(f"Back to step {TOUR_STEP.value} of the tour", "start", there, back=True)
    if question:
        st.container(key="question").markdown(question)
    afterwards: list[Callable[[], None]] = []
    with priority.urgent(), feedback.guarded():
        yield afterwards
    address.write(settings)
    own.files = ChainMap(own.files.maps[0])
    if own.preview is earlier_offer:
        own.preview = None
    previews = list(own.preview.following) if own.preview else []
    _mark("end", finished=run, answers=mailbox.answered(), previews=previews)
    binding.end_run()
    for table in list(own.tables.values()):
        table.release()
    internals.drop_old_callbacks()
    with priority.background(), feedback.guarded():
        for work in afterwards:
            work()


def _mark(place: str, **news: Any) -> None:
    """Tell web/page.js how far the run has come."""
    news["addresses"] = address.where_pages_were_left()
    web_files.mount("page", key=f"marker-{place}", data=json.dumps(news))


def let_browser_draw() -> None:
    """On a tab's first run, pause so that what was sent is drawn before more holds it up."""
    if "_has_drawn" not in st.session_state:
        st.session_state["_has_drawn"] = True
        with priority.background():
            time.sleep(_FIRST_DRAWING_SECONDS)
