"""Pictures for a slider that is still moving, over a route of our own.

A run of the page costs the browser more than a prediction costs the server. So a slider asks here
for the figures at its new position, and the page is run only when it has come to rest. The browser
can put other questions to the page in the same way.
"""

import json
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lsp.core import priority
from lsp.errors import InputError
from lsp.plots.style import Figure, figure_json
from lsp.ui.runtime import feedback, session
from lsp.ui.runtime.tabs import Connection, Tab


@dataclass(frozen=True, kw_only=True)
class Preview:
    """What stands in for parts of the page until that has caught up.

    Attributes:
        figures: by the names of their charts.
        metrics: the text of each `st.metric`, by its label.
    """

    figures: Mapping[str, Figure]
    metrics: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Offer:
    draw: Callable[[], Preview | None]
    following: Collection[str]
    questions: Mapping[str, Callable[..., Any]]


def offer(
    draw: Callable[[], Preview | None],
    *,
    following: Collection[str],
    questions: Mapping[str, Callable[..., Any]] | None = None,
) -> None:
    """Have `draw` called for each position of a slider, until the page is run again.

    Args:
        draw: may read settings and make calls, but use nothing of Streamlit. If it returns `None`,
            raises an `InputError` or takes long, the page is run instead.
        following: the keys of the settings whose sliders it follows.
        questions: by their names, more functions of that kind. They take numbers, and give JSON.
    """
    session.connection().preview = Offer(draw=draw, following=following, questions=questions or {})


def answer(tab: Tab, connection: Connection, *, key: str, word: str) -> str | None:
    """Lines of JSON: the metrics with the charts' names, and then each figure."""
    made: Offer | None = connection.preview
    if made is None or key not in made.following:
        return None
    moved = replace(connection, address=connection.address | {key: word})
    try:
        with priority.urgent(), session.acting_for(tab, moved), feedback.off_the_page():
            drawn = made.draw()
    except (InputError, feedback.TooSlow):
        return None
    if drawn is None:
        return None
    about = json.dumps({"metrics": drawn.metrics, "charts": list(drawn.figures)})
    return "\n".join([about, *map(figure_json, drawn.figures.values())])


def reply(tab: Tab, connection: Connection, *, question: str, numbers: Mapping[str, str]) -> str:
    """JSON, or nothing if the page has no answer to this question."""
    made: Offer | None = connection.preview
    if made is None or question not in made.questions:
        return ""
    with session.acting_for(tab, connection), feedback.off_the_page(math.inf):
        try:
            found = made.questions[question](**{name: float(x) for name, x in numbers.items()})
        except InputError:
            return ""
    if connection.preview is None:  # An upload may have been removed while this was made from it.
        tab.results.clear()
    return json.dumps(found)
