"""A workspace brings back all of a tab's work, and a bad file changes nothing."""

import gc
import io
import json
import weakref
import zipfile

import numpy as np
import pytest

import lsp
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import corrections_bytes
from lsp.io.archives import zip_bytes
from lsp.io.labels import gt_bytes
from lsp.io.workspaces import VERSION
from lsp.runs import live, sharing
from tests.helpers import FIXTURES, encode, npy, stripes
from tests.ui.pages import (
    change,
    charts,
    download,
    draw,
    finish,
    metric,
    press,
    print_result,
    run,
    tab,
    take_step,
    texts,
    upload,
    visit,
)

RECORD = "lsp-workspace.json"
SIMULATION = {"dim": 20, "n": 20, "most": 5, "runs": 5}
COMPARE = {"prints": "samples", "splits": 1, "folds": 2, "patches": 300, "rank": 25, "stride": 10}


def prints():
    whole = np.ones((128, 128))
    first = encode(stripes(30))
    marks = lsp.Corrections().with_stroke([(20, 60), (100, 60)])
    marks = marks.with_paint([(10, 10)], radius=8, inside=False)
    marks = marks.with_box(left=0, top=0, right=120, bottom=100)
    return {
        "<b>ü.png": encode(stripes(60)),
        "<b>ü.npy": npy(np.radians(60 * whole)),
        "grid.png": encode(stripes(120)),
        "grid.gt": gt_bytes(np.radians(120 * whole), whole, whole > 0),
        "marked.png": first,
        "marked.json": corrections_bytes(Print("marked.png", lsp.read_image(first)), marks),
    }


def prepared_tab():
    """A tab with some work on every page. The fixture of version 1 was saved from it."""
    model = io.BytesIO()
    settings = {"patch_size": 10, "n_samples": 300, "n_centers": 25, "lam": 5e-6}
    lsp.OrientationModel(**settings).fit([stripes(angle) for angle in (0, 60, 120)]).save(model)
    app = upload(visit("orientation", train_on="saved"), prints())
    app.file_uploader[0].set_value(("mine.npz", model.getvalue(), "application/zip"))
    run(app)
    finish(press(finish(visit("simulation", app, **SIMULATION)), "Step"))
    visit("compare", app, **COMPARE)
    finish(change(app, **COMPARE))
    press(visit("locality", app, images="noise", stride=10), "Pin this curve")
    press(change(app, images="field"), "Pin this curve")
    visit("sequences", app, pairs="own").text_area(key="pasted").set_value("abab;xyxy\nba;yx\na;x")
    run(app)
    upload(visit("images", app), {"tiles.png": encode(np.hstack([stripes(0), stripes(90)]))})
    for label, x in ((1, 60), (2, 190)):
        draw(app, label, [(x, 20), (x, 100)], width=9)
    return app


def saved(app):
    return download(visit("workspace", app), "workspace.lspw")


def opened(data):
    app = visit("workspace")
    app.file_uploader[0].set_value(("class.lspw", data, "application/zip"))
    return run(app)


def pictures(app):
    pages = ("orientation", "simulation", "compare", "locality", "sequences", "images")
    return {page: charts(visit(page, app)) for page in pages}


@pytest.fixture
def no_jobs(monkeypatch):
    """From the call on, no job of a live run can be done or be had from another tab."""

    def forbid():
        sharing.clear_all()
        monkeypatch.setattr(live, "run_alone", lambda *_: 1 / 0)

    return forbid


def test_every_page_is_as_it_was_saved(no_jobs):
    app = prepared_tab()
    before = pictures(app)
    data = saved(app)
    no_jobs()
    other = opened(data)
    assert "is open" in texts(other.success)
    assert all(before.values())
    assert pictures(other) == before
    assert not other.toast


