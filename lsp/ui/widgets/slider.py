"""A slider that reports while it is dragged. Its browser side is web/slider.js."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from lsp.ui.widgets import components

_DRAGGING = "_dragging"


def dragging() -> bool:
    """Whether this run is for a slider that is still held. Its last position gets a run too."""
    return bool(st.session_state.get(_DRAGGING))


def end_drag() -> None:
    """Forget a drag whose slider has left the page."""
    st.session_state[_DRAGGING] = False


def slider(
    label: str,
    *,
    key: str,
    stops: Sequence[str],
    index: int,
    text: str,
    help: str,
    moved: Callable[[int], None],
    live: bool = True,
    disabled: bool = False,
) -> None:
    """Draw the thumb at `stops[index]` beside the value's `text`. `moved` gets each new index.

    A slider that is not `live` reports only when it is let go.
    """
    name = f"slider-{key}"

    def move(message: dict[str, Any]) -> None:
        st.session_state[_DRAGGING] = message["dragging"]
        if message["index"] in range(len(stops)):
            moved(message["index"])

    data = {
        "key": key,
        "label": label,
        "stops": list(stops),
        "index": index,
        "text": text,
        "help": help,
        "live": live,
        "disabled": disabled,
        "serial": components.last_serial(name),
    }
    components.mount("slider", key=name, data=json.dumps(data), move=move)
