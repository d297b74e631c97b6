"""`lsp predict`."""

import re
import time
from pathlib import Path
from typing import Self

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
from lsp.io.tables import Row, csv_bytes, read_rows

_SECONDS_BETWEEN_SAVES = 2
_FOR_A_MATCHER = re.compile(r"-matcher(-\d+)?\.png$")  # A rescan may hold fewer prints.
_AMOUNT = click.FloatRange(0, 1)
_MODELS_OWN = "The default is the model's own."


def _report(prediction: Prediction) -> None:
    item, score, quality = prediction.item, prediction.score, prediction.quality
    for note in prediction.notes:
        complain("Note", f"{item.name}: {note}")
    if not prediction.found_print:
        click.echo(
            f"{item.name}: No print was found. If you see one, crop the image to it, or give a "
            f"mask file such as {Path(item.name).stem}_mask.png that is white on it. For fibres or "
            "wood grain, add --masks whole."
        )
        return
    doubt = "doubtful, " if prediction.field.doubtful else ""
    line = (
        f"{item.name}: {doubt}confidence {quality.confidence:.2f}, {quality.readable:.0%} readable"
    )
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
    "png is an overlay, points lists the cores and deltas, periods the local ridge period, and "
    "enhanced is the filtered image. The format matcher is each print of that, cropped and at "
    "500 dpi.",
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

    def is_input(name: str) -> bool:
        return inputs.include(out / name) or bool(model_file and _is_same(model_file, out / name))

    names = file_names(prints, [*formats, *ENDINGS])
    for item in prints:
        # An earlier result in another format is made again, or it would contradict the new ones.
        names[item.name] = {
            kind: name
            for kind, name in names[item.name].items()
            if kind in formats or (results.is_own(name) and not is_input(name))
        }
        for name in filter(is_input, names[item.name].values()):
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
    with _Table(results) as table, progress_bar() as progress:
        for item, made in batch.export(prints, names=names, sources=sources, progress=progress):
            if isinstance(made, InputError):
                inputs.report_skipped(f"{item.name}: {made}")
            else:
                results.claim(made.files, inputs.identity_of(item))  # Any further prints' too.
                table.add(made.row, made.files)
                _report(made.prediction)
    return inputs.status


def _is_same(path: str, other: Path) -> bool:
    return Path(path).resolve() == other.resolve()


class _Table:
    """Writes fields with their rows every few seconds, so that a row never describes another field.

    It keeps the rows of earlier runs on other prints, while their files are in the folder.
    """

    def __init__(self, results: Results) -> None:
        self._results, self._saved_at = results, time.monotonic()
        self._earlier: list[Row] = []
        self._saved: list[Row] = []
        self._rows: list[Row] = []
        self._files: dict[str, bytes] = {}
        if results.is_own(SCORES_FILE):
            self._earlier = read_rows(read_bytes(results.folder / SCORES_FILE))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._save()
        if self._saved and self._earlier:
            kept = len(self._earlier)
            complain("Note", f"{SCORES_FILE} keeps the rows of {kept:,} earlier result(s).")

    def add(self, row: Row, files: dict[str, bytes]) -> None:
        self._rows.append(row)
        self._files |= files
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._save()

    def _save(self) -> None:
        results, rows, files = self._results, self._rows, self._files
        self._rows, self._files = [], {}
        if not rows:
            return
        redone = {(row["source"], row["name"]) for row in rows}

        def holds(row: Row) -> bool:
            own = row["files"].split(BETWEEN_FILES)
            is_replaced = (row["source"], row["name"]) in redone or not files.keys().isdisjoint(own)
            return not is_replaced and any((results.folder / name).exists() for name in own)

        # At each step, what the folder holds is true: the old rows go first, and the new come last.
        left_over = [
            name
            for row in self._earlier
            if not holds(row)
            for name in row["files"].split(BETWEEN_FILES)
            if _FOR_A_MATCHER.search(name) and results.is_own(name)
        ]
        self._earlier = list(filter(holds, self._earlier))
        if any((results.folder / name).exists() for name in (*files, *left_over)):
            results.write(SCORES_FILE, csv_bytes([*self._earlier, *self._saved], columns=rows[0]))
        results.remove([*files, *left_over])
        for name, data in files.items():
            results.write(name, data)
        self._saved += rows
        results.write(SCORES_FILE, csv_bytes([*self._earlier, *self._saved]))
        self._saved_at = time.monotonic()
