"""The engine's threads, with BLAS kept to one thread under them."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from threadpoolctl import ThreadpoolController

from lsp.core import machine, priority

T = TypeVar("T")
R = TypeVar("R")

Progress: TypeAlias = Callable[[float, str], None]
"""Called in the caller's thread with the share done and what is going on. Raising cancels."""

_MOST_WORKERS = 16
_BAND_PIXELS = 2**20

_lock = threading.Lock()
_local = threading.local()
_blas_users = 0
_blas_limit: Any = None

# glibc hands freed blocks back to the system, to fault them in again at the next request, until
# it has seen one this large freed. That costs a quarter of a prediction. No page is touched here.
np.empty(30_000_000, np.uint8)


def silent(share: float, text: str) -> None:
    """Report no progress."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """Map the progress of one step onto `[start, stop]` of the whole."""
    return lambda share, text: progress(start + share * (stop - start), text)


def n_workers() -> int:
    """The number of cores that this process may use, up to a limit."""
    return min(machine.cores(), _MOST_WORKERS)


@cache
def _blas(*, by_thread: bool) -> ThreadpoolController:
    """The libraries whose limit holds for the thread that sets it, or else all the others."""
    libraries = ThreadpoolController().select(user_api="blas")
    paths = [
        library["filepath"]
        for library in libraries.info()
        if by_thread
        == (library["internal_api"] == "mkl" or library.get("threading_layer") == "openmp")
    ]
    return libraries.select(filepath=paths)


@cache
def _pool(*, gives_way: bool) -> ThreadPoolExecutor:
    """Work that gives way has a pool of its own, so that no urgent block queues behind it."""
    start = priority.lower_this_thread if gives_way else None
    return ThreadPoolExecutor(n_workers(), thread_name_prefix="lsp-engine", initializer=start)


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _switch_blas_limit() -> None:
    global _blas_limit
    if _blas_limit is None:
        _blas_limit = _blas(by_thread=False).limit(limits=1)
    else:
        _blas_limit.restore_original_limits()
        _blas_limit = None


def _on_passing_thread(action: Callable[[], None]) -> None:
    # From 3.8 on, threadpoolctl obeys only the first thread to set a limit, for as long as that
    # thread lives. Our callers come and go in any order, so none of them may be that thread.
    thread = threading.Thread(target=action)
    thread.start()
    thread.join()


@contextmanager
def single_blas() -> Iterator[None]:
    """Keep BLAS to one thread. A process-wide limit is lifted by the last user to leave."""
    global _blas_users
    with _lock:
        if _blas_users == 0:
            _on_passing_thread(_switch_blas_limit)
        _blas_users += 1
    own = _blas(by_thread=True)
    try:
        with own.limit(limits=1) if len(own) else nullcontext():
            yield
    finally:
        with _lock:
            _blas_users -= 1
            if _blas_users == 0:
                _on_passing_thread(_switch_blas_limit)


@contextmanager
def serial() -> Iterator[None]:
    """Run the engine on this thread alone: for work that is itself one of many parallel jobs."""
    before = getattr(_local, "serial", False)
    _local.serial = True
    try:
        with single_blas():
            yield
    finally:
        _local.serial = before


def blocks(n: int, size: int) -> list[slice]:
    """Cut `range(n)` into slices of nearly equal length, none longer than `size`."""
    count = math.ceil(n / max(size, 1))
    return [slice(n * i // count, n * (i + 1) // count) for i in range(count)]


def bands(shape: tuple[int, ...], multiple: int = 1) -> list[slice]:
    """Cut an image's rows into bands of about a megapixel, which start at a `multiple`."""
    rows = max(_BAND_PIXELS // (shape[1] * multiple), 1) * multiple
    return [slice(top, min(top + rows, shape[0])) for top in range(0, shape[0], rows)]


def map_blocks(
    work: Callable[[T], R], items: Sequence[T], progress: Progress = silent, text: str = ""
) -> Iterator[R]:
    """Yield `work(item)` in order, computed on the pool.

    Only a few items are in flight at a time. That bounds memory, lets concurrent callers take
    turns, and leaves little to throw away when `progress` raises. If that or `work` raises, the
    blocks under way end first, so that the caller gets its cores and its BLAS threads back.
    """
    claim = priority.current_claim()

    def gives_way() -> bool:
        priority.current_claim()  # Asking is what ends a claim's urgency.
        return bool(claim and claim.gives_way)

    def task(item: T) -> R:
        if claim and claim.gives_way:
            priority.give_way()
        with serial():
            return work(item)

    def pooled_task(item: T) -> R:
        start = time.thread_time()
        result = task(item)
        if claim:
            claim.pool_seconds += time.thread_time() - start
        return result

    if len(items) == 1 or getattr(_local, "serial", False):
        for done, item in enumerate(items):
            progress(done / len(items), text)
            yield task(item)
        return
    # Only the tasks hold the BLAS limit. A consumer that raises leaves this generator suspended,
    # and lifting the limit when it is collected, at exit perhaps, would hang.
    pending: deque[Future[R]] = deque()
    ahead = n_workers() + 1
    try:
        for done in range(len(items)):
            submitted = done + len(pending)
            for item in items[submitted : done + ahead]:
                pending.append(_pool(gives_way=gives_way()).submit(pooled_task, item))
            progress(done / len(items), text)
            pending[0].exception()  # It is still pending if Ctrl+C interrupts this wait.
            yield pending.popleft().result()
    except (Exception, KeyboardInterrupt):
        if claim is None:  # The app's next run must not wait for the one that it replaces.
            wait([future for future in pending if not future.cancel()])
        raise
    finally:
        for future in pending:
            future.cancel()
