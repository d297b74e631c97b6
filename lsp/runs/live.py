"""Jobs that run in the background for as long as someone wants them."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from lsp.core.threads import n_workers
from lsp.errors import InputError
from lsp.runs.jobs import Job, Outcome, Work, run_alone


def _be_nice() -> None:
    if sys.platform == "linux":  # Only there is a priority a thread's own.
        with suppress(OSError):
            os.nice(8)


@cache
def shared_executor() -> Executor:
    """One queue for all live runs, at a lower priority than the pages' own work.

    It has more threads than cores, so that a run of long jobs cannot hold up one of short jobs.
    """
    return ThreadPoolExecutor(3 * n_workers(), "lsp-live", _be_nice)


class LiveRun:
    """Run, pause, step. Each run queues one job per core at most, so runs take turns.

    No job starts while `wanted()` is false, as it is once a tab has closed.
    """

    def __init__(
        self,
        work: Work,
        jobs: Sequence[Job],
        wanted: Callable[[], bool],
        executor: Executor | None = None,
    ) -> None:
        self._work, self._jobs = work, list(dict.fromkeys(jobs))
        self._executor = executor or shared_executor()
        self._lock = threading.RLock()
        self._in_flight = 0
        self._wanted = wanted
        self.total = len(self._jobs)
        self.reset()

    @property
    def running(self) -> bool:
        """Whether more outcomes are on their way."""
        return self._allowed > 0 or self._in_flight > 0

    @property
    def paused(self) -> bool:
        """Whether no further job will start."""
        return self._allowed == 0

    def reset(self) -> None:
        """Stop, and forget the outcomes, those of jobs under way too."""
        with self._lock:
            self._waiting, self._allowed = deque(self._jobs), 0
            self._done: dict[Job, Outcome] = {}
            self.error: str | None = None
            self.interrupted = False

    def play(self, count: int | None = None) -> None:
        """Run the next `count` jobs, or all that are left."""
        with self._lock:
            self.error, self.interrupted = None, False
            self._allowed = min(len(self._waiting), self.total if count is None else count)
        self.watch()

    def step(self, size: int) -> None:
        """Run up to the next multiple of `size` jobs."""
        self.play(size - (self.total - len(self._waiting)) % size)

    def pause(self) -> None:
        """Start no more jobs. Those under way still finish."""
        with self._lock:
            self.interrupted |= self._allowed > 0
            self._allowed = 0

    def watch(self) -> dict[Job, Outcome]:
        """The outcomes so far. Asking also takes up work that is wanted again."""
        with self._lock:
            self._feed()
            return dict(self._done)

    def _feed(self) -> None:
        while self._allowed and self._in_flight < n_workers() and self._wanted():
            self._allowed -= 1
            self._in_flight += 1
            self._executor.submit(self._run, self._waiting.popleft(), self._done)

    def _run(self, job: Job, done: dict[Job, Outcome]) -> None:
        try:
            outcome = run_alone(self._work, job)
            with self._lock:
                done[job] = outcome
        except Exception as error:  # Nobody waits on this thread, so the watcher must be told.
            with self._lock:
                if done is self._done:
                    self.error = str(error) if isinstance(error, InputError) else repr(error)
                    self._waiting.appendleft(job)
                    self._allowed = 0
        with self._lock:
            self._in_flight -= 1
            self._feed()
