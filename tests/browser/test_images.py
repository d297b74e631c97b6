import io
import zipfile

import numpy as np
import pytest
from PIL import Image

import lsp
from tests.browser.driver import click_at, drag, metrics, settle
from tests.imaging.scenes import encoded, in_bytes

pytestmark = pytest.mark.browser


def downloaded(page, label):
    with page.expect_download() as arrival:
        page.get_by_role("button", name=label).click()
    return arrival.value.path().read_bytes()


def test_uploading_painting_and_exporting(visit, tmp_path):
    image = np.random.default_rng(0).normal(0.3, 0.03, (90, 120))
    image[:, 60:] += 0.4
    (tmp_path / "halves.png").write_bytes(encoded(in_bytes(image)))
    page = visit("images")
    page.set_input_files("input[type=file]", tmp_path / "halves.png")
    page.get_by_text("Paint at least two classes").wait_for()
    drag(settle(page), [(10, 20), (50, 70)])
    page.get_by_role("radio", name="2", exact=True).click()
    click_at(settle(page), 90, 45)
    page.get_by_text("Fit to labels").wait_for()
    assert metrics(settle(page))[0] == "100.0%"

    page.get_by_text("Export", exact=True).click()
    with zipfile.ZipFile(io.BytesIO(downloaded(settle(page), "All 1 (ZIP)"))) as results:
        classes = np.asarray(Image.open(results.open("halves-classes.png")))
    assert np.mean(classes == 1 + (np.arange(120) >= 60)) > 0.95
    model = lsp.Segmenter.load(downloaded(page, "Model"))
    np.testing.assert_array_equal(model.predict(in_bytes(image)), classes)


def test_strokes_and_steps_made_while_the_model_learns_keep_their_class_and_order(visit):
    page = visit("images?segment_n_centers=1000")
    for pen, y in (("grass", 30), ("gravel", 60), ("4", 90), ("brick", 120)):
        page.get_by_role("radio", name=pen, exact=True).click()
        click_at(page, 128, y)
    for step in ("Undo", "Undo", "Redo"):
        page.get_by_role("button", name=step).click()
    settle(page).get_by_text("Export", exact=True).click()
    with zipfile.ZipFile(io.BytesIO(downloaded(settle(page), "Labels (ZIP)"))) as labels:
        painted = np.load(labels.open(labels.namelist()[0]))
    assert painted[[30, 60, 90, 120], 128].tolist() == [2, 3, 4, 0]
