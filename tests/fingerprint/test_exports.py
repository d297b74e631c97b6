import csv
import io

import numpy as np
import pytest
from PIL import Image

from lsp.fingerprint.exports import CONVENTION, export_field
from lsp.fingerprint.predictions import file_names
from lsp.fingerprint.prints import Print
from lsp.io.files import output_stem
from lsp.io.tables import columns_to_rows, csv_bytes, numbers_csv_bytes, read_rows


def test_each_export_holds_the_field_and_its_convention(small_model, samples):
    image = samples[0].image
    field = small_model.predict(image)
    with np.load(io.BytesIO(export_field(field, image, "npz"))) as file:
        np.testing.assert_array_equal(file["angle"], field.angle)
        assert file["convention"] == CONVENTION
    row = list(csv.DictReader(export_field(field, image, "csv").decode().splitlines()))[4040]
    angle = field.angle[int(row["y_down"]), int(row["x"])]
    assert float(row["angle_radians_ccw_from_x_axis"]) == pytest.approx(angle)
    assert angle > 0
    picture = Image.open(io.BytesIO(export_field(field, image, "png")))
    assert picture.info["Description"] == CONVENTION


def test_names_are_never_formulas():
    data = csv_bytes([{"name": "=1+1", "x": -1.5}, {"name": " @SUM(A1)", "x": 2}])
    assert data.decode().splitlines()[1:] == ["'=1+1,-1.5", "' @SUM(A1),2"]
    assert [row["name"] for row in read_rows(data)] == ["=1+1", " @SUM(A1)"]


def test_the_quick_csv_of_numbers_is_the_plain_one():
    values = np.random.default_rng(0).normal(size=(3, 4)).astype(np.float32) ** 15
    values[0, 0] = np.nan
    columns = {"x": np.arange(12).reshape(3, 4) * 9999, "value": values}
    assert numbers_csv_bytes(**columns) == csv_bytes(columns_to_rows(**columns))


def test_a_finger_or_a_box_names_its_files_and_a_page_keeps_its_number():
    names = ["a.an2 (left thumb)", "b.tif (page 1)", "b.tif (page 2)", "b.tif (2) (box 1)"]
    files = file_names([Print(name, np.ones((2, 2))) for name in names], ["gt"]).values()
    assert [own["gt"] for own in files] == ["a (left thumb).gt", "b.gt", "b-2.gt", "b (box 1).gt"]


def test_no_two_prints_share_a_file():
    prints = [Print(name, np.ones((2, 2))) for name in ("a.png", "A-points.png", "scores.png")]
    names = file_names(prints, ["csv", "points"])
    files = [file.casefold() for own in names.values() for file in own.values()]
    assert len({*files, "scores.csv"}) == 7


def test_output_names_stay_in_their_folder_and_apart():
    taken = set()
    names = ["../../a.png", "x\\A.tif", "/a.bmp", "..", "nul.png", "指 紋?.png"]
    stems = [output_stem(name, taken) for name in names]
    assert stems == ["a", "A-2", "a-3", "image", "nul_", "指 紋_"]
