"""Progress, errors and notes. Their text may hold file names, which must stay text."""

import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from lsp.core.threads import Progress
from lsp.errors import InputError

_UPDATE_SECONDS = 0.12
_HURRIED_SECONDS = 1.0
_WORD_JOINER = "\u2060"
_STARTS_A_LINK = re.compile(r"(?i)(:(?=\S)|www(?=\.)|@)")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")

_run = threading.local()


class Prompt(InputError):
    """The page cannot go on until the user supplies something, but nothing is wrong."""


class TooSlow(Exception):
    """Work for a preview has taken too long, and is left to a run of the page."""


def as_text(text: str) -> str:
    """Escape Markdown. Links and emoji are found after unescaping, so those are broken up too."""
    unlinked = _STARTS_A_LINK.sub(rf"\1{_WORD_JOINER}", text)
    return _PUNCTUATION.sub(r"\\\g<0>", unlinked)


def warn(notes: Iterable[str]) -> None:
    for note in notes if _is_on_the_page() else ():
        st.warning(as_text(note))


def inform(note: str) -> None:
    if _is_on_the_page():
        st.info(as_text(note))


def _is_on_the_page() -> bool:
    return not getattr(_run, "is_off_the_page", False)


@contextmanager
def guarded() -> Iterator[None]:
    """Show an `InputError` here, and let the rest of the page go on."""
    try:
        yield
    except Prompt as prompt:
        st.info(as_text(str(prompt)))
    except InputError as error:
        st.error(as_text(str(error)))


def place_progress_bar() -> None:
    _run.slot = st.container(key="progress").empty()


def hurry(seconds: float = _HURRIED_SECONDS) -> None:
    """For a fragment's own run, which has no progress bar and which no control can interrupt.

    Work that turns out to be slow is given up, and begun again in a run of the whole page.
    """
    _run.slot = None
    _run.deadline = time.monotonic() + seconds


@contextmanager
def off_the_page(seconds: float = _HURRIED_SECONDS) -> Iterator[None]:
    """Outside a run: show no notes and no progress, and raise `TooSlow` after so many seconds."""
    hurry(seconds)
    _run.is_off_the_page = True
    try:
        yield
    finally:
        _run.is_off_the_page = False


def _give_up_if_slow(share: float, step: str) -> None:
    if time.monotonic() > _run.deadline:
        if _is_on_the_page():
            st.rerun()
        raise TooSlow


@contextmanager
def working(doing: str) -> Iterator[Progress]:
    """Show progress. Each update is also where Streamlit stops a run whose controls have moved."""
    slot, updated = _run.slot, time.monotonic()
    if slot is None:
        yield _give_up_if_slow
        return
    slot.progress(0.0, doing)

    def report(share: float, step: str) -> None:
        nonlocal updated
        if time.monotonic() - updated > _UPDATE_SECONDS:
            updated = time.monotonic()
            detail = f": {step[0].lower()}{step[1:]}" if step and step != doing else ""
            slot.progress(min(share, 1.0), doing + detail)

    try:
        yield report
    except InputError:
        slot.empty()
        raise
    slot.empty()
