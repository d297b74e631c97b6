from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lsp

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


def test_full_size_matches_the_prototype():
    table = {
        0: [1.16, 1.16],
        0.1: [1.11, 0.98],
        0.6: [0.98, 0.75],
        4: [0.75, 0.43],
        10: [0.67, 0.36],
    }
    for result, expected in [
        (lsp.simulate(table, [10, 50], runs=12), list(table.values())),
        (lsp.simulate([0, 0.6], [200], runs=12), [[1.17], [0.48]]),
    ]:
        local = result.mean("local")[0]
        np.testing.assert_allclose(local, expected, atol=0.07)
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
