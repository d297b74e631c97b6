"""Mounting the JavaScript modules of `lsp/ui/web` as Streamlit components."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st

from lsp.ui import session, web_files

# Data travels as bytes, which Streamlit passes on without looking for data frames in them.
_LOADER = """
export default async (component) => {{
  const module = await import(new URL("{address}", document.baseURI));
  return module.default({{ ...component, text: new TextDecoder().decode(component.data) }});
}}"""


@cache
def _component(module: str) -> Callable[..., Any]:
    loader = _LOADER.format(address=f"{web_files.FOLDER}/{module}.js")
    return st.components.v2.component(f"lsp_{module}", js=loader, isolate_styles=False)


def _serials() -> dict[str, int]:
    return session.own("serials", dict)


def last_serial(key: str | None = None) -> int:
    """The number of the last message from the component `key`, or from any of them."""
    return _serials().get(key, 0) if key else max(_serials().values(), default=0)


def is_news(key: str, message: dict[str, Any] | None) -> bool:
    """Whether a message from the component `key` is later than all before it. It is then noted."""
    if not message or message["serial"] <= last_serial(key):
        return False
    _serials()[key] = message["serial"]
    return True


def mount(module: str, *, key: str, data: str, **listeners: Callable[[Any], None]) -> None:
    """Give the JSON `data` to a module's component. A listener gets each message once."""

    def deliver(name: str) -> None:
        message = st.session_state[key].get(name)
        if is_news(key, message):
            listeners[name](message)

    callbacks = {f"on_{name}_change": partial(deliver, name) for name in listeners}
    _component(module)(key=key, data=data.encode(), **callbacks)
