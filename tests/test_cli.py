import re
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

import lsp
from tests.helpers import encode, iou, npy, read_csv, rmsd, stripes
from tests.io.test_images import FILES

SIMULATE = "lsp simulate --gammas 0,2 --n-parts 1,4 --dim 10 --n-train 10"


@pytest.fixture
def folder(lsp_command, samples):
    Path("prints").mkdir()
    for i, item in enumerate(samples[:4]):
        Path(f"prints/10{i}_1.png").write_bytes(encode(item.image))


def test_a_bad_file_is_named_and_the_rest_go_on(lsp_command, folder, default_model, samples):
    Path("prints/broken.png").write_bytes(b"nothing")
    Path("prints/tiny.png").write_bytes(encode(stripes(0, (8, 8))))
    status, _, errors = lsp_command("lsp predict prints missing.png --out prints/out")
    assert status == 1
    assert re.findall(r"Skipped: (.*?):", errors) == ["broken.png", "missing.png", "tiny.png"]
    angle = np.load("prints/out/101_1.npz")["angle"]
    np.testing.assert_array_equal(angle, default_model.predict(samples[1].image).angle)
    lsp_command("lsp predict prints --out prints/out --format gt")
    assert len(read_csv("prints/out/scores.csv")) == 4  # Its own results are no input.


@pytest.mark.slow
def test_every_kind_of_file_gives_the_same_field(lsp_command, default_model, samples):
    Path("files").mkdir()
    for kind, make in FILES.items():
        Path(f"files/{kind}.DAT").write_bytes(make(samples[1].image))
    assert lsp_command("lsp predict files --out out --format npz")[0] == 0
    clean = default_model.predict(samples[1].image)
    for kind in FILES:
        found = np.load(f"out/{kind}.npz")
        assert rmsd(found["angle"], clean.angle, clean.mask & found["mask"]) < 3
        assert iou(found["mask"], clean.mask) > 0.95


def test_train_uses_label_files(lsp_command):
    Path("a.png").write_bytes(encode(stripes(30)))
    Path("a.npy").write_bytes(npy(np.full((128, 128), 100.0)))
    assert lsp_command("lsp train a.png a.npy --out m --n-samples 500 --n-centers 50")[0] == 0
    assert rmsd(lsp.OrientationModel.load("m").predict(stripes(30)).angle, np.radians(100)) < 1


def test_inputs_are_never_overwritten(lsp_command, folder):
    lsp_command("lsp predict prints/100_1.png --out . --format gt")
    label = Path("100_1.gt").read_bytes()
    status, _, errors = lsp_command("lsp predict prints/100_1.png 100_1.gt --out . --lam 1")
    assert (status, Path("100_1.gt").read_bytes()) == (1, label)
    assert "one of the inputs" in errors


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict missing.png --out o", "Cannot read"),
        ("predict prints --out prints", "both an input"),
        ("predict prints --out prints/100_1.png/o", "Cannot write"),
        ("predict prints --out o --model prints/100_1.png", "not an LSP Explorer model"),
        ("predict prints", "--out"),
        ("train prints --out m --lam -1", "λ"),
        ("train prints --out m --stride 21", "stride"),
        ("train prints --out m --n-centers 1000000", "n_centers"),
        ("locality prints --anchor 500 0", "anchor"),
        ("locality", "either images"),
        ("simulate --gammas -1", "γ"),
        ("simulate --n-parts 1,x", "--n-parts"),
        ("simulate --n-train 4000", "limit"),
        ("compare prints/100_1.png --out o", "at least 3"),
        ("sequences prints/100_1.png", "is not text"),
    ],
)
def test_bad_input_is_one_line_and_a_status(lsp_command, folder, line, message):
    status, _, errors = lsp_command(f"lsp {line}")
    assert status in (1, 2)
    assert len(errors.splitlines()) == 1
    assert message in errors


def test_simulate_extends_its_journal_on_a_cluster(lsp_command):
    assert lsp_command(f"{SIMULATE} --runs 2 --workers 1")[0] == 0
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert lsp_command(f"{SIMULATE} --runs 3 --scheduler {cluster.scheduler_address}")[0] == 0
    assert len(Path("simulation/simulation-journal.jsonl").read_text().splitlines()) == 1 + 12
    local = [
        float(r["mse"]) for r in read_csv("simulation/simulation.csv") if r["method"] == "local"
    ]
    assert local == pytest.approx(lsp.simulate([0, 2], [1, 4], 10, 10, runs=3).mse["local"].ravel())
    assert "other settings" in lsp_command(f"{SIMULATE} --noise 1")[2]


@pytest.mark.slow
def test_compare_writes_scores_and_figures(lsp_command, folder):
    line = "lsp compare prints --out o --quick --by-finger --curves --n-samples 600 --n-centers 40"
    status, output, errors = lsp_command(line)
    assert status == 0
    assert "Local-Δ" in output
    assert "too few training examples" in errors
    rows = read_csv("o/scores.csv")
    assert [row["method"] for row in rows] == ["local-delta", "local-ls", "global-delta", "krls"]
    assert all(row["split"] == "0" and float(row["rmsd"]) > float(row["sin2"]) > 0 for row in rows)
    assert Path("o/figures.html").read_text("utf-8").count("<h2>") == 4


def test_predict_leads_with_confidence_and_names_any_reference(lsp_command, folder):
    line = "lsp predict prints/100_1.png --out o --format gt"
    assert re.fullmatch(r"100_1.png: confidence 0\.\d\d, \d+% readable\n", lsp_command(line)[1])
    assert "RMSD" not in lsp_command(f"{line} --labels model --lam 0.1")[1]
    assert "from the exact label" in lsp_command("lsp predict sample:arch --out o")[1]


def test_predict_says_when_there_is_no_print_and_offers_the_whole_image(lsp_command):
    Path("blank.png").write_bytes(encode(np.ones((90, 90))))
    line = "lsp predict blank.png --out o --format npz"
    status, output, _ = lsp_command(line)
    assert (status, np.load("o/blank.npz")["mask"].any()) == (0, False)
    assert "No print was found" in output
    assert "--masks whole" in output
    lsp_command(f"{line} --masks whole")
    assert np.load("o/blank.npz")["mask"].all()
