"""`lsp compare`. It resumes from the journal in its output folder."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, print_table, progress_bar
from lsp.cli.options import (
    executor_options,
    load_prints,
    out_option,
    print_options,
    setting_options,
)
from lsp.fingerprint.comparison import protocol as comparison
from lsp.fingerprint.comparison.methods import summarise
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.io.files import write_bytes
from lsp.io.tables import csv_bytes
from lsp.plots.comparison import learning_curves, method_errors, predictions
from lsp.plots.export import figures_html
from lsp.runs.jobs import job_executor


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
    print_table(summarise(result.scores))
    return status
