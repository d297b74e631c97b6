import gc
import io
import weakref
import zipfile

import numpy as np
import pytest

import lsp
from lsp.core import estimator
from lsp.io.archives import zip_bytes
from lsp.ui.orientation import controls, exports
from tests.helpers import encode, iou, npy, rmsd, saved, stripes
from tests.io.test_images import FILES
from tests.ui.pages import change, charts, metric, press, run, texts, upload, visit


def scene(app):
    return list(app.session_state["_shelves"]["Predicting"].values())[-1]


@pytest.fixture
def png(samples):
    return encode(samples[2].image[20:, 10:])


def test_every_view_draws_under_either_loss():
    app = visit("orientation", grid="true")
    for loss in ("angular", "squared"):
        for view in set(controls.VIEW.options) - {"tune"}:
            assert charts(change(app, view=view, loss=loss))
            assert not app.error


def test_lambda_and_stride_cost_no_refit(monkeypatch):
    app = visit("orientation")
    before = metric(app, "RMSD")
    monkeypatch.setattr(estimator, "solve_nystrom", None)
    assert metric(change(app, lam=1e-2, stride=10), "RMSD") != before
    assert app.metric[1].delta.startswith("+")
    assert app.query_params == {"stride": "10", "lam": "0.01"}


def test_one_upload_alone_trains_and_says_so(png):
    app = change(upload(visit("orientation"), {"a.png": png}), train_on="uploads")
    assert [item.name for item in scene(app).training.listed] == ["a.png"]
    assert "also trained on" in texts(app.info)
    assert "Sobel's field" in texts(app.caption)
    assert "also trained on" not in texts(change(app, train_on="samples").info)


def test_holding_out_the_shown_print():
    app = visit("orientation", hold_out="true")
    assert len(scene(app).training.listed) == 9
    assert not app.info


def test_senseless_settings_are_explained():
    app = visit("orientation", patch_size=8, stride=20, m=100, centres=1000, bandwidth=0.01)
    assert "so 8 is used" in texts(app.caption)
    assert "capped" in texts(app.warning)
    assert "bandwidth of 0.01" in texts(app.warning)


def test_a_bad_link_falls_back_to_the_defaults():
    app = visit("orientation", lam=-1, patch_size="x", features="<b>", stride=4)
    assert app.query_params == {"stride": "4"}
    assert len(app.toast) == 3


def test_best_is_the_default_model(default_model, samples):
    app = visit("orientation")
    app.segmented_control(key="preset").set_value("Best")
    field = scene(run(app)).prediction.field
    np.testing.assert_array_equal(field.angle, default_model.predict(samples[0].image).angle)


def test_bad_files_are_named_and_the_rest_is_kept(png):
    tiny = encode(stripes(0, (9, 9)))
    app = upload(
        visit("orientation", lam=0.001), {"tiny.png": tiny, "[x](y).png": b"?", "a.png": png}
    )
    assert "[x](y).png: The file is not an image" in texts(app.error)
    assert r"\[x\]\(y\)" in "".join(error.value for error in app.error)
    assert "smaller than a patch" in texts(app.error)
    app.selectbox(key="print").set_value("a.png")
    assert "Left out" in texts(change(app, train_on="uploads").warning)
    assert scene(app).model.lam == 0.001


def test_a_blank_upload_shows_messages_and_no_traceback():
    app = upload(visit("orientation"), {"blank.png": encode(np.ones((90, 90)))})
    for view in controls.VIEW.options:
        assert "No ridges" in texts(change(app, view=view).warning)
    assert "blank" in texts(change(app, train_on="uploads").error)
    for page in ("locality", "compare", "start"):
        visit(page, app)


def test_every_kind_of_file_gives_the_same_field_on_the_page(samples):
    app = visit(
        "orientation",
        sample="right-loop",
        patch_size=16,
        stride=8,
        bandwidth=1.5,
        features="gradient",
        m=150000,
        centres=1000,
        weighting="hann",
        borrow="true",
        train_on="generated",
    )
    clean = scene(app).prediction.field
    upload(app, {kind: make(samples[1].image) for kind, make in FILES.items()})
    for kind in FILES:
        app.selectbox(key="print").set_value(kind)
        found = scene(run(app)).prediction
        assert found.item.name == kind
        assert rmsd(found.field.angle, clean.angle, clean.mask & found.field.mask) < 3
        assert iou(found.field.mask, clean.mask) > 0.95


def test_uploads_last_across_pages_and_are_freed_on_removal(png):
    app = change(upload(visit("orientation"), {"a.png": png}), train_on="uploads", view="explain")
    pixels = weakref.ref(scene(app).prediction.image)
    assert "Stationary estimate" in texts(visit("locality", app).caption)
    assert scene(visit("orientation", app)).prediction.item.name == "a.png"
    assert "a.png" not in visit("orientation").selectbox(key="print").options
    change(app, library=True).button(key="remove a.png").click()
    change(app, library=True)
    gc.collect()
    assert pixels() is None


def test_an_ambiguous_label_asks_for_its_unit():
    files = {"a.png": encode(stripes(3)), "a.npy": npy(np.full((128, 128), 3.0))}
    app = upload(visit("orientation"), files)
    assert "radians or degrees" in texts(app.error)
    app.radio(key="label-units").set_value("degrees")
    assert "your label file" in texts(run(app).caption)
    assert scene(app).prediction.item.label[0, 0] == pytest.approx(np.radians(3))


def test_history_goes_back():
    app = change(change(visit("orientation"), patch_size=12), lam=0.1, history=True)
    next(b for b in app.button if b.label == "Go back to it").click()
    assert (scene(change(app, history=True)).model.patch_size, scene(app).model.lam) == (12, 1e-6)


def test_tuning_one_image_is_refused_and_sweeps_run(png):
    app = visit("orientation", view="tune", m=1000, centres=50)
    assert len(charts(press(app, "Sweep the stride"))) == 1
    change(upload(app, {"a.png": png}), train_on="uploads")
    assert "at least two" in texts(press(app, "Auto-tune").error)


def test_a_saved_model_predicts_on_the_page(small_model, samples):
    app = visit("orientation", train_on="saved")
    assert "Add a model file" in texts(app.error)
    app.file_uploader(key="model-file").set_value(("m.npz", saved(small_model), "application/zip"))
    field = scene(run(app)).prediction.field
    np.testing.assert_array_equal(field.angle, small_model.predict(samples[0].image).angle)


def test_the_zip_holds_every_upload(png):
    members = [("a/1.png", png), ("b/1.png", png), ("tiny.png", encode(stripes(0, (9, 9))))]
    app = upload(visit("orientation"), {"set.zip": zip_bytes(members)})
    prints = app.session_state["_library"].uploads.values()
    archive = zipfile.ZipFile(io.BytesIO(zip_bytes(exports.every_field(scene(app), prints))))
    assert {"1.npz", "1-2.gt", "1-2-overlay.png", "1.csv", "README.txt"} < set(archive.namelist())
    assert b"smaller than a patch" in archive.read("scores.csv")
    angle = np.load(io.BytesIO(archive.read("1.npz")))["angle"]
    np.testing.assert_array_equal(angle, scene(app).model.predict(lsp.read_image(png)).angle)
