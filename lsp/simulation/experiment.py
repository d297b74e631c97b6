"""`simulate`: many runs over a grid of γ and |P|, and what they found."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import SEED
from lsp.core.threads import Progress, silent
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome, run_jobs
from lsp.runs.journal import Journal
from lsp.simulation.data import Problem
from lsp.simulation.parameters import DIM, DISTANCE, N_TEST, N_TRAIN, NOISE, RUNS, VARIATION
from lsp.simulation.study import Study, work_for
from lsp.simulation.theory import expected_for
from lsp.simulation.trial import METHODS, SimulationTrial

if TYPE_CHECKING:
    from lsp.plots.style import Figure


@dataclass(frozen=True, repr=False, kw_only=True)
class SimulationResult:
    """For "local", "global" and "independent", arrays `(len(gammas), len(n_parts), runs)`.

    Attributes:
        mse: the test error per part, noise included.
        lam: the λ that hold-out chose.
    """

    study: Study
    mse: dict[str, Array]
    lam: dict[str, Array]

    @classmethod
    def of(cls, study: Study, outcomes: Mapping[Job, Outcome]) -> "SimulationResult":
        """Arrange the outcomes of all the study's jobs."""
        found = [
            outcomes[SimulationTrial(gamma=gamma, n_parts=count, n_train=study.n_train, run=run)]
            for gamma, count, run in product(study.gammas, study.n_parts, range(study.runs))
        ]
        shape = len(study.gammas), len(study.n_parts), study.runs
        mse, lam = {}, {}
        for method in METHODS:
            errors, lams = zip(*(outcome[method] for outcome in found), strict=True)
            mse[method], lam[method] = np.reshape(errors, shape), np.reshape(lams, shape)
        return cls(study=study, mse=mse, lam=lam)

    def mean(self, method: str) -> tuple[Array, Array]:
        """The mean over the runs, and its standard error, which is NaN for a single run."""
        values, runs = self.mse[method], self.study.runs
        if runs == 1:
            return values.mean(axis=2), np.full(values.shape[:2], np.nan)
        return values.mean(axis=2), values.std(axis=2, ddof=1) / np.sqrt(runs)

    def expected(self) -> dict[str, Array]:
        """What `lsp.expected_errors` gives, extended to this `variation` and `distance`."""
        study = self.study
        return expected_for(
            study.problem, gammas=study.gammas, n_parts=study.n_parts, n_train=study.n_train
        )

    def rows(self) -> list[Row]:
        """A tidy table: one row per run and method, with the settings."""
        study = self.study
        return [
            {
                "gamma": study.gammas[i],
                "n_parts": study.n_parts[j],
                "run": run,
                "method": method,
                "mse": values[i, j, run],
                "lam": self.lam[method][i, j, run],
                "n_train": study.n_train,
                **vars(study.problem),
            }
            for method, values in self.mse.items()
            for i, j, run in np.ndindex(values.shape)
        ]

    def plot(self) -> "Figure":
        """The Simulation page's Plotly figure: expected errors as lines, and these runs as dots."""
        from lsp.plots.simulation import result_curves

        return result_curves(self)

    def __repr__(self) -> str:
        study = self.study
        return (
            f"<SimulationResult: {len(study.gammas)} gammas x {len(study.n_parts)} n_parts x "
            f"{study.runs} runs, n_train={study.n_train}, dim={study.problem.dim}>"
        )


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
