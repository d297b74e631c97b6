"""The tab that this thread works for, and the page that it is on."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import TypeVar

import streamlit as st

from lsp.ui.runtime import internals
from lsp.ui.runtime.tabs import Connection, Tab

T = TypeVar("T")

JOINED = "_tab_and_connection"

_outside = threading.local()


def has_joined() -> bool:
    return JOINED in st.session_state


def join(own: Tab) -> None:
    """Make this session work for a tab."""
    own.end_grace()
    name = internals.session_id()
    own.connections[name] = Connection(name=name, clearers=internals.state_clearers())
    st.session_state[JOINED] = own, own.connections[name]


def _current() -> tuple[Tab, Connection]:
    return getattr(_outside, "current", None) or st.session_state[JOINED]


def tab() -> Tab:
    return _current()[0]


def connection() -> Connection:
    return _current()[1]


@contextmanager
def acting_for(own: Tab, through: Connection) -> Iterator[None]:
    """Work for a tab without Streamlit's state, in any thread."""
    before, _outside.current = getattr(_outside, "current", None), (own, through)
    try:
        yield
    finally:
        _outside.current = before


def on_page(page: str) -> AbstractContextManager[None]:
    """Read and change the settings of a page, which need not be the one that is shown."""
    own, through = _current()
    if page != through.page:
        through = replace(through, page=page, address=own.addresses.setdefault(page, {}))
    return acting_for(own, through)


def own(name: str, make: Callable[[], T]) -> T:
    """This tab's object of that name, made on first use."""
    objects = tab().objects
    return objects[name] if name in objects else objects.setdefault(name, make())


def until_removal(name: str, make: Callable[[], T]) -> T:
    """The same for an object that goes whenever an upload is removed."""
    objects = tab().until_removal
    return objects[name] if name in objects else objects.setdefault(name, make())
