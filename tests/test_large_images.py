"""Work in tiles and bands gives what work on the whole image does."""

import io

import numpy as np
import pytest
from PIL import Image

import lsp
from lsp.core import threads
from lsp.fingerprint import exports
from lsp.imaging import filters, tiles
from lsp.io import images, sets
from lsp.io.archives import zip_bytes
from tests.helpers import encode, rmsd, stripes


@pytest.fixture
def in_pieces(monkeypatch):
    """From the call on, every image counts as large."""

    def start():
        for module in (tiles, filters):
            monkeypatch.setattr(module, "LARGEST_WHOLE", 1000)
        monkeypatch.setattr(tiles, "_SIDE", 256)
        monkeypatch.setattr(threads, "_BAND_PIXELS", 20_000)

    return start


@pytest.mark.parametrize("shape", [(90, 700), (801, 333)])
@pytest.mark.parametrize("sharp", [False, True])
def test_resizing(in_pieces, shape, sharp):
    image = stripes(30, (400, 320))
    whole = filters.resize(image, shape, sharp)
    in_pieces()
    np.testing.assert_allclose(filters.resize(image, shape, sharp), whole, atol=1e-4)


@pytest.mark.slow
def test_a_field_with_its_mask_and_its_points(in_pieces, samples, default_model):
    image = filters.resize(np.hstack([samples[0].image, samples[1].image]), (800, 1280))
    whole = default_model.predict(image)
    points = lsp.singular_points(whole)
    in_pieces()
    assert lsp.singular_points(whole) == points
    tiled = default_model.predict(image)
    assert np.mean(tiled.mask != whole.mask) < 1e-3
    assert rmsd(tiled.angle, whole.angle, whole.mask & tiled.mask) < 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "name"), [(lsp.Segmenter, "textures"), (lsp.ImageRegressor, "noise")]
)
def test_a_model_of_any_images(in_pieces, kind, name):
    task = "segment" if kind is lsp.Segmenter else "regress"
    examples = lsp.read_examples(f"example:{name}", task=task).values()
    image, label = next(example for example in examples if example.known.any())
    image, label = (np.tile(values, (2, 3, 1)[: values.ndim]) for values in (image, label))
    model = kind(stride=3, n_centers=100).fit([image], [label])
    whole, score = model.decode(image), model.score([image], [label])
    in_pieces()
    tiled = model.decode(image)
    assert np.mean(np.abs(tiled.value - whole.value) > 1e-3) < 1e-4
    np.testing.assert_allclose(tiled.confidence, whole.confidence, atol=2e-3)
    assert model.fit([image], [label]).score([image], [label]) == pytest.approx(score, abs=0.01)


def test_the_overlay_of_a_photo_looks_the_same_from_its_palette(monkeypatch):
    image = stripes(30, (60, 1200))
    in_rgb = np.asarray(exports.overlay(image, image, image >= 0), int)
    monkeypatch.setattr(exports, "_LARGEST_IN_RGB", 0)
    from_palette = exports.overlay(image, image, image >= 0)
    assert from_palette.mode == "P"
    assert np.abs(np.asarray(from_palette.convert("RGB")) - in_rgb).max() <= 1


@pytest.mark.parametrize("read", [lsp.read_prints, lsp.read_examples])
def test_a_set_past_the_limit_is_refused_from_its_headers(read, tmp_path, monkeypatch):
    file = io.BytesIO()
    Image.new("1", (8000, 7500)).save(file, "PNG")
    (tmp_path / "set.zip").write_bytes(zip_bytes((f"{n}.png", file.getvalue()) for n in range(16)))
    (tmp_path / "more.png").write_bytes(file.getvalue())
    monkeypatch.setattr(images, "_decoded", None)
    with pytest.raises(lsp.InputError, match="over the limit of 1,000 megapixels"):
        read(tmp_path / "set.zip", tmp_path / "more.png")


def test_duplicates_do_not_count_towards_that_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(sets, "MAX_TOTAL_VALUES", 20_000)
    for name in ("a.zip", "b.zip"):
        (tmp_path / name).write_bytes(zip_bytes([("1.png", encode(stripes(30)))]))
    with pytest.warns(UserWarning, match="exact duplicates"):
        assert len(lsp.read_prints(tmp_path)) == 1
