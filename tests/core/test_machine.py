"""The limits of a container, and of a BLAS whose threads are limited one by one."""

import math
import threading
from contextlib import contextmanager

import pytest

from lsp.core import machine, threads

GROUPS = {
    "version 2": ("0::/", {"cpu.max": "50000 100000", "memory.max": "2000"}, 1, 2000),
    "a parent's": ("0::/a/b", {"a/memory.max": "3000", "a/b/memory.max": "max"}, 64, 3000),
    "version 1": (
        "3:cpu,cpuacct:/docker/1\n2:memory:/docker/1",
        {
            "cpu,cpuacct/cpu.cfs_quota_us": "250000",
            "cpu,cpuacct/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "4000",
        },
        3,
        4000,
    ),
    "no limits": ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64, math.inf),
}


@pytest.mark.parametrize("kind", GROUPS)
def test_cores_and_memory_are_the_cgroup_s(kind, tmp_path, monkeypatch):
    own, files, cores, memory = GROUPS[kind]
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.cores.__wrapped__(), machine.memory_limit.__wrapped__()) == (cores, memory)


class LimitedByThread(threading.local):
    """Stands for threadpoolctl's controller of an OpenMP build."""

    threads = 8

    def __len__(self):
        return 1

    @contextmanager
    def limit(self, limits):
        before, self.threads = self.threads, limits
        yield
        self.threads = before


def test_each_thread_that_works_limits_such_a_blas_itself(monkeypatch):
    blas, usual = LimitedByThread(), threads._blas  # noqa: SLF001
    monkeypatch.setattr(
        threads, "_blas", lambda by_thread: blas if by_thread else usual(by_thread=False)
    )
    with threads.single_blas():
        assert blas.threads == 1
        assert set(threads.map_blocks(lambda _: blas.threads, range(8))) == {1}
    assert blas.threads == 8
