"""scikit-learn's tools work on every model, and models and results pickle."""

import pickle
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from itertools import chain

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

import lsp
from tests.helpers import ROOT
from tests.imaging.scenes import bright_blobs


def prints():
    items = list(lsp.read_prints("samples").values())[:4]
    crops = [np.s_[150 : 230 + 8 * i, 120:200] for i in range(4)]
    images = [item.image[crop] for item, crop in zip(items, crops, strict=True)]
    labels = [item.label[crop] for item, crop in zip(items, crops, strict=True)]
    return lsp.OrientationModel(n_samples=800, n_centers=100), images, labels


def strings():
    rng = np.random.default_rng(0)
    inputs = ["".join(rng.choice(list("AC"), 30 + i)) for i in range(4)]
    return lsp.SequenceModel(window=3), inputs, [text.lower() for text in inputs]


def blobs():
    pairs = [bright_blobs(seed, shape=(40 + 4 * seed, 48)) for seed in range(4)]
    return lsp.Segmenter(n_samples=800, n_centers=50), *map(list, zip(*pairs, strict=True))


def squares():
    images = [bright_blobs(seed, shape=(40 + 4 * seed, 48))[0] for seed in range(4)]
    model = lsp.ImageRegressor(patch_size=2, stride=1, n_samples=800, n_centers=50)
    return model, images, [(image - 0.5) ** 2 for image in images]


@pytest.fixture(params=[prints, strings, blobs, squares])
def task(request):
    return request.param()


def answer(prediction):
    return getattr(prediction, "angle", prediction)


def test_a_clone_has_the_settings_but_not_the_fit(task):
    model, xs, ys = task
    check_is_fitted(model.fit(xs, ys))
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)


def test_a_changed_setting_undoes_the_fit_and_an_unknown_one_changes_nothing(task):
    model, xs, ys = task
    before = model.fit(xs, ys).score(xs, ys)
    with pytest.raises(lsp.InputError, match="no setting"):
        model.set_params(bandwidth=0.37, no_such_setting=1)
    assert model.set_params(lam=model.lam).score(xs, ys) == before
    assert model.set_params(bandwidth=0.37) is model
    assert model.bandwidth == 0.37
    with pytest.raises(lsp.InputError, match="not fitted"):
        model.predict(xs)


@pytest.mark.filterwarnings("ignore")
def test_an_invalid_cell_of_a_grid_fails_by_itself(task):
    model, xs, ys = task
    search = GridSearchCV(model, {"bandwidth": [-1, model.bandwidth]}, cv=2).fit(xs, ys)
    assert np.isnan(search.cv_results_["mean_test_score"]).tolist() == [True, False]
    with pytest.raises(lsp.InputError, match="bandwidth"):
        model.set_params(bandwidth=-1).fit(xs, ys)


def test_masks_are_routed_as_metadata():
    model, images, labels = prints()
    masks = [np.indices(image.shape)[0] < 50 for image in images]
    with config_context(enable_metadata_routing=True):
        scores = cross_val_score(model, images, labels, cv=2, params={"masks": masks})
    by_hand = clone(model).fit(images[:2], labels[:2], masks[:2])
    assert scores[1] == by_hand.score(images[2:], labels[2:], masks[2:])
    assert scores[1] != by_hand.score(images[2:], labels[2:])


def test_a_saved_model_takes_another_lam_as_a_new_fit_would(task, tmp_path):
    model, xs, ys = task
    model.fit(xs, ys).save(tmp_path / "model.npz")
    loaded = type(model).load(tmp_path / "model.npz")
    assert (loaded.settings, loaded.score(xs, ys)) == (model.settings, model.score(xs, ys))
    refitted = clone(model).set_params(lam=0.01).fit(xs, ys)
    assert loaded.with_lam(0.01).score(xs, ys) == pytest.approx(refitted.score(xs, ys), abs=1e-4)


def test_a_colour_print_is_learned_from_as_its_grey_one():
    model, images, _ = prints()
    in_grey = clone(model).fit(images[0]).predict(images[1]).angle
    in_colour = model.fit(np.dstack([images[0]] * 3)).predict(np.dstack([images[1]] * 3)).angle
    assert lsp.score(in_colour, in_grey).rmsd < 0.1


