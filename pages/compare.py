"""The paper's four methods on repeated random splits."""

import streamlit as st

from lsp.ui.compare import controls, views
from lsp.ui.prints import library, table
from lsp.ui.runtime.feedback import guarded
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.links import bind_to_url

with page("Compare") as afterwards:
    if library.news_for("compare") and len(library.library().uploads) >= 3:
        controls.DATA.set("uploads")
    bind_to_url(controls.ALL)
    controls.sidebar()

    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
        controls.MEASURE.show(label_visibility="collapsed")
    with st.container(), guarded():
        library.note_unused_uploads(controls.DATA)
        scene = controls.current_scene()
        views.legend(scene.work)
        controls.name_the_reference(scene)
        views.show(scene, view)
    table.show(afterwards)
