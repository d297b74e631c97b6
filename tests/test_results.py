"""No command replaces a file that is not its own earlier result for the same input."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lsp
from lsp.io.archives import zip_bytes
from lsp.io.files import atomic_write
from lsp.io.labels import gt_bytes
from tests.helpers import encode, read_csv, stripes

TRAIN = "--n-samples 200 --n-centers 10"
LOCALITY = "--patch-size 8 --stride 4"
SIMULATE = "simulate --gammas 0 --n-parts 1,4 --dim 10 --n-train 10 --runs 2"
COMPARE = "compare samples --quick --folds 2 --n-samples 300 --n-centers 20"
HAND_MADE_GT = gt_bytes(np.ones((96, 96)), np.ones((96, 96)), np.ones((96, 96), bool))


@pytest.fixture(autouse=True)
def two_prints_of_one_name(lsp_command):
    for folder, degrees in (("lab", 30), ("other", 100)):
        Path(folder).mkdir()
        Path(folder, "x.tif").write_bytes(encode(stripes(degrees, (96, 96)), "TIFF"))


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def refused(lsp_command):
    def run(line, cause):
        before = contents()
        status, output, errors = lsp_command(f"lsp {line}")
        assert (status, output, len(errors.splitlines())) == (1, "", 1)
        assert cause in errors
        assert contents() == before

    return run


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("predict lab/x.tif --out lab", "lab/x.gt"),
        ("predict lab/x.tif --out lab", "lab/x.csv"),
        ("predict lab/x.tif --out lab", "lab/scores.csv"),
        (f"train lab/x.tif --out lab/m.npz {TRAIN}", "lab/m.npz"),
        (f"locality lab/x.tif --out lab {LOCALITY}", "lab/map.csv"),
        (f"{SIMULATE} --out lab", "lab/figures.html"),
    ],
)
def test_a_users_file_is_kept_unless_told(lsp_command, refused, line, file):
    Path(file).write_bytes(HAND_MADE_GT)
    refused(line, "--overwrite")
    assert lsp_command(f"lsp {line} --overwrite")[0] == 0
    assert Path(file).read_bytes() != HAND_MADE_GT
    assert lsp_command(f"lsp {line}")[0] == 0


@pytest.mark.parametrize(
    ("command", "file"),
    [(COMPARE, "scores.csv"), ("samples", "whorl.png"), ("refit", "finder.npz")],
)
def test_a_slow_command_refuses_before_its_work(refused, command, file):
    Path("lab", file).write_text("mine")
    refused(f"{command} --out lab", "--overwrite")
    refused(f"{command} --out lab/x.tif/results", "Cannot write")


@pytest.mark.parametrize(
    "line",
    ["predict {} --out o", f"train {{}} --out o/m {TRAIN}", f"locality {{}} --out o {LOCALITY}"],
)
def test_a_result_is_replaced_for_the_same_input_alone(lsp_command, refused, line):
    assert lsp_command(f"lsp {line.format('lab/x.tif')}")[0] == 0
    refused(line.format("other/x.tif"), "another input")
    Path("lab").rename("moved")
    assert lsp_command(f"lsp {line.format('moved/x.tif')}")[0] == 0
    Path("moved/x.tif").write_bytes(encode(stripes(60, (96, 96))))  # It was scanned again.
    assert lsp_command(f"lsp {line.format('moved/x.tif')}")[0] == 0


def test_an_edited_result_is_the_users_own(lsp_command, refused):
    lsp_command("lsp predict lab/x.tif --out lab")
    Path("lab/x.gt").write_bytes(HAND_MADE_GT)
    refused("predict lab/x.tif --out lab", "has been changed")
    with pytest.warns(UserWarning, match="Passed over"):
        assert lsp.read_prints("lab")["x.tif"].label_source == "file"


def test_one_command_keeps_the_results_of_another(lsp_command, refused):
    lsp_command(f"lsp {SIMULATE} --out o")
    refused(f"locality lab --out o {LOCALITY}", "a result of lsp simulate")
    lsp_command("lsp predict lab --out o")
    refused(f"{COMPARE} --out o", "a result of lsp predict")


def test_a_loop_over_prints_fills_one_table(lsp_command):
    Path("other/x.tif").rename("other/=y.tif")
    for file in ("lab/x.tif", "other/=y.tif", "lab/x.tif", "other"):
        assert lsp_command(f"lsp predict {file} --out o --format gt --format points")[0] == 0
    assert [(row["source"], row["files"]) for row in read_csv("o/scores.csv")] == [
        ("lab/x.tif", "x.gt|x-points.csv"),
        ("other/=y.tif", "'=y.gt|=y-points.csv"),
    ]


@pytest.mark.parametrize("formats", ["", "--format gt --format enhanced"])
def test_results_beside_a_print_are_neither_prints_nor_labels(lsp_command, formats):
    lsp_command(f"lsp train lab/x.tif --out lab/model.npz {TRAIN}")
    lsp_command(f"lsp predict lab/x.tif --out lab {formats}")
    status, _, errors = lsp_command("lsp predict lab --out o")
    assert status == 0
    assert "Passed over as results" in errors
    assert [(row["name"], row["label"]) for row in read_csv("o/scores.csv")] == [("x.tif", "none")]
    assert "is a prediction" in lsp_command("lsp predict lab/x.tif lab/x.gt --out o")[2]


def test_a_killed_writers_draft_is_removed_but_not_a_living_ones(lsp_command):
    die = "import os, lsp.io.files as f\nwith f.atomic_write('o/a'): os._exit(0)"
    subprocess.run([sys.executable, "-c", die], check=True)
    assert len(list(Path("o").glob(".*.part"))) == 1
    with atomic_write("o/b") as file:
        lsp_command("lsp predict lab --out o --format gt")
        file.write(b"whole")
    assert not list(Path("o").glob(".*.part"))
    assert Path("o/b").read_bytes() == b"whole"


def test_the_record_tells_results_in_a_zip_too(lsp_command):
    lsp_command("lsp predict lab/x.tif --out lab")
    Path("lab.zip").write_bytes(zip_bytes((str(k), v) for k, v in contents("lab").items()))
    with pytest.warns(UserWarning, match="Passed over as results"):
        (item,) = lsp.read_prints("lab.zip").values()
    assert (item.name, item.given) == ("lab/x.tif", None)


def test_a_shells_star_passes_over_overlays_and_fields(lsp_command):
    lsp_command("lsp predict lab/x.tif --out lab --format png --format npz --format csv")
    with pytest.warns(UserWarning, match="Passed over as results"):
        assert list(lsp.read_prints(*Path("lab").glob("[!.]*"))) == ["x.tif"]