def test_the_fixture_of_version_1_opens_whole(no_jobs):
    no_jobs()
    app = opened((FIXTURES / "workspace-v1.lspw").read_bytes())
    assert "3 uploaded prints\n- 2 label files\n- 1 corrected print\n" in texts(app.markdown)
    uploads = tab(app).objects["library"].files.prints()[0]
    assert np.array_equal(uploads["<b>ü.png"].image, lsp.read_image(prints()["<b>ü.png"]))
    assert np.nanmedian(np.degrees(uploads["grid.png"].given)) == pytest.approx(120, abs=1)

    visit("orientation", app)
    assert "mine.npz" in texts(app.caption)
    assert print_result(app).model.lam == 5e-6
    assert app.selectbox(key="print").value == "<b>ü.png"
    assert "marked.png (box 1)" in app.selectbox(key="print").options
    assert float(metric(app, "RMSD").rstrip("°")) < 5
    for page, done in (("simulation", "3 of 5 runs"), ("compare", "1 of 1 split")):
        assert visit(page, app).get("progress")[-1].proto.text.startswith(done)
    assert "pin 2: γ" in " ".join(charts(visit("locality", app)))
    assert visit("sequences", app).text_area(key="pasted").value.startswith("abab;xyxy")
    assert visit("images", app).selectbox(key="image_set").value == "uploads"
    assert list(tab(app).objects["images"].files.images) == ["tiles.png"]
    assert "Fit to labels" in [tile.label for tile in app.metric]
    assert "Paint at least two classes" in texts(take_step(app, "undo").info)


def rewritten(edit):
    """The fixture, with `edit` done to its record."""
    archive = zipfile.ZipFile(FIXTURES / "workspace-v1.lspw")
    members = {name: archive.read(name) for name in archive.namelist()}
    record = json.loads(members[RECORD])
    edit(record, members)
    return zip_bytes((members | {RECORD: json.dumps(record).encode()}).items())


def flipped():
    data = bytearray((FIXTURES / "workspace-v1.lspw").read_bytes())
    data[len(data) // 2] ^= 0xFF
    return bytes(data)


def pickled():
    file = io.BytesIO()
    np.save(file, np.array([{}]), allow_pickle=True)
    return file.getvalue()


BAD = {
    "cut short": (lambda: (FIXTURES / "workspace-v1.lspw").read_bytes()[:-99], "damaged"),
    "one byte": (flipped, "damaged"),
    "an image": (lambda: encode(stripes(0)), "not a workspace"),
    "another ZIP": (lambda: zip_bytes([("a.png", b"")]), "not a workspace"),
    "newer": (lambda: rewritten(lambda r, _: r.update(version=VERSION + 1)), "newer version"),
    "no runs": (lambda: rewritten(lambda r, _: r["contents"].pop("runs")), "damaged"),
    "no image": (
        lambda: rewritten(lambda r, _: r["contents"]["prints"]["images"].popitem()),
        "damaged",
    ),
    "pickle": (lambda: rewritten(lambda _, files: files.update({"data/0": pickled()})), "pickle"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_file_is_named_and_changes_nothing(kind):
    make, cause = BAD[kind]
    app = upload(visit("orientation", m=300, centres=25), {"mine.png": encode(stripes(30))})
    visit("workspace", app).file_uploader[0].set_value(("bad.lspw", make(), "application/zip"))
    assert not run(app).error  # It waits to be told to replace the work.
    assert cause in texts(press(app, "Replace").error)
    assert list(tab(app).objects["library"].files.images) == ["mine.png"]
    assert visit("orientation", app).query_params["m"] == "300"


def test_forgetting_frees_the_images_at_once():
    app = upload(visit("orientation", m=300, centres=25), {"mine.png": encode(stripes(30))})
    image = weakref.ref(tab(app).objects["library"].files.images["mine.png"].values)
    press(visit("workspace", app), "Forget my data")
    gc.collect()
    assert image() is None
    assert "nothing but its settings" in texts(app.markdown)
    assert visit("orientation", app).selectbox(key="print").value == "sample:whorl"
    assert not app.query_params


def test_a_workspace_among_the_prints_is_named_for_what_it_is():
    app = upload(visit("orientation"), {"a.lspw": (FIXTURES / "workspace-v1.lspw").read_bytes()})
    assert "Workspace page" in texts(app.error)
