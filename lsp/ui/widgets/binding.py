"""Streamlit's widgets, made to show a value that is kept elsewhere."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from lsp.ui.runtime import session

_SHOWN, _SENT = "_widgets_shown", "_widgets_sent"


def show_widget(
    widget: Callable[..., Any],
    label: str,
    options: Sequence[Any] | None = None,
    *,
    key: str,
    value: Any,
    choose: Callable[[Any], None],
    **more: Any,
) -> None:
    """Draw a widget at this `value`. `choose` gets what the user changes it to."""
    shown, sent = (st.session_state.setdefault(name, set()) for name in (_SHOWN, _SENT))
    # To set it on every run would undo a choice that is still on its way here. But what a run has
    # set may never reach the browser, unless that run comes to its end.
    if key not in shown or key not in st.session_state or st.session_state[key] != value:
        shown.discard(key)
        st.session_state[key] = value
    sent.add(key)
    if options is None:  # A widget that the browser loads late starts from this.
        more["value"] = value
    elif widget in (st.selectbox, st.radio):
        more |= {"options": options, "index": None if value is None else options.index(value)}
    else:
        more |= {"options": options, "default": value}
    page = session.connection().page

    def take_change() -> None:
        # After an interrupted run, Streamlit may call this though another page has the key now.
        if session.connection().page == page:
            choose(st.session_state[key])

    widget(label, key=key, on_change=take_change, **more)


def end_run() -> None:
    st.session_state[_SHOWN] = st.session_state.pop(_SENT, set())


def show_all_anew() -> None:
    """For a new page or address, whose widgets may have the keys of the last one's."""
    st.session_state[_SHOWN], st.session_state[_SENT] = set(), set()
