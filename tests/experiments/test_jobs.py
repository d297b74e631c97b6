import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import LocalCluster

import lsp
from lsp.experiments import live
from lsp.experiments.jobs import Journal, job_executor, run_jobs
from lsp.experiments.live import LiveRun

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
    kept = len(Journal(path, {"x": 1}).done)
    done = run_jobs(
        lambda j: repeated.append(j) or square(j), JOBS, journal=Journal(path, {"x": 1})
    )
    assert done == {job: square(job) for job in JOBS} == Journal(path, {"x": 1}).done
    assert kept >= 19
    assert len(repeated) == 40 - kept


def test_a_journal_of_other_settings_is_refused_and_kept(tmp_path):
    path = tmp_path / "journal.jsonl"
    run_jobs(square, JOBS, journal=Journal(path, {"x": 1}))
    with pytest.raises(lsp.InputError, match="other settings"):
        Journal(path, {"x": 2})
    assert len(Journal(path, {"x": 1}).done) == 40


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
        run = LiveRun(square, JOBS, pool)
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


def test_work_stops_when_nobody_watches(monkeypatch):
    gate = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        run = LiveRun(lambda job: gate.wait() and square(job), JOBS, pool)
        run.play()
        monkeypatch.setattr(live, "LEASE_SECONDS", 0)
        gate.set()
        drain(pool, run)
        assert 0 < len(run.watch()) <= 16
        monkeypatch.undo()
        run.watch()
        drain(pool, run)
        assert len(run.watch()) == 40


def test_two_runs_take_turns():
    gate, order = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        pool.submit(gate.wait)
        runs = [LiveRun(lambda _, k=k: order.append(k) or {}, JOBS, pool) for k in range(2)]
        for run in runs:
            run.play()
        gate.set()
        for run in runs:
            drain(pool, run)
    assert sum(order[:40]) >= 16


def test_a_failing_job_is_reported_and_stops_the_run():
    with ThreadPoolExecutor(1) as pool:
        run = LiveRun(lambda job: {"value": 1 / (job[0] - 3)}, JOBS, pool)
        run.play()
        drain(pool, run)
    assert "ZeroDivisionError" in run.error
    assert not run.running
