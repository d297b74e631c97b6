"""The cores and the memory that this process may use, which in a container are not the host's."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path, PurePosixPath

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

reserve: Callable[[int], AbstractContextManager[object]] = nullcontext
"""Large work runs within `reserve(n_bytes)`. A server puts its budget here."""


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's groups, of either version, and of all the groups above them."""
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
                yield from (CGROUPS / controllers / group for group in (own, *own.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """What the files hold, or nothing if they are missing or set no limit."""
    with suppress(OSError, ValueError):
        found = [int(word) for file in files for word in (group / file).read_text().split()]
        return found if min(found) > 0 else []
    return []


@cache
def cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()]
    for group in _cgroups("cpu"):
        share = _numbers(group, "cpu.max") or _numbers(
            group, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        if share:
            quota, period = share
            limits.append(math.ceil(quota / period))
    return min(limit or 1 for limit in limits)


@cache
def memory_limit() -> float:
    """In bytes. It is infinite if no group sets one."""
    files = ("memory.max", "memory.limit_in_bytes")
    limits = [n for group in _cgroups("memory") for file in files for n in _numbers(group, file)]
    return min(limits, default=math.inf)
