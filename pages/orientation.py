"""Upload a fingerprint, tune the estimator, see its orientation field."""

from functools import partial

import streamlit as st

from lsp.ui import library
from lsp.ui.feedback import guarded
from lsp.ui.frame import page
from lsp.ui.gallery import gallery
from lsp.ui.orientation import controls, exports, history, panel, saved, scores, sidebar, views
from lsp.ui.orientation.scene import finish_drafts, scene_for
from lsp.ui.reproduce import reproduce
from lsp.ui.settings import values

with page("Orientation") as run:
    if added := library.news_for("orientation"):
        panel.show_print(added[0])
    panel.follow_url()
    item = panel.shown_print()

    figure, side = st.columns([5, 2], gap="medium")
    view_buttons, picture, messages = (figure.container() for _ in range(3))
    choice, numbers, uploads = (side.container() for _ in range(3))

    def show_controls() -> None:
        sidebar.show()
        with view_buttons:
            controls.VIEW.show(label_visibility="collapsed", wrap=True)
        with choice:
            panel.choose_print(item)
        with uploads:
            saved.show()
            library.uploader()
            panel.damage_controls()
            gallery(panel.show_print)

    def show_result() -> None:
        scene = pinned = None
        with messages, guarded():
            scene = scene_for(values(controls.TUNED), item)
            if kept := controls.PIN.tuned:
                pinned = scene_for(kept, item)
        if scene is None:
            return
        with picture, guarded():
            views.show(scene, controls.VIEW.value, pinned)
        with numbers:
            scores.show(scene, before=history.record(scene), pinned=pinned)
        exports.show(scene)
        history.show()
        reproduce(partial(exports.snippets, scene))
        run.afterwards.append(partial(finish_drafts, scene, pinned))

    if run.answers_slider:
        show_result()
        show_controls()
    else:
        show_controls()
        show_result()
