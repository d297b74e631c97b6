"""Upload a fingerprint, tune the estimator, see its orientation field."""

from functools import partial

import streamlit as st

from lsp.ui import library, slider
from lsp.ui.feedback import guarded
from lsp.ui.frame import follow_sliders, page
from lsp.ui.gallery import gallery
from lsp.ui.orientation import controls, exports, history, panel, saved, scores, sidebar, views
from lsp.ui.orientation.scene import Scene, prepare_drafting, refine, scene_for
from lsp.ui.reproduce import reproduce
from lsp.ui.settings import values

with page("Orientation") as afterwards:
    if added := library.news_for("orientation"):
        panel.show_print(added[0])
    panel.follow_url()
    sidebar.show()

    figure, side = st.columns([5, 2], gap="medium")
    with side:
        item = panel.choose_print()
        numbers = st.container()
        saved.show()
        library.uploader()
        panel.damage_controls()
        gallery(panel.show_print)

    def show_result() -> tuple[Scene | None, Scene | None]:
        picture, messages = st.container(), st.container()
        scene = pinned = None
        with messages, guarded():
            scene = scene_for(values(controls.TUNED), item)
            if kept := controls.PIN.tuned:
                pinned = scene_for(kept, item)
        if scene:
            with picture, guarded():
                views.show(scene, controls.VIEW.value, pinned)
        with numbers.container():  # Even if empty: a later run of this part alone may fill it.
            if scene:
                scores.show(scene, before=history.record(scene), pinned=pinned)
        return scene, pinned

    with figure:
        controls.VIEW.show(label_visibility="collapsed", wrap=True)
        scene, pinned = follow_sliders(show_result)
    if scene:
        exports.show(scene)
        history.show()
        reproduce(partial(exports.snippets, scene))
        drafts = [shown for shown in (scene, pinned) if shown and shown.is_draft]
        if drafts and not slider.dragging():
            afterwards.append(partial(refine, drafts))
        if scene.is_default:
            prepare_drafting()
