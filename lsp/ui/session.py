"""What a browser tab keeps. None of it is shared, and all of it goes with the tab."""

from collections.abc import Callable, Container, Hashable
from typing import Any, TypeVar

import streamlit as st

from lsp.core.threads import Progress
from lsp.ui.feedback import working

T = TypeVar("T")


def own(name: str, make: Callable[[], T]) -> T:
    """This tab's object of that name, made on first use."""
    if f"_{name}" not in st.session_state:
        st.session_state[f"_{name}"] = make()
    return st.session_state[f"_{name}"]


def _shelves() -> dict[str, dict[Hashable, Any]]:
    return own("shelves", dict)


def peek(what: str, key: Hashable) -> Any:
    """What `remember` holds for `key`, or `None`."""
    return _shelves().get(what, {}).get(key)


def remembered(what: str) -> list[Any]:
    """All that `remember` holds under this name."""
    return list(_shelves().get(what, {}).values())


def remember(what: str, key: Hashable, compute: Callable[[Progress], T], keep: int = 3) -> T:
    """The result for `key`, made under a progress bar that says `what`. The last `keep` stay."""
    shelf = _shelves().setdefault(what, {})
    result = shelf.pop(key, None)
    if result is None:
        with working(what) as progress:
            result = compute(progress)
    shelf[key] = result
    for old in list(shelf)[:-keep]:
        shelf.pop(old, None)
    return result


def forget(but: Container[str] = ()) -> None:
    """Drop the results, which may hold pieces of an image that was removed."""
    for what in list(_shelves()):
        if what not in but:
            _shelves().pop(what, None)
