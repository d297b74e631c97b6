"""`lsp predict`."""

from collections.abc import Sequence
from pathlib import Path

import click

from lsp.cli.console import complain, progress_bar
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import option, out_option, overwrite_option
from lsp.cli.results import Results
from lsp.core.parameters import LAM
from lsp.errors import InputError
from lsp.fingerprint.exports import ENDINGS, USUAL_FORMATS
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.parameters import PERIOD
from lsp.fingerprint.predictions import (
    BETWEEN_FILES,
    SCORES_FILE,
    UNDAMAGED,
    Batch,
    Damage,
    Prediction,
    file_names,
)
from lsp.fingerprint.prints import name_references
from lsp.imaging.parts import STRIDE
from lsp.io.files import read_bytes
from lsp.io.records import Record
from lsp.io.tables import Row, csv_bytes, read_rows

_AMOUNT = click.FloatRange(0, 1)
_MODELS_OWN = "The default is the model's own."


def _report(prediction: Prediction) -> None:
    item, score, quality = prediction.item, prediction.score, prediction.quality
    for note in prediction.notes:
        complain("Note", f"{item.name}: {note}")
    if not prediction.found_print:
        click.echo(
            f"{item.name}: No print was found. To get directions all the same, as for fibres or "
            "wood grain, add --masks whole."
        )
        return
    line = f"{item.name}: confidence {quality.confidence:.2f}, {quality.readable:.0%} readable"
    if item.given is not None:
        line += f"; sin² {score.sin2:.4f}, RMSD {score.rmsd:.2f}° from {name_references([item])}"
    click.echo(line)


@click.command()
@takes_prints()
@out_option(required=True)
@overwrite_option()
@click.option(
    "--model",
    "model_file",
    metavar="FILE",
    help="Predict with this file from lsp train, in place of the default model.",
)
@click.option(
    "--format",
    "formats",
    type=click.Choice(tuple(ENDINGS)),
    multiple=True,
    default=USUAL_FORMATS,
    help="Write each field in this format. Repeat the option for several. The format "
    "png is an overlay, points lists the cores and deltas, and enhanced is the filtered print.",
)
@option(LAM, default=None, more_help=_MODELS_OWN)
@option(STRIDE, default=None, more_help=_MODELS_OWN)
@option(PERIOD, type=click.FloatRange(*PERIOD.limits or ()), more_help="By default it is measured.")
@click.option(
    "--damage",
    type=(_AMOUNT, _AMOUNT, _AMOUNT),
    default=tuple(UNDAMAGED),
    metavar="NOISE BLOTCHES CREASES",
    help="Spoil the prints first. Each amount runs from 0 to 1.",
)
def predict(
    inputs: Inputs,
    out: Path,
    overwrite: bool,
    model_file: str | None,
    formats: tuple[str, ...],
    lam: float | None,
    stride: int | None,
    period: float | None,
    damage: tuple[float, float, float],
) -> int:
    """Write the orientation field of each image, and scores.csv.

    IMAGES are files, folders or ZIPs, with any label files among them.
    """
    results = Results(out, command="predict", overwrite=overwrite)
    prints = inputs.load(out=out)
    names = file_names(prints, formats)
    for item in prints:
        for name in names[item.name].values():
            if inputs.include(out / name) or (model_file and _is_same(model_file, out / name)):
                raise InputError(f"{out / name} is one of the inputs. Choose another --out.")
        results.claim(names[item.name].values(), inputs.identity_of(item))
    results.claim([SCORES_FILE])

    model = OrientationModel.load(model_file) if model_file else OrientationModel.default()
    if lam is not None:
        model = model.with_lam(lam)
    if stride is not None:
        model = model.with_stride(stride)
    batch = Batch(model=model, damage=Damage(*damage), period=period)
    sources = {name: origin.path for name, origin in inputs.origins.items()}
    rows = []
    with progress_bar() as progress:
        for item, made in batch.export(prints, names=names, sources=sources, progress=progress):
            if isinstance(made, InputError):
                inputs.report_skipped(f"{item.name}: {made}")
                continue
            for name, data in made.files.items():
                results.write(name, data)
            rows.append(made.row)
            _report(made.prediction)
    if rows:
        if earlier := _rows_that_still_hold(out, beside=rows):
            complain("Note", f"{SCORES_FILE} keeps the rows of {len(earlier):,} earlier result(s).")
        results.write(SCORES_FILE, csv_bytes([*earlier, *rows]))
    return inputs.status


def _is_same(path: str, other: Path) -> bool:
    return Path(path).resolve() == other.resolve()


def _rows_that_still_hold(folder: Path, *, beside: Sequence[Row]) -> list[Row]:
    """The rows of earlier runs on other prints, while their files are in the folder."""
    if Record(folder).writer_of(SCORES_FILE) != "predict":
        return []
    redone = {(row["source"], row["name"]) for row in beside}
    rewritten = {name for row in beside for name in row["files"].split(BETWEEN_FILES)}

    def holds(row: Row) -> bool:
        files = row["files"].split(BETWEEN_FILES)
        is_replaced = (row["source"], row["name"]) in redone or not rewritten.isdisjoint(files)
        return not is_replaced and any((folder / name).exists() for name in files)

    return list(filter(holds, read_rows(read_bytes(folder / SCORES_FILE))))
