"""How far the correlation between patches reaches, and what that buys."""

import streamlit as st

from lsp.ui.locality import controls, payoff, views
from lsp.ui.prints import library, table
from lsp.ui.runtime.feedback import guarded
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.links import bind_to_url

with page("Locality") as afterwards:
    if library.news_for("locality") and controls.DATA.value != "uploads":
        controls.DATA.set("uploads")
        controls.images_changed()
    bind_to_url(controls.ALL)
    controls.sidebar()

    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.VIEW.show(label_visibility="collapsed")
        if view != "theorem":
            controls.ESTIMATE.show(label_visibility="collapsed")

    with st.container(), guarded():
        library.note_unused_uploads(controls.DATA)
        if view == "theorem":
            payoff.show()
        else:
            views.show(view)
    table.show(afterwards)
