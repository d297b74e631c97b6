"""What users stored with the release opens whole. The fixtures were written by it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lsp
from tests.helpers import FIXTURES, rmsd, saved

MODEL = lsp.OrientationModel(n_samples=600, n_centers=40)


@pytest.mark.parametrize("kind", ["squared", "gradient"])
def test_a_released_model_predicts_the_same_field_and_mask_even_saved_again(samples, kind):
    image = next(item.image for item in samples if item.name == "sample:left-loop-worn")
    loaded = lsp.OrientationModel.load(FIXTURES / f"model-v1-{kind}.npz")
    expected = np.load(FIXTURES / "model-v1-whole-print.npz")
    for model in (loaded, loaded.with_lam(loaded.lam), lsp.OrientationModel.load(saved(loaded))):
        field = model.predict(image)
        np.testing.assert_array_equal(field.mask, expected["mask"])
        assert rmsd(field.angle[::4, ::4], expected[kind], field.mask[::4, ::4]) < 0.01
        confidence = expected[f"{kind}_confidence"]
        np.testing.assert_allclose(field.confidence[::4, ::4], confidence, atol=1e-4)


def compare(prints, model=MODEL, **options):
    return lsp.compare(prints, model, **{"splits": 1, "folds": 2, "quick": True} | options)


def stored_errors(name):
    entries = map(json.loads, (FIXTURES / name).read_text().splitlines()[1:])
    return {entry["job"][1]: entry["outcome"]["sin2"] for entry in entries}


def errors(result):
    return {row["method"]: row["sin2"] for row in result.scores if row["split"] == 0}


@pytest.fixture
def journal(tmp_path):
    return Path(shutil.copy(FIXTURES / "compare-v1.jsonl", tmp_path))


def test_a_finished_journal_gives_back_what_it_stored(samples, journal):
    with pytest.warns(UserWarning, match="1 of them would now differ"):
        found = compare(samples[:5], journal=journal)
    assert errors(found) == stored_errors(journal.name)
    assert journal.read_bytes() == (FIXTURES / journal.name).read_bytes()


def test_extending_a_journal_redoes_the_rows_that_would_differ(samples, journal):
    with pytest.warns(UserWarning, match="1 of the results .* are redone"):
        extended = compare(samples[:5], splits=2, journal=journal)
    stored, fresh = stored_errors(journal.name), compare(samples[:5], splits=2)
    assert [name for name in stored if errors(extended)[name] != stored[name]] == ["local-ls"]
    assert [row["sin2"] for row in extended.scores] == pytest.approx(
        [row["sin2"] for row in fresh.scores], rel=1e-4
    )
    assert errors(compare(samples[:5], journal=journal)) == errors(extended)


@pytest.mark.filterwarnings("ignore")
def test_an_interrupted_extension_never_mixes_old_and_new(samples, tmp_path):
    name = "compare-v1-unlabelled.jsonl"
    journal = Path(shutil.copy(FIXTURES / name, tmp_path))
    images = [item.image for item in samples[:4]]
    model = lsp.OrientationModel(**MODEL.settings | {"borrow": True})

    def interrupt(share, text):
        if len(journal.read_text().splitlines()) > 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(images, model, splits=2, journal=journal, progress=interrupt)
    fresh = errors(compare(images, model))
    assert errors(compare(images, model, journal=journal)) in (stored_errors(name), fresh)
    assert errors(compare(images, model, splits=2, journal=journal)) == fresh


def test_a_newer_journal_asks_for_an_upgrade(samples, journal):
    journal.write_text(journal.read_text().replace('"version": 1', '"version": 99'))
    with pytest.raises(lsp.InputError, match="newer version"):
        compare(samples[:5], journal=journal)


def test_a_journal_of_version_2_gives_back_what_it_stored(samples, tmp_path):
    journal = Path(shutil.copy(FIXTURES / "compare-v2.jsonl", tmp_path))
    assert errors(compare(samples[:5], journal=journal)) == stored_errors(journal.name)
    assert journal.read_bytes() == (FIXTURES / journal.name).read_bytes()
