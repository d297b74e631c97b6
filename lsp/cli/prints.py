"""`lsp predict`, `lsp train` and `lsp samples`."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, progress_bar
from lsp.cli.options import load_prints, out_option, print_options, setting_options
from lsp.core.threads import portion
from lsp.errors import InputError
from lsp.fingerprint.data.samples import write_samples
from lsp.fingerprint.exports import FORMATS
from lsp.fingerprint.model.fitting import fit_to_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.predictions import Prediction
from lsp.imaging.features import FEATURE_KINDS
from lsp.io.files import write_bytes
from lsp.io.tables import csv_bytes

_AMOUNT = click.FloatRange(0, 1)


@click.command()
@print_options()
@out_option(required=True)
@click.option(
    "--model", "model_file", metavar="FILE", help="From lsp train; by default the built-in one."
)
@click.option(
    "--format",
    "formats",
    type=click.Choice(FORMATS),
    multiple=True,
    default=FORMATS,
    help="Repeat for several.",
)
@click.option("--lam", type=float, help="Another λ than the model's.")
@click.option("--stride", type=int, help="Another stride than the model's.")
@click.option(
    "--period",
    type=click.FloatRange(2, 1000),
    help="The ridge period in pixels, in place of the measured one.",
)
@click.option(
    "--damage",
    type=(_AMOUNT,) * 3,
    default=(0, 0, 0),
    metavar="NOISE BLOTCHES CREASES",
    help="Spoil the prints first; each from 0 to 1.",
)
def predict(
    images: tuple[str, ...],
    skip: tuple[str, ...],
    label_units: str,
    out: Path,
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
    prints, status = load_prints(images, skip, label_units, out)
    inputs, taken, rows = {Path(path).resolve() for path in images}, {"scores"}, []
    with progress_bar() as progress:
        model = (
            OrientationModel.load(model_file)
            if model_file
            else OrientationModel.default(progress=progress)
        )
        model = model if lam is None else model.with_lam(lam)
        model = model if stride is None else model.with_stride(stride)
        for done, item in enumerate(prints):
            share = portion(progress, done / len(prints), (done + 1) / len(prints))
            try:
                prediction = Prediction.of(model, item, damage, period, share)
            except InputError as error:
                complain("Skipped", f"{item.name}: {error}")
                status = 1
                continue
            for name, data in prediction.files(formats, taken):
                if (out / name).resolve() in inputs:
                    raise InputError(f"{out / name} is one of the inputs. Choose another --out.")
                write_bytes(out / name, data)
            for note in prediction.notes:
                complain("Note", f"{item.name}: {note}")
            rows.append(prediction.row())
            found = prediction.score
            click.echo(
                f"{item.name}: sin² {found.sin2:.4f}, RMSD {found.rmsd:.2f}° from its "
                f"{item.label_source} label"
            )
    if rows:
        write_bytes(out / "scores.csv", csv_bytes(rows))
    return status


@click.command()
@print_options()
@click.option(
    "--out", type=click.Path(dir_okay=False), required=True, help="The model file to write."
)
@setting_options(OrientationModel().settings | {"bandwidth": None})
def train(
    images: tuple[str, ...], skip: tuple[str, ...], label_units: str, out: str, **settings: Any
) -> int:
    """Fit a model and save it. Images without a label file get Sobel's labels.

    IMAGES are files, folders, ZIPs, "samples" or "generated". The bandwidth defaults to the usual
    one for the features.
    """
    if settings["bandwidth"] is None:
        settings["bandwidth"] = FEATURE_KINDS[settings["features"]].usual_bandwidth
    model = OrientationModel(**settings)
    if Path(out).resolve() in {Path(path).resolve() for path in images}:
        raise InputError(f"{out} is one of the inputs. Choose another --out.")
    prints, status = load_prints(images, skip, label_units, patch_size=model.patch_size)
    with progress_bar() as progress:
        fit_to_prints(model, prints, progress).save(out)
    click.echo(f"Fitted to {len(prints)} image(s) and saved as {out}. It holds pieces of them.")
    return status


@click.command()
@out_option(required=True)
def samples(out: Path) -> None:
    """Generate the ten sample prints and their labels."""
    write_samples(out)
