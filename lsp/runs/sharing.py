"""Work that many callers want is done once, also while it is still under way."""

import threading
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from lsp.core import priority
from lsp.core.threads import Progress, silent

T = TypeVar("T")

_REPORT_SECONDS = 0.4


@dataclass
class _UnderWay:
    """How far its maker has come with a result."""

    ended: threading.Event = field(default_factory=threading.Event)
    reached: tuple[float, str] = (0.0, "")


class SharedCache(Generic[T]):
    """The last `keep` results of one kind, for every thread of the process."""

    def __init__(self, keep: int) -> None:
        self._results: LRUCache[Hashable, T] = LRUCache(keep)
        self._under_way: dict[Hashable, _UnderWay] = {}
        self._lock = threading.Lock()
        _all_caches.add(self)

    def get(
        self, key: Hashable, compute: Callable[[Progress], T], progress: Progress = silent
    ) -> T:
        """The result for `key`. The first caller makes it, and the others follow its progress.

        If that caller fails or is cancelled, the next one takes over.
        """
        while True:
            own = _UnderWay()
            with self._lock:
                if key in self._results:
                    return self._results[key]
                work = self._under_way.setdefault(key, own)
            if work is own:
                return self._make(key, compute, progress)
            with priority.background():  # Or else the maker might give way to its own followers.
                while not work.ended.wait(_REPORT_SECONDS):
                    progress(*work.reached)

    def peek(self, key: Hashable, default: Any = None) -> T:
        """The result for `key` if it is ready, and otherwise the `default`."""
        with self._lock:
            return self._results.get(key, default)

    def clear(self) -> None:
        with self._lock:
            self._results.clear()

    def _make(self, key: Hashable, compute: Callable[[Progress], T], progress: Progress) -> T:
        work = self._under_way[key]

        def report(share: float, step: str) -> None:
            work.reached = share, step
            progress(share, step)

        try:
            result = compute(report)
            with self._lock:
                self._results[key] = result
            return result
        finally:
            with self._lock:
                del self._under_way[key]
            work.ended.set()


_all_caches: weakref.WeakSet[SharedCache[Any]] = weakref.WeakSet()


_dictionaries: list[dict[Any, Any]] = []


def clearable() -> dict[Any, Any]:
    """A dictionary for results that every caller shares, which `clear_all` empties."""
    _dictionaries.append({})
    return _dictionaries[-1]


def clear_all() -> None:
    """Free every shared result. Each is made again when it is next wanted."""
    for cache in list(_all_caches):
        cache.clear()
    for results in _dictionaries:
        results.clear()
