"""Jobs that run in the background for as long as someone wants them."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any

from lsp.core.threads import n_workers
from lsp.errors import InputError
from lsp.runs.jobs import Job, Outcome, Work, batches, run_alone

_NICENESS = 8
_THREADS_PER_CORE = 3
_SECONDS_TO_JUDGE_SPEED = 5.0  # A shorter time may be mostly compiling.


def _be_nice() -> None:
    if sys.platform == "linux":  # Only there is a priority a thread's own.
        with suppress(OSError):
            os.nice(_NICENESS)


@cache
def shared_executor() -> Executor:
    """One queue for all live runs, at a lower priority than the pages' own work.

    It has more threads than cores, so that a run of long jobs cannot hold up one of short jobs.
    """
    threads = _THREADS_PER_CORE * n_workers()
    return ThreadPoolExecutor(threads, thread_name_prefix="lsp-live", initializer=_be_nice)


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
    """

    done: dict[Job, Outcome] = field(default_factory=dict)
    shown: dict[Job, Outcome] = field(default_factory=dict)
    under_way: set[Job] = field(default_factory=set)
    lock: threading.RLock = field(default_factory=threading.RLock)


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
        self._wanted = wanted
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
            self._started, self._cost_done = time.monotonic(), 0.0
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
        """Stop, and forget the outcomes of this plan's jobs, of those under way too."""
        with self.store.lock:
            self.pause()
            self.interrupted, self.error = False, None
            for job in self._jobs:
                self.store.done.pop(job, None)
                self.store.shown.pop(job, None)
                self.store.under_way.discard(job)

    def watch(self) -> dict[Job, Outcome]:
        """All that the store shows. Asking also takes up work that is wanted again."""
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
        while self._waiting and self._in_flight < n_workers() and self._wanted():
            offered = self._waiting.popleft()
            batch = [job for job in offered if job not in store.done and job not in store.under_way]
            if batch:
                self._in_flight += 1
                store.under_way.update(batch)
                self._executor.submit(self._run, batch)

    def _run(self, batch: list[Job]) -> None:
        outcomes: dict[Job, Outcome] = {}
        failure = None
        try:
            outcomes = run_alone(self.plan.work, batch)
        except Exception as error:  # Nobody waits on this thread, so the watcher must be told.
            failure = str(error) if isinstance(error, InputError) else repr(error)
        with self.store.lock:
            still_wanted = self.store.under_way.intersection(batch)  # A reset removes its jobs.
            self.store.under_way -= still_wanted
            if failure is None:
                self.store.done.update({job: outcomes[job] for job in still_wanted})
                self._cost_done += self._cost(batch)
                self._last_finish = time.monotonic()
            elif still_wanted:
                self.pause()
                self.error = failure
            self._in_flight -= 1
            self._feed()
