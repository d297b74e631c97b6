from dataclasses import replace

import numpy as np
import pytest

import lsp
from lsp.core import LinearKernel
from tests.evaluation import tasks

pytestmark = pytest.mark.slow

TASKS = [tasks.letters, tasks.series, tasks.blobs, tasks.blurs, tasks.core]
SMALL = {"splits": 1, "folds": 2, "quick": True}


def errors(rows):
    return {row["method"]: row["error"] for row in rows}


@pytest.mark.parametrize("task", TASKS)
def test_local_beats_global_and_the_constant_for_every_model(task):
    result = lsp.compare(*task(), **SMALL, curves=True)
    found = errors(result.scores)
    assert list(found) == ["local", "global", "constant"]
    assert found["local"] < 0.4 * min(found["global"], found["constant"])
    assert "in 1 of 1 split, and beats a constant answer in 1" in result.verdict
    for curve, column in (("n", "n_train"), ("m", "n_samples")):
        local = {x[column]: x["error"] for x in result.curves[curve] if x["method"] == "local"}
        assert local[max(local)] < local[min(local)] or task is tasks.blobs
        assert result.plot(curve).data


@pytest.mark.parametrize("task", TASKS)
def test_more_parts_teach_every_model_more(task):
    curves = lsp.error_against_parts(*task(), n_train=[3], n_parts=[2, 36], repeats=2)
    few, many = curves.errors("scattered", 3).mean(axis=0)
    assert many < few
    assert many < 0.8 * min(curves.experiment.constant_errors)
    assert "always the same answer" in [trace.name for trace in curves.plot().data]


def test_the_global_method_wins_where_each_position_has_its_own_answer():
    xs = tasks.random_letters()
    pairs = tasks.as_pairs(xs, np.tile(xs[0], (24, 1)))
    found = errors(lsp.compare(pairs, lsp.SequenceModel(), **SMALL).scores)
    assert found["global"] == 0 < 0.4 < found["local"]


def test_the_constant_is_the_commonest_answer_in_training():
    pairs = [(x, "www" + "x" * (len(x) - 3)) for x, _ in tasks.letters()[0]]
    assert errors(lsp.compare(pairs, lsp.SequenceModel(), **SMALL).scores)["constant"] == 3 / 40


def test_groups_stay_on_one_side_whatever_is_unlabelled():
    pairs, model = tasks.blobs()
    examples = dict(zip("abcdef", pairs, strict=True))
    examples = {"blank": (pairs[0][0].T, np.zeros((24, 24), int))} | examples
    groups = dict(zip(examples, "xxxyyzz", strict=True))
    for given in (groups, list(groups.values())):
        work = lsp.compare(examples, model, splits=4, folds=2, quick=True, groups=given).comparison
        assert all(split.test.tolist() in ([0, 1], [2, 3], [4, 5]) for split in work.splits)


def test_the_order_of_a_file_does_not_choose_the_test():
    work = lsp.compare(*tasks.letters(), splits=3, folds=2, quick=True).comparison
    assert len({tuple(split.test) for split in work.splits}) == 3


def test_a_training_image_may_have_only_one_class():
    pairs, model = tasks.blobs()
    pairs = [(x, np.ones_like(y)) for x, y in pairs[:2]] + pairs[2:3]
    assert len(lsp.compare(pairs, model, splits=3, folds=2, quick=True).scores) == 9


def test_a_kernel_without_a_bandwidth_has_only_its_lam_tuned():
    pairs, estimator = tasks.core()
    local = lsp.compare(pairs, replace(estimator, kernel=LinearKernel()), **SMALL).scores[0]
    assert local["error"] < 0.02
    assert np.isnan(local["bandwidth"])


@pytest.mark.parametrize("task", [tasks.letters, tasks.blobs, tasks.core])
def test_a_journal_knows_its_examples(task, tmp_path):
    pairs, model = task()
    first = lsp.compare(pairs, model, **SMALL, journal=tmp_path / "journal")
    assert lsp.compare(pairs, model, **SMALL, journal=tmp_path / "journal").scores == first.scores
    with pytest.raises(lsp.InputError, match="other settings or data"):
        lsp.compare(pairs[::-1], model, **SMALL, journal=tmp_path / "journal")
