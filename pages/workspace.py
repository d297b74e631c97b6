"""Save a tab's work to a file, open such a file, or have the server forget it all."""

import streamlit as st

from lsp.ui.widgets.frame import page
from lsp.ui.workspace import views

QUESTION = "What does this tab hold, and how can you keep it or have it forgotten?"

with page("workspace", question=QUESTION):
    with st.container():
        views.summary()
    sections = (views.saving, views.opening, views.forgetting)
    for column, section in zip(st.columns(len(sections), gap="large"), sections, strict=True):
        with column:
            section()
