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
    page.get_by_test_id("stButtonGroup").get_by_text("2", exact=False).click()
    click_at(settle(page), 90, 45)
    page.get_by_text("Fit to labels").wait_for()
    assert metrics(settle(page))[0] == "100.0%"

    page.get_by_text("Export", exact=True).click()
    with zipfile.ZipFile(io.BytesIO(downloaded(settle(page), "All 1 (ZIP)"))) as results:
        classes = np.asarray(Image.open(results.open("halves-classes.png")))
    assert np.mean(classes == 1 + (np.arange(120) >= 60)) > 0.95
    model = lsp.Segmenter.load(downloaded(page, "Model"))
    np.testing.assert_array_equal(model.predict(in_bytes(image)), classes)
