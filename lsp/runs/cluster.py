"""A Dask cluster as an executor, and the errors that mean that an executor has been lost."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any

from lsp.errors import InputError

_TIMEOUT_SECONDS = 10
# These log a traceback for each job that a lost cluster leaves behind.
_LOGGERS = ("distributed", "distributed.client", "concurrent.futures", "tornado.application")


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
