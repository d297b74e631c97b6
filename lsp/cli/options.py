"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from lsp.core.parameters import Parameter

F = TypeVar("F", bound=Callable[..., Any])


def stacked(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """One decorator that stands for several, listed from the top down."""

    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def option(parameter: Parameter[Any], *, more_help: str = "", **changes: Any) -> Callable[[F], F]:
    """The flag of a declared setting. `changes` are click's, such as this command's own default."""
    declared: dict[str, Any] = {
        "default": parameter.default,
        "help": f"{parameter.help} {more_help}".strip(),
    }
    if parameter.choices:
        declared["type"] = click.Choice(list(parameter.choices))
    elif parameter.limits:  # The library checks them, and names them in its error.
        declared["type"] = int if parameter.whole else float
    else:
        declared["is_flag"] = True
    return click.option(f"--{parameter.name.replace('_', '-')}", **declared | changes)


def options(*parameters: Parameter[Any], **defaults: Any) -> Callable[[F], F]:
    """The flags of several settings, with this command's own `defaults` for some of them."""
    return stacked(
        *(option(item, default=defaults.get(item.name, item.default)) for item in parameters)
    )


def out_option(**more: Any) -> Callable[[F], F]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--out", type=folder, help="Write the results into this folder.", **more)


def overwrite_option() -> Callable[[F], F]:
    return click.option(
        "--overwrite",
        is_flag=True,
        help="Replace files even if they are not this command's earlier results for this input.",
    )


def executor_options() -> Callable[[F], F]:
    return stacked(
        click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask cluster."),
        click.option(
            "--workers",
            type=click.IntRange(1, 256),
            help="Run the jobs on this many local threads. The default is one per core.",
        ),
    )
