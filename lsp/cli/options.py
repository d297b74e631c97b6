"""Options that several commands share, and the reading of the prints that they name."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from lsp.cli.console import complain
from lsp.core.parameters import Parameter
from lsp.errors import InputError
from lsp.fingerprint.data.collection import gather_prints
from lsp.fingerprint.data.labels import UNITS
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.model.parameters import MODEL_PARAMETERS
from lsp.io.pixels import check_patch_fits

F = TypeVar("F", bound=Callable[..., Any])


def _all(*decorators: Callable[[F], F]) -> Callable[[F], F]:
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
    return _all(
        *(option(item, default=defaults.get(item.name, item.default)) for item in parameters)
    )


def setting_options(defaults: dict[str, Any], *names: str) -> Callable[[F], F]:
    """An option for each named setting; for all that `defaults` has if none is named."""
    return options(*(p for p in MODEL_PARAMETERS if p.name in (names or defaults)), **defaults)


def out_option(**more: Any) -> Callable[[F], F]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--out", type=folder, help="The folder for the results.", **more)


def print_options(required: bool = True) -> Callable[[F], F]:
    """The images of a command, as `load_prints` takes them."""
    return _all(
        click.argument("images", nargs=-1, required=required),
        click.option(
            "--skip", multiple=True, metavar="NAME", help="Leave out the image of this name."
        ),
        click.option(
            "--label-units",
            type=click.Choice(UNITS),
            default="auto",
            help="Of .npy labels that leave a doubt.",
        ),
    )


def executor_options() -> Callable[[F], F]:
    return _all(
        click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask cluster."),
        click.option(
            "--workers", type=click.IntRange(1, 256), help="Local threads; one per core by default."
        ),
    )


def load_prints(
    images: Sequence[str],
    skip: Sequence[str],
    label_units: str,
    out: Path | None = None,
    patch_size: int = 1,
) -> tuple[list[Print], int]:
    """The prints, and the status to end with: 1 if a file was skipped, and named."""
    if out and out.resolve() in {Path(path).resolve() for path in images}:
        raise InputError(f"{out} is both an input and --out. Write the results to another folder.")
    prints, problems = gather_prints(images, label_units, out)
    for name, item in list(prints.items()):
        try:
            check_patch_fits(item.image.shape, patch_size)
        except InputError as error:
            problems.append(f"{name}: {error}")
            del prints[name]
    if not prints and len(problems) == 1:
        raise InputError(problems[0])
    for problem in problems:
        complain("Skipped", problem)
    if unknown := set(skip) - prints.keys():
        raise InputError(f"No image is called {min(unknown)}. Give --skip a name as it is printed.")
    if not prints.keys() - skip:
        raise InputError("There are no images to work on. Give at least one.")
    return [item for name, item in prints.items() if name not in skip], int(bool(problems))
