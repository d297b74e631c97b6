"""The library's table, its messages and the export of a whole set."""

import gc
import io
import weakref
import zipfile
from pathlib import Path

import numpy as np
import pytest

import lsp
from lsp.io import sets
from lsp.io.archives import zip_bytes
from lsp.ui.prints.table import BOX, GRID
from tests.helpers import encode, npy, read_csv, stripes
from tests.ui.pages import (
    change,
    choose,
    download,
    metric,
    press,
    remove,
    run,
    tab,
    texts,
    upload,
    uploads,
    visit,
)


@pytest.fixture
def files(samples):
    whorl, loop = samples[0], samples[1]
    return {
        "whorl.png": encode(whorl.image),
        "whorl.npy": npy(whorl.given),
        "worn.png": encode(lsp.damage_print(loop.image, noise=0.6, blotches=0.6)),
        "blank.png": encode(np.ones((90, 90))),
        "tiny.png": encode(stripes(0, (8, 8))),
    }


def table(app):
    while change(app, **{BOX: True}).get("progress"):  # A browser's timer asks for these runs.
        assert app.get("progress")[0].proto.text.startswith("Predicted")
    grid = next(grid for grid in app.dataframe if grid.key == GRID)
    rows = grid.value.set_index("name")
    return rows.assign(readable=rows["readable"] / 100)


def test_the_table_has_the_numbers_of_the_page_and_of_the_command(lsp_command, files):
    app = upload(visit("orientation"), files, keep=True)
    assert app.session_state[BOX]
    rows = table(app)
    assert list(rows.index) == ["whorl.png", "worn.png", "blank.png", "tiny.png"]
    whorl, worn = rows.loc["whorl.png"], rows.loc["worn.png"]
    assert (whorl["cores"], whorl["deltas"], whorl["label"]) == (2, 2, "file")
    assert metric(app, "RMSD") == f"{whorl['rmsd']:.2f}°"
    assert worn["label"] == "none"
    assert np.isnan(worn["rmsd"])
    assert worn["confidence"] < whorl["confidence"]
    assert "No print" in rows.loc["blank.png", "note"]
    assert "smaller than a patch" in rows.loc["tiny.png", "note"]

    lsp_command("lsp predict . --out fields --masks finder --format gt")
    written = read_csv("fields/scores.csv")
    for row in written[1:]:
        for column in ("confidence", "readable", "period", "cores", "deltas"):
            assert float(row[column]) == pytest.approx(rows.loc[row["name"], column], rel=1e-5)
    assert (written[1]["source"], written[1]["files"]) == ("./whorl.png", "whorl.gt")
    assert table(change(app, lam=1.0)).loc["whorl.png", "rmsd"] > whorl["rmsd"]


def test_with_hold_out_each_row_and_the_zip_have_what_its_print_shows(tmp_path):
    app = visit("orientation", hold_out="true", m=500, centres=25)
    rows = table(app)
    change(app, export=True).session_state["export"] = True
    packed = download(press(app, "Make the ZIP"), "fields.zip")
    zipfile.ZipFile(io.BytesIO(packed)).extract("scores.csv", tmp_path)
    for row in read_csv(tmp_path / "scores.csv"):
        shown = metric(choose(app, "print", row["name"]), "RMSD")
        assert shown == f"{rows.loc[row['name'], 'rmsd']:.2f}°" == f"{float(row['rmsd']):.2f}°"


def test_ticked_prints_go_with_their_labels_and_the_table_stays(files):
    app = upload(visit("orientation"), files)
    pixels = weakref.ref(uploads(app)["whorl.png"].image)
    change(app, **{GRID: {"selection": {"rows": [0, 3]}}, BOX: True})
    app.session_state[GRID] = {"selection": {"rows": [0, 3]}}
    app.session_state[BOX] = True
    remove(app, "remove-ticked")
    assert list(table(app).index) == ["worn.png", "blank.png"]
    assert "Remove 0 prints" in texts(app.markdown)
    assert not app.error
    gc.collect()
    assert pixels() is None


def test_the_same_zip_twice_adds_nothing_and_says_so(files):
    packed = zip_bytes(files.items())
    app = upload(upload(visit("orientation"), {"set.zip": packed}), {"set (1).zip": packed})
    own = tab(app).objects["library"].files
    assert (len(own.images), len(own.labels)) == (4, 1)
    assert "exact duplicates: blank.png, tiny.png, whorl.png and 1 more" in texts(app.info)
    assert not app.error
    assert "duplicates" not in texts(press(app, "Dismiss").info)


def test_a_label_without_its_image_can_be_dismissed_and_still_finds_it(files):
    app = upload(visit("orientation"), {"whorl.npy": files["whorl.npy"]})
    assert "No image has" in texts(app.error)
    assert not press(app, "Dismiss").error
    upload(app, {"whorl.png": files["whorl.png"]})
    assert uploads(app)["whorl.png"].label_source == "file"


def test_an_upload_that_is_too_large_adds_nothing(monkeypatch, files):
    monkeypatch.setattr(sets, "MAX_IMAGES", 3)
    app = upload(upload(visit("orientation"), {"a.png": encode(stripes(5))}), files)
    assert "Nothing was added. The set is over the limit of 3 images" in texts(app.error)
    assert list(uploads(app)) == ["a.png"]


@pytest.mark.parametrize(("page", "key"), [("compare", "prints"), ("locality", "images")])
def test_labels_that_follow_their_images_leave_no_page_on_the_samples(samples, page, key):
    images = {f"{i}.png": encode(samples[i].image) for i in range(3)}
    app = upload(upload(visit("orientation"), images), {"0.npy": npy(samples[0].given)})
    assert visit(page, app).query_params[key] == "uploads"
    assert "not your uploads" in texts(change(app, **{key: "samples"}).info)


def test_the_zip_is_made_on_request_and_is_not_taken_for_prints(tmp_path, files):
    app = change(upload(visit("orientation"), files), export=True)
    app.session_state["export"] = True
    app.session_state["zip-formats"] = ["npz", "gt", "png", "points", "enhanced"]
    packed = download(press(app, "Make the ZIP"), "fields.zip")
    archive = zipfile.ZipFile(io.BytesIO(packed))
    archive.extractall(tmp_path)
    assert [row["kind"] for row in read_csv(tmp_path / "whorl-points.csv")].count("core") == 2
    assert read_csv(tmp_path / "blank-points.csv") == []
    for row in read_csv(tmp_path / "scores.csv"):
        assert all(Path(tmp_path, name).is_file() for name in row["files"].split("|"))
    own = tab(upload(run(app), {"fields.zip": packed})).objects["library"].files
    assert (len(own.images), list(own.labels)) == (4, ["whorl.npy"])
    assert "Passed over as results" in texts(app.info)
