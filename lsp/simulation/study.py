"""`simulate`: many runs over a grid of γ and |P|, and their results."""

import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, n_workers, silent
from lsp.errors import InputError, check_float, check_int
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome, Work, run_alone, run_jobs
from lsp.runs.journal import Journal
from lsp.simulation.data import Problem
from lsp.simulation.trial import METHODS, run_trial

PAPER_GAMMAS = (0.0, 0.1, 0.2, 0.6, 1.6, 4.0, 10.0)
PAPER_PARTS = (1, 2, 5, 10, 20, 50, 100, 200)
MAX_VALUES = 100_000_000
MAX_JOBS = 1_000_000


@dataclass(frozen=True)
class Study:
    """A grid of cells, each to be run `runs` times."""

    problem: Problem
    gammas: tuple[float, ...]
    n_parts: tuple[int, ...]
    n_train: int
    runs: int

    @classmethod
    def of(
        cls,
        problem: Problem,
        gammas: Iterable[float],
        n_parts: Iterable[int],
        n_train: int,
        runs: int,
    ) -> "Study":
        """Check the grid, and that its largest cell fits in memory."""
        rates = tuple(check_float("γ (gamma)", g, 0) for g in _listed(gammas, "gammas"))
        counts = tuple(check_int("|P| (n_parts)", p, 1, 2000) for p in _listed(n_parts, "n_parts"))
        n = check_int("n (n_train)", n_train, 5, 4000)
        runs = check_int("The number of runs", runs, 1, MAX_JOBS // (len(rates) * len(counts)))
        if max(counts) * n * max(problem.dim, 20 * min(n, problem.dim), 100) > MAX_VALUES:
            raise InputError(
                f"One run with n = {n}, |P| = {max(counts)} and dimension {problem.dim} is past "
                f"the limit of {MAX_VALUES:,} on n·|P|·max(dim, 20·min(n, dim), 100). "
                "Lower one of them."
            )
        return cls(problem, rates, counts, n, runs)

    @property
    def work(self) -> Work:
        return partial(run_trial, self.problem)

    @property
    def jobs(self) -> list[Job]:
        """A whole run before the next, and its cheap cells first, so that curves appear early."""
        cells = product(range(self.runs), sorted(self.n_parts), self.gammas)
        return [(gamma, count, self.n_train, run) for run, count, gamma in cells]

    def collect(self, outcomes: Mapping[Job, Outcome]) -> "SimulationResult":
        """Arrange the outcomes at hand."""
        table = np.full((len(self.gammas), len(self.n_parts), self.runs, len(METHODS), 2), np.nan)
        for (i, gamma), (j, count) in product(enumerate(self.gammas), enumerate(self.n_parts)):
            for run in range(self.runs):
                if outcome := outcomes.get((gamma, count, self.n_train, run)):
                    table[i, j, run] = [outcome[method] for method in METHODS]
        mse, lam = ({m: table[..., k, part] for k, m in enumerate(METHODS)} for part in (0, 1))
        return SimulationResult(self, mse, lam)

    def seconds(self) -> float:
        """A rough estimate of the whole study's time on this machine."""
        cost = sum(_cost(self.problem, count, self.n_train) for count in self.n_parts)
        return cost * len(self.gammas) * self.runs * _seconds_per_cost() / n_workers()


def _listed(values: Iterable[float], name: str) -> list[float]:
    items = list(values) if isinstance(values, Iterable) else [values]
    if not 1 <= len(items) <= 1000:
        raise InputError(f"{name} must hold from 1 to 1,000 values, not {len(items):,}.")
    return items


def _cost(problem: Problem, count: int, n: int) -> float:
    """In multiplications, with draws and eigendecompositions at their usual exchange rates."""
    rows, dim, small = n * count, problem.dim, min(n, problem.dim)
    draws = 300 * (n + problem.n_test) * count * dim
    return (
        3e7
        + draws
        + rows * dim * (min(rows, dim) / 3 + 4 * small)
        + (8 * min(rows, dim) ** 3 + count * 5000 * small**2)
    )


@cache
def _seconds_per_cost() -> float:
    problem, work = Problem(dim=400), partial(run_trial, Problem(dim=400))
    run_alone(work, (1.0, 2, 5, 0))  # Compiles.
    start = time.thread_time()
    run_alone(work, (1.0, 40, 60, 0))
    return (time.thread_time() - start) / _cost(problem, 40, 60)


@dataclass(frozen=True)
class SimulationResult:
    """By method, arrays `(len(gammas), len(n_parts), runs)` with NaN for runs not yet done.

    Attributes:
        mse: the test error per part, noise included.
        lam: the λ that hold-out chose.
    """

    study: Study
    mse: dict[str, Array]
    lam: dict[str, Array]

    def mean(self, method: str) -> tuple[Array, Array]:
        """The mean over the runs done and its standard error; NaN where there are too few."""
        values = self.mse[method]
        count = np.isfinite(values).sum(axis=2)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = np.nansum(values, axis=2) / count
            squares = np.nansum((values - mean[..., None]) ** 2, axis=2)
            return mean, np.sqrt(squares / (count * (count - 1)))

    def rows(self) -> list[Row]:
        """A tidy table: one row per run and method, with the settings."""
        study = self.study
        return [
            {"gamma": study.gammas[i], "n_parts": study.n_parts[j], "run": run, "method": method}
            | {"mse": values[i, j, run], "lam": self.lam[method][i, j, run]}
            | {"n_train": study.n_train, **vars(study.problem)}
            for method, values in self.mse.items()
            for i, j, run in np.argwhere(np.isfinite(values)).tolist()
        ]


def simulate(
    gammas: Iterable[float],
    n_parts: Iterable[int],
    dim: int = 1000,
    n_train: int = 100,
    noise: float = 0.5,
    runs: int = 100,
    seed: int = 0,
    *,
    variation: float = 0.0,
    distance: str = "relative",
    n_test: int = 0,
    executor: Executor | None = None,
    journal: str | Path | None = None,
    progress: Progress = silent,
) -> SimulationResult:
    """Compare Local-LS, Global-LS and IndependentParts-LS as γ and |P| vary.

    Args:
        dim: `k`, the dimension of a part.
        noise: the standard deviation of ε.
        variation: from 0, one `w` for all parts, to 1, an unrelated one for each.
        distance: "relative" is the paper's `|p − q| / |P|`; "absolute" is `|p − q|`.
        n_test: the size of a sampled test set; 0 takes the closed form.
        executor: runs the jobs; local threads by default. The numbers do not depend on it.
        journal: a file that gets each result as it comes, and from which a later call resumes.
    """
    problem = Problem(dim, noise, seed, variation, distance, n_test)
    study = Study.of(problem, gammas, n_parts, n_train, runs)
    record = None if journal is None else Journal(Path(journal), vars(problem))
    return study.collect(run_jobs(study.work, study.jobs, executor, record, progress))
