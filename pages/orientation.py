"""Upload a fingerprint, tune the estimator, see its orientation field."""

import streamlit as st

from lsp.ui import library
from lsp.ui.feedback import guarded
from lsp.ui.frame import page
from lsp.ui.gallery import gallery
from lsp.ui.orientation import controls, exports, history, panel, views
from lsp.ui.orientation.scene import current_scene
from lsp.ui.reproduce import reproduce

with page("Orientation"):
    if added := library.news_for("orientation"):
        panel.show_print(added[0])
    panel.follow_url()
    controls.sidebar()

    figure, side = st.columns([5, 2], gap="medium")
    with side:
        item = panel.choose_print()
        numbers = st.container()
        panel.model_uploader()
        library.uploader()
        panel.damage_controls()
        gallery(panel.show_print)

    with figure:
        view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
        with guarded():
            with st.container():
                scene = current_scene(item)
                views.show(scene, view)
            with numbers:
                panel.scores(scene, history.record(scene))
            exports.show(scene)
            history.show()
            reproduce(lambda: exports.snippets(scene))
