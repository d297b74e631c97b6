"""Upload a fingerprint, tune the estimator, see its orientation field."""

from functools import partial

import streamlit as st

from lsp.ui.orientation import (
    controls,
    correcting,
    exports,
    history,
    panel,
    saved,
    scores,
    sidebar,
    switcher,
    views,
)
from lsp.ui.orientation.current import current_scenes, refine
from lsp.ui.orientation.scene import prepare_drafting
from lsp.ui.prints import library, table
from lsp.ui.runtime import preview
from lsp.ui.runtime.feedback import guarded
from lsp.ui.widgets import slider
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import stops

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

    scene = pinned = None
    with figure:
        view = switcher.show()
        picture, messages = st.container(), st.container()
    with messages, guarded():
        scene, pinned = current_scenes(item)
    if scene:
        with picture, guarded():
            views.show(scene, view, pinned)
        with numbers:
            scores.show(scene, before=history.record(scene), pinned=pinned)
            if view in switcher.GROUPS["Correct"]:
                correcting.actions()
        preview.offer(partial(views.preview, item), following=stops(controls.ALL))
    basis = exports.basis_of(scene) if scene else None
    table.show(afterwards, basis, shown=item.name, choose=panel.show_print)
    if scene:
        exports.show(scene)
        history.show()
        reproduce(partial(exports.snippets, scene))
        drafts = [shown for shown in (scene, pinned) if shown and shown.is_draft]
        if drafts and not slider.dragging():
            afterwards.append(partial(refine, drafts))
        if scene.is_default:
            prepare_drafting()
