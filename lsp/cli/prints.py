"""`lsp train`, `lsp samples` and `lsp refit`."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from lsp.cli.console import progress_bar
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import option, options, out_option, overwrite_option
from lsp.cli.results import Results
from lsp.core.parameters import BANDWIDTH
from lsp.core.threads import Progress
from lsp.errors import InputError
from lsp.fingerprint.finder.classifiers import FINDER_FILE
from lsp.fingerprint.model import DEFAULT_FILE, OrientationModel, refit_default
from lsp.fingerprint.parameters import MODEL_PARAMETERS
from lsp.fingerprint.prints import FINDER, GRADIENT
from lsp.fingerprint.samples import sample_files, sample_prints
from lsp.fingerprint.synthetic.finder_training import refit_finder
from lsp.imaging.features import FEATURE_KINDS
from lsp.io.models import model_bytes

_SHIPPED: dict[str, tuple[str, Callable[[Path, Progress], None]]] = {
    "orientation": (DEFAULT_FILE.name, lambda path, progress: refit_default(progress).save(path)),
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

    IMAGES are files, folders, ZIPs, "samples" or "generated". With --masks gradient, the model
    goes on finding prints by their gradients.
    """
    if bandwidth is None:
        bandwidth = FEATURE_KINDS[settings["features"]].usual_bandwidth
    foreground = GRADIENT if inputs.reading.masks == GRADIENT else FINDER
    model = OrientationModel(bandwidth=bandwidth, foreground=foreground, **settings)
    if inputs.include(out):
        raise InputError(f"{out} is one of the inputs. Choose another --out.")
    results = Results(Path(out).parent, command="train", overwrite=overwrite, only=Path(out).name)
    prints = inputs.load(patch_size=model.patch_size)
    results.claim([Path(out).name], inputs.identity(prints))
    with progress_bar() as progress:
        model.fit_prints(prints, progress)
    results.write(Path(out).name, model_bytes(model))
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
    for path, data in sample_files():
        folders[str(Path(path).parent)].write(Path(path).name, data)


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
