import numpy as np
import pytest

import lsp
from lsp.sequences.study import SequenceTask


@pytest.mark.parametrize("loss", ["hamming", "window"])
@pytest.mark.parametrize("seed", range(4))
def test_twenty_sequences_teach_a_rule_on_two_letters(seed, loss):
    rng = np.random.default_rng(seed)
    rule = rng.integers(4, size=(4, 4)) if seed else np.add.outer(range(4), range(4)) % 4
    x = rng.integers(4, size=(50, 40))
    y = rule[x, np.roll(x, -1, axis=1)]
    inputs, outputs = (["".join("ACGT"[i] for i in row) for row in rows] for rows in (x, y))
    answers = (
        lsp.SequenceModel(window=3, loss=loss).fit(inputs[:20], outputs[:20]).predict(inputs[20:])
    )
    right = np.array([list(a) for a in answers]) == np.array([list(o) for o in outputs[20:]])
    # A whole window depends on four letters, and one in twenty of those 256 cases is never seen.
    assert right[:, :-1].mean() >= (0.97 if loss == "hamming" else 0.93)


@pytest.mark.parametrize("loss", ["hamming", "window"])
def test_any_alphabet_and_any_length(loss):
    inputs, outputs = ["αβ🙂γαβ", "🙂", "", "βγ🙂🙂α"], ["一二三四一二", "三", "", "二四三三一"]
    model = lsp.SequenceModel(loss=loss).fit(inputs, outputs)
    assert model.predict(inputs) == outputs
    assert [len(a) for a in model.predict(["??", "unseen letters", ""])] == [2, 14, 0]


def test_windows_that_cannot_be_chained_still_give_an_answer():
    model = lsp.SequenceModel(loss="window").fit(["abc", "def"], ["ABC", "DEF"])
    assert model.predict(["abcdef"]) == ["ABCDEF"]


def test_long_windows_over_a_large_alphabet_are_cheap():
    rng = np.random.default_rng(0)
    inputs = ["".join(chr(0x4E00 + i) for i in rng.integers(200, size=30)) for _ in range(10)]
    model = lsp.SequenceModel(window=12, loss="window").fit(inputs, inputs)  # 200¹² windows exist.
    assert model.predict(inputs[:2]) == inputs[:2]


def test_many_windows_take_the_low_rank_solver():
    assert (
        SequenceTask.generated(count=100).solve(lsp.SequenceModel(n_samples=3000, n_centers=500))[1]
        > 0.97
    )


def series_task(count, channels, seed=0):
    """The tag says whether the last channel rises. Channels differ in their units."""
    xs = np.random.default_rng(seed).normal(size=(count, 50, channels))
    tags = [["up" if rise else "down" for rise in np.diff(x[:, -1], append=0) > 0] for x in xs]
    xs = 500 + xs * np.geomspace(1e3, 1e-2, channels)
    return xs[..., 0] if channels == 1 else list(xs), tags


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("loss", ["hamming", "window"])
def test_series_of_any_scale_are_tagged_and_saved(channels, loss, tmp_path):
    model = lsp.SequenceModel(window=2, loss=loss, n_centers=300).fit(*series_task(40, channels))
    inputs, tags = series_task(10, channels, seed=1)
    assert model.score(inputs, tags) > 0.9
    model.save(tmp_path / "model.npz")
    answers = lsp.SequenceModel.load(tmp_path / "model.npz").predict(inputs)
    assert answers == model.predict(inputs)
    assert set(answers[0]) == {"up", "down"}


@pytest.mark.parametrize("n_nouns", [5, 600])
def test_words_are_tagged_by_their_context_even_if_they_are_new(n_nouns, tmp_path):
    rng = np.random.default_rng(0)
    sentences = [
        ["the", f"nœud {a}", "can", "can", "a", f"nœud {b}"]
        for a, b in rng.integers(n_nouns, size=(400, 2))
    ]
    tags = ["DET", "NOUN", "AUX", "VERB", "DET", "NOUN"]
    lsp.SequenceModel().fit(sentences, [tags] * 400).save(tmp_path / "model.npz")
    model = lsp.SequenceModel.load(tmp_path / "model.npz")
    assert model.predict([["the", "gnu", "can", "can", "a", "yak"], []]) == [tags, []]


def test_tags_may_be_whole_numbers_and_inputs_must_stay_of_one_kind():
    model = lsp.SequenceModel(window=1, context=0).fit(["ab"], [np.array([7, -1])])
    assert model.predict(["ba"]) == [[-1, 7]]
    with pytest.raises(lsp.InputError, match="fitted to strings"):
        model.predict([[0.5, 0.1]])


@pytest.mark.parametrize(
    ("inputs", "outputs", "message"),
    [
        (["ab", "abc"], ["xy", "xy"], "Pair 2 has 3 input letters but 2"),
        (["ab"], [], "1 inputs but 0 outputs"),
        ([], [], "nothing to train on"),
        ([""], [""], "nothing to train on"),
        ("ab", "xy", "list of strings"),
        ([[1.0, np.nan]], ["xy"], "missing or infinite"),
        ([["a", 1.0]], ["xy"], "list of strings"),
        (["ab", ["a", "b"]], ["xy", "xy"], "several kinds"),
        (["ab"], [[0.5, 1]], "a word or a whole number"),
        ([np.ones((2, 2)), np.ones((2, 3))], ["xy", "xy"], "more channels"),
    ],
)
def test_bad_pairs(inputs, outputs, message):
    with pytest.raises(lsp.InputError, match=message):
        lsp.SequenceModel().fit(inputs, outputs)


@pytest.mark.parametrize(
    ("loss", "metric"), [("hamming", "wrong_letters"), ("window", "wrong_windows")]
)
def test_cross_validation_scores_the_models_own_answers_by_its_loss(loss, metric):
    pairs = SequenceTask.generated(count=2, length=60).training
    model = lsp.SequenceModel(loss=loss)
    search = lsp.cross_validate(model, pairs, lams=[model.lam], folds=2)
    plain = []
    for (x, y), (other, truth) in (pairs, pairs[::-1]):
        (answer,) = model.fit([x], [y]).predict([other])
        size = 1 if loss == "hamming" else model.window
        starts = range(len(truth) - size + 1)
        plain.append(np.mean([answer[i : i + size] != truth[i : i + size] for i in starts]))
    assert search.metric == metric
    assert sorted(search.errors[search.bandwidths.index(2), 0]) == pytest.approx(sorted(plain))
    assert min(plain) > 0
