"""The same estimator on sequences of letters."""

from functools import partial

from lsp.ui.runtime import preview
from lsp.ui.sequences import controls, own_pairs, views
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.links import bind_to_url
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import stops

with page("Sequences"):
    bind_to_url(controls.ALL)
    view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
    controls.sidebar()
    if not controls.is_generated():
        own_pairs.show_reading()
    views.show(view)
    preview.offer(partial(views.preview, view), following=stops((*controls.TASK, *controls.MODEL)))
    reproduce(controls.snippets)
