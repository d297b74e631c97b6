"""`lsp compare`. It resumes from the journal in its output folder."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, print_table, progress_bar
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import executor_options, option, options, out_option, overwrite_option
from lsp.cli.results import Results
from lsp.core.parameters import N_CENTERS, N_SAMPLES, SEED
from lsp.evaluation.splits import FOLDS, TRAIN_SHARE
from lsp.fingerprint import comparison
from lsp.fingerprint.comparison import PAPER_MODEL, SPLITS, ComparisonResult, summarise
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import BY_FINGER, name_references
from lsp.imaging.parts import EDGES, FEATURES, PATCH_SIZE, STRIDE, WEIGHTING
from lsp.io.tables import csv_bytes
from lsp.plots import comparison as plots
from lsp.plots.style import Figure, figures_html
from lsp.runs.jobs import job_executor

_MODEL_PARAMETERS = (PATCH_SIZE, STRIDE, FEATURES, N_SAMPLES, N_CENTERS, SEED, EDGES, WEIGHTING)


def _figures(result: ComparisonResult) -> dict[str, Figure]:
    work = result.comparison
    figures = {
        f"Test error against {name_references(work.prints)}": plots.method_errors(result.scores)
    }
    if not result.outdated:  # A refit would not show the methods that made those scores.
        shown = int(work.splits[0].test[0])
        fields = {method: predict(shown) for method, predict in result.predictors().items()}
        figures[work.prints[shown].name] = plots.predictions(work.prints[shown], fields)
    for curve, rows in result.curves.items():
        figures[f"Error against {curve}"] = plots.learning_curves(rows, curve)
    return figures


@click.command()
@takes_prints()
@out_option(required=True)
@overwrite_option()
@click.option(
    "--quick", is_flag=True, help="Use one split, and three bandwidths for the local methods."
)
@option(SPLITS, default=None, more_help=f"The default is {SPLITS.default}, or 1 with --quick.")
@options(FOLDS, TRAIN_SHARE, BY_FINGER)
@click.option("--curves", is_flag=True, help="Also vary the number of training images, and m.")
@options(*_MODEL_PARAMETERS, **PAPER_MODEL.settings)
@executor_options()
def compare(
    inputs: Inputs,
    out: Path,
    overwrite: bool,
    quick: bool,
    splits: int | None,
    scheduler: str | None,
    workers: int | None,
    **settings: Any,
) -> int:
    """Compare the paper's four methods. The defaults are its protocol.

    IMAGES are folders, ZIPs or files, with any label files among them.
    """
    model = OrientationModel(**{item.name: settings.pop(item.name) for item in _MODEL_PARAMETERS})
    if splits is None:
        splits = 1 if quick else SPLITS.default
    results = Results(out, command="compare", overwrite=overwrite)
    curve_files = ["curve-n.csv", "curve-m.csv"] if settings["curves"] else []
    results.claim(["scores.csv", "figures.html", *curve_files])
    prints = inputs.load(out=out, patch_size=model.patch_size)
    with job_executor(scheduler, workers) as executor, progress_bar() as progress:
        result = comparison.compare(
            prints,
            model,
            splits=splits,
            quick=quick,
            **settings,
            executor=executor,
            journal=out / "compare-journal.jsonl",
            progress=progress,
        )
    results.clear()
    results.write("scores.csv", csv_bytes(result.scores))
    for curve, rows in result.curves.items():
        results.write(f"curve-{curve}.csv", csv_bytes(rows))
    results.write("figures.html", figures_html(_figures(result)))
    for note in result.comparison.notes:
        complain("Note", note)
    print_table(summarise(result.scores))
    click.echo(f"Each print is scored against {name_references(result.comparison.prints)}.")
    return inputs.status
