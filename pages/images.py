"""Paint classes on any image, or give it a target, and see the same estimator learn that."""

from functools import partial

import streamlit as st

from lsp.ui import data
from lsp.ui.images import controls, exports, listing, numbers, panel, questions, state, views
from lsp.ui.images.result import current_labels, current_result
from lsp.ui.runtime import preview
from lsp.ui.runtime.feedback import guarded
from lsp.ui.widgets.curves import legend
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import values, view_buttons

QUESTION = "Can the same estimator learn to segment or to clean any image, from a few strokes?"

with page("images", controls.ALL, question=QUESTION):
    panel.take_uploads()
    under_sliders = controls.sidebar(is_saved=bool(state.saved_model()))

    figure, side = st.columns([5, 2], gap="medium")
    with figure:
        view_buttons(controls.VIEW, controls.VIEWS)
        messages, picture = st.container(), st.container()
    with side:
        panel.choose_image()
        panel.choose_channels()
        scores = st.container()
        panel.uploaders()
        panel.actions()
        data.links(data.IMAGES)

    labels = result = None
    with messages, guarded():
        panel.messages()
        labels = current_labels()
        result = current_result(labels)
    if labels:
        with picture, guarded():
            views.show(labels, result)
    with figure, guarded():
        listing.show(labels)
    if result:
        with scores, guarded():
            numbers.show(result)
        curves = questions.curves_of(result)
        under_sliders.caption(legend(curves, instead=questions.NO_CURVES))
        preview.offer(
            views.preview,
            following=values(controls.MODEL[result.labels.task].values()),
            questions=questions.answers(result, curves),
        )
        exports.show(result)
        reproduce(*result.headline(), commands=partial(exports.commands, result))
