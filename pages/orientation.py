"""Upload a fingerprint, tune the estimator, see its orientation field."""

from functools import partial

import streamlit as st

from lsp.ui.orientation import (
    controls,
    correcting,
    exports,
    questions,
    saved,
    scores,
    sidebar,
    views,
)
from lsp.ui.orientation.models import prepare_drafting
from lsp.ui.orientation.result import current_choice, pinned_result, refine, result_of
from lsp.ui.prints import table
from lsp.ui.prints.choice import note_missing_upload
from lsp.ui.runtime import preview
from lsp.ui.runtime.feedback import guarded
from lsp.ui.uploads import uploader
from lsp.ui.widgets.curves import legend
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import dragging, values, view_buttons

QUESTION = "Which way do a print's ridges run, and how well can that be learned from its patches?"

with page("orientation", controls.ALL, question=QUESTION) as afterwards:
    under_sliders = sidebar.show()

    figure, side = st.columns([5, 2], gap="medium")
    with side:
        item = sidebar.choose_print()
        numbers = st.container()
        saved.show()
        uploader()
        sidebar.damage_controls()

    choice = result = pinned = None
    with figure:
        view = view_buttons(controls.VIEW, controls.VIEWS)
        picture, messages = st.container(), st.container()
    with messages, guarded():
        note_missing_upload()
        choice = current_choice()
        result, pinned = result_of(choice, item), pinned_result(item)
    if choice is None or result is None:
        table.show(afterwards, can_open=True)
    else:
        with picture, guarded():
            views.show(result, view, pinned)
        with numbers:
            scores.show(result, pinned=pinned)
            if view in controls.VIEWS["Correct"]:
                correcting.actions()
        curves = questions.curves_of(result)
        under_sliders.caption(legend(curves, instead=questions.NO_CURVES))
        preview.offer(
            partial(views.preview, item),
            following=values(controls.ALL),
            questions=questions.answers(result, curves),
        )
        basis = exports.basis_of(choice, result)
        table.show(afterwards, basis, can_open=True)
        exports.show(result, basis)
        reproduce(*result.headline(), commands=partial(exports.commands, result))
        drafts = [shown for shown in (result, pinned) if shown and shown.choice.is_draft]
        if drafts and not dragging():
            afterwards.append(partial(refine, drafts))
        if result.is_default:
            prepare_drafting()
