"""`lsp refit`."""

from pathlib import Path

import click

from lsp.cli.console import progress_bar
from lsp.cli.options import out_option
from lsp.errors import InputError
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
@click.option(
    "--only", type=click.Choice(tuple(_SHIPPED)), help="Remake this model and not the other."
)
def refit(out: Path, only: str | None) -> None:
    """Remake the two models that come with the package.

    They are the default orientation model and the print finder. Both learn from generated images
    alone, which takes a few minutes. In a checkout, --out lsp/fingerprint/fitted replaces them.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)  # A bad folder is refused before the long wait.
    except OSError as error:
        raise InputError(f"Cannot make {out}: {error.strerror}. Choose another --out.") from None
    for model in [only] if only else _SHIPPED:
        name, remake = _SHIPPED[model]
        with progress_bar() as progress:
            remake(out / name, progress)
        click.echo(f"Fitted the {model} model and saved it as {out / name}.")
