"""Clocks, memory and the real prints."""

import os
import resource
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import lsp
from lsp.fingerprint.prints import Print


def data_dir() -> Path:
    folder = Path(os.environ.get("LSP_DATA_DIR", "no such folder"))
    if not (folder / "fvc2004").is_dir():
        sys.exit("Set LSP_DATA_DIR to the folder of real prints; see docs/benchmarks.md.")
    return folder


def db1() -> list[Print]:
    folder = data_dir() / "fvc2004" / "DB1_B"
    return list(lsp.read_prints(folder, masks="gradient", labels="sobel").values())


def split(prints: list[Print], seed: int = 0) -> tuple[list[Print], list[Print]]:
    """The paper's 50 and 30."""
    shuffled = [prints[i] for i in np.random.default_rng(seed).permutation(len(prints))]
    return shuffled[:50], shuffled[50:]


def once(work: Callable[[], object]) -> float:
    time.sleep(0.15)  # Lets the spinning BLAS threads of whatever ran before go to sleep.
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median time of each, after a warm-up, taking turns so that drift hits all alike."""
    times = [[once(work) for work in works] for _ in range(repeats + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_memory() -> str:
    """This process's peak so far, with the interpreter and the images."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak / (1e6 if sys.platform == 'darwin' else 1e6 / 1024):.0f} MB"


def report(work: str, ours: float, theirs: float, target: float | None = None) -> None:
    ratio = theirs / ours
    verdict = (
        "" if target is None else f" (target {target:g}×: {'met' if ratio >= target else 'MISSED'})"
    )
    print(f"{work}: {ours:.4g} s against {theirs:.4g} s, {ratio:.1f}×{verdict}")
