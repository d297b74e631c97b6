"""The `lsp` command."""

import sys
import warnings
from collections.abc import Sequence

import click

from lsp.cli import app, compare, locality, prints, sequences, simulate
from lsp.cli.console import complain
from lsp.errors import InputError


@click.group(
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    commands=[
        app.app,
        prints.predict,
        prints.train,
        prints.samples,
        locality.locality,
        simulate.simulate,
        compare.compare,
        sequences.sequences,
    ],
)
@click.version_option(package_name="lsp-explorer")
@click.pass_context
def lsp(context: click.Context) -> None:
    """Localized Structured Prediction. With no command, open the app."""
    if context.invoked_subcommand is None:
        context.invoke(app.app)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Bad input ends it with one line and a status other than 0."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: complain("Note", str(message))
        try:
            status = lsp.main(arguments, prog_name="lsp", standalone_mode=False) or 0
        except click.Abort:
            complain("Stopped", "Interrupted. simulate and compare resume if run again.")
            status = 130
        except click.ClickException as error:
            complain("Error", f"{error.format_message()} See --help.")
            status = 2
        except InputError as error:
            complain("Error", str(error))
            status = 1
        except MemoryError:
            complain("Error", "The machine ran out of memory. Use fewer or smaller inputs.")
            status = 1
    sys.exit(status)
