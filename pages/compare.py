"""Learning from parts against learning from whole examples, on repeated random splits."""

import streamlit as st

from lsp.ui.compare import controls, views
from lsp.ui.prints import library, table
from lsp.ui.runtime.feedback import guarded
from lsp.ui.uploads import uploader
from lsp.ui.widgets.frame import page

QUESTION = "How much is gained by learning from parts, and how much by the right loss?"

with page("compare", controls.ALL, question=QUESTION) as afterwards:
    if place := controls.sidebar():
        with place:
            uploader()

    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
        if place:
            controls.MEASURE.show(label_visibility="collapsed")
    with st.container(), guarded():
        library.note_unused_uploads(controls.DATA)
        protocol = controls.current_protocol()
        views.legend(protocol)
        views.show(protocol, view)
    if place:
        table.show(afterwards)
