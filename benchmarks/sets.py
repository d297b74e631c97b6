"""A whole set: the table's rows, the ZIP of all fields, and `lsp predict` beside the release."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import lsp
from benchmarks import release
from benchmarks.measure import data_dir, once, peak_memory, report
from lsp.fingerprint.exports import USUAL_FORMATS
from lsp.fingerprint.predictions import Batch, Exported, file_names, summary
from lsp.io.archives import zip_bytes

_COMMAND_PRINTS = 24


def _lsp(*words: object, **where: Any) -> None:
    command = [sys.executable, "-m", "lsp", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True, **where)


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
    """Both predict with one model, which the release has fitted, and write four formats."""
    with release.checkout(release.RELEASE) as there, tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.npz")
        _lsp("train", "samples", "--out", model, **there)
        times = []
        for name, where in (("ours", {}), ("theirs", there)):
            options = ["--model", model, "--out", Path(folder, name)]
            _lsp("predict", files[0], *options, **where)  # It compiles the kernels.
            times.append(once(partial(_lsp, "predict", *files, *options, **where)))
    report(f"lsp predict on {len(files)} prints, against the release", *times)


if __name__ == "__main__":
    db1 = sorted((data_dir() / "fvc2004" / "DB1_B").resolve().glob("*.tif"))
    on_the_page(db1)
    in_a_shell(db1[:_COMMAND_PRINTS])
