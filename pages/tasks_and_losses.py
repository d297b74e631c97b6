"""The rest of the framework on small generated problems: tasks as parts, and any loss."""

from lsp.ui import demos
from lsp.ui.runtime import preview
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.links import bind_to_url
from lsp.ui.widgets.settings import stops

with page("Tasks and losses"):
    bind_to_url(demos.ALL)
    view = demos.VIEW.show(label_visibility="collapsed", wrap=True)
    demos.sidebar(view)

    if view == "tasks":
        demos.show_tasks()
    else:
        demos.show_stochastic()
    preview.offer(lambda: preview.Preview(figures=demos.figures(view)), following=stops(demos.ALL))
