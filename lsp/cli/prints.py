"""`lsp train`, `lsp samples` and `lsp refit`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from lsp.cli.console import progress_bar
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import option, options, out_option, overwrite_option
from lsp.cli.results import Results
from lsp.core.parameters import BANDWIDTH
from lsp.errors import InputError
from lsp.fingerprint.finder.classifiers import FINDER_FILE
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.parameters import MODEL_PARAMETERS
from lsp.fingerprint.samples import sample_prints, write_samples
from lsp.fingerprint.synthetic.finder_training import refit_finder
from lsp.fingerprint.x_default import MODEL_FILE
from lsp.fingerprint.x_fitting import fit_to_prints, refit_default
from lsp.imaging.features import FEATURE_KINDS

_SHIPPED = {
    "orientation": (MODEL_FILE.name, refit_default),
    "finder": (FINDER_FILE.name, refit_finder),
}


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


@click.command()
@out_option(required=True)
@overwrite_option()
@click.option(
    "--only", type=click.Choice(tuple(_SHIPPED)), help="Remake this model and not the other."
)
def refit(out: Path, overwrite: bool, only: str | None) -> None:
    """Remake the two models that come with the package.

    They are the default orientation model and the print finder. Both learn from generated images
    alone, which takes a few minutes. To replace them in a checkout, give
    --out lsp/fingerprint/fitted --overwrite.
    """
    wanted = {only: _SHIPPED[only]} if only else _SHIPPED
    results = Results(out, command="refit", overwrite=overwrite)
    results.claim(name for name, _ in wanted.values())
    for model, (name, remake) in wanted.items():
        with progress_bar() as progress, TemporaryDirectory() as scratch:
            remake(Path(scratch, name), progress)
            results.write(name, Path(scratch, name).read_bytes())
        click.echo(f"Fitted the {model} model and saved it as {out / name}.")
