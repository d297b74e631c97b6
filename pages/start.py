"""A guided tour of the method, with a live figure at each step. Its text is assets/tour.md."""

from functools import partial

import streamlit as st

from lsp.ui.orientation import controls, exports
from lsp.ui.prints import choice
from lsp.ui.runtime import session
from lsp.ui.runtime.feedback import guarded
from lsp.ui.tour import steps
from lsp.ui.uploads import uploader
from lsp.ui.widgets import address
from lsp.ui.widgets.frame import TOUR_STEP, let_browser_draw, page
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import as_word, read_words


def shown_here() -> dict[str, str]:
    """The Orientation page's address for the print that this page shows."""
    words, _ = read_words(session.connection().address, choice.ALL)
    if choice.UPLOAD.value:
        words |= {key: as_word(value) for key, value in controls.BEST.items()}
    return read_words(words, controls.ALL)[0] | {TOUR_STEP.key: "1"}


with page("start", steps.ALL):
    task, *_, paper, ours = steps.texts()
    st.title("LSP Explorer")
    figure, words = st.columns([3, 2], gap="large")
    with words:
        steps.show_words(task)
        address.link("**Skip the tour, and tune the model**", "orientation", shown_here())
        uploader()
    result = None
    with figure, guarded():
        result = steps.opening()

    let_browser_draw()
    steps.show_steps()

    reproduce(commands=partial(exports.commands, result) if result else list)
    st.divider()
    for column, text in zip(st.columns(2, gap="large"), (paper, ours), strict=True):
        column.markdown(text)
