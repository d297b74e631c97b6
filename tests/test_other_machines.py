"""Output that cannot hold Greek letters, and a cluster that goes away."""

import os
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import LocalCluster

import lsp
from lsp.cli import lsp as command_group
from lsp.runs import jobs

SMALL = "--gammas 0,2 --n-parts 1,4 --dim 5 --n-train 10"
LOCAL = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}


def run(code, encoding, folder):
    return subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONIOENCODING": encoding},
        cwd=folder,
        capture_output=True,
        encoding=encoding,
    )


@pytest.mark.parametrize("encoding", ["cp1252", "cp850"])
@pytest.mark.slow
def test_commands_print_in_any_encoding(encoding, tmp_path):
    lines = [f"{name} --help" for name in command_group.commands]
    lines += [f"simulate {SMALL} --runs 2", "sequences 指紋.csv"]
    code = f"""
from lsp.cli import main
for line in {lines!a}:
    try:
        main(line.split())
    except SystemExit as stop:
        print("status", stop.code)
"""
    done = run(code, encoding, tmp_path)
    assert done.stdout.count("status 0") == len(lines) - 1, done.stderr
    assert "\\u03bb" in done.stdout
    assert " \\u03b3 " in done.stdout
    assert done.stderr.count("\n") == 1
    assert "\\u6307\\u7d0b.csv" in done.stderr


SCHEDULER = f"""
import sys
from distributed import LocalCluster
cluster = LocalCluster(n_workers=1, processes=False, protocol="tcp", **{LOCAL})
print(cluster.scheduler_address, flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
def test_a_lost_cluster_gives_one_line_and_the_run_resumes(tmp_path, lsp_command):
    line = f"simulate {SMALL} --runs 400 --out out"
    journal = tmp_path / "out" / "simulation-journal.jsonl"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SCHEDULER], **pipes) as cluster:
        address = cluster.stdout.readline().strip()
        words = [sys.executable, "-m", "lsp", *line.split(), "--scheduler", address]
        with subprocess.Popen(words, stderr=subprocess.PIPE, **pipes) as command:
            while command.poll() is None and not (
                journal.exists() and journal.stat().st_size > 999
            ):
                time.sleep(0.01)
            cluster.kill()
            _, notes = command.communicate(timeout=120)
    message, *more = [note for note in notes.splitlines() if "%: " not in note]
    assert not more, notes
    assert command.returncode == 1
    assert message.startswith("Error: The cluster was lost after")
    assert "resume" in message
    kept = journal.read_text()
    assert lsp_command(f"lsp {line}")[0] == 0
    assert journal.read_text().startswith(kept)


def test_a_cluster_without_workers_says_so(monkeypatch):
    monkeypatch.setattr(jobs, "_CHECK_SECONDS", 0.05)
    with (
        LocalCluster(n_workers=0, **LOCAL) as cluster,
        jobs.job_executor(cluster.scheduler_address) as executor,
        pytest.raises(UserWarning, match="no workers"),
        warnings.catch_warnings(action="error", category=UserWarning),
    ):
        lsp.simulate([1], [2], dim=2, n_train=5, runs=1, executor=executor)


def test_a_fault_in_a_job_is_not_blamed_on_the_cluster():
    with ThreadPoolExecutor(1) as executor, pytest.raises(ZeroDivisionError):
        jobs.run_jobs(lambda job: {"value": 1 / job[0]}, [(0,)], executor)
