"""What the commands print: results to standard output, everything else to standard error."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
from rich import progress as rich
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:  # These would load the engine, which `lsp app` does not wait for.
    from lsp.core.threads import Progress
    from lsp.io.tables import Row

_LOG_SECONDS = 5


def tolerate_any_encoding() -> None:
    """Escape the letters that the output cannot hold, as redirected output on Windows cannot."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def complain(kind: str, message: str) -> None:
    """One line, whatever the message holds."""
    text = "".join(c if c.isprintable() else " " for c in message)
    click.echo(f"{kind}: {text}", err=True)


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """A bar on a terminal. A log gets a line now and then, once the work has taken a while."""
    console = Console(stderr=True)
    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
    )
    with rich.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task, logged = bar.add_task("Starting", total=1), console.get_time()

        def report(share: float, text: str) -> None:
            nonlocal logged
            bar.update(task, completed=share, description=text)
            if not console.is_terminal and console.get_time() > logged + _LOG_SECONDS:
                logged = console.get_time()
                complain(f"{share:.0%}", text)

        yield report


def print_table(rows: Sequence["Row"]) -> None:
    table = Table(*map(_as_printed, rows[0]), box=None)
    for row in rows:
        cells = [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row.values()]
        table.add_row(*(Text(_as_printed(cell)) for cell in cells))
    Console(width=200).print(table)


def _as_printed(cell: str) -> str:
    """Letters are escaped before the columns are measured."""
    encoding, errors = sys.stdout.encoding or "utf-8", sys.stdout.errors or "strict"
    return cell.encode(encoding, errors).decode(encoding, "replace")
