"""The same estimator on sequences of letters."""

from functools import partial

from lsp.ui.runtime import preview
from lsp.ui.sequences import controls, own_pairs, views
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.settings import values

QUESTION = "Can the same estimator learn to translate sequences of letters, from their windows?"

with page("sequences", controls.ALL, question=QUESTION):
    view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
    controls.sidebar()
    if not controls.is_generated():
        own_pairs.show_reading()
    views.show(view)
    preview.offer(partial(views.preview, view), following=values((*controls.TASK, *controls.MODEL)))
