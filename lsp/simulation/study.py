"""A grid of γ and |P| to be run many times: its limits, its jobs and their cost."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from lsp.errors import InputError, check_int
from lsp.runs.jobs import Batched, Job
from lsp.simulation.batch import batch_of, run_batch
from lsp.simulation.data import Problem
from lsp.simulation.parameters import GAMMAS, N_PARTS, N_TRAIN, check_each
from lsp.simulation.trial import SimulationTrial

MAX_VALUES = 100_000_000
MAX_TRIALS = 1_000_000
_MOST_IN_A_BATCH = 8  # Each holds a (k, k) matrix.


@dataclass(frozen=True, kw_only=True)
class Study:
    """A grid of cells, each to be run `runs` times."""

    problem: Problem
    gammas: tuple[float, ...]
    n_parts: tuple[int, ...]
    n_train: int
    runs: int

    @classmethod
    def checked(
        cls,
        problem: Problem,
        *,
        gammas: Iterable[float],
        n_parts: Iterable[int],
        n_train: int,
        runs: int,
    ) -> "Study":
        """Check the grid, and that its largest cell fits in memory."""
        rates, counts = check_each(GAMMAS, gammas), check_each(N_PARTS, n_parts)
        n = N_TRAIN.check(n_train)
        runs = check_int("The number of runs", runs, 1, MAX_TRIALS // (len(rates) * len(counts)))
        if max(counts) > most_parts(problem.dim, n):
            raise InputError(
                f"One run with n = {n}, |P| = {max(counts)} and dimension {problem.dim} is past "
                f"the limit of {MAX_VALUES:,} on n·|P|·max(dim, 20·min(n, dim), 100). "
                "Lower one of them."
            )
        return cls(problem=problem, gammas=rates, n_parts=counts, n_train=n, runs=runs)

    def trials(self, run: int) -> list[SimulationTrial]:
        """The jobs of one run. The slowest come first, so that the workers finish together."""
        return [
            SimulationTrial(gamma=gamma, n_parts=count, n_train=self.n_train, run=run)
            for count in sorted(self.n_parts, reverse=True)
            for gamma in self.gammas
        ]

    @property
    def jobs(self) -> list[SimulationTrial]:
        """Those of all runs, a whole run before the next."""
        return [trial for run in range(self.runs) for trial in self.trials(run)]


def most_parts(dim: int, n_train: int) -> int:
    """The largest |P| whose data, and IndependentParts-LS's matrices, fit in a worker's memory."""
    return MAX_VALUES // (n_train * max(dim, 20 * min(n_train, dim), 100))


def work_for(problem: Problem) -> Batched:
    """What does the trials of any study of this problem."""
    return Batched(do=partial(run_batch, problem), key=batch_of, most=_MOST_IN_A_BATCH)


def guess_seconds(problem: Problem, trial: SimulationTrial, *, n_gammas: int) -> float:
    """Roughly one core's time for a trial, which shares some work with the other values of γ.

    The factors are seconds per operation, as measured on one machine.
    """
    rows, dim = trial.n_train * trial.n_parts, problem.dim
    local_size, part_size = min(rows, dim), min(trial.n_train, dim)
    shared = rows * dim * (2.3e-8 + 2.5e-11 * local_size)
    overhead = 2e-3 + 1e-4 * trial.n_parts
    passes_over_the_data = 4e-9 * rows * dim
    products = 1e-11 * rows * dim * (0.2 * local_size + 2 * part_size)
    factorisations = 5e-11 * local_size**3 + 2e-10 * trial.n_parts * part_size**3
    testing = 1.2e-8 * problem.n_test * trial.n_parts * dim
    own = overhead + passes_over_the_data + products + factorisations + testing
    return own + shared / min(n_gammas, _MOST_IN_A_BATCH)


def finished_studies(
    problem: Problem, first_runs: Iterable[SimulationTrial], done: Container[Job], most_runs: int
) -> list[Study]:
    """Whole studies that together hold the runs done so far of some cells, and no others.

    Cells that were added at different times differ in how many runs they have.

    Args:
        first_runs: the cells, each as the trial of its run 0.
    """
    parts_of: dict[tuple[int, int, float], list[int]] = defaultdict(list)
    for gamma, n_parts, n_train, _ in sorted(set(first_runs)):
        trials = ((gamma, n_parts, n_train, run) for run in range(most_runs))
        runs = len(list(takewhile(done.__contains__, trials)))
        if runs:
            parts_of[n_train, runs, gamma].append(n_parts)
    gammas_of: dict[tuple[int, int, tuple[int, ...]], list[float]] = defaultdict(list)
    for (n_train, runs, gamma), counts in parts_of.items():
        gammas_of[n_train, runs, tuple(counts)].append(gamma)
    return [
        Study(problem=problem, gammas=tuple(gammas), n_parts=counts, n_train=n_train, runs=runs)
        for (n_train, runs, counts), gammas in gammas_of.items()
    ]
