"""`simulate`: many runs over a grid of γ and |P|."""

from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path

from lsp.core.parameters import SEED
from lsp.core.threads import Progress, silent
from lsp.runs.jobs import run_jobs
from lsp.runs.journal import Journal
from lsp.simulation.data import Problem
from lsp.simulation.parameters import DIM, DISTANCE, N_TEST, N_TRAIN, NOISE, RUNS, VARIATION
from lsp.simulation.result import SimulationResult
from lsp.simulation.study import Study, work_for


def simulate(
    gammas: Iterable[float],
    n_parts: Iterable[int],
    dim: int = DIM.default,
    n_train: int = N_TRAIN.default,
    noise: float = NOISE.default,
    runs: int = RUNS.default,
    seed: int = SEED.default,
    *,
    variation: float = VARIATION.default,
    distance: str = DISTANCE.default,
    n_test: int = N_TEST.default,
    executor: Executor | None = None,
    journal: str | Path | None = None,
    progress: Progress = silent,
) -> SimulationResult:
    """Compare Local-LS, Global-LS and IndependentParts-LS as γ and |P| vary (the paper's Fig. 5).

    A cell's numbers depend neither on the workers nor on the other cells.

    Args:
        gammas: the values of γ. At 0 all parts of an input are copies.
        n_parts: the values of |P|.
        dim: `k`, the dimension of a part.
        n_train: `n`, the number of training examples. A fifth is held out to choose λ.
        noise: the standard deviation of the noise on each output.
        runs: how many times `w` and the data are drawn.
        seed: fixes every run's draws.
        variation: from 0, one `w` for all parts, to 1, an unrelated one for each.
        distance: "relative" is the paper's `|p − q| / |P|`, and "absolute" is `|p − q|`.
        n_test: the size of a drawn test set. With 0 the error over all new examples is computed.
        executor: runs the jobs; local threads by default.
        journal: a file that gets each result as it comes. A later call resumes from it, and may
            add runs, cells or another `n_train`.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        A result whose `.mse` and `.lam` hold, for "local", "global" and "independent", an array
        `(len(gammas), len(n_parts), runs)` of test errors and of the chosen λ. `.mean(method)` is
        the mean and its standard error, `.expected()` the closed form, and `.rows()` a table.

    Raises:
        InputError: if a setting is out of its range, the largest cell would not fit in memory, or
            the journal belongs to other settings.

    >>> import lsp
    >>> result = lsp.simulate(gammas=[0, 10], n_parts=[20], dim=50, n_train=20, runs=5)
    >>> result.mse["local"].mean(axis=2).round(1)
    array([[1. ],
           [0.3]])
    """
    problem = Problem(
        dim=dim, noise=noise, seed=seed, variation=variation, distance=distance, n_test=n_test
    )
    study = Study.checked(problem, gammas=gammas, n_parts=n_parts, n_train=n_train, runs=runs)
    # Every version has made the same draws from a seed, so the journal needs no revision.
    record = None if journal is None else Journal(Path(journal), vars(problem))
    outcomes = run_jobs(work_for(problem), study.jobs, executor, record, progress)
    return SimulationResult.of(study, outcomes)
