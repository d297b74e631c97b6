"""Pictures for a slider that is still moving, over a route of our own.

A run of the page costs the browser more than a prediction costs the server. So a slider asks here
for the figures at its new position, and the page is run only when it has come to rest.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from lsp.core import priority
from lsp.errors import InputError
from lsp.plots.style import Figure, figure_json
from lsp.ui.runtime import feedback, session
from lsp.ui.runtime.tabs import Tab

_OFFER, _FOLLOWED = "preview", "_previews"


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
class _Offer:
    draw: Callable[[], Preview | None]
    settings: dict[str, Any]
    stops: Mapping[str, list[Any]]


def offer(draw: Callable[[], Preview | None], *, following: Mapping[str, list[Any]]) -> None:
    """Have `draw` called for each position of a slider, until the page is run again.

    Args:
        draw: may read settings and use shelves, but nothing of Streamlit. If it returns `None`,
            raises an `InputError` or takes long, the page is run instead.
        following: the stops of each slider that it follows, by the setting's key.
    """
    made = _Offer(draw=draw, settings=session.current_settings(), stops=following)
    session.visit().callbacks[_OFFER] = made
    st.session_state[_FOLLOWED] = list(following)


def followed() -> list[str]:
    """The keys of the sliders that this run of the page has made an offer for."""
    return st.session_state.pop(_FOLLOWED, [])


def answer(tab: Tab, *, visit: str, key: str, index: int) -> str | None:
    """Lines of JSON: the metrics with the charts' names, and then each figure."""
    found = tab.visits.get(visit)
    made: _Offer | None = found.callbacks.get(_OFFER) if found else None
    if made is None or index not in range(len(made.stops.get(key, ()))):
        return None
    settings = made.settings | {key: made.stops[key][index]}
    try:
        with priority.urgent(), session.acting_for(tab, settings), feedback.off_the_page():
            drawn = made.draw()
    except (InputError, feedback.TooSlow):
        return None
    if drawn is None:
        return None
    about = json.dumps({"metrics": drawn.metrics, "charts": list(drawn.figures)})
    return "\n".join([about, *map(figure_json, drawn.figures.values())])
