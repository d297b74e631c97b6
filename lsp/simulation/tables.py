"""Expected and simulated errors side by side. The charts draw these tables, and export them."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from lsp.simulation.data import Problem
from lsp.simulation.experiment import SimulationResult
from lsp.simulation.theory import expected_for
from lsp.simulation.trial import METHODS

_PLANE_GAMMAS = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 1.0, 1.6, 2.5, 4.0, 10.0, 30.0, 100.0)
_PLANE_PARTS = (1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 70, 100, 140, 200, 300, 500)
_CURVE_POINTS = 16
_LEAST_ERROR = 1e-6  # Without noise an error can vanish, and a ratio would mean nothing.


class MeanError(NamedTuple):
    """One method's test error in one cell. What has not been simulated is `None`."""

    method: str
    gamma: float
    n_parts: int
    n_train: int
    expected_mse: float
    simulated_mse: float | None = None
    standard_error: float | None = None
    runs: int = 0


class Advantage(NamedTuple):
    """How many times smaller Local-LS's error is than that of the better other method."""

    gamma: float
    n_parts: int
    n_train: int
    expected_advantage: float
    simulated_advantage: float | None
    runs: int


def filled_in(n_parts: Iterable[int]) -> tuple[int, ...]:
    """These values of |P|, and enough between them for a smooth curve."""
    given = set(n_parts)
    between = np.geomspace(min(given), max(given), _CURVE_POINTS).round().astype(int)
    return tuple(sorted(given.union(between.tolist())))


@lru_cache(maxsize=128)  # A live view asks again at every redraw.
def expected_table(
    problem: Problem, *, gammas: tuple[float, ...], n_parts: tuple[int, ...], n_train: int
) -> tuple[MeanError, ...]:
    """The expected errors on a grid."""
    expected = expected_for(problem, gammas=gammas, n_parts=n_parts, n_train=n_train)
    return tuple(
        MeanError(
            method=method,
            gamma=gammas[i],
            n_parts=n_parts[j],
            n_train=n_train,
            expected_mse=float(values[i, j]),
        )
        for method, values in expected.items()
        for i, j in np.ndindex(values.shape)
    )


def simulated_table(result: SimulationResult) -> list[MeanError]:
    """A result's means, beside what was expected."""
    study = result.study
    expected = expected_table(
        study.problem, gammas=study.gammas, n_parts=study.n_parts, n_train=study.n_train
    )
    found = {method: result.mean(method) for method in METHODS}
    places = product(METHODS, np.ndindex(len(study.gammas), len(study.n_parts)))
    table = []
    for row, (method, cell) in zip(expected, places, strict=True):
        mean, error = (float(values[cell]) for values in found[method])
        known_error = error if study.runs > 1 else None
        table.append(row._replace(simulated_mse=mean, standard_error=known_error, runs=study.runs))
    return table


def with_results(
    expected: Iterable[MeanError], results: Iterable[SimulationResult]
) -> list[MeanError]:
    """One sorted table of both, in which a simulated row stands for the expected one."""
    rows = [*expected, *(row for result in results for row in simulated_table(result))]
    by_cell = {(row.method, row.gamma, row.n_parts, row.n_train): row for row in rows}
    return [by_cell[cell] for cell in sorted(by_cell)]


def advantages(table: Iterable[MeanError]) -> list[Advantage]:
    """Local-LS's advantage in each cell of the table."""
    cells: dict[tuple[float, int, int], dict[str, MeanError]] = {}
    for row in table:
        cells.setdefault((row.gamma, row.n_parts, row.n_train), {})[row.method] = row
    return [
        Advantage(
            gamma=gamma,
            n_parts=n_parts,
            n_train=n_train,
            expected_advantage=_ratio(rows, "expected_mse"),
            simulated_advantage=_ratio(rows, "simulated_mse") if rows["local"].runs else None,
            runs=rows["local"].runs,
        )
        for (gamma, n_parts, n_train), rows in cells.items()
    ]


def advantage_plane(problem: Problem, n_train: int) -> list[Advantage]:
    """The expected advantage on a grid that is fine enough to be drawn as a smooth picture."""
    grid = expected_table(problem, gammas=_PLANE_GAMMAS, n_parts=_PLANE_PARTS, n_train=n_train)
    return advantages(grid)


def advantage_table(
    problem: Problem,
    results: Iterable[SimulationResult],
    *,
    gamma: float,
    n_parts: int,
    n_train: int,
) -> list[Advantage]:
    """The `advantage_plane`, with one more cell and all those that were simulated."""
    point = expected_table(problem, gammas=(gamma,), n_parts=(n_parts,), n_train=n_train)
    cells = (*advantage_plane(problem, n_train), *advantages(with_results(point, results)))
    by_place = {(cell.gamma, cell.n_parts): cell for cell in cells}
    return [by_place[place] for place in sorted(by_place)]


def scaling_table(
    problem: Problem,
    results: Iterable[SimulationResult],
    *,
    gamma: float,
    n_parts: tuple[int, ...],
    sizes: Iterable[int],
) -> list[MeanError]:
    """Local-LS's errors at one γ, for each of several `sizes` n."""
    expected = (expected_table(problem, gammas=(gamma,), n_parts=n_parts, n_train=n) for n in sizes)
    table = with_results(chain.from_iterable(expected), results)
    return [row for row in table if row.method == "local"]


def _ratio(rows: dict[str, MeanError], column: str) -> float:
    errors = {method: max(getattr(row, column), _LEAST_ERROR) for method, row in rows.items()}
    return min(errors["global"], errors["independent"]) / errors["local"]
