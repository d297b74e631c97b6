"""`lsp refit`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lsp.cli.console import progress_bar
from lsp.cli.options import out_option, overwrite_option
from lsp.cli.results import Results
from lsp.fingerprint.finder.classifiers import FINDER_FILE
from lsp.fingerprint.finder.fitting import refit_finder
from lsp.fingerprint.model.default import MODEL_FILE
from lsp.fingerprint.model.fitting import refit_default

_SHIPPED = {
    "orientation": (MODEL_FILE.name, refit_default),
    "finder": (FINDER_FILE.name, refit_finder),
}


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
