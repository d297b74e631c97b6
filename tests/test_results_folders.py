"""A folder of results never contradicts itself, and no command loses another's."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lsp
from lsp.cli.results import Results
from lsp.io.labels import read_grid
from tests.helpers import encode, read_csv, stripes

SIMULATE = "simulate --gammas 1 --n-parts 1,2 --dim 10 --n-train 10 --runs 300 --out sim"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def at_once(*lines):
    started = [subprocess.Popen([sys.executable, "-m", "lsp", *line.split()]) for line in lines]
    return [process.wait() for process in started]


@pytest.mark.slow
def test_commands_that_run_side_by_side_keep_each_other_s_rows_and_files():
    for name, degrees in (("a/1", 30), ("b/1", 120), ("b/2", 60)):
        Path(name).parent.mkdir(exist_ok=True)
        Path(f"{name}.png").write_bytes(encode(stripes(degrees)))
    *namesakes, other = at_once(*(f"predict {x}.png --out o" for x in ("a/1", "b/1", "b/2")))
    assert (sorted(namesakes), other) == ([0, 1], 0)
    assert sorted(row["name"] for row in read_csv("o/scores.csv")) == ["1.png", "2.png"]
    assert not list(Path("o").glob("*.lock"))


@pytest.mark.slow
def test_two_simulations_never_share_a_journal():
    assert sorted(at_once(f"{SIMULATE} --noise 0.5", f"{SIMULATE} --noise 9")) == [0, 1]
    _, *entries = map(json.loads, Path("sim/simulation-journal.jsonl").read_text().splitlines())
    assert len(entries) == 600
    assert len({entry["of"] for entry in entries}) == 1


@pytest.mark.parametrize("line", [0, 3])
def test_a_damaged_line_of_a_journal_costs_that_line_alone(line, recwarn):
    settings = {"gammas": [1], "n_parts": [2], "dim": 10, "n_train": 10, "runs": 5}
    whole = lsp.simulate(**settings, journal="journal").mse["local"]
    lines = Path("journal").read_bytes().split(b"\n")
    lines[line] = lines[line].replace(b"0.", b"7.", 1) if line else b"\xff?"
    Path("journal").write_bytes(b"\n".join(lines))
    assert np.array_equal(lsp.simulate(**settings, journal="journal").mse["local"], whole)
    assert len(recwarn) == bool(line)
    assert len(Path("journal").read_bytes().split(b"\n")) == len(lines)


def stopping_at(monkeypatch, count):
    """Let so many files be written, and then stop every write, as a kill would."""
    write, done = Results.write, []

    def limited(self, name, data):
        if len(done) >= count:
            raise KeyboardInterrupt
        done.append(name)
        write(self, name, data)

    monkeypatch.setattr(Results, "write", limited)


@pytest.mark.parametrize("count", range(6))
def test_an_interrupted_rerun_leaves_no_row_that_describes_another_field(
    lsp_command, monkeypatch, count
):
    command = "lsp predict sample:arch sample:whorl --out o --format npz --format gt"
    lsp_command(command)
    stopping_at(monkeypatch, count)
    assert lsp_command(f"{command} --damage 0.9 0.9 0.9")[0] == 130
    for row in read_csv("o/scores.csv"):
        with np.load(f"o/{row['files'].split('|')[0]}") as field:
            assert field["confidence"][field["mask"]].mean() == pytest.approx(
                float(row["confidence"])
            )


def test_a_rescan_in_one_format_renews_the_others(lsp_command):
    for degrees, formats in ((30, ""), (120, "--format npz")):
        Path("a.png").write_bytes(encode(stripes(degrees)))
        assert lsp_command(f"lsp predict a.png --out o {formats}")[0] == 0
    angles = read_grid(Path("o/a.gt").read_bytes()).angle
    assert np.degrees(np.median(angles)) == pytest.approx(120, abs=2)
    assert len(read_csv("o/scores.csv")[0]["files"].split("|")) == 4


def test_a_new_model_never_stands_beside_old_results(lsp_command, monkeypatch):
    command = "lsp segment example:coins --n-centers 20 --out"
    for out in ("o", "other --seed 1"):
        lsp_command(f"{command} {out}")
    status, _, message = lsp_command("lsp segment example:coins --model other/model.npz --out o")
    assert (status, "is another model" in message) == (1, True)
    assert lsp_command("lsp segment example:coins --model o/model.npz --out o")[0] == 0
    assert Path("o/model.npz").exists()
    stopping_at(monkeypatch, 1)
    lsp_command(f"{command} o --seed 2")
    assert [path.name for path in Path("o").glob("[!.]*")] == ["model.npz"]
