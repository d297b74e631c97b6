"""Progress, errors and notes. Their text may hold file names, which must stay text."""

import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from lsp.core.threads import Progress
from lsp.errors import InputError

_run = threading.local()
_done_before: set[str] = set()


def as_text(text: str) -> str:
    """Escape Markdown. Links and emoji are found after unescaping, so those are broken up too."""
    unlinked = re.sub(r"(?i)(:(?=\S)|www(?=\.)|@)", "\\1\u2060", text)
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", unlinked)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        st.warning(as_text(note))


@contextmanager
def guarded() -> Iterator[None]:
    """Show an `InputError` here, and let the rest of the page go on."""
    try:
        yield
    except InputError as error:
        st.error(as_text(str(error)))


def place_progress_bar() -> None:
    _run.slot = st.container(key="progress").empty()


@contextmanager
def working(what: str) -> Iterator[Progress]:
    """Show progress. Each update is also where Streamlit stops a run whose controls have moved."""
    slot, shown = _run.slot, time.monotonic()
    first = "" if what in _done_before else " (the first time on a machine, this also compiles)"
    slot.progress(0.0, what + first)

    def report(share: float, text: str) -> None:
        nonlocal shown
        if time.monotonic() - shown > 0.08:
            shown = time.monotonic()
            slot.progress(min(share, 1.0), f"{what}: {text[:1].lower()}{text[1:]}{first}")

    try:
        yield report
    except InputError:
        slot.empty()
        raise
    _done_before.add(what)
    slot.empty()
