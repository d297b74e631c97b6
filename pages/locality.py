"""How far the correlation between patches reaches, and what that buys."""

import streamlit as st

from lsp.ui.locality import controls, experiment, views
from lsp.ui.prints import library, table
from lsp.ui.runtime.feedback import guarded
from lsp.ui.uploads import uploader
from lsp.ui.widgets.frame import page

QUESTION = "How alike are the patches of one image, and so how many examples is it worth?"

with page("locality", controls.ALL, question=QUESTION) as afterwards:
    with controls.sidebar():
        uploader()

    view = controls.VIEW.show(label_visibility="collapsed")
    with st.container(), guarded():
        library.note_unused_uploads(controls.DATA)
        if view == "theorem":
            experiment.show()
        else:
            views.show(view)
    table.show(afterwards)
