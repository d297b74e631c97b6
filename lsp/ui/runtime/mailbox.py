"""The one way from our components to the server. Its browser side is web/mailbox.js.

The browser sends every message again until it is answered, and each carries all that its handler
needs. So neither a busy page nor a lost connection can drop a gesture, or change what it meant.
"""

import json
import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from lsp.errors import InputError
from lsp.ui.runtime import session, tabs, web_files

Handler = TypeVar("Handler", bound=Callable[..., None])
Action = dict[str, Any]

MAIL = "_mail"
_SHORTEST_SECRET = 32

_handlers: dict[str, Callable[..., None]] = {}


def _name(function: Callable[..., None]) -> str:
    return f"{function.__module__}.{function.__name__}"


def handler(function: Handler) -> Handler:
    """Let messages call this function. It may raise an `InputError`, but not use Streamlit."""
    _handlers[_name(function)] = function
    return function


def action(function: Callable[..., None], **arguments: Any) -> Action:
    """What a component posts to call a `handler`. It adds arguments of its own to these."""
    return {"to": _name(function), "page": session.connection().page, "arguments": arguments}


def connect() -> bool:
    """Collect the mail, and say whether the session has its tab yet.

    No page is drawn before the browser has said which tab it is, or it would show an empty one.
    """
    box = web_files.component("mailbox")(key="marker-mail", data=b"", on_mail_change=lambda: None)
    mail = box.get("mail")
    if mail:
        st.session_state[MAIL] = mail
    if session.has_joined():
        return True
    if not mail and st.context.url:  # Tests without a browser have no address.
        web_files.mount("page", key="marker-ask", data=json.dumps({"asked": time.monotonic()}))
        return False
    secret = str(mail["secret"]) if mail else ""
    is_usable = len(secret) >= _SHORTEST_SECRET
    session.join(tabs.find(secret) or (tabs.Tab(secret=secret) if is_usable else tabs.Tab()))
    return True


def _mail() -> dict[str, Any]:
    return st.session_state.get(MAIL, {"sender": "", "messages": []})


def answered() -> int:
    """The serial of the last message that was handled."""
    return session.tab().answered.get(_mail()["sender"], 0)


def has_news() -> bool:
    last = answered()
    return any(message["serial"] > last for message in _mail()["messages"])


def deliver() -> list[str]:
    """Handle each new message once, in their order, and return why any were refused."""
    from lsp.ui.runtime import feedback  # It loads the engine, which the server must not wait for.

    mail, own, refusals = _mail(), session.tab(), []
    sender = mail["sender"]
    with session.acting_for(own, session.connection()), own.lock, feedback.off_the_page(math.inf):
        for message in mail["messages"]:
            if message["serial"] <= own.answered.get(sender, 0):
                continue
            own.answered[sender] = message["serial"]
            if message["tab"] != own.name:  # Its work is lost, and the browser says so.
                continue
            try:
                with session.on_page(message["page"]):
                    _handlers[message["to"]](**message["arguments"])
            except InputError as error:
                refusals.append(str(error))
    return refusals
