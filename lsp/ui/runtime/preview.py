"""Pictures for a slider that is still moving, over a route of our own.

A run of the page costs the browser more than a prediction costs the server. So a slider asks here
for the figures at its new position, and the page is run only when it has come to rest.
"""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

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


def offer(draw: Callable[[], Preview | None], *, following: Collection[str]) -> None:
    """Have `draw` called for each position of a slider, until the page is run again.

    Args:
        draw: may read settings and make calls, but use nothing of Streamlit. If it returns `None`,
            raises an `InputError` or takes long, the page is run instead.
        following: the keys of the settings whose sliders it follows.
    """
    session.connection().preview = Offer(draw=draw, following=following)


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
