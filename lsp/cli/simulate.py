"""`lsp simulate`. It resumes from the journal in its output folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lsp.cli.console import print_table, progress_bar
from lsp.cli.options import F, executor_options, option, options, out_option, overwrite_option
from lsp.cli.results import Results
from lsp.core.parameters import SEED, Parameter
from lsp.io.tables import csv_bytes
from lsp.plots.simulation import advantage_map, error_curves
from lsp.plots.style import figures_html
from lsp.runs.jobs import job_executor
from lsp.simulation import experiment, tables
from lsp.simulation.experiment import SimulationResult
from lsp.simulation.parameters import (
    DIM,
    DISTANCE,
    GAMMAS,
    N_PARTS,
    N_TEST,
    N_TRAIN,
    NOISE,
    RUNS,
    VARIATION,
)


def _list_option(parameter: Parameter[Any]) -> Callable[[F], F]:
    def numbers(text: str) -> list[float]:
        return [int(item) if parameter.whole else float(item) for item in text.split(",")]

    default = ",".join(f"{value:g}" for value in parameter.default)
    return option(parameter, type=numbers, default=default, metavar="A,B,...")


@click.command()
@out_option(default="simulation")
@overwrite_option()
@_list_option(GAMMAS)
@_list_option(N_PARTS)
@options(DIM, N_TRAIN, NOISE, RUNS, SEED, VARIATION, DISTANCE, N_TEST)
@executor_options()
def simulate(
    out: Path, overwrite: bool, scheduler: str | None, workers: int | None, **settings: Any
) -> None:
    """Run the γ-versus-|P| experiment. The defaults are the paper's."""
    results = Results(out, command="simulate", overwrite=overwrite)
    results.claim(["simulation.csv", "means.csv", "figures.html"])
    journal = out / "simulation-journal.jsonl"
    with job_executor(scheduler, workers) as executor, progress_bar() as progress:
        result = experiment.simulate(
            **settings, executor=executor, journal=journal, progress=progress
        )
    _write_files(result, results)
    titles = [f"|P| = {count}" for count in result.study.n_parts]
    print_table(
        [
            {"mean MSE": method, "γ": gamma, **dict(zip(titles, means, strict=True))}
            for method, errors in result.mse.items()
            for gamma, means in zip(result.study.gammas, errors.mean(axis=2), strict=True)
        ]
    )


def _write_files(result: SimulationResult, results: Results) -> None:
    study, means = result.study, tables.simulated_table(result)
    results.clear()
    results.write("simulation.csv", csv_bytes(result.rows()))
    results.write("means.csv", csv_bytes(row._asdict() for row in means))
    curves = tables.expected_table(
        study.problem,
        gammas=study.gammas,
        n_parts=tables.filled_in(study.n_parts),
        n_train=study.n_train,
    )
    plane = tables.advantage_plane(study.problem, study.n_train)
    figures = {
        "Test error: expected (lines) and simulated (dots)": error_curves(
            tables.with_results(curves, [result]), study
        ),
        "Local-LS's advantage: expected (map) and simulated (dots)": advantage_map(
            plane, tables.advantages(means)
        ),
    }
    results.write("figures.html", figures_html(figures))
