import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

import lsp
from lsp.runs.jobs import job_executor, run_jobs
from lsp.runs.journal import Journal
from lsp.runs.live import LiveRun
from tests.helpers import ROOT

JOBS = [(i, "a") for i in range(40)]


def square(job):
    return {"value": job[0] ** 2}


def test_an_interrupted_run_resumes_even_from_a_torn_line(tmp_path):
    path, repeated = tmp_path / "journal.jsonl", []

    def interrupt(share, text):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs(square, JOBS, journal=Journal(path, {"x": 1}), progress=interrupt)
    path.write_bytes(path.read_bytes()[:-5])
    kept = len(Journal(path, {"x": 1}).resume(JOBS))
    done = run_jobs(
        lambda j: repeated.append(j) or square(j), JOBS, journal=Journal(path, {"x": 1})
    )
    assert done == {job: square(job) for job in JOBS} == Journal(path, {"x": 1}).resume(JOBS)
    assert kept >= 19
    assert len(repeated) == 40 - kept


def test_a_journal_of_other_settings_is_refused_and_kept(tmp_path):
    path = tmp_path / "journal.jsonl"
    run_jobs(square, JOBS, journal=Journal(path, {"x": 1}))
    with pytest.raises(lsp.InputError, match="other settings"):
        Journal(path, {"x": 2})
    assert len(Journal(path, {"x": 1}).resume(JOBS)) == 40


def test_a_journal_of_version_1_still_resumes(tmp_path):
    journal = shutil.copy(ROOT / "tests/fixtures/simulation-v1.jsonl", tmp_path)
    stored = [json.loads(line) for line in Path(journal).read_text().splitlines()]
    result = lsp.simulate([2], [3], dim=5, n_train=10, runs=3, journal=journal)
    assert result.mse["local"][0, 0, stored[1]["job"][3]] == stored[1]["outcome"]["local"][0]
    assert len(Path(journal).read_text().splitlines()) == len(stored) + 1


def test_a_dask_cluster_gives_the_same_numbers():
    settings = [0, 2], [1, 6], 20, 10, 0.5, 3
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(**options) as cluster, job_executor(cluster.scheduler_address) as executor:
        remote = lsp.simulate(*settings, executor=executor)
    np.testing.assert_array_equal(remote.mse["local"], lsp.simulate(*settings).mse["local"])


def drain(pool, run):
    """Wait until the single worker has nothing left of `run`."""
    while pool.submit(lambda: run._in_flight).result():
        pass


def test_step_resume_and_reset():
    with ThreadPoolExecutor(1) as pool:
        run = LiveRun(square, JOBS, lambda: True, pool)
        run.play(2)
        run.step(5)
        drain(pool, run)
        run.reset()
        run.step(5)
        drain(pool, run)
        assert list(run.watch()) == JOBS[:5]
        assert not run.running
        run.play()
        drain(pool, run)
        assert run.watch() == {job: square(job) for job in JOBS}


def test_work_stops_when_nobody_wants_it():
    gate, wanted = threading.Event(), [True]
    with ThreadPoolExecutor(1) as pool:
        run = LiveRun(lambda job: gate.wait() and square(job), JOBS, lambda: wanted[0], pool)
        run.play()
        wanted[0] = False
        gate.set()
        drain(pool, run)
        assert 0 < len(run.watch()) <= 16
        wanted[0] = True
        run.watch()
        drain(pool, run)
        assert len(run.watch()) == 40


def test_two_runs_take_turns():
    gate, order = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        pool.submit(gate.wait)
        runs = [
            LiveRun(lambda _, k=k: order.append(k) or {}, JOBS, lambda: True, pool)
            for k in range(2)
        ]
        for run in runs:
            run.play()
        gate.set()
        for run in runs:
            drain(pool, run)
    assert sum(order[:40]) >= 16


def test_a_failing_job_is_reported_and_stops_the_run():
    with ThreadPoolExecutor(1) as pool:
        run = LiveRun(lambda job: {"value": 1 / (job[0] - 3)}, JOBS, lambda: True, pool)
        run.play()
        drain(pool, run)
    assert "ZeroDivisionError" in run.error
    assert not run.running
