"""Paint classes on any image, or give it a target, and see the same estimator learn that."""

from functools import partial

import streamlit as st

from lsp.imaging.reading import SEGMENT
from lsp.ui.images import brush, controls, exports, numbers, panel, views
from lsp.ui.images.scene import current_labels, current_scene
from lsp.ui.runtime import preview
from lsp.ui.runtime.feedback import guarded
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.links import bind_to_url
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import stops

with page("Images"):
    panel.take_uploads()
    bind_to_url(controls.ALL)
    controls.sidebar()

    figure, side = st.columns([5, 2], gap="medium")
    with figure:
        controls.VIEW.show(label_visibility="collapsed", wrap=True)
        tools, messages, picture = st.container(), st.container(), st.container()
    with side:
        choice, scores = st.container(), st.container()
        panel.uploaders()
        panel.actions()
    with choice:
        panel.choose_image()

    labels = scene = None
    with messages, guarded():
        panel.messages()
        labels = current_labels()
        scene = current_scene(labels)
    if labels and labels.task == SEGMENT and controls.VIEW.value != "all":
        with tools:
            brush.toolbar(labels)
        with choice:
            controls.BRUSH_WIDTH.show(live=False)
    if labels:
        with picture, guarded():
            views.show(labels, scene)
    if scene:
        with scores, guarded():
            numbers.show(scene)
        preview.offer(views.preview, following=stops(controls.MODEL[scene.labels.task].values()))
        exports.show(scene)
        reproduce(partial(exports.snippets, scene))
