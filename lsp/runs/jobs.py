"""Independent jobs on any `concurrent.futures` executor, with a journal to resume from."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, TypeAlias

from lsp.core.threads import Progress, blocks, n_workers, serial, silent
from lsp.errors import InputError
from lsp.runs.journal import Job, Journal, Outcome

__all__ = ["Batched", "Job", "Outcome", "Work", "batches", "job_executor", "run_alone", "run_jobs"]

_QUEUED_ON_A_CLUSTER = 512
_SCHEDULER_TIMEOUT_SECONDS = 10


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
    with nullcontext(executor) if executor else job_executor() as pool:
        try:
            while True:
                for batch in islice(waiting, most_queued - len(running)):
                    running.add(pool.submit(run_alone, work, batch))
                progress(len(done) / len(jobs), f"{len(done):,} of {len(jobs):,} results")
                if not running:
                    return done
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for future in finished:
                    for job, outcome in future.result().items():
                        done[job] = outcome
                        if journal:
                            journal.add(job, outcome)
        finally:
            for future in running:
                future.cancel()


@contextmanager
def job_executor(scheduler: str | None = None, workers: int | None = None) -> Iterator[Executor]:
    """A Dask cluster's executor if there is a `scheduler` address, and otherwise local threads."""
    with ExitStack() as stack:
        if scheduler is None:
            pool = ThreadPoolExecutor(workers or n_workers(), thread_name_prefix="lsp-job")
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            yield pool
            return
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "A scheduler needs the dask extra (lsp-explorer[dask]). "
                "Install it with: pip install 'dask[distributed]'"
            ) from None
        try:
            client = Client(scheduler, timeout=_SCHEDULER_TIMEOUT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers ({error}). Check its address.") from None
        yield stack.enter_context(client).get_executor(pure=False)
