"""The rest of the framework on small generated problems: tasks as parts, and any loss."""

from functools import partial

from lsp.ui import demos
from lsp.ui.runtime import preview
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import values

QUESTION = "What else can be a part, and what if a loss has no closed form?"

with page("tasks_and_losses", demos.ALL, question=QUESTION):
    view = demos.VIEW.show(label_visibility="collapsed", wrap=True)
    demos.sidebar(view)

    if view == "tasks":
        demos.show_tasks()
    else:
        demos.show_stochastic()
    reproduce()
    preview.offer(partial(demos.preview, view), following=values(demos.ALL))
