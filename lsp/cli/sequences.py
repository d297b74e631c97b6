"""`lsp sequences`."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import progress_bar
from lsp.cli.options import out_option, setting_options
from lsp.io.files import write_bytes
from lsp.io.pairs import read_pairs
from lsp.io.tables import csv_bytes
from lsp.sequences.model import LOSSES, SequenceModel
from lsp.sequences.study import SequenceTask


@click.command()
@click.argument("pairs", required=False)
@out_option()
@click.option("--window", default=SequenceModel.window, help="The length of an output part.")
@click.option(
    "--context", default=SequenceModel.context, help="Input letters seen on each side of it."
)
@click.option(
    "--loss", type=click.Choice(LOSSES), default="hamming", help="By letter, or 0–1 on windows."
)
@setting_options({"lam": SequenceModel.lam, "bandwidth": SequenceModel.bandwidth})
@click.option("--count", default=20, help="Generated training sequences.")
@click.option("--length", default=40, help="Of each.")
@click.option("--width", default=2, help="The input letters that decide an output letter.")
@click.option("--noise", default=0.0, help="The chance of a random training letter.")
@click.option("--correlation", default=0.0, help="The chance that an input letter repeats.")
@click.option("--seed", default=0, help="Of the generated task.")
def sequences(pairs: str | None, out: Path | None, **settings: Any) -> None:
    """Learn a sequence task: a generated one, or the file PAIRS, testing on its last quarter."""
    model = SequenceModel(
        **{k: settings.pop(k) for k in ("window", "context", "loss", "lam", "bandwidth")}
    )
    task = SequenceTask.held_out(read_pairs(pairs)) if pairs else SequenceTask.generated(**settings)
    with progress_bar() as progress:
        answers, right = task.solve(model, progress)
    click.echo(f"right letters: {right}")
    if out:
        write_bytes(out / "decoded.csv", csv_bytes(task.rows(answers)))
