"""Independent jobs on any `concurrent.futures` executor, with a journal to resume from."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import islice
from typing import Any, TypeAlias

from lsp.core.threads import Progress, n_workers, serial, silent
from lsp.errors import InputError
from lsp.runs.journal import Job, Journal, Outcome

__all__ = ["Job", "Outcome", "Work", "job_executor", "run_alone", "run_jobs"]

Work: TypeAlias = Callable[[Any], Outcome]
"""Does one job, which is usually a named tuple of its own kind."""

_QUEUED_ON_A_CLUSTER = 512


def run_alone(work: Work, job: Job) -> Outcome:
    """Run a job on one core, so that its numbers do not depend on how many there are."""
    with serial():
        return work(job)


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
    waiting = iter([job for job in jobs if job not in done])
    running: dict[Future[Outcome], Job] = {}
    most_queued = _QUEUED_ON_A_CLUSTER if executor else 2 * n_workers()
    with nullcontext(executor) if executor else job_executor() as pool:
        try:
            while True:
                for job in islice(waiting, most_queued - len(running)):
                    running[pool.submit(run_alone, work, job)] = job
                progress(len(done) / len(jobs), f"{len(done):,} of {len(jobs):,} jobs")
                if not running:
                    return done
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    job = running.pop(future)
                    done[job] = future.result()
                    if journal:
                        journal.add(job, done[job])
        finally:
            for future in running:
                future.cancel()


@contextmanager
def job_executor(scheduler: str | None = None, workers: int | None = None) -> Iterator[Executor]:
    """A Dask cluster's executor if there is a `scheduler` address, and otherwise local threads."""
    with ExitStack() as stack:
        if scheduler is None:
            pool = ThreadPoolExecutor(workers or n_workers(), "lsp-job")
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
            client = stack.enter_context(Client(scheduler, timeout=10, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers ({error}). Check its address.") from None
        yield client.get_executor(pure=False)
