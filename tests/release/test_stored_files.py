"""Corrections, results and journals that 1df6945 wrote are still known for what they are.

That release made them all from generated images: the corrections with `lsp.save_corrections`, and
the rest with the command lines below, in a folder that no longer exists.
"""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import lsp
from tests.helpers import read_csv
from tests.release.released import RELEASED, assert_same_field, succeed

CORRECTIONS, JOURNALS = RELEASED / "corrections", RELEASED / "journals"
CORRECTED = ["plain.png", "min-is-white.tif", "12-bit.png"]
RESULT_LINES = [
    "lsp predict prints/a.png --out prints --format gt --format png --format enhanced "
    "--format points",
    "lsp predict prints/b.tif --out prints --format gt --format csv",
    "lsp segment cells --out cells --n-samples 300 --n-centers 10",
]
COMPARE = "lsp compare prints --out run --quick --folds 2 --n-samples 300 --n-centers 20"
SIMULATE = "lsp simulate --out run --gammas 0,4 --n-parts 1,4 --dim 10 --n-train 10 --runs 2"


def corrections_of(file):
    return CORRECTIONS / f"{Path(file).stem}.corrections.json"


@pytest.mark.parametrize("file", CORRECTED)
def test_corrections_find_their_renamed_image_and_give_the_same_field(
    default_model, tmp_path, file
):
    image = Path(shutil.copy(CORRECTIONS / file, tmp_path / f"renamed{Path(file).suffix}"))
    prints = lsp.read_prints(image, corrections_of(file))
    assert list(prints) == [f"{image.name} (box 1)"]
    (crop,) = prints.values()
    np.testing.assert_array_equal(crop.image, lsp.read_image(image)[4:120, 2:108])
    marks = lsp.Corrections().with_stroke([(28, 66), (53, 51), (78, 46)])  # In the crop's pixels.
    marks = marks.with_paint([(28, 96), (48, 96)], radius=8, inside=False)
    assert crop.corrections == marks.with_paint([(6, 6)], radius=6, inside=True)

    field = lsp.predict_corrected(default_model, crop.image, crop.corrections)
    stored = np.load(CORRECTIONS / "predictions.npz")
    assert_same_field(field, stored[f"{file} angle"], stored[f"{file} mask"], step=4)


def test_the_command_follows_stored_corrections(lsp_command):
    shutil.copytree(CORRECTIONS, "prints", ignore=shutil.ignore_patterns("*.npz"))
    succeed(lsp_command, "lsp predict prints --out fields --format npz")
    marks = {row["name"]: row["corrections"] for row in read_csv("fields/scores.csv")}
    assert marks == {f"{file} (box 1)": "3" for file in CORRECTED}


@pytest.fixture
def results(lsp_command):
    """`prints` and `cells`, each with its inputs, their results and the record.

    The folders have moved, so the record knows an input by its contents. Each `b.tif` has 12 bits.
    """
    with zipfile.ZipFile(RELEASED / "results.zip") as archive:
        archive.extractall()


def names_here():
    return sorted(Path().rglob("*"))


@pytest.mark.usefixtures("results")
@pytest.mark.parametrize("line", RESULT_LINES, ids=["8 bits", "12 bits", "segment"])
def test_a_command_repeats_over_its_stored_results(lsp_command, line):
    table = f"{'cells' if 'segment' in line else 'prints'}/scores.csv"
    files, rows = names_here(), read_csv(table)
    succeed(lsp_command, line)
    assert names_here() == files
    assert sorted(row["name"] for row in read_csv(table)) == [row["name"] for row in rows]


@pytest.mark.usefixtures("results")
def test_a_stored_result_is_kept_from_another_input(lsp_command):
    before = Path("prints/a.gt").read_bytes()
    shutil.copy(CORRECTIONS / "plain.png", "a.png")
    status, _, errors = lsp_command("lsp predict a.png --out prints --format gt")
    assert status == 1
    assert "--overwrite" in errors
    assert Path("prints/a.gt").read_bytes() == before


@pytest.mark.usefixtures("results")
@pytest.mark.filterwarnings("ignore")  # A note may say what was passed over.
def test_stored_results_are_not_read_as_images_or_labels(lsp_command):
    assert list(lsp.read_prints("prints")) == ["a.png", "b.tif"]
    succeed(lsp_command, "lsp predict prints --out fields --format npz")
    assert [row["label"] for row in read_csv("fields/scores.csv")] == ["none", "none"]

    examples = lsp.read_examples("cells")
    assert [Path(name).name for name in examples] == ["a.png", "b.tif"]
    (_, labelled), (_, unlabelled) = examples.values()
    assert set(np.unique(labelled)) == {100, 200}
    assert not np.any(unlabelled)


@pytest.mark.parametrize(
    ("line", "journal", "table"),
    [
        (COMPARE, "compare-journal.jsonl", "scores.csv"),
        (SIMULATE, "simulation-journal.jsonl", "simulation.csv"),
    ],
    ids=["compare on unlabelled prints", "simulate"],
)
def test_a_command_gives_back_what_its_journal_stored(lsp_command, line, journal, table):
    shutil.copytree(JOURNALS / "prints", "prints")
    Path("run").mkdir()
    shutil.copy(JOURNALS / journal, "run")
    succeed(lsp_command, line)
    assert Path("run", journal).read_bytes() == (JOURNALS / journal).read_bytes()
    for found, stored in zip(read_csv(f"run/{table}"), read_csv(JOURNALS / table), strict=True):
        assert stored.items() <= found.items()
