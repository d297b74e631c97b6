"""Independent jobs on any `concurrent.futures` executor, with a journal to resume from."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from lsp.core.threads import Progress, n_workers, serial, silent
from lsp.errors import InputError
from lsp.io.files import read_bytes, write_bytes

Job: TypeAlias = tuple[Any, ...]
"""Numbers and strings that name a piece of work. They alone, with the settings, fix its result."""
Outcome: TypeAlias = dict[str, Any]
Work: TypeAlias = Callable[[Job], Outcome]

JOURNAL_VERSION = 1


def _plain(value: Any) -> Any:
    return value.item()  # Settings may be NumPy numbers.


class Journal:
    """A file of JSON lines: the settings, and then each job's outcome as it comes."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.path = path
        self.done: dict[Job, Outcome] = {}
        header = json.dumps({"version": JOURNAL_VERSION, "settings": settings}, default=_plain)
        data = read_bytes(path) if path.is_file() and path.stat().st_size else b""
        lines = data.split(b"\n")[:-1]  # What follows the last line end was cut off.
        try:
            entries = [json.loads(line) for line in lines]
            if entries and entries[0] != json.loads(header):
                raise ValueError
            self.done = {tuple(entry["job"]): dict(entry["outcome"]) for entry in entries[1:]}
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path} holds results for other settings or data, or is damaged. "
                "Choose another output folder, or delete that file to start afresh."
            ) from None
        write_bytes(path, b"\n".join([header.encode(), *lines[1:], b""]))

    def add(self, job: Job, outcome: Outcome) -> None:
        try:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"job": job, "outcome": outcome}) + "\n")
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. Free some space."
            ) from None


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
    done = {job: journal.done[job] for job in jobs if job in journal.done} if journal else {}
    jobs = list(dict.fromkeys(jobs))
    waiting = iter([job for job in jobs if job not in done])
    running: dict[Future[Outcome], Job] = {}
    window = 512 if executor else 2 * n_workers()
    with nullcontext(executor) if executor else job_executor() as pool:
        try:
            while True:
                for job in islice(waiting, window - len(running)):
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
