import io
import json

import numpy as np
import pytest

import lsp
from lsp.io import models
from tests.helpers import FIXTURES, rmsd, saved
from tests.imaging.scenes import bright_blobs


def test_a_saved_model_predicts_identically(small_model, samples, tmp_path):
    small_model.save(tmp_path / "model")
    loaded = lsp.OrientationModel.load(tmp_path / "model")
    assert loaded.settings == small_model.settings
    for a, b in [(loaded, small_model), (loaded.with_lam(0.1), small_model.with_lam(0.1))]:
        np.testing.assert_array_equal(*(m.predict(samples[5].image).angle for m in (a, b)))


@pytest.mark.parametrize("features", ["raw", "normalized", "gradient"])
@pytest.mark.parametrize("version", [1, 2])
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
        lsp.OrientationModel.load(
            altered(small_model, version=models.VERSIONS[small_model.kind] + 1)
        )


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


IMAGE_MODELS = {"segmenter": lsp.Segmenter, "regressor": lsp.ImageRegressor}


@pytest.mark.parametrize("kind", IMAGE_MODELS)
def test_a_stored_image_model_still_predicts_what_it_did(kind):
    model = IMAGE_MODELS[kind].load(FIXTURES / f"{kind}-v1.npz")
    with np.load(FIXTURES / "image-models-v1-predictions.npz") as expected:
        decoded = model.decode(expected["image"])
        np.testing.assert_allclose(decoded.value, expected[kind], atol=1e-3)
        np.testing.assert_allclose(decoded.confidence, expected[f"{kind}_confidence"], atol=5e-3)


@pytest.mark.parametrize("kind", IMAGE_MODELS.values())
def test_a_saved_image_model_predicts_identically_and_takes_a_new_lam(kind):
    image, classes = bright_blobs(0, shape=(40, 40))
    model = kind(n_centers=30).fit(image, classes)
    loaded = kind.load(saved(model))
    assert loaded.settings == model.settings
    refitted = kind(n_centers=30, lam=0.1, stride=3).fit(image, classes)
    for a, b in [(loaded, model), (loaded.with_lam(0.1).with_stride(3), refitted)]:
        np.testing.assert_array_equal(a.confidence(image), b.confidence(image))
    with pytest.raises(lsp.InputError, match="damaged"):
        kind.load(altered(model, settings=model.settings | {"patch_size": 3}))
    with pytest.raises(lsp.InputError, match="newer version"):
        kind.load(altered(model, version=models.VERSIONS[model.kind] + 1))


def test_a_model_of_another_kind_is_named():
    with pytest.raises(lsp.InputError, match="“segmenter”, where “orientation model”"):
        lsp.OrientationModel.load(FIXTURES / "segmenter-v1.npz")
    with pytest.raises(lsp.InputError, match="“orientation model”, where “image regressor”"):
        lsp.ImageRegressor.load(FIXTURES / "model-v2-raw.npz")
