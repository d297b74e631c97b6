"""The two localities, measured on any data, and what they buy."""

import streamlit as st

from lsp.ui.locality import between, controls, experiment, views
from lsp.ui.prints import library, table
from lsp.ui.runtime.feedback import guarded
from lsp.ui.uploads import uploader
from lsp.ui.widgets.frame import page

QUESTION = "How large must a part be, and how many independent parts is one example worth?"

with page("locality", controls.ALL, question=QUESTION) as afterwards:
    if place := controls.sidebar():
        with place:
            uploader()

    view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
    with st.container(), guarded():
        library.note_unused_uploads(controls.DATA)
        if view == "between":
            between.show()
        elif view == "theorem":
            experiment.show()
        else:
            views.show(view)
    if place:
        table.show(afterwards)
