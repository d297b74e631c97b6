"""Calls of the library that are written down, and made only when their value is wanted.

A page builds its numbers from such calls, whose arguments may be other calls. All else follows from
that one record: the key under which a result is cached, whether tabs may share the result, and the
code that Reproduce shows.
"""

import inspect
import operator
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from copy import copy
from typing import Any, Generic, Self, TypeVar

from cachetools import LRUCache

from lsp.core import machine
from lsp.core.threads import Progress
from lsp.runs.sharing import SharedCache
from lsp.ui.runtime import memory, session
from lsp.ui.runtime.feedback import working
from lsp.ui.runtime.tabs import Connection, Tab

T = TypeVar("T")

_SHARED_PER_OWN = 8  # The server keeps this many times as many results as a tab does.
_MISSING: Any = object()

_lock = threading.Lock()
machine.reserve = memory.reserved  # The library's large work counts against the budget too.


class Call(Generic[T]):
    """`function(*args, **kwargs)`. Each argument is a call, a setting, or a list or dict of those.

    Attributes:
        key: is equal for calls that give the same value.
        is_public: whether nothing of a user's goes into it.
        variable: its name in a script. Without one it is written where it is used.
    """

    def __init__(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> None:
        self.function, self.args, self.kwargs = function, args, kwargs
        self.key: Hashable = function, _key_of(args), _key_of(kwargs)
        self.is_public: bool = all(call.is_public for call in _calls_in([args, kwargs]))
        self.variable = ""
        self._shortcut: Callable[[], T] | None = None
        self._n_bytes = 0
        self._value: T = _MISSING

    def named(self, variable: str) -> Self:
        named = copy(self)
        named.variable = variable
        return named

    def made_by(self, shortcut: Callable[[], T]) -> Self:
        """The page has a quicker way to the same value, such as the outcomes of a live run."""
        self._shortcut = shortcut
        return self

    def needing(self, n_bytes: int) -> Self:
        """Set this much memory aside while a cached call is made."""
        self._n_bytes = n_bytes
        return self

    def attribute(self, name: str) -> "Call[Any]":
        return Call(getattr, self, name)

    def item(self, index: Hashable) -> "Call[Any]":
        return Call(operator.getitem, self, index)

    @property
    def value(self) -> T:
        return self.make()

    def make(self, **onlookers: Any) -> T:
        """The value. `onlookers` are more arguments, which have no bearing on it.

        Raises:
            InputError: also if the server has no memory to spare for it.
        """
        if self._value is _MISSING:
            if self._shortcut:
                self._value = self._shortcut()
            elif isinstance(self.function, Cached):
                self._value = self.function.result(self, n_bytes=self._n_bytes, **onlookers)
            else:
                self._value = self.function(*value_of(self.args), **value_of(self.kwargs))
        return self._value

    def release(self) -> None:
        """Let go of its value and its arguments', so that the caches alone decide what is kept."""
        self._value = _MISSING
        for call in _calls_in([self.args, self.kwargs]):
            call.release()

    def make_in_passing(self) -> T:
        """The value, without pushing any of the tab's results out of their caches."""
        with session.acting_for(Tab(), Connection()):
            return self.value

    @property
    def is_ready(self) -> bool:
        """Whether the value of a cached call can be had at once."""
        return isinstance(self.function, Cached) and self.function.peek(self) is not _MISSING


class Given(Call[T]):
    """Data that calls start from, such as prints.

    Args:
        get: gives the data.
        key: names their content.
        write: gives the lines that put them into a script's variable of some name.
    """

    def __init__(
        self,
        get: Callable[[], T],
        *,
        key: Hashable,
        is_public: bool = False,
        write: Callable[[str], str] | None = None,
    ) -> None:
        super().__init__(get)
        self.key, self.is_public, self.write, self.variable = key, is_public, write, "given"


class Cached(Generic[T]):
    """A function whose last few results each tab keeps, and all tabs if the call is public."""

    def __init__(self, function: Callable[..., T], *, doing: str, keep: int) -> None:
        self.__wrapped__, self._doing, self._keep = function, doing, keep
        self._takes_progress = "progress" in inspect.signature(function).parameters
        self._shared: SharedCache[T] = SharedCache(keep=_SHARED_PER_OWN * keep)

    def __call__(self, *args: Any, **kwargs: Any) -> T:
        return Call(self, *args, **kwargs).value

    def peek(self, call: Call[T]) -> T:
        results = session.tab().results.get(self, {})
        with _lock:
            found = results.get(call.key, _MISSING)
        if found is _MISSING and call.is_public:
            return self._shared.peek(call.key, _MISSING)
        return found

    def result(self, call: Call[T], *, n_bytes: int, **onlookers: Any) -> T:
        found = self.peek(call)
        if found is _MISSING:
            args, kwargs = value_of(call.args), value_of(call.kwargs) | onlookers

            def compute(progress: Progress) -> T:
                reporting = {"progress": progress} if self._takes_progress else {}
                with memory.reserved(n_bytes):
                    return self.__wrapped__(*args, **kwargs, **reporting)

            with working(self._doing) as progress:
                if call.is_public:
                    found = self._shared.get(call.key, compute, progress)
                else:
                    found = compute(progress)
        results = session.tab().results.setdefault(self, LRUCache(self._keep))
        with _lock:
            results[call.key] = found
        return found


def cached(doing: str, *, keep: int = 2) -> Callable[[Callable[..., T]], Cached[T]]:
    """Decorate a function, which then takes what `Call` takes and runs under a progress bar.

    Args:
        doing: what the bar says. A function that has a `progress` argument can move it.
        keep: how many results a tab keeps.
    """
    return lambda function: Cached(function, doing=doing, keep=keep)


def each(things: Mapping[str, Any], attribute: str) -> list[Any]:
    """That attribute of each thing. A script has a comprehension for a call of this."""
    return [getattr(thing, attribute) for thing in things.values()]


def value_of(argument: Any) -> Any:
    if isinstance(argument, Call):
        return argument.value
    if type(argument) in (list, tuple):
        return type(argument)(map(value_of, argument))
    if type(argument) is dict:
        return {name: value_of(item) for name, item in argument.items()}
    return argument


def _key_of(argument: Any) -> Hashable:
    if isinstance(argument, Call):
        return argument.key
    if isinstance(argument, list | tuple):
        return tuple(map(_key_of, argument))
    if isinstance(argument, Mapping):
        return _key_of(list(argument.items()))
    if argument is None or isinstance(argument, int | float | str):
        return argument
    raise TypeError(f"A {type(argument).__name__} may be a user's, so it must be Given.")


def _calls_in(argument: Any) -> Iterator[Call[Any]]:
    if isinstance(argument, Call):
        yield argument
    elif isinstance(argument, list | tuple | Mapping):
        for item in argument.values() if isinstance(argument, Mapping) else argument:
            yield from _calls_in(item)
