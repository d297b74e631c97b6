"""Independent jobs on any `concurrent.futures` executor, with a journal to resume from."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, TypeAlias

from lsp.core.threads import Progress, blocks, n_workers, serial, silent
from lsp.errors import InputError
from lsp.runs.cluster import Cluster, connect, is_loss
from lsp.runs.journal import Job, Journal, Outcome

__all__ = ["Batched", "Job", "Outcome", "Work", "batches", "job_executor", "run_alone", "run_jobs"]

_QUEUED_ON_A_CLUSTER = 512
_CHECK_SECONDS = 5  # After this long without a result, a cluster is asked whether it is there.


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
    jobs = list(dict.fromkeys(jobs))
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
