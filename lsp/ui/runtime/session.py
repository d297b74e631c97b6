"""The tab that this thread works for: its objects, its controls' values and its results."""

import threading
from collections.abc import Callable, Hashable, Iterator, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import streamlit as st

from lsp.core.threads import Progress
from lsp.runs.sharing import SharedCache
from lsp.ui.runtime import internals, memory, tabs
from lsp.ui.runtime.feedback import working
from lsp.ui.runtime.tabs import Tab, Visit

T = TypeVar("T")

_TAB = "_tab"
_SHARED_PER_OWN = 8  # The server keeps this many times as many results as a tab does.
_MISSING: Any = object()

_outside = threading.local()
_setting_keys: set[str] = set()


def controls() -> MutableMapping[str, Any]:
    """The values of the tab's controls, by their keys."""
    return getattr(_outside, "controls", None) or cast(MutableMapping[str, Any], st.session_state)


def tab() -> Tab:
    state = controls()
    return state.get(_TAB) or state.setdefault(_TAB, Tab())


def visit() -> Visit:
    """This session's part in its tab."""
    visits, name = tab().visits, internals.session_id()
    if name not in visits:
        visits[name] = Visit(clearers=internals.state_clearers())
    return visits[name]


@contextmanager
def acting_for(own: Tab, settings: dict[str, Any]) -> Iterator[None]:
    """Work for a tab outside Streamlit's runs, as if its controls had these `settings`."""
    _outside.controls = settings | {_TAB: own}
    try:
        yield
    finally:
        _outside.controls = None


def declare_setting(key: str) -> str:
    """Have the value under this key of `controls()` outlast a reload. Returns the key."""
    _setting_keys.add(key)
    return key


def current_settings() -> dict[str, Any]:
    state = controls()
    return {key: state[key] for key in list(_setting_keys) if key in state}


def reset_settings() -> None:
    """Put every control back to its default. Call this from a callback."""
    for key in current_settings():
        del controls()[key]


def return_to(secret: object) -> bool:
    """Go on with the tab that has this secret, if it is still there. Call this from a callback."""
    earlier, fresh = tabs.find(secret), tab()
    if earlier is None:
        return False
    if earlier is not fresh:
        earlier.take_over(fresh.visits)
        tabs.discard(fresh)
        reset_settings()
        controls().update(earlier.settings | {_TAB: earlier})
    return True


def own(name: str, make: Callable[[], T]) -> T:
    """This tab's object of that name, made on first use."""
    objects = tab().objects
    return objects[name] if name in objects else objects.setdefault(name, make())


def until_removal(name: str) -> dict[Hashable, Any]:
    """This tab's dictionary of that name, which `forget` empties."""
    return tab().shelves.setdefault(name, {})


def forget() -> None:
    """Drop the results that may hold pieces of an image that was removed."""
    tab().forget_uploads()


@dataclass(frozen=True, kw_only=True)
class Shelf(Generic[T]):
    """A tab's last few results of one kind, each under a key that names what it depends on.

    Attributes:
        name: tells this shelf from the others.
        doing: what the progress bar says while a result is made.
        holds_uploads: whether its results must go when an upload is removed.
    """

    name: str
    doing: str
    keep: int = 3
    holds_uploads: bool = True

    @cached_property
    def _shared_cache(self) -> SharedCache[T]:
        return SharedCache(keep=_SHARED_PER_OWN * self.keep)

    def _results(self) -> dict[Hashable, T]:
        shelves = tab().shelves if self.holds_uploads else tab().lasting_shelves
        return shelves.setdefault(self.name, {})

    def get(
        self,
        key: Hashable,
        compute: Callable[[Progress], T],
        *,
        shared: bool = False,
        n_bytes: int = 0,
    ) -> T:
        """The result for `key`, made under a progress bar unless it is on the shelf.

        Args:
            shared: make it once for all tabs. Nothing in it may come from a user's data.
            n_bytes: the memory that making it takes, if that is much.

        Raises:
            InputError: if the server has no memory to spare for it.
        """

        def within_budget(progress: Progress) -> T:
            with memory.reserved(n_bytes):
                return compute(progress)

        results = self._results()
        result = results.pop(key, _MISSING)
        if result is _MISSING:
            with working(self.doing) as progress:
                if shared:
                    result = self._shared_cache.get(key, within_budget, progress)
                else:
                    result = within_budget(progress)
        results[key] = result  # The newest stands last.
        for old in list(results)[: -self.keep]:
            results.pop(old, None)
        return result

    def peek(self, key: Hashable, *, shared: bool = False) -> T | None:
        """The result for `key` if it is on the shelf or, if it is `shared`, on another tab's."""
        return self._results().get(key, self._shared_cache.peek(key) if shared else None)

    def values(self) -> list[T]:
        """All that is on the shelf, the newest last."""
        return list(self._results().values())
