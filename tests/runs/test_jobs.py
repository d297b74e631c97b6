import numpy as np
import pytest
from distributed import LocalCluster

import lsp
from lsp.runs.jobs import Batched, job_executor, run_jobs
from lsp.runs.journal import Journal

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


def test_neighbours_with_one_key_share_a_batch_of_limited_size():
    seen = []

    def do(batch):
        seen.append([job[0] for job in batch])
        return [square(job) for job in batch]

    work = Batched(do=do, key=lambda job: job[0] // 6, most=4)
    assert run_jobs(work, JOBS[:8]) == {job: square(job) for job in JOBS[:8]}
    assert sorted(seen) == [[0, 1, 2], [3, 4, 5], [6, 7]]


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_numbers():
    settings = [0, 2], [1, 6], 20, 10, 0.5, 3
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(**options) as cluster, job_executor(cluster.scheduler_address) as executor:
        remote = lsp.simulate(*settings, executor=executor)
    np.testing.assert_array_equal(remote.mse["local"], lsp.simulate(*settings).mse["local"])
