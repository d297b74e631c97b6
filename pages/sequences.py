"""The same estimator on sequences, on tasks, and with a loss that has no closed form."""

from lsp.ui.frame import page
from lsp.ui.reproduce import reproduce
from lsp.ui.sequences import controls, views
from lsp.ui.settings import bind_to_url

with page("Sequences"):
    bind_to_url(controls.ALL)
    view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
    controls.sidebar(view)

    if view == "tasks":
        views.show_tasks()
    elif view == "stochastic":
        views.show_stochastic()
    else:
        views.show_task(view)
        reproduce(controls.snippets)
