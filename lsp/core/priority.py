"""Who goes first when many callers share the cores: whoever waits for a quick answer.

Work is *urgent* inside `urgent()`, until it has had a second of processor time. After that, and
inside `background()`, it *gives way*: each of its blocks waits for a pause in the urgent work, and
runs on a thread of low priority. A program that uses neither is not affected.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

URGENT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 0.5  # Then a block starts anyway, so that nothing starves.
_NICENESS = 14


@dataclass(eq=False, kw_only=True)
class Claim:
    """One thread's claim on the cores, with the processor time that it has had."""

    gives_way: bool
    own_time_at_start: float = field(default_factory=time.thread_time)
    pool_seconds: float = 0.0


_local = threading.local()
_urgent: set[Claim] = set()
_changed = threading.Condition()


def current_claim() -> Claim | None:
    """This thread's claim, which gives way from now on if it has had its time."""
    claim: Claim | None = getattr(_local, "claim", None)
    if claim and not claim.gives_way:
        spent = claim.pool_seconds + time.thread_time() - claim.own_time_at_start
        if spent > URGENT_SECONDS:
            claim.gives_way = True
            _list(claim, is_urgent=False)
    return claim


def _list(claim: Claim | None, *, is_urgent: bool) -> None:
    if claim is None:
        return
    with _changed:
        if is_urgent:
            _urgent.add(claim)
        else:
            _urgent.discard(claim)
        if not _urgent:
            _changed.notify_all()


@contextmanager
def _claiming(claim: Claim) -> Iterator[None]:
    outer = current_claim()
    _local.claim = claim
    _list(claim, is_urgent=not claim.gives_way)
    _list(outer, is_urgent=False)
    try:
        yield
    finally:
        _local.claim = outer
        _list(outer, is_urgent=bool(outer and not outer.gives_way))
        _list(claim, is_urgent=False)


@contextmanager
def urgent() -> Iterator[None]:
    """Someone is waiting for what this thread does."""
    with _claiming(Claim(gives_way=False)):
        yield


@contextmanager
def background() -> Iterator[None]:
    """What this thread does can wait."""
    with _claiming(Claim(gives_way=True)):
        yield


def is_anything_urgent() -> bool:
    return bool(_urgent)


def give_way() -> None:
    """Wait a little for the urgent work to end."""
    with _changed:
        _changed.wait_for(lambda: not _urgent, timeout=LONGEST_WAIT_SECONDS)


def checkpoint() -> None:
    """Inside a long job: `give_way`, if this thread's work is of the kind that does."""
    claim = current_claim()
    if claim and claim.gives_way:
        give_way()


def lower_this_thread() -> None:
    """Give this thread a low priority for good. Only on Linux is a priority a thread's own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)
