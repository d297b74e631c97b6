"""Mounting the JavaScript modules of `lsp/ui/web` as Streamlit components."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import streamlit as st

from lsp.ui.runtime import session, web_files

Listener = Callable[[dict[str, Any]], None]


def _serials() -> dict[str, int]:
    return session.own("serials", dict)


def last_serial(key: str | None = None) -> int:
    """The number of the last message from the component `key`, or from any of them."""
    return _serials().get(key, 0) if key else max(_serials().values(), default=0)


def _listeners() -> dict[Hashable, Listener]:
    """Streamlit never lets go of a callback, and a listener may hold an upload."""
    return session.visit().callbacks


def _deliver(key: str, name: str) -> None:
    """Give a message to a component's listener, unless that has had this one or a later one."""
    message = st.session_state[key].get(name)
    if message and message["serial"] > last_serial(key):
        _serials()[key] = message["serial"]
        if listener := _listeners().get((key, name)):
            listener(message)


def mount(module: str, *, key: str, data: str, **listeners: Listener) -> None:
    """Give the JSON `data` to a module's component, whose messages go to `listeners` by name."""
    _listeners().update({(key, name): listener for name, listener in listeners.items()})
    callbacks = {f"on_{name}_change": partial(_deliver, key, name) for name in listeners}
    web_files.component(module)(key=key, data=data.encode(), **callbacks)
