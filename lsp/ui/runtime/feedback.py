"""Progress, errors and notes. Their text may hold file names, which must stay text."""

import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from lsp.core.threads import Progress, silent
from lsp.errors import InputError

_UPDATE_SECONDS = 0.12
_PREVIEW_SECONDS = 1.0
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
    return getattr(_run, "deadline", None) is None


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


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


@contextmanager
def off_the_page(seconds: float = _PREVIEW_SECONDS) -> Iterator[None]:
    """Show no notes and no progress, and have work raise `TooSlow` after so many seconds."""
    _run.deadline = time.monotonic() + seconds
    try:
        yield
    finally:
        _run.deadline = None


def _give_up_if_slow(share: float, step: str, *, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TooSlow


@contextmanager
def working(doing: str) -> Iterator[Progress]:
    """Show progress. Each update is also where Streamlit stops a run whose controls have moved."""
    slot, updated = getattr(_run, "slot", None), time.monotonic()
    if not _is_on_the_page():
        yield partial(_give_up_if_slow, deadline=_run.deadline)
        return
    if slot is None:  # A fragment's own run has no bar.
        yield silent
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
