"""Jobs that run in the background for as long as someone wants them."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

from lsp.core import priority
from lsp.core.threads import n_workers
from lsp.errors import InputError
from lsp.runs.jobs import Job, Outcome, Work, batches, run_alone

_THREADS_PER_CORE = 3
_SECONDS_TO_JUDGE_SPEED = 5.0  # A shorter time may be mostly compiling.


@cache
def shared_executor() -> Executor:
    """One queue for all live runs, at a lower priority than the pages' own work.

    It has more threads than cores, so that a run of long jobs cannot hold up one of short jobs.
    """
    threads = _THREADS_PER_CORE * n_workers()
    return ThreadPoolExecutor(
        threads, thread_name_prefix="lsp-live", initializer=priority.lower_this_thread
    )


def _run_in_background(work: Work, batch: Sequence[Job]) -> dict[Job, Outcome]:
    with priority.background():
        priority.give_way()
        return run_alone(work, batch)


class SharedBatches:
    """The batches of one kind of work that any of its users has asked for. Each is done once."""

    def __init__(self) -> None:
        self._batches: dict[tuple[Job, ...], Future[dict[Job, Outcome]]] = {}
        self._lock = threading.Lock()

    def submit(
        self, executor: Executor, work: Work, batch: Sequence[Job]
    ) -> Future[dict[Job, Outcome]]:
        """The batch's outcomes, which may be ready or on their way already."""
        with self._lock:
            earlier = self._batches.get(tuple(batch))
            if earlier is None or (earlier.done() and earlier.exception()):
                self._batches[tuple(batch)] = executor.submit(_run_in_background, work, batch)
            return self._batches[tuple(batch)]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a live run is to do.

    Attributes:
        rounds: the jobs of each repetition, such as a run of the simulation or a random split.
        seconds: a guess at one core's time for a job. Without it, all jobs count the same.
    """

    work: Work
    rounds: Sequence[Sequence[Job]]
    seconds: Callable[[Any], float] | None = None


@dataclass
class Store:
    """The outcomes of one kind of work, which outlast the live runs that make and share them.

    Attributes:
        shown: those that have been in a whole round. A part of a round is kept but not shown.
        shared: the batches that it has in common with other stores. Each still gets only what it
            asks for.
    """

    done: dict[Job, Outcome] = field(default_factory=dict)
    shown: dict[Job, Outcome] = field(default_factory=dict)
    under_way: set[Job] = field(default_factory=set)
    lock: threading.RLock = field(default_factory=threading.RLock)
    shared: SharedBatches | None = None


class News(NamedTuple):
    """What changes when a live run has more to show."""

    rounds_done: int
    paused: bool
    error: str | None


class LiveRun:
    """Run, pause, step. Each run queues one batch per core at most, so runs take turns.

    It does only the jobs that its `store` lacks. None starts while `wanted()` is false, as it is
    once a tab has closed.

    Attributes:
        playing: whether it was last asked to do all that is left.
        interrupted: whether it was paused with work left to do.
        error: why a job failed, which also pauses the run.
    """

    def __init__(
        self,
        plan: Plan,
        store: Store,
        wanted: Callable[[], bool],
        executor: Executor | None = None,
    ) -> None:
        self.plan = plan
        self.store = store
        self.playing = False
        self.interrupted = False
        self.error: str | None = None
        self._jobs = dict.fromkeys(chain.from_iterable(plan.rounds))
        self.is_wanted = wanted
        self._executor = executor or shared_executor()
        self._waiting: deque[list[Job]] = deque()
        self._in_flight = 0
        self._started = self._last_finish = time.monotonic()
        self._cost_done = 0.0

    @property
    def running(self) -> bool:
        """Whether more outcomes are on their way, be it from another run on the same store."""
        with self.store.lock:
            return bool(self._waiting) or any(job in self._jobs for job in self.store.under_way)

    @property
    def paused(self) -> bool:
        """Whether no further job will start."""
        return not self._waiting

    def play(self, rounds: int | None = None) -> None:
        """Finish the first so many `rounds`, or all of them."""
        with self.store.lock:
            self.playing, self.interrupted, self.error = rounds is None, False, None
            self._waiting = deque(batches(self.plan.work, self._missing(rounds)))
            self._started = self._last_finish = time.monotonic()
            self._cost_done = 0.0
            self._feed()

    def step(self) -> None:
        """Finish one more round."""
        self.play(self.rounds_done() + 1)

    def pause(self) -> None:
        """Start no more jobs. Those under way still finish."""
        with self.store.lock:
            self.interrupted |= bool(self._waiting)
            self.playing = False
            self._waiting.clear()

    def reset(self) -> None:
        """Stop, and forget all the outcomes in the store, and those under way too."""
        with self.store.lock:
            self.pause()
            self.interrupted, self.error = False, None
            self.store.done.clear()
            self.store.shown.clear()
            self.store.under_way.clear()

    def news(self) -> News:
        """Asking takes up work that is wanted again."""
        with self.store.lock:
            self._feed()
            return News(self.rounds_done(), self.paused, self.error)

    def watch(self) -> dict[Job, Outcome]:
        """All that the store shows. Asking takes up work that is wanted again."""
        with self.store.lock:
            self._feed()
            whole = chain.from_iterable(self.plan.rounds[: self.rounds_done()])
            self.store.shown.update({job: self.store.done[job] for job in whole})
            return dict(self.store.shown)

    def rounds_done(self) -> int:
        """How many rounds are whole, from the first on."""
        for number, jobs in enumerate(self.plan.rounds):
            if not all(job in self.store.done for job in jobs):
                return number
        return len(self.plan.rounds)

    def share_done(self) -> float:
        """The share of the jobs that have an outcome."""
        return 1 - len(self._missing()) / len(self._jobs)

    def seconds_left(self, rounds: int | None = None) -> float | None:
        """The time to finish so many `rounds`, at the speed so far or else by the plan's guess."""
        with self.store.lock:
            cost_left = self._cost(self._missing(rounds))
            spent = self._last_finish - self._started
            measured = cost_left * spent / self._cost_done if self._cost_done else None
            if self.plan.seconds and (measured is None or spent < _SECONDS_TO_JUDGE_SPEED):
                return cost_left / n_workers()
            return measured

    def _missing(self, rounds: int | None = None) -> list[Job]:
        jobs = chain.from_iterable(self.plan.rounds[:rounds])
        return [job for job in jobs if job not in self.store.done]

    def _cost(self, jobs: Sequence[Job]) -> float:
        return sum(map(self.plan.seconds, jobs)) if self.plan.seconds else len(jobs)

    def _feed(self) -> None:
        store = self.store
        while self._waiting and self._in_flight < n_workers() and self.is_wanted():
            offered = self._waiting.popleft()
            batch = [job for job in offered if job not in store.done and job not in store.under_way]
            if batch:
                self._start(batch)

    def _start(self, batch: list[Job]) -> None:
        if not self._in_flight:  # The time that it has waited for its tab is no time of work.
            idle = time.monotonic() - self._last_finish
            self._started, self._last_finish = self._started + idle, self._last_finish + idle
        self.store.under_way.update(batch)
        if shared := self.store.shared:
            future = shared.submit(self._executor, self.plan.work, batch)
        else:
            future = self._executor.submit(_run_in_background, self.plan.work, batch)
        if future.done():
            self._take(batch, future)
        else:
            self._in_flight += 1
            future.add_done_callback(partial(self._finish, batch))

    def _finish(self, batch: list[Job], future: Future[dict[Job, Outcome]]) -> None:
        with self.store.lock:
            self._take(batch, future)
            self._cost_done += self._cost(batch)
            self._last_finish = time.monotonic()
            self._in_flight -= 1
            self._feed()

    def _take(self, batch: list[Job], future: Future[dict[Job, Outcome]]) -> None:
        still_wanted = self.store.under_way.intersection(batch)  # A reset removes its jobs.
        self.store.under_way -= still_wanted
        error = future.exception()
        if error is None:
            self.store.done.update({job: future.result()[job] for job in still_wanted})
        elif still_wanted:  # Nobody waits on the worker's thread, so the watcher must be told.
            self.pause()
            self.error = str(error) if isinstance(error, InputError) else repr(error)
