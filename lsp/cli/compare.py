"""`lsp compare`. It resumes from the journal in its output folder."""

from pathlib import Path
from typing import Any

import click

from lsp import experiments
from lsp.cli.console import complain, print_table, progress_bar
from lsp.cli.options import executor_options, option, options, out_option, overwrite_option
from lsp.cli.results import Results
from lsp.cli.tasks import PRINTS, TaskInputs, refuse_options, takes_any_task
from lsp.core.parameters import BANDWIDTH, N_CENTERS, N_SAMPLES, SEED
from lsp.evaluation.comparison import SPLITS, ComparisonResult
from lsp.evaluation.splits import FOLDS, TRAIN_SHARE
from lsp.fingerprint.comparison import PAPER_MODEL, PrintComparison
from lsp.fingerprint.prints import BY_FINGER, name_references
from lsp.imaging.parts import EDGES, FEATURES, PATCH_SIZE, STRIDE, WEIGHTING
from lsp.io.tables import csv_bytes
from lsp.plots import comparison as plots
from lsp.plots.style import Figure, figures_html
from lsp.runs.jobs import job_executor
from lsp.sequences.parameters import CONTEXT, LOSS, WINDOW

_MODEL_PARAMETERS = (PATCH_SIZE, STRIDE, FEATURES, N_SAMPLES, N_CENTERS, SEED, EDGES, WEIGHTING)
_OTHER_PARAMETERS = (BANDWIDTH, WINDOW, CONTEXT, LOSS)


def _figures(result: ComparisonResult) -> dict[str, Figure]:
    work = result.comparison
    against = (
        f" against {name_references(work.prints)}" if isinstance(work, PrintComparison) else ""
    )
    figures = {f"Test error{against}": result.plot()}
    # A refit would not show the methods that made outdated scores.
    if isinstance(work, PrintComparison) and not result.outdated:
        shown = int(work.splits[0].test[0])
        fields = {method: predict(shown) for method, predict in result.predictors().items()}
        figures[work.prints[shown].name] = plots.predictions(work.prints[shown], fields)
    return figures | {f"Error against {curve}": result.plot(curve) for curve in result.curves}


@click.command()
@takes_any_task()
@out_option(required=True)
@overwrite_option()
@click.option(
    "--quick", is_flag=True, help="Use one split, and three bandwidths for the local methods."
)
@option(SPLITS, default=None, more_help=f"The default is {SPLITS.default}, or 1 with --quick.")
@options(FOLDS, TRAIN_SHARE, BY_FINGER)
@click.option("--curves", is_flag=True, help="Also vary the number of training examples, and m.")
@options(*_MODEL_PARAMETERS, **PAPER_MODEL.settings)
@options(*_OTHER_PARAMETERS)
@executor_options()
def compare(
    data: TaskInputs,
    out: Path,
    overwrite: bool,
    quick: bool,
    splits: int | None,
    scheduler: str | None,
    workers: int | None,
    **settings: Any,
) -> int:
    """Compare learning from parts with learning from whole examples.

    IMAGES are folders, ZIPs or files, with any label files among them, or one file of pairs. For
    prints these are the paper's four methods, and the defaults are its protocol. λ and σ are tuned,
    the latter around --bandwidth for other tasks than prints.
    """
    if data.task == PRINTS:
        refuse_options(PRINTS, ["bandwidth"])
    model = data.model(
        {x.name: settings.pop(x.name) for x in _MODEL_PARAMETERS + _OTHER_PARAMETERS}
    )
    if splits is None:
        splits = 1 if quick else SPLITS.default
    results = Results(out, command="compare", overwrite=overwrite)
    curve_files = ["curve-n.csv", "curve-m.csv"] if settings["curves"] else []
    results.claim(["scores.csv", "figures.html", *curve_files])
    examples, _ = data.load(out=out, patch_size=getattr(model, "patch_size", 1))
    with job_executor(scheduler, workers) as executor, progress_bar() as progress:
        result = experiments.compare(
            examples,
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
    print_table(result.summary())
    click.echo(result.verdict)
    if isinstance(result.comparison, PrintComparison):
        click.echo(f"Each print is scored against {name_references(result.comparison.prints)}.")
    return data.inputs.status
