"""Models that 1df6945 saved predict as they did there, whatever the depth of the pixels.

That release fitted them to generated images, with few centres, and wrote the predictions beside
them. A 12-bit image holds 0 to 4087 in a uint16 TIFF. The release read it as a share of 4095 in
`read_image`, and as a share of 65535 in `read_examples`, in the commands and as a uint16 array.
Each image model is named after the reader through which it was fitted, on the folder `first`.
"""

import shutil

import numpy as np
import pytest
import tifffile
from PIL import Image

import lsp
from tests.helpers import read_csv, saved
from tests.release.released import RELEASED, assert_same_field, succeed

ORIENTATION, TWELVE_BIT = RELEASED / "orientation", RELEASED / "twelve-bit"
KINDS = {"segment": lsp.Segmenter, "regress": lsp.ImageRegressor}
READERS = ["read_examples", "read_image"]

pytestmark = pytest.mark.filterwarnings("ignore:The model has almost no confidence")


def copies(kind, path):
    """The model as it is loaded, solved again for its own λ, and saved again."""
    loaded = kind.load(path)
    return loaded, loaded.with_lam(loaded.lam), kind.load(saved(loaded))


@pytest.mark.parametrize("file", ["print.png", "print-12-bit.tif"])
@pytest.mark.parametrize(("foreground", "period"), [("gradient", None), ("finder", 9)])
def test_an_orientation_model_gives_its_field_and_mask(foreground, period, file):
    stored = np.load(ORIENTATION / "predictions.npz")
    angle, mask, confidence, scale = (
        stored[f"{foreground} {file} {part}"] for part in ("angle", "mask", "confidence", "scale")
    )
    for model in copies(lsp.OrientationModel, ORIENTATION / f"{foreground}.npz"):
        assert (model.foreground, model.period) == (foreground, period)
        field = model.predict(lsp.read_image(ORIENTATION / file))
        assert_same_field(field, angle, mask, step=6)
        assert np.abs(field.confidence[::6, ::6] - confidence).mean() < 1e-3
        assert field.scale == pytest.approx(scale, rel=1e-3)


def second_image(task, reader, way):
    folder = TWELVE_BIT / task / "second"
    if way != "reader":
        raw = tifffile.imread(folder / "cells.tif")
        return raw if way == "uint16" else raw / 4095 * 255
    if reader == "read_image":
        return lsp.read_image(folder / "cells.tif")
    ((image, _),) = lsp.read_examples(folder, task=task).values()
    return image


def assert_same_classes(found, stored):
    assert found.shape == stored.shape
    assert np.mean(found != stored) < 0.005


def assert_same_numbers(found, stored):
    np.testing.assert_allclose(found, stored, atol=1e-3 * np.abs(stored).max())


@pytest.mark.parametrize("way", ["reader", "uint16", "floats"])
@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("task", KINDS)
def test_a_model_of_12_bit_images_predicts_the_same(task, reader, way):
    stored = np.load(TWELVE_BIT / "predictions.npz")
    value, confidence = (stored[f"{task} {reader} {way} {x}"] for x in ("value", "confidence"))
    for model in copies(KINDS[task], TWELVE_BIT / task / f"{reader}.npz"):
        result = model.decode(second_image(task, reader, way))
        if task == "segment":
            assert_same_classes(result.value, value)
        else:
            assert_same_numbers(result.value[::2, ::2], value)
        np.testing.assert_allclose(result.confidence[::4, ::4], confidence, atol=5e-3)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("task", KINDS)
def test_a_command_gives_the_same_results_with_it(lsp_command, tmp_path, task, reader):
    shutil.copytree(TWELVE_BIT / task, tmp_path, dirs_exist_ok=True)
    succeed(lsp_command, f"lsp {task} second --model {reader}.npz --out now")
    folders = tmp_path / "now", tmp_path / f"{reader}-results"
    if task == "segment":
        assert_same_classes(*(np.array(Image.open(at / "cells-classes.png")) for at in folders))
    else:
        assert_same_numbers(*(np.load(at / "cells-prediction.npy") for at in folders))
    (found,), (stored,) = (read_csv(at / "scores.csv") for at in folders)
    for column in ("name", "labelled_pixels", "trained_on"):
        assert found[column] == stored[column]
    for column in ("confidence", "accuracy" if task == "segment" else "rmse"):
        assert float(found[column]) == pytest.approx(float(stored[column]), rel=0.01)
