"""What surrounds every page: its style, its progress bar and its handling of errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from lsp.paths import ASSETS
from lsp.ui import components, feedback, server, settings, slider
from lsp.ui.library import library


@dataclass(frozen=True)
class Run:
    """One run of a page's script.

    Attributes:
        answers_slider: whether a hand is waiting, so that the picture should be sent first.
        afterwards: takes work that should be done only once the page has been drawn.
    """

    answers_slider: bool
    afterwards: list[Callable[[], None]] = field(default_factory=list)


@contextmanager
def page(title: str) -> Iterator[Run]:
    run = Run(answers_slider=slider.take_move())
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_title=f"{title} · LSP Explorer", page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    st.html(ASSETS / "style.css")
    server.note_tab(library().clear)
    feedback.place_progress_bar(at_once=not run.answers_slider)
    components.mark_page_start()
    settings.enter_page(title)
    with feedback.guarded():
        yield run
    components.mark_page_drawn()
    with feedback.guarded():
        for work in run.afterwards:
            work()


def report_failure(error: Exception) -> bool:
    """Stand in for the traceback of a fault, which goes to the server's log."""
    cause = "The server ran out of memory" if isinstance(error, MemoryError) else "Something failed"
    st.error(f"{cause}. Your images and settings are kept: change a setting to go on.")
    return True
