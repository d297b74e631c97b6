"""What surrounds every page: its style, its progress bar and its handling of errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from lsp.paths import ASSETS
from lsp.ui import components, feedback, server, settings
from lsp.ui.library import library


@contextmanager
def page(title: str) -> Iterator[list[Callable[[], None]]]:
    """Yields a list for work that should be done only once the page has been drawn."""
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_title=f"{title} · LSP Explorer", page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    st.html(ASSETS / "style.css")
    server.note_tab(library().clear)
    feedback.place_progress_bar()
    components.mark_page_start()
    settings.enter_page(title)
    afterwards: list[Callable[[], None]] = []
    with feedback.guarded():
        yield afterwards
    components.mark_page_drawn()
    with feedback.guarded():
        for work in afterwards:
            work()


def report_failure(error: Exception) -> bool:
    """Stand in for the traceback of a fault, which goes to the server's log."""
    cause = "The server ran out of memory" if isinstance(error, MemoryError) else "Something failed"
    st.error(f"{cause}. Your images and settings are kept: change a setting to go on.")
    return True
