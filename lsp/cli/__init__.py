"""The `lsp` command."""

import importlib
import sys
import warnings
from collections import UserDict
from collections.abc import Sequence
from typing import Any

import click

from lsp.cli import app
from lsp.cli.console import complain, tolerate_any_encoding
from lsp.errors import InputError

_MODULES = {
    "app": "app",
    "between": "locality",
    "compare": "compare",
    "locality": "locality",
    "predict": "predict",
    "refit": "prints",
    "regress": "images",
    "samples": "prints",
    "segment": "images",
    "sequences": "sequences",
    "simulate": "simulate",
    "train": "prints",
}


class _Commands(UserDict[str, Any]):
    """Imports a command from its module when it is asked for, so that `lsp app` waits for none."""

    def __getitem__(self, name: str) -> Any:
        return getattr(importlib.import_module(f"lsp.cli.{self.data[name]}"), name)


@click.group(
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    commands=_Commands(_MODULES),
)
@click.version_option(package_name="lsp-explorer")
@click.pass_context
def lsp(context: click.Context) -> None:
    """Localized Structured Prediction. With no command, open the app."""
    if context.invoked_subcommand is None:
        context.invoke(app.app)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Bad input ends it with one line and a status other than 0."""
    tolerate_any_encoding()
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
