import io
import json

import numpy as np
import pytest

import lsp
from lsp.io import models
from tests.helpers import FIXTURES, rmsd, saved


def test_a_saved_model_predicts_identically(small_model, samples, tmp_path):
    small_model.save(tmp_path / "model")
    loaded = lsp.OrientationModel.load(tmp_path / "model")
    assert loaded.settings == small_model.settings
    for a, b in [(loaded, small_model), (loaded.with_lam(0.1), small_model.with_lam(0.1))]:
        np.testing.assert_array_equal(*(m.predict(samples[5].image).angle for m in (a, b)))


@pytest.mark.parametrize("features", ["raw", "normalized", "gradient"])
@pytest.mark.parametrize("version", range(1, models.VERSION + 1))
def test_every_released_format_still_predicts_what_it_did(version, features):
    model = lsp.OrientationModel.load(FIXTURES / f"model-v{version}-{features}.npz")
    with np.load(FIXTURES / f"model-v{version}-predictions.npz") as expected:
        field = model.predict(expected["image"])
        assert rmsd(field.angle[::4, ::4], expected[features]) < 0.1


def altered(model, **changes):
    with np.load(io.BytesIO(saved(model))) as file:
        arrays = dict(file)
    arrays["header"] = json.dumps(json.loads(arrays["header"].item()) | changes)
    out = io.BytesIO()
    np.savez(out, **arrays)
    return out.getvalue()


def test_a_newer_file_asks_for_an_upgrade(small_model):
    with pytest.raises(lsp.InputError, match="newer version"):
        lsp.OrientationModel.load(altered(small_model, version=models.VERSION + 1))


def test_damaged_files_are_refused(small_model):
    data = saved(small_model)
    flipped = bytearray(data)
    flipped[len(data) // 2] ^= 1
    misfit = altered(small_model, settings=small_model.settings | {"patch_size": 21})
    for damaged in (data[:-100], bytes(flipped), b"not a model", misfit):
        with pytest.raises(lsp.InputError, match="damaged"):
            lsp.OrientationModel.load(damaged)


def test_a_failed_save_leaves_the_old_file(small_model, tmp_path, monkeypatch):
    def fail(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "model").write_bytes(b"old")
    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(lsp.InputError, match="No space"):
        small_model.save(tmp_path / "model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
