"""What the server keeps for each browser tab, and for how long.

Streamlit starts a new session on every reload. A `Tab` outlasts those: the browser keeps its
secret in `sessionStorage`, and claims it with that. See web/page.js.
"""

import math
import secrets
import time
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from lsp.ui.runtime import internals

GRACE_SECONDS = 60  # For a session to reconnect. It must be less than Streamlit's two minutes.
KEPT_SECONDS = 30 * 60

Shelves = dict[str, dict[Hashable, Any]]


@dataclass(kw_only=True)
class Visit:
    """One Streamlit session on a tab.

    Attributes:
        seen: when it was last connected.
        clearers: empty the session.
        callbacks: what its page would do on a message from the browser. They may hold uploads.
    """

    seen: float = field(default_factory=time.monotonic)
    clearers: list[Callable[[], None]] = field(default_factory=list)
    callbacks: dict[Hashable, Any] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class Tab:
    """A user's work. A duplicated browser tab shares it with the original.

    Attributes:
        objects: such as the library and the pins, by name.
        settings: the values of the controls, by their keys, as the last run left them.
        shelves: results that may hold pieces of an upload.
        lasting_shelves: results that do not.
        runs: the names of the shelves that could not be made again at once: those of live runs.
        visits: by the name of their session.
    """

    secret: str = field(default_factory=secrets.token_urlsafe)
    objects: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    shelves: Shelves = field(default_factory=dict)
    lasting_shelves: Shelves = field(default_factory=dict)
    runs: set[str] = field(default_factory=set)
    visits: dict[str | None, Visit] = field(default_factory=dict)
    seen: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        _by_secret[self.secret] = self

    def is_open(self) -> bool:
        """Whether a browser is connected to it. Any thread may ask."""
        return any(map(internals.is_connected, list(self.visits)))

    def take_over(self, visits: dict[str | None, Visit]) -> None:
        """Go on in a new session. Those that have lost their browser need no more grace."""
        for visit in list(self.visits.values()):
            visit.seen = -math.inf
        self.visits |= visits

    def drop_results(self) -> None:
        """Free what can be computed again."""
        for shelves in (self.shelves, self.lasting_shelves):
            for name in set(shelves) - self.runs:
                shelves.pop(name, None)

    def forget_uploads(self) -> None:
        """Free all that may hold pieces of an image that was removed."""
        self.shelves.clear()
        for visit in list(self.visits.values()):
            visit.callbacks.clear()

    def empty(self) -> None:
        """Free everything, and so stop its live runs."""
        self.forget_uploads()
        for store in (self.objects, self.settings, self.lasting_shelves):
            store.clear()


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
    for session, visit in list(tab.visits.items()):
        if internals.is_connected(session):
            tab.seen = visit.seen = now
        elif now - visit.seen > GRACE_SECONDS:
            _without_session.add(tab)
            tab.visits.pop(session, None)
            internals.close_session(session)
            for clear in visit.clearers:
                clear()
            freed = True
    if tab.visits:
        return freed
    if now - tab.seen > KEPT_SECONDS:
        discard(tab)
        return True
    tab.drop_results()
    return freed
