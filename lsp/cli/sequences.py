"""`lsp sequences`."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import progress_bar
from lsp.cli.options import options, out_option
from lsp.core.parameters import SEED
from lsp.io.files import write_bytes
from lsp.io.pairs import read_pairs
from lsp.io.tables import csv_bytes
from lsp.sequences.model import SequenceModel
from lsp.sequences.parameters import CORRELATION, COUNT, LENGTH, MODEL_PARAMETERS, NOISE, WIDTH
from lsp.sequences.study import SequenceTask


@click.command()
@click.argument("pairs", required=False)
@out_option()
@options(*MODEL_PARAMETERS, COUNT, LENGTH, WIDTH, NOISE, CORRELATION, SEED)
def sequences(pairs: str | None, out: Path | None, **settings: Any) -> None:
    """Learn a sequence task: a generated one, or the file PAIRS, testing on its last quarter."""
    model = SequenceModel(**{item.name: settings.pop(item.name) for item in MODEL_PARAMETERS})
    task = SequenceTask.held_out(read_pairs(pairs)) if pairs else SequenceTask.generated(**settings)
    with progress_bar() as progress:
        answers, right = task.solve(model, progress)
    click.echo(f"right letters: {right}")
    if out:
        write_bytes(out / "decoded.csv", csv_bytes(task.rows(answers)))
