from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

import lsp
from lsp.evaluation import comparison
from lsp.fingerprint.comparison import PrintComparison
from lsp.fingerprint.prints import Print
from lsp.plots.comparison import learning_curves, method_errors
from tests.helpers import rmsd

pytestmark = pytest.mark.slow

MODEL = lsp.OrientationModel(n_samples=1500, n_centers=120)


def run(prints, model=MODEL, **options):
    return lsp.compare(prints, model, **{"splits": 1, "folds": 3, "quick": True} | options)


@pytest.fixture(scope="module")
def result(samples):
    return run(samples)


def test_local_delta_leads_the_learned_methods(result):
    errors = {row["method"]: row["sin2"] for row in result.scores}
    assert list(errors) == ["local-delta", "local-ls", "global-delta", "krls", "sobel"]
    assert errors["local-delta"] < 0.2 < result.scores[0]["constant"] < 0.5
    assert 2 * errors["local-delta"] < min(errors[m] for m in ("local-ls", "global-delta", "krls"))


def test_test_images_reach_neither_training_nor_the_choice_of_parameters(
    samples, result, monkeypatch
):
    training, test = result.comparison.splits[0]
    rng, searches = np.random.default_rng(0), []
    search_grid = comparison.search_grid

    def recording(*arguments, **options):
        searches.append(search_grid(*arguments, **options))
        return searches[-1]

    monkeypatch.setattr(comparison, "search_grid", recording)
    swapped = list(samples)
    for i in test:
        noise, angles = rng.random((2, 400, 320), "f")
        swapped[i] = Print("other", noise, 3 * angles, "file", masks="gradient")
    other = PrintComparison(swapped, MODEL, splits=1, folds=3, quick=True)
    for job in result.comparison.jobs()[:4]:
        first, second = result.comparison(job), other(job)
        np.testing.assert_allclose(searches[-1].errors, searches[-2].errors, atol=2e-3)
        assert second["sin2"] > 0.45 > first["sin2"]
        a, b = (work.predictor(job, first)(training[0]) for work in (result.comparison, other))
        assert rmsd(a, b, samples[training[0]].mask) < 0.1


def test_the_global_methods_are_kernel_ridge_on_whole_images(samples):
    work = run(samples, replace(MODEL, features="raw")).comparison
    training, test = work.splits[0]
    x = np.array([item.image.ravel() for item in samples], float) / np.sqrt(400 * 320)
    labels = np.array(work.whole.ys)[training].reshape(len(training), -1)

    def peer(targets):
        ridge = KernelRidge(len(training) * 0.01, kernel="rbf", gamma=1 / (2 * 0.3**2))
        return ridge.fit(x[training], targets).predict(x[test[:1]]).reshape(400, 320)

    angular = np.arctan2(peer(np.sin(2 * labels)), peer(np.cos(2 * labels))) / 2
    for method, plain in [("krls", peer(labels)), ("global-delta", angular)]:
        ours = work.predictor((0, method, 0, 1500), {"lam": 0.01, "bandwidth": 0.3})(test[0])
        assert rmsd(ours, plain) < 0.1


@pytest.mark.parametrize("features", ["raw", "gradient"])
def test_mixed_sizes_and_few_images_are_handled_and_stated(samples, features):
    images = [item.image[: 200 + 31 * i, 10 * i :] for i, item in enumerate(samples[:4])]
    found = run(images, replace(MODEL, features=features), folds=5)
    assert [row["method"] for row in found.scores if 0 < row["sin2"] < 1] == [
        "local-delta",
        "local-ls",
        "global-delta",
        "krls",
    ]
    assert "too few" in found.comparison.notes[0]
    assert "differ in size" in found.comparison.notes[1]
    with pytest.raises(lsp.InputError, match="at least 3"):
        run(images[:2])


def test_learning_curves(samples):
    curves = run(samples, curves=True).curves
    assert sorted({row["n_train"] for row in curves["n"]}) == [2, 4, 6]
    local = {row["n_samples"]: row["sin2"] for row in curves["m"] if row["method"] == "local-delta"}
    assert local[1500] < local[166] < local[18]


def test_a_journal_resumes_only_for_the_same_prints(samples, tmp_path):
    first = run(samples[:4], journal=tmp_path / "journal")
    lines = (tmp_path / "journal").read_text()
    assert run(samples[:4], journal=tmp_path / "journal").scores == first.scores
    assert (tmp_path / "journal").read_text() == lines
    with pytest.raises(lsp.InputError, match="other settings or data"):
        run(samples[1:5], journal=tmp_path / "journal")


@pytest.mark.parametrize("method", ["local-delta", "local-ls"])
def test_a_local_method_is_the_models_own_prediction(samples, method):
    model = replace(MODEL, borrow=True)
    found = run(samples, model)
    row = next(row for row in found.scores if row["method"] == method)
    training, test = ([samples[i] for i in side] for side in found.comparison.splits[0])
    loss = "angular" if method == "local-delta" else "squared"
    alone = replace(model, loss=loss, lam=row["lam"], bandwidth=row["bandwidth"])
    alone.fit_prints(training)
    errors = [lsp.score(alone.predict(p.image, p.mask).angle, p.label, p.mask).sin2 for p in test]
    assert row["sin2"] == pytest.approx(np.mean(errors))


def test_borrowing_changes_local_delta_alone(samples, result):
    borrowed = run(samples, replace(MODEL, borrow=True)).scores
    changed = [a["method"] for a, b in zip(borrowed, result.scores, strict=True) if a != b]
    assert changed == ["local-delta"]


def test_bars_and_bands_show_the_same_deviation():
    rows = [{"method": "krls", "sin2": value, "n_train": 4} for value in (0.3, 0.4, 0.8)]
    deviation = np.std([0.3, 0.4, 0.8], ddof=1)
    assert method_errors(rows, {"krls": "KRLS"}, "sin2").data[0].error_y.array[0] == pytest.approx(
        deviation
    )
    assert max(
        learning_curves(rows, {"krls": "KRLS"}, "sin2", against="n").data[0].y
    ) == pytest.approx(0.5 + deviation)
