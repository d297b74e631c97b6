import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import lsp
from lsp.simulation.data import Problem
from lsp.simulation.study import finished_studies
from lsp.simulation.trial import SimulationTrial
from tests.helpers import FIXTURES

SMALL = {"dim": 30, "n_train": 15, "runs": 3}


def test_a_cell_does_not_depend_on_order_company_or_workers():
    whole = lsp.simulate([0, 0.6, 4], [1, 5, 20], **SMALL)
    with ThreadPoolExecutor(1) as one:
        part = lsp.simulate(
            np.array([4.0, 0.6]), np.array([20]), **SMALL | {"runs": 2}, executor=one
        )
    for method, values in whole.mse.items():
        assert values.shape == (3, 3, 3)
        np.testing.assert_array_equal(part.mse[method], values[[2, 1], 2:, :2])
    assert (
        lsp.simulate([4], [20], **SMALL, seed=1).mse["local"][0, 0, 0] != part.mse["local"][0, 0, 0]
    )


def test_a_gamma_is_the_same_alone_and_in_a_full_batch_of_many_tiles():
    sizes = {"n_parts": [30], "dim": 300, "n_train": 20, "runs": 1}
    many, alone = lsp.simulate(np.arange(11) / 4, **sizes), lsp.simulate([1.25], **sizes)
    for method, values in many.mse.items():
        np.testing.assert_array_equal(values[5], alone.mse[method][0])


def test_a_released_journal_is_kept_and_extended_by_the_same_draws(tmp_path):
    journal = Path(shutil.copy(FIXTURES / "simulation-v1.jsonl", tmp_path))
    entries = journal.read_text().splitlines()[1:]
    stored = [json.loads(line)["outcome"] for line in entries]
    sizes = {"gammas": [2, 4], "n_parts": [3], "dim": 5, "n_train": 10, "runs": 3}
    extended, fresh = lsp.simulate(**sizes, journal=journal), lsp.simulate(**sizes)
    for method, values in extended.mse.items():
        assert values[0, 0, :2].tolist() == [outcome[method][0] for outcome in stored]
        np.testing.assert_allclose(values, fresh.mse[method], rtol=1e-5)
        np.testing.assert_array_equal(extended.lam[method], fresh.lam[method])
    lines = journal.read_text().splitlines()
    assert (lines[1:3], len(lines)) == (entries, 1 + 6)


def test_cells_with_different_numbers_of_runs_fall_into_whole_studies():
    runs_of = {(0, 1): 3, (0, 5): 3, (2, 1): 3, (2, 5): 3, (4, 1): 1, (4, 5): 0}
    done = {
        SimulationTrial(*cell, 10, run) for cell, runs in runs_of.items() for run in range(runs)
    }
    cells = [SimulationTrial(*cell, 10, 0) for cell in runs_of]
    after_a_gap = SimulationTrial(4, 1, 10, 2)
    studies = finished_studies(Problem(), cells, done | {after_a_gap}, most_runs=5)
    assert len(studies) == 2
    assert {job for study in studies for job in study.jobs} == done


@pytest.mark.slow
def test_full_size_matches_the_prototype():
    result = lsp.simulate([0, 0.6, 10], [10, 50], runs=6)
    local = result.mean("local")[0]
    np.testing.assert_allclose(local, [[1.16, 1.16], [0.98, 0.75], [0.67, 0.36]], atol=0.07)
    assert local[0].min() > 1.12  # At γ = 0, more parts bring nothing.
    for method in ("global", "independent"):
        assert 1.1 < result.mean(method)[0].min() <= result.mean(method)[0].max() < 1.35


def test_local_loses_when_w_varies_from_part_to_part():
    same, varied = (lsp.simulate([10], [20], 20, 40, runs=5, variation=v) for v in (0, 1))
    assert same.mse["local"].mean() < same.mse["independent"].mean()
    assert varied.mse["local"].mean() > 1.5 * varied.mse["independent"].mean()


def test_no_noise_and_identical_parts_stay_finite():
    result = lsp.simulate([0, 1e-9], [1, 100], dim=40, n_train=10, noise=0, runs=4)
    assert all(0 <= values.min() <= values.max() < 2 for values in result.mse.values())


def test_rows_are_tidy_and_hold_the_settings():
    result = lsp.simulate([1], [2, 4], **SMALL, n_test=50)
    rows = result.rows()
    assert len(rows) == 18
    assert rows[4]["mse"] == result.mse["local"][0, 1, 1]
    assert {"n_parts": 4, "run": 1, "dim": 30, "n_train": 15, "n_test": 50}.items() <= rows[
        4
    ].items()
    mean, error = result.mean("global")
    assert mean == pytest.approx(result.mse["global"].mean(axis=2))
    assert error == pytest.approx(result.mse["global"].std(axis=2, ddof=1) / np.sqrt(3))
