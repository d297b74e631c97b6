"""What surrounds every page: its style, its progress bar and its handling of errors."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

import streamlit as st

from lsp.paths import ASSETS
from lsp.ui import components, feedback, server, settings, slider
from lsp.ui.library import library

T = TypeVar("T")

_FIRST_DRAWING_SECONDS = 0.6


@contextmanager
def page(title: str) -> Iterator[list[Callable[[], None]]]:
    """Yields a list for slow work that should be done only once the page has been drawn."""
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_title=f"{title} · LSP Explorer", page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    st.html(ASSETS / "style.css")
    server.note_tab(library().clear)
    feedback.place_progress_bar()
    settings.enter_page(title)
    run = time.monotonic_ns()
    _mark("start", started=str(run))
    afterwards: list[Callable[[], None]] = []
    with feedback.guarded():
        yield afterwards
    _mark("end", answers=components.last_serial(), finished=None if afterwards else str(run))
    with feedback.guarded():
        for work in afterwards:
            work()


def follow_sliders(draw: Callable[[], T]) -> T:
    """Draw the part of a page that should follow the hand, and return what `draw` does.

    While a slider moves, this part alone is drawn again, which spares the browser most of its
    work. The whole page follows when the slider comes to rest.
    """
    runs = count()

    @st.fragment
    def part() -> T:
        alone = next(runs) > 0
        if alone and not slider.take_shortcut():
            st.rerun()  # One of the part's own controls was used, which may change anything.
        if alone:
            feedback.hurry()
        drawn = draw()
        data = json.dumps({"answers": components.last_serial(), "shortcut": True})
        components.mount("page", key="marker-shortcut", data=data, move=slider.move_by_shortcut)
        return drawn

    return part()


def let_browser_draw() -> None:
    """On a tab's first run, pause so that what was sent is drawn before more holds it up."""
    if "_has_drawn" not in st.session_state:
        st.session_state["_has_drawn"] = True
        time.sleep(_FIRST_DRAWING_SECONDS)


def _mark(place: str, **news: object) -> None:
    """Tell web/page.js how far the run has come."""
    components.mount("page", key=f"marker-{place}", data=json.dumps(news))
