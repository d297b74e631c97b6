"""A workspace that the app of 1df6945 saved opens whole. The numbers are what that app showed.

Its pages were driven through `tests/ui/pages.py`, with generated images:

- Orientation took a ZIP of two prints, two prints called `twin.png`, and `later.npy`, a label of
  3.0 with no image, whose units were answered as degrees. The first twin got a stroke, which the
  default model learned, and then paint and another stroke.
- Compare and Locality's experiment ran to their end on those four unlabelled prints.
- Images took `cells.png` with a palette mask, the 12-bit `deep.tif` with a label from the second
  box, `colour.png`, and `noisy.png` with a `.npy` target.
- Sequences took a file in Shift JIS, with its encoding.
"""

import io
import json
import zipfile

import pytest

from lsp.io.workspaces import read_workspace
from lsp.runs import live, sharing
from lsp.ui.orientation.controls import PIN
from tests.helpers import encode, stripes
from tests.release.released import RELEASED
from tests.ui.pages import (
    brush,
    change,
    charts,
    choose,
    metric,
    press,
    run,
    take_step,
    texts,
    upload,
    visit,
)

CONFIDENCES = {"left/1.png": 0.900, "right/2.png": 0.909, "twin.png": 0.829, "twin.png (2)": 0.915}


@pytest.fixture
def app(monkeypatch):
    """The opened workspace. No job of a live run can be done, or be had from another tab."""
    sharing.clear_all()
    monkeypatch.setattr(live, "run_alone", lambda *_: 1 / 0)
    app = visit("workspace")
    data = (RELEASED / "workspace.lspw").read_bytes()
    app.file_uploader[0].set_value(("class.lspw", data, "application/zip"))
    assert "is open" in texts(run(app).success)
    return app


def number(app, label):
    return float(metric(app, label).rstrip("%°"))


def confidence(app):
    return pytest.approx(number(app, "Confidence"), abs=0.003)


def progress(app):
    return app.get("progress")[-1].proto.text


def test_it_lists_all_that_it_holds(app):
    for phrase in (
        "4 uploaded prints",
        "1 label file",
        "1 corrected print",
        "7 files for Images",
        "1 list of sequence pairs",
        "2 experiments' results",
    ):
        assert phrase in texts(app.markdown)


def test_each_print_has_its_name_and_the_field_of_the_model_that_learned(app):
    visit("orientation", app)
    assert not app.toast
    assert app.selectbox(key="print").value == "twin.png"
    assert app.selectbox(key="print").options[:4] == list(CONFIDENCES)
    assert "learned from 1 stroke on 1 print" in texts(app.caption)
    for name, stored in CONFIDENCES.items():
        assert confidence(choose(app, "print", name)) == stored


def test_each_mark_can_be_undone_and_the_lesson_forgotten(app):
    change(visit("orientation", app), view="correct")
    for stored in (0.795, 0.806, 0.871):
        assert confidence(take_step(app, "undo")) == stored
    assert not brush(app)["steps"]["undo"]
    assert confidence(press(app, "Forget")) == 0.942


def test_a_label_waits_for_its_image_in_the_units_that_were_answered(app):
    assert "later.npy" in texts(visit("orientation", app).error)
    assert app.radio(key="label-units").value == "degrees"
    upload(app, {"later.png": encode(stripes(3))})
    assert not app.error
    assert number(app, "RMSD") < 1  # As radians, the label would be 11° off.


def test_the_comparison_on_unlabelled_uploads_is_finished(app):
    assert progress(visit("compare", app)) == "1 of 1 split"
    assert "against the default model's field" in texts(app.caption)
    table = app.dataframe[0].value.query("method != 'Constant'")
    assert dict(zip(table["method"], table["sin²"], strict=True)) == pytest.approx(
        {
            "Local-Δ": 0.068763,
            "Local-LS": 0.194783,
            "Δ-Global": 0.461634,
            "KRLS": 0.510430,
            "Sobel": 0.003700,
        },
        abs=1e-6,
    )


def test_the_experiment_of_locality_is_finished(app):
    assert progress(visit("locality", app)) == "6 of 6 repeats"
    assert [trace["name"] for trace in json.loads(charts(app)[0])["data"]][:4] == [
        "n = 2, side by side: slope −0.30",
        "n = 2, scattered: slope −0.09",
        "n = 1, side by side: slope −0.33",
        "n = 1, scattered: slope −0.25",
    ]


def test_the_images_have_their_classes(app):
    """The fit is not stored, so it may differ a little from the release's."""
    shown = visit("images", app).selectbox(key="shown-image")
    assert shown.options == ["cells.png", "deep.tif", "colour.png", "noisy.png"]
    assert shown.value == "deep.tif"
    for name, fit, red in (("deep.tif", 98.0, 51.4), ("cells.png", 98.1, 49.5)):
        assert number(choose(app, "shown-image", name), "Fit to labels") == pytest.approx(
            fit, abs=2
        )
        legend = " ".join(piece.proto.body for piece in app.get("html"))
        share = legend.partition("#ff0000: ")[2].partition("%")[0]
        assert float(share) == pytest.approx(red, abs=2)
    for name in ("colour.png", "noisy.png"):
        assert charts(choose(app, "shown-image", name))
        assert "no labels to score against" in texts(app.caption)


def test_the_target_keeps_its_numbers(app):
    assert "noisy.npy" in texts(visit("images", app).error)  # It is no image of classes.
    choose(change(app, image_task="regress"), "shown-image", "noisy.png")
    assert not app.error
    # The target is -1 + 2.5 × the class, and the other labels pull the fit towards [0, 1].
    assert number(app, "RMS error") == pytest.approx(1.45, abs=0.4)


def test_the_pairs_are_read_in_their_encoding(app):
    visit("sequences", app)
    assert not app.error
    assert texts(app.sidebar.text) == "pairs.csv"
    assert app.text_input(key="pairs-encoding").value == "shift_jis"
    assert app.dataframe[0].value.to_numpy().tolist()[0] == [2, "表b表b", "xyxy"]
    assert metric(app, "Right test letters") == "100.0%"


def test_a_pin_keeps_the_defaults_of_its_time_and_gradient_becomes_ridges():
    changed = io.BytesIO()
    with zipfile.ZipFile(RELEASED / "workspace.lspw") as old, zipfile.ZipFile(changed, "w") as new:
        first, *others = old.namelist()
        record = json.loads(old.read(first))
        pin = "lam:0.001,features:gradient,borrow:true,smooth:true"
        record["contents"]["settings"] |= {"features": "gradient", "pinned": pin}
        new.writestr(first, json.dumps(record))
        for name in others:
            new.writestr(name, old.read(name))
    addresses = read_workspace(changed.getvalue(), admit=lambda _: None).addresses
    assert addresses["orientation"]["features"] == "ridges"
    assert addresses["compare"]["features"] == "gradient"
    assert set(PIN.parse(addresses["orientation"]["pinned"]).split(",")) == {
        *("patch_size:20", "stride:5", "lam:0.001", "bandwidth:0.8", "features:ridges", "m:10000"),
        *("centres:500", "weighting:uniform", "smooth:true", "hold_out:false"),
    }
