"""`lsp simulate`. It resumes from the journal in its output folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lsp.cli.console import print_table, progress_bar
from lsp.cli.options import (
    F,
    executor_options,
    out_option,
    setting_options,
)
from lsp.io.files import write_bytes
from lsp.io.tables import csv_bytes
from lsp.plots.export import figures_html
from lsp.plots.simulation import advantage_map, error_curves
from lsp.runs.jobs import job_executor
from lsp.simulation import study
from lsp.simulation.data import DISTANCES


def _list_option(name: str, kind: type, default: tuple[float, ...], text: str) -> Callable[[F], F]:
    def parse(value: str) -> list[Any]:
        return [kind(item) for item in value.split(",")]

    joined = ",".join(f"{value:g}" for value in default)
    return click.option(name, type=parse, default=joined, metavar="A,B,...", help=text)


@click.command()
@out_option(default="simulation")
@_list_option("--gammas", float, study.PAPER_GAMMAS, "The values of γ.")
@_list_option("--n-parts", int, study.PAPER_PARTS, "The values of |P|.")
@click.option("--dim", default=1000, help="k, the dimension of a part.")
@click.option("--n-train", default=100, help="n, the training examples.")
@click.option("--noise", default=0.5, help="Its standard deviation.")
@click.option("--runs", default=100, help="Per cell.")
@setting_options({"seed": 0})
@click.option("--variation", default=0.0, help="From 0, one w for all parts, to 1, one each.")
@click.option(
    "--distance",
    type=click.Choice(DISTANCES),
    default="relative",
    help="|p − q| / |P|, or |p − q|.",
)
@click.option(
    "--n-test", default=0, help="The size of a sampled test set; 0 takes the closed form."
)
@executor_options()
def simulate(out: Path, scheduler: str | None, workers: int | None, **settings: Any) -> None:
    """Run the γ-versus-|P| experiment; the defaults are the paper's."""
    with job_executor(scheduler, workers) as executor, progress_bar() as progress:
        journal = out / "simulation-journal.jsonl"
        result = study.simulate(**settings, executor=executor, journal=journal, progress=progress)
    write_bytes(out / "simulation.csv", csv_bytes(result.rows()))
    figures = {"Test error": error_curves(result), "Local-LS's advantage": advantage_map(result)}
    write_bytes(out / "figures.html", figures_html(figures))
    titles = [f"|P| = {count}" for count in result.study.n_parts]
    print_table(
        [
            {"mean MSE": method, "γ": gamma, **dict(zip(titles, means, strict=True))}
            for method in result.mse
            for gamma, means in zip(result.study.gammas, result.mean(method)[0], strict=True)
        ]
    )
