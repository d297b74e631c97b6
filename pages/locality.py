"""How far the correlation between patches reaches, and what that buys."""

import streamlit as st

from lsp.ui import library
from lsp.ui.frame import page
from lsp.ui.locality import controls, views
from lsp.ui.locality.scene import current_scene, snippets
from lsp.ui.reproduce import reproduce
from lsp.ui.settings import bind_to_url

with page("Locality"):
    if library.news_for("locality"):
        controls.DATA.set("uploads")
        controls.centre_anchor()
    bind_to_url(controls.ALL)
    controls.sidebar()

    view = controls.VIEW.show(label_visibility="collapsed")
    with st.container():
        scene = current_scene()
        views.numbers(scene)
        with st.container():
            views.notes(scene)
    views.show(scene, view)
    reproduce(lambda: snippets(scene))
