"""`lsp simulate` and `lsp compare`. Both resume from the journal in their output folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, print_table, progress_bar
from lsp.cli.options import (
    F,
    executor_options,
    load_prints,
    out_option,
    print_options,
    setting_options,
)
from lsp.experiments import comparison
from lsp.experiments.jobs import job_executor
from lsp.fingerprint.model import OrientationModel
from lsp.io.files import write_bytes
from lsp.io.tables import csv_bytes
from lsp.plots.comparison import learning_curves, method_errors, predictions
from lsp.plots.export import figures_html
from lsp.plots.simulation import advantage_map, error_curves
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


@click.command()
@print_options()
@out_option(required=True)
@click.option(
    "--quick", is_flag=True, help="One split, and three bandwidths for the local methods."
)
@click.option("--splits", type=int, help="Random splits: 10, or 1 with --quick.")
@click.option("--folds", default=5, help="Of the cross-validation within a split.")
@click.option("--train-share", default=0.625, help="Of the images; the paper's is 50 of 80.")
@click.option("--by-finger", is_flag=True, help="Keep each finger's impressions on one side.")
@click.option("--curves", is_flag=True, help="Also vary the number of training images, and m.")
@setting_options(
    comparison.PAPER_MODEL.settings,
    "patch_size",
    "stride",
    "features",
    "n_samples",
    "n_centers",
    "seed",
    "edges",
    "weighting",
)
@executor_options()
def compare(
    images: tuple[str, ...],
    skip: tuple[str, ...],
    label_units: str,
    out: Path,
    splits: int | None,
    scheduler: str | None,
    workers: int | None,
    **settings: Any,
) -> int:
    """Compare the paper's four methods; the defaults are its protocol.

    IMAGES are folders, ZIPs or files, with any label files among them.
    """
    protocol = {
        k: settings.pop(k) for k in ("quick", "folds", "train_share", "by_finger", "curves")
    }
    protocol["splits"] = (1 if protocol["quick"] else 10) if splits is None else splits
    model = OrientationModel(**settings)
    prints, status = load_prints(images, skip, label_units, out, model.patch_size)
    with job_executor(scheduler, workers) as executor, progress_bar() as progress:
        journal = out / "compare-journal.jsonl"
        result = comparison.compare(
            prints, model, **protocol, executor=executor, journal=journal, progress=progress
        )
    write_bytes(out / "scores.csv", csv_bytes(result.scores))
    work = result.comparison
    shown = int(work.splits[0][1][0])
    fields = {
        job[1]: work.predictor(job, result.outcomes[job])(shown)
        for job in work.jobs()
        if not job[0]
    }
    figures = {
        "Test error": method_errors(result.scores),
        prints[shown].name: predictions(prints[shown], fields),
    }
    for curve, rows in result.curves.items():
        write_bytes(out / f"curve-{curve}.csv", csv_bytes(rows))
        figures[f"Error against {curve}"] = learning_curves(rows, curve)
    write_bytes(out / "figures.html", figures_html(figures))
    for note in work.notes:
        complain("Note", note)
    print_table(comparison.summarise(result.scores))
    return status
