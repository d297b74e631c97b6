"""What the server keeps for each browser tab, and for how long.

Streamlit starts a new session on every reload, and after a long loss of the connection. A `Tab`
outlasts those: the browser keeps its secret in `sessionStorage`. See web/mailbox.js.
"""

import math
import secrets
import threading
import time
import weakref
from collections import ChainMap
from collections.abc import Callable, Hashable, MutableMapping
from dataclasses import dataclass, field
from typing import Any

from lsp.ui.runtime import internals

GRACE_SECONDS = 60  # For a session to reconnect. It must be less than Streamlit's two minutes.
KEPT_SECONDS = 30 * 60

Address = dict[str, str]
"""A page's settings that are not at their default: a word for each key, as in a link."""


@dataclass(kw_only=True)
class Connection:
    """One Streamlit session on a tab.

    Attributes:
        name: Streamlit's for the session.
        page, address: what it shows.
        is_dragging: whether a slider is held.
        seen: when it was last connected.
        clearers: empty the session.
        files: what makes each download that the page offers, by the file's name.
        tables: the call that gives the numbers of each chart on the page, by the chart's name.
        preview: what the page has offered to its sliders.
    """

    name: str | None = None
    page: str = ""
    address: Address = field(default_factory=dict)
    is_dragging: bool = False
    seen: float = field(default_factory=time.monotonic)
    clearers: list[Callable[[], None]] = field(default_factory=list)
    files: ChainMap[str, Callable[[], bytes]] = field(default_factory=ChainMap)
    tables: dict[str, Any] = field(default_factory=dict)
    preview: Any = None


@dataclass(eq=False, kw_only=True)
class Tab:
    """A user's work. A duplicated browser tab shares it with the original.

    Attributes:
        name: tells it from an earlier tab of the same secret, whose work was lost.
        objects: such as the library and the pins, by name.
        until_removal: more of those, which may hold pieces of an upload.
        addresses: where each page was left. The top bar leads there.
        results: the last few of each cached function.
        answered: the serial of the last message that was handled, for each load of the page.
        connections: by their names.
    """

    secret: str = field(default_factory=secrets.token_urlsafe)
    name: str = field(default_factory=lambda: secrets.token_hex(8))
    objects: dict[str, Any] = field(default_factory=dict)
    until_removal: dict[str, Any] = field(default_factory=dict)
    addresses: dict[str, Address] = field(default_factory=dict)
    results: dict[Hashable, MutableMapping[Hashable, Any]] = field(default_factory=dict)
    answered: dict[str, int] = field(default_factory=dict)
    connections: dict[str | None, Connection] = field(default_factory=dict)
    seen: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        _by_secret[self.secret] = self

    def is_open(self) -> bool:
        """Whether a browser is connected to it. Any thread may ask."""
        return any(map(internals.is_connected, list(self.connections)))

    def end_grace(self) -> None:
        """The tab goes on in a new session, so those that have lost their browser may end."""
        for connection in list(self.connections.values()):
            connection.seen = -math.inf

    def drop_results(self) -> None:
        """Free what can be computed again. An object of the tab may have such a method too."""
        self.results.clear()
        for held in list(self.objects.values()):
            if hasattr(held, "drop_results"):
                held.drop_results()

    def forget_uploads(self) -> None:
        """Free all that may hold pieces of an image that was removed."""
        self.results.clear()
        self.until_removal.clear()
        for connection in list(self.connections.values()):
            connection.files, connection.tables, connection.preview = ChainMap(), {}, None

    def empty(self) -> None:
        """Free everything, and so stop its live runs."""
        self.forget_uploads()
        self.objects.clear()
        self.addresses.clear()


_by_secret: weakref.WeakValueDictionary[str, Tab] = weakref.WeakValueDictionary()
_without_session: set[Tab] = set()  # Nothing else keeps these alive.


def find(secret: object) -> Tab | None:
    """The tab that has this secret, unless it has expired."""
    return _by_secret.get(secret) if isinstance(secret, str) else None


def all_tabs() -> list[Tab]:
    return [tab for reference in _by_secret.valuerefs() if (tab := reference())]


def discard(tab: Tab) -> None:
    """Free a tab, so that its secret finds nothing any more."""
    _by_secret.pop(tab.secret, None)
    _without_session.discard(tab)
    tab.empty()


def tidy() -> bool:
    """End the sessions and the tabs whose time has run out, and say whether there were any."""
    freed = [_tidy(tab, now=time.monotonic()) for tab in all_tabs()]
    return any(freed)


def _tidy(tab: Tab, now: float) -> bool:
    freed = False
    for session, connection in list(tab.connections.items()):
        if internals.is_connected(session):
            tab.seen = connection.seen = now
        elif now - connection.seen > GRACE_SECONDS:
            _without_session.add(tab)
            tab.connections.pop(session, None)
            internals.close_session(session)
            for clear in connection.clearers:
                clear()
            freed = True
    if tab.connections:
        return freed
    if now - tab.seen > KEPT_SECONDS:
        discard(tab)
        return True
    tab.drop_results()
    return freed
