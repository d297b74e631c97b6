"""A whole set: the table's rows, the ZIP of all fields, and `lsp predict`."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import lsp
from benchmarks.measure import data_dir, once, peak_memory
from lsp.fingerprint.exports import USUAL_FORMATS
from lsp.fingerprint.predictions import Batch, Exported, file_names, summary
from lsp.io.archives import zip_bytes

_COMMAND_PRINTS = 24


def _lsp(*words: object) -> None:
    command = [sys.executable, "-m", "lsp", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True)


def on_the_page(files: list[Path]) -> None:
    prints = list(lsp.read_prints(*files).values())
    batch = Batch(model=lsp.OrientationModel.default())
    row_of = partial(summary, source="")
    list(batch.each(list(lsp.read_prints("sample:arch").values()), row_of))  # It loads the kernels.

    def pack() -> None:
        names, sources = file_names(prints, USUAL_FORMATS), {item.name: "" for item in prints}
        made = (made for _, made in batch.export(prints, names=names, sources=sources))
        zip_bytes(file for one in made if isinstance(one, Exported) for file in one.files.items())

    rows = once(lambda: list(batch.each(prints, row_of)))
    print(f"The table of {len(prints)} prints: {rows:.1f} s")
    print(f"Then their ZIP, in four formats: {once(pack):.1f} s; peak memory {peak_memory()}")


def in_a_shell(files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _lsp("predict", files[0], "--out", folder)  # It compiles the kernels.
        taken = once(partial(_lsp, "predict", *files, "--out", folder))
    print(f"lsp predict on {len(files)} prints: {taken:.1f} s")


if __name__ == "__main__":
    db1 = sorted((data_dir() / "fvc2004" / "DB1_B").resolve().glob("*.tif"))
    on_the_page(db1)
    in_a_shell(db1[:_COMMAND_PRINTS])
