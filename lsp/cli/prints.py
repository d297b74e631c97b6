"""`lsp predict`, `lsp train` and `lsp samples`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from lsp.cli.console import complain, progress_bar
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import option, options, out_option, overwrite_option
from lsp.cli.results import Results
from lsp.core.parameters import BANDWIDTH, LAM
from lsp.errors import InputError
from lsp.fingerprint.data.prints import DEFAULT_MODEL, name_references
from lsp.fingerprint.data.samples import sample_prints, write_samples
from lsp.fingerprint.exports import FORMATS
from lsp.fingerprint.model.fitting import fit_to_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.model.parameters import MODEL_PARAMETERS, PERIOD
from lsp.fingerprint.predictions import UNDAMAGED, Damage, Prediction, export_batch
from lsp.imaging.features import FEATURE_KINDS
from lsp.imaging.parameters import STRIDE
from lsp.io.files import write_bytes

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
    is_own_reference = item.label_source == DEFAULT_MODEL and score.rmsd == 0
    if item.given is not None or (item.label_source == DEFAULT_MODEL and not is_own_reference):
        line += f"; sin² {score.sin2:.4f}, RMSD {score.rmsd:.2f}° from {name_references([item])}"
    click.echo(line)


@click.command()
@takes_prints()
@out_option(required=True)
@click.option(
    "--model",
    "model_file",
    metavar="FILE",
    help="Predict with this file from lsp train, in place of the default model.",
)
@click.option(
    "--format",
    "formats",
    type=click.Choice(FORMATS),
    multiple=True,
    default=FORMATS,
    help="Write each field in this format. Repeat the option for several.",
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
    prints = inputs.load(out=out)
    model = OrientationModel.load(model_file) if model_file else OrientationModel.default()
    if lam is not None:
        model = model.with_lam(lam)
    if stride is not None:
        model = model.with_stride(stride)
    with progress_bar() as progress:
        files = export_batch(
            model,
            prints,
            extensions=formats,
            skipped=lambda item, error: inputs.report_skipped(f"{item.name}: {error}"),
            predicted=_report,
            damage=Damage(*damage),
            period=period,
            progress=progress,
        )
        for name, data in files:
            if inputs.include(out / name):
                raise InputError(f"{out / name} is one of the inputs. Choose another --out.")
            write_bytes(out / name, data)
    return inputs.status


@click.command()
@takes_prints()
@click.option(
    "--out", type=click.Path(dir_okay=False), required=True, help="Write the model to this file."
)
@overwrite_option()
@option(BANDWIDTH, default=None, more_help="The default is the usual one for the features.")
@options(*(parameter for parameter in MODEL_PARAMETERS if parameter is not BANDWIDTH))
def train(
    inputs: Inputs, out: str, overwrite: bool, bandwidth: float | None, **settings: Any
) -> int:
    """Fit a model and save it.

    IMAGES are files, folders, ZIPs, "samples" or "generated".
    """
    if bandwidth is None:
        bandwidth = FEATURE_KINDS[settings["features"]].usual_bandwidth
    model = OrientationModel(bandwidth=bandwidth, **settings)
    if inputs.include(out):
        raise InputError(f"{out} is one of the inputs. Choose another --out.")
    results = Results(Path(out).parent, command="train", overwrite=overwrite)
    prints = inputs.load(patch_size=model.patch_size)
    results.claim([Path(out).name], inputs.identity(prints))
    file = io.BytesIO()
    with progress_bar() as progress:
        fit_to_prints(model, prints, progress).save(file)
    results.write(Path(out).name, file.getvalue())
    click.echo(f"Fitted to {len(prints)} image(s) and saved as {out}. It holds pieces of them.")
    return inputs.status


@click.command()
@out_option(required=True)
@overwrite_option()
def samples(out: Path, overwrite: bool) -> None:
    """Generate the ten sample prints and their labels."""
    names = [f"{name.removeprefix('sample:')}.png" for name in sample_prints()]
    folders = {
        subfolder: Results(out / subfolder, command="samples", overwrite=overwrite)
        for subfolder in (".", "labels")
    }
    for results in folders.values():
        results.claim(names)
    with TemporaryDirectory() as scratch:
        write_samples(Path(scratch))
        for subfolder, results in folders.items():
            for name in names:
                results.write(name, Path(scratch, subfolder, name).read_bytes())
