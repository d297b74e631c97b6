"""Independent jobs on local threads or a Dask cluster, with a journal to resume from."""

import logging
import sys
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, TypeAlias

from lsp.core.threads import Progress, blocks, n_workers, serial, silent
from lsp.errors import InputError
from lsp.runs.journal import Job, Journal, Outcome

_TIMEOUT_SECONDS = 10
# These log a traceback for each job that a lost cluster leaves behind.
_LOGGERS = ("distributed", "distributed.client", "concurrent.futures", "tornado.application")

__all__ = ["Batched", "Job", "Outcome", "Work", "batches", "job_executor", "run_alone", "run_jobs"]

_QUEUED_ON_A_CLUSTER = 512
_CHECK_SECONDS = 5  # After this long without a result, a cluster is asked whether it is there.


class Cluster(Executor):
    """Submits to a Dask client, and can tell why nothing comes back."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._had_workers = True

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        self._check_scheduler()
        return self._executor.submit(fn, *args, **kwargs)

    def check(self) -> None:
        """Raise if the scheduler is gone, and warn once if the workers are, as more may join."""
        self._check_scheduler()
        has_workers = bool(self._client.nthreads())
        if self._had_workers and not has_workers:
            warnings.warn(
                "The cluster has no workers. The run waits for one; if it is interrupted, it "
                "resumes from its journal.",
                stacklevel=2,
            )
        self._had_workers = has_workers

    def _check_scheduler(self) -> None:
        if self._client.status != "running":
            raise BrokenExecutor("The scheduler does not answer.")


def is_loss(error: Exception) -> bool:
    """Whether an error says that the executor has gone, and not that a job has a fault."""
    kinds: tuple[type[Exception], ...] = (BrokenExecutor, CancelledError, ConnectionError)
    if "distributed" in sys.modules:
        from distributed.client import ClosedClientError
        from distributed.comm.core import CommClosedError
        from distributed.scheduler import KilledWorker

        kinds += (ClosedClientError, CommClosedError, KilledWorker)
    return isinstance(error, kinds)


@contextmanager
def connect(scheduler: str) -> Iterator[Cluster]:
    """The cluster of the scheduler at this address."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs the dask extra (lsp-explorer[dask]). "
            "Install it with: pip install 'dask[distributed]'"
        ) from None
    try:
        client = Client(scheduler, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers ({error}). Check its address.") from None
    with _silenced_logs(), client:
        yield Cluster(client)


@contextmanager
def _silenced_logs() -> Iterator[None]:
    levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@dataclass(frozen=True, kw_only=True)
class Batched:
    """Work that is faster on several jobs at once. No outcome may depend on its company.

    Attributes:
        do: gives the outcome of each job of a batch.
        key: is the same for jobs that may share a batch. They do so if they are next to each other.
        most: how many jobs a batch may have.
    """

    do: Callable[[Sequence[Any]], list[Outcome]]
    key: Callable[[Any], Hashable]
    most: int


Work: TypeAlias = Callable[[Any], Outcome] | Batched
"""Does one job, which is usually a named tuple of its own kind, or a batch of them."""


def batches(work: Work, jobs: Iterable[Job]) -> list[list[Job]]:
    """Cut the jobs, in their order, into the batches that a worker takes at a time."""
    if not isinstance(work, Batched):
        return [[job] for job in jobs]
    groups = [list(group) for _, group in groupby(jobs, work.key)]
    return [group[block] for group in groups for block in blocks(len(group), work.most)]


def run_alone(work: Work, batch: Sequence[Job]) -> dict[Job, Outcome]:
    """Run a batch on one core, so that its numbers do not depend on how many there are."""
    with serial():
        outcomes = work.do(batch) if isinstance(work, Batched) else map(work, batch)
        return dict(zip(batch, outcomes, strict=True))


def run_jobs(
    work: Work,
    jobs: Sequence[Job],
    executor: Executor | None = None,
    journal: Journal | None = None,
    progress: Progress = silent,
) -> dict[Job, Outcome]:
    """The outcome of every job, from the journal or the executor (local threads by default)."""
    with journal.in_use() if journal else nullcontext():
        return _run_jobs(work, list(dict.fromkeys(jobs)), executor, journal, progress)


def _run_jobs(
    work: Work,
    jobs: list[Job],
    executor: Executor | None,
    journal: Journal | None,
    progress: Progress,
) -> dict[Job, Outcome]:
    done = journal.resume(jobs) if journal else {}
    waiting = iter(batches(work, [job for job in jobs if job not in done]))
    running: set[Future[dict[Job, Outcome]]] = set()
    most_queued = _QUEUED_ON_A_CLUSTER if executor else 2 * n_workers()

    @contextmanager
    def loss_reported() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if executor and is_loss(error):
                raise InputError(_how_to_resume(len(done), len(jobs), journal)) from error
            raise

    with nullcontext(executor) if executor else job_executor() as pool:
        try:
            while True:
                with loss_reported():
                    for batch in islice(waiting, most_queued - len(running)):
                        running.add(pool.submit(run_alone, work, batch))
                progress(len(done) / len(jobs), f"{len(done):,} of {len(jobs):,} results")
                if not running:
                    return done
                finished, running = wait(running, _CHECK_SECONDS, FIRST_COMPLETED)
                with loss_reported():
                    if not finished and isinstance(pool, Cluster):
                        pool.check()
                    for future in sorted(finished, key=Future.cancelled):  # Results before losses.
                        for job, outcome in future.result().items():
                            done[job] = outcome
                            if journal:
                                journal.add(job, outcome)
        finally:
            for future in running:
                future.cancel()


def _how_to_resume(n_done: int, n_jobs: int, journal: Journal | None) -> str:
    lost = f"The cluster was lost after {n_done:,} of {n_jobs:,} results."
    if journal is None:
        return f"{lost} Run it again, with a journal to resume from."
    return (
        f"{lost} They are kept in {journal.path}. Run the same again to resume, with a working "
        "scheduler or with none."
    )


@contextmanager
def job_executor(scheduler: str | None = None, workers: int | None = None) -> Iterator[Executor]:
    """A Dask cluster's executor if there is a `scheduler` address, and otherwise local threads."""
    if scheduler is not None:
        with connect(scheduler) as cluster:
            yield cluster
        return
    pool = ThreadPoolExecutor(workers or n_workers(), thread_name_prefix="lsp-job")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
