"""What a study found, as arrays and as a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from lsp.core.arrays import Array
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome
from lsp.simulation.study import Study
from lsp.simulation.theory import expected_for
from lsp.simulation.trial import METHODS, Trial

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
            outcomes[Trial(gamma=gamma, n_parts=count, n_train=study.n_train, run=run)]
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
