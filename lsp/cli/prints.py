"""`lsp train` and `lsp samples`."""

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
from lsp.fingerprint.data.samples import sample_prints, write_samples
from lsp.fingerprint.model.fitting import fit_to_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.model.parameters import MODEL_PARAMETERS
from lsp.imaging.features import FEATURE_KINDS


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
