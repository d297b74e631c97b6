"""The same estimator on sequences of letters."""

import streamlit as st

from lsp.ui import data
from lsp.ui.runtime import preview
from lsp.ui.sequences import controls, own_pairs, views
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.settings import values

QUESTION = "Can the same estimator learn to translate sequences of letters, from their windows?"

with page("sequences", controls.ALL, question=QUESTION):
    controls.sidebar()
    if not controls.is_generated():
        own_pairs.show_reading()
    views.show()
    with st.sidebar:
        data.links(data.SEQUENCES)
    preview.offer(views.preview, following=values((*controls.TASK, *controls.MODEL)))