def test_cross_val_score_gives_the_held_out_scores(task):
    model, xs, ys = task
    scores = cross_val_score(model, xs, ys, cv=2, error_score="raise")
    assert scores[1] == pytest.approx(clone(model).fit(xs[:2], ys[:2]).score(xs[2:], ys[2:]))
    assert 0.6 < scores.min() <= scores.max() <= 1


@pytest.mark.filterwarnings("ignore:The model has almost no confidence")
@pytest.mark.slow
def test_a_grid_search_over_a_pipeline_finds_the_useful_setting(task):
    model, xs, ys = task
    pipeline = make_pipeline(FunctionTransformer(list), model)
    name = f"{pipeline.steps[-1][0]}__bandwidth"
    grid = {name: np.array([1e-4, model.bandwidth])}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(xs, ys)
    if not isinstance(model, lsp.SequenceModel):  # Its test windows all occur in training.
        assert search.best_params_[name] == model.bandwidth
    expected = clone(search.best_estimator_[-1]).fit(xs, ys).predict(xs[1:2])
    np.testing.assert_array_equal(answer(search.predict(xs)[1]), answer(expected[0]))


def test_a_pickled_model_predicts_the_same(task):
    model, xs, ys = task
    copy = pickle.loads(pickle.dumps(model.fit(xs, ys)))
    np.testing.assert_array_equal(*(answer(m.predict(xs[:1])[0]) for m in (model, copy)))


def test_the_orientation_score_is_one_minus_the_papers_loss():
    model, images, labels = prints()
    field = model.fit(images, labels).predict(images[0])
    sin2 = lsp.score(field.angle, labels[0], field.mask).sin2
    assert model.score(images[:1], labels[:1]) == pytest.approx(1 - sin2)


def test_the_sequence_score_counts_letters():
    model = lsp.SequenceModel(window=1, context=0).fit(["AC"], ["ac"])
    assert model.score(["AAC", "C"], ["aac", "x"]) == 0.75


def test_results_pickle():
    model, images, _ = prints()
    images = [image[:80] for image in images]
    results = {
        "angle": model.fit(images).predict(images[0]),
        "gamma": lsp.locality_map(images, estimate="stationary"),
        "s": lsp.locality_map(images),
        "errors": lsp.cross_validate(model, images, [0.8], [1e-5], 2),
        "image": lsp.generate_print(shape=(32, 32)),
        "label": lsp.read_prints("sample:arch")["sample:arch"],
    }
    for name, result in results.items():
        copy = pickle.loads(pickle.dumps(result))
        np.testing.assert_array_equal(getattr(copy, name), getattr(result, name))
    simulation = lsp.simulate([1], [2], dim=2, n_train=5, runs=1)
    comparison = lsp.compare(images, model, 1, 2, quick=True)
    np.testing.assert_equal(pickle.loads(pickle.dumps(simulation)).mse, simulation.mse)
    np.testing.assert_equal(pickle.loads(pickle.dumps(comparison)).scores, comparison.scores)


@pytest.mark.slow
def test_the_models_work_without_scikit_learn():
    script = (
        "import sys; sys.modules['sklearn'] = None; import lsp; "
        "model = lsp.SequenceModel().set_params(window=1, context=0).fit(['AC'], ['ac']); "
        "print(model.score(['CA'], ['ca']))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1.0"


IMPORT = re.compile(r"^ *(?:import|from(?= \S+ import )) (\w+)", re.MULTILINE)


def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [project["optional-dependencies"][name] for name in ("wsq", "heic", "dask")]
    requirements = chain(project["dependencies"], *extras)
    declared = {re.match(r"[\w-]+", line)[0] for line in requirements} | {"distributed"}
    imported = {
        name
        for file in (ROOT / "lsp").rglob("*.py")
        for name in IMPORT.findall(file.read_text("utf-8"))
    }
    providers = metadata.packages_distributions()
    for name in imported - set(sys.stdlib_module_names) - {"lsp", "sklearn"}:  # It calls us first.
        assert {provider.lower().replace("_", "-") for provider in providers[name]} & declared, name
