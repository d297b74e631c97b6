"""What a browser tab keeps. None of it is shared, and all of it goes with the tab."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from lsp.core.threads import Progress
from lsp.ui.feedback import working

T = TypeVar("T")


def own(name: str, make: Callable[[], T]) -> T:
    """This tab's object of that name, made on first use."""
    if f"_{name}" not in st.session_state:
        st.session_state[f"_{name}"] = make()
    return st.session_state[f"_{name}"]


def until_removal(name: str) -> dict[Hashable, Any]:
    """This tab's dictionary of that name, which `forget` empties."""
    shelves: dict[str, dict[Hashable, Any]] = own("shelves", dict)
    return shelves.setdefault(name, {})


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

    def _results(self) -> dict[Hashable, T]:
        if self.holds_uploads:
            return until_removal(self.name)
        lasting: dict[str, dict[Hashable, T]] = own("lasting_shelves", dict)
        return lasting.setdefault(self.name, {})

    def get(self, key: Hashable, compute: Callable[[Progress], T]) -> T:
        """The result for `key`, made under a progress bar unless it is on the shelf."""
        results = self._results()
        if key in results:
            result = results.pop(key)
        else:
            with working(self.doing) as progress:
                result = compute(progress)
        results[key] = result  # The newest stands last.
        for old in list(results)[: -self.keep]:
            results.pop(old, None)
        return result

    def peek(self, key: Hashable) -> T | None:
        """The result for `key` if it is on the shelf."""
        return self._results().get(key)

    def values(self) -> list[T]:
        """All that is on the shelf, the newest last."""
        return list(self._results().values())


def forget() -> None:
    """Drop the results that may hold pieces of an image that was removed."""
    st.session_state.pop("_shelves", None)
