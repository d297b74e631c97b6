"""`lsp sequences`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, progress_bar
from lsp.cli.options import options, out_option, overwrite_option, stacked
from lsp.cli.results import Results, made_from
from lsp.core.parameters import SEED
from lsp.io.files import read_bytes
from lsp.io.pairs import MAX_BYTES, Pair, Switches, parse_pairs
from lsp.io.tables import csv_bytes
from lsp.sequences.model import SequenceModel
from lsp.sequences.parameters import CORRELATION, COUNT, LENGTH, MODEL_PARAMETERS, NOISE, WIDTH
from lsp.sequences.study import SequenceTask

_RESULT = "decoded.csv"
_SWITCHES = Switches(
    header="add --header", no_header="add --no-header", encoding="give its name with --encoding"
)


def pairs_options() -> Callable[[Any], Any]:
    return stacked(
        click.option(
            "--header/--no-header",
            default=None,
            help="Say whether the first line of the pairs is a header. By default it is one if it "
            "holds known titles or cannot be a pair.",
        ),
        click.option(
            "--encoding",
            metavar="NAME",
            help="Name the encoding of the pairs, such as shift_jis, if it is not UTF-8, UTF-16 or "
            "Windows-1252.",
        ),
    )


def read_and_report_pairs(
    path: str, header: bool | None, encoding: str | None
) -> tuple[list[Pair], list[str]]:
    """A file's pairs, and what `Results.claim` takes for a result that is made from them."""
    data = read_bytes(path, MAX_BYTES)
    read = parse_pairs(data, header=header, encoding=encoding, switches=_SWITCHES)
    for doubt in read.doubts:
        complain("Note", doubt)
    return read.pairs, made_from(paths=[path], contents=[data])


@click.command()
@click.argument("pairs", required=False)
@pairs_options()
@out_option()
@overwrite_option()
@options(*MODEL_PARAMETERS, COUNT, LENGTH, WIDTH, NOISE, CORRELATION, SEED)
def sequences(
    pairs: str | None,
    header: bool | None,
    encoding: str | None,
    out: Path | None,
    overwrite: bool,
    **settings: Any,
) -> None:
    """Learn a sequence task: a generated one, or the file PAIRS, testing on its last quarter."""
    model = SequenceModel(**{item.name: settings.pop(item.name) for item in MODEL_PARAMETERS})
    if pairs:
        read, source = read_and_report_pairs(pairs, header, encoding)
        task = SequenceTask.held_out(read)
    else:
        task, source = SequenceTask.generated(**settings), made_from(contents=["generated"])
    results = Results(out, command="sequences", overwrite=overwrite) if out else None
    if results:
        results.claim([_RESULT], source)
    with progress_bar() as progress:
        answers, right = task.solve(model, progress)
    click.echo(f"right letters: {right}")
    if results:
        results.write(_RESULT, csv_bytes(task.rows(answers)))
