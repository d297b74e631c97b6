import gc
import io
import weakref
import zipfile

import numpy as np
import pytest

import lsp
from lsp.core import estimator
from lsp.io.archives import zip_bytes
from lsp.io.tables import read_rows
from lsp.ui.orientation import controls, models
from tests.helpers import encode, iou, npy, rmsd, saved, stripes
from tests.io.test_images import FILES
from tests.ui.pages import (
    change,
    charts,
    choose,
    components,
    download,
    follow,
    metric,
    press,
    print_result,
    remove,
    run,
    slide,
    texts,
    upload,
    visit,
)


@pytest.fixture
def png(samples):
    return encode(samples[2].image[20:, 10:])


def test_every_view_draws_under_either_loss():
    app = visit("orientation", grid="true")
    for loss in ("angular", "squared"):
        for view in set(controls.VIEW.options) - {"tune", "learned"}:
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
    app = upload(visit("orientation", train_on="uploads"), {"a.png": png})
    assert [item.name for item in print_result(app).choice.prints] == ["a.png"]
    assert "also trained on" in texts(app.info)
    assert print_result(app).choice.prints[0].label_source == "default model"
    assert print_result(change(app, labels="sobel")).choice.prints[0].label_source == "Sobel"
    assert "no label to score" in texts(app.caption)
    assert "also trained on" not in texts(change(app, train_on="samples").info)


def test_holding_out_the_shown_print():
    app = visit("orientation", hold_out="true")
    assert len(print_result(app).choice.prints) == 9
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
    field = print_result(run(app)).prediction.field
    np.testing.assert_array_equal(field.angle, default_model.predict(samples[0].image).angle)


def test_bad_files_are_named_and_the_rest_is_kept(png):
    tiny = encode(stripes(0, (9, 9)))
    app = upload(
        visit("orientation", lam=0.001), {"tiny.png": tiny, "[x](y).png": b"?", "a.png": png}
    )
    assert "[x](y).png: The file is not an image" in texts(app.error)
    assert r"\[x\]\(y\)" in "".join(error.value for error in app.error)
    assert "smaller than a patch" in texts(app.error)
    choose(app, "print", "a.png")
    assert "Left out" in texts(change(app, train_on="uploads").warning)
    assert print_result(app).model.lam == 0.001


def test_a_blank_upload_shows_messages_and_no_traceback():
    app = upload(visit("orientation"), {"blank.png": encode(np.ones((90, 90)))})
    for view in controls.VIEW.options:
        assert "No print was found" in texts(change(app, view=view).warning)
        assert not any("nan°" in chart for chart in charts(app))
    assert "Left out because no print" in texts(change(app, train_on="uploads").warning)
    for page in ("locality", "compare", "start"):
        visit(page, app)


def test_every_kind_of_file_gives_the_same_field_on_the_page(samples):
    app = change(visit("orientation", sample="right-loop"), **controls.BEST)
    clean = print_result(app).prediction.field
    upload(app, {kind: make(samples[1].image) for kind, make in FILES.items()})
    for kind in FILES:
        app.selectbox(key="print").set_value(kind)
        found = print_result(run(app)).prediction
        assert found.item.name == kind
        assert rmsd(found.field.angle, clean.angle, clean.mask & found.field.mask) < 3
        assert iou(found.field.mask, clean.mask) > 0.95


def test_uploads_last_across_pages_and_are_freed_on_removal(png):
    app = upload(visit("orientation", train_on="uploads", view="explain"), {"a.png": png})
    pixels = weakref.ref(print_result(app).prediction.image)
    assert "Uploaded prints: 1." in texts(change(visit("locality", app), library=True).caption)
    assert print_result(visit("orientation", app)).prediction.item.name == "a.png"
    assert "a.png" not in visit("orientation").selectbox(key="print").options
    change(app, library=True)
    app.session_state["library"] = True
    remove(app, "Remove all uploads")
    gc.collect()
    assert pixels() is None


def test_an_ambiguous_label_asks_for_its_unit():
    files = {"a.png": encode(stripes(3)), "a.npy": npy(np.full((128, 128), 3.0))}
    app = upload(visit("orientation"), files)
    assert "radians or degrees" in texts(app.error)
    app.radio(key="label-units").set_value("degrees")
    assert "the label file" in texts(run(app).caption)
    assert print_result(app).prediction.item.given[0, 0] == pytest.approx(np.radians(3))


def test_the_arrow_shows_the_change_since_the_last_settled_setting():
    app = visit("orientation")
    assert not app.metric[1].delta
    first = print_result(app).prediction.score.rmsd
    slide(slide(app, "lam", 1.0, dragging=True), "lam", 0.1)
    assert app.metric[1].delta == f"{print_result(app).prediction.score.rmsd - first:+.2f}°"
    assert not change(app, sample="arch").metric[1].delta


def test_tuning_one_image_is_refused(png):
    app = visit("orientation", view="tune", m=1000, centres=50)
    change(upload(app, {"a.png": png}), train_on="uploads")
    assert "at least two" in texts(press(app, "Auto-tune").error)


def slider(app, label):
    return next(found for found in components(app, "slider") if found["label"] == label)


def load_model(app, name, data):
    box = next(box for box in app.file_uploader if box.label == "Saved model")
    box.set_value((name, data, "application/zip"))
    return run(app)


@pytest.fixture(scope="module")
def two_models(samples):
    return [
        lsp.OrientationModel(40, 36, 2.345678e-4, sigma, "raw", n_samples=500, n_centers=50).fit(
            samples[1].image
        )
        for sigma in (0.27, 0.5)
    ]


def test_a_saved_model_is_named_shown_and_used_until_removed(samples, two_models):
    model = two_models[0]
    app = visit("orientation", train_on="saved", patch_size=8)
    assert "Add a model file" in texts(app.info)
    assert not app.error
    load_model(app, "m.npz", saved(model))
    for _ in range(2):
        field = print_result(app).prediction.field
        np.testing.assert_array_equal(field.angle, model.predict(samples[0].image).angle)
        assert "m.npz" in texts(app.caption)
        assert (slider(app, "Bandwidth σ")["text"], slider(app, "Stride")["text"]) == ("0.27", "36")
        assert app.selectbox(key="features-fixed").value == "raw"
        visit("orientation", visit("sequences", app))
    assert not charts(remove(app, "Remove this model"))
    assert "bad.npz" in texts(load_model(app, "bad.npz", b"?").error)


@pytest.mark.parametrize("moved", [{}, {"lam": 0.1}, {"lam": 1e-6}])
def test_a_link_with_a_saved_model_keeps_its_lambda(two_models, moved):
    data = saved(two_models[0])
    app = change(load_model(visit("orientation", train_on="saved"), "m.npz", data), **moved)
    other = load_model(visit("orientation", **app.query_params), "renamed.npz", data)
    assert not other.toast
    assert print_result(other).model.lam == moved.get("lam", two_models[0].lam)
    assert charts(other) == charts(app)


def test_a_pinned_model_stays_itself_when_another_of_its_name_is_loaded(two_models):
    app = visit("orientation", train_on="saved", view="side-by-side")
    press(load_model(app, "m.npz", saved(two_models[0])), "Pin")
    pinned, first = metric(app, "RMSD"), app.query_params["model"]
    load_model(app, "m.npz", saved(two_models[1]))
    assert metric(app, "RMSD") != pinned
    assert f"RMSD {pinned}" in texts(app.caption)
    second = app.query_params["model"]
    remove(choose(app, "loaded-model", first), "Remove this model")
    assert "pinned model is not loaded" in texts(choose(app, "loaded-model", second).info)


def test_a_first_upload_gets_the_best_model_and_no_score_against_itself(png, default_model):
    app = upload(visit("orientation"), {"a.png": png})
    field = default_model.predict(lsp.read_image(png))
    np.testing.assert_array_equal(print_result(app).prediction.field.angle, field.angle)
    assert [item.label for item in app.metric] == ["Confidence", "Readable"]
    assert metric(app, "Confidence") == f"{field.confidence[field.mask].mean():.3f}"
    assert app.query_params["train_on"] == "generated"
    assert [item.label for item in change(app, lam=0.01).metric] == ["Confidence", "Readable"]
    assert "no label to score" in texts(app.caption)


def test_only_a_first_upload_with_untouched_settings_changes_them(png):
    assert not print_result(upload(visit("orientation", stride=6), {"a.png": png})).is_default
    app = upload(visit("orientation"), {"a.png": png})
    app.segmented_control(key="preset").set_value("Quick")
    assert not print_result(upload(run(app), {"b.png": png})).is_default


def test_the_whole_image_is_offered_when_there_is_no_print_and_no_other_changes(png):
    ramp = np.tile(np.linspace(0.5, 0.51, 90), (90, 1))
    app = upload(visit("orientation"), {"a ramp.png": encode(ramp), "b.png": png})
    assert print_result(press(app, "Use the whole image")).prediction.field.mask.all()
    assert "No print" not in texts(app.warning)
    assert print_result(choose(app, "print", "b.png")).prediction.field.mask.mean() < 0.9
    app.toggle(key="whole").set_value(True)
    assert print_result(run(app)).prediction.field.mask.all()


def test_auto_tune_scores_on_the_uploads(samples):
    item = samples[5]
    app = visit("orientation", m=1000, centres=50, view="tune")
    press(upload(app, {"a.png": encode(item.image), "a.npy": npy(item.given)}), "Auto-tune")
    assert "your upload, against the label file" in texts(app.caption)
    least = min(float(row["sin2"]) for row in read_rows(download(app, "search.csv")))
    found = print_result(press(app, "Apply the best")).prediction.score.sin2
    assert found == pytest.approx(least, rel=2e-3)
    assert "in use" in charts(app)[0]


def test_a_link_restores_a_pinned_pair():
    app = press(visit("orientation", patch_size=12, view="side-by-side"), "Pin")
    change(app, patch_size=28, lam=0.001)
    assert app.query_params["pinned"] == "patch_size:12"
    other = visit("orientation", **app.query_params)
    assert charts(other) == charts(app)
    now, kept = (print_result(own).prediction for own in (app, visit("orientation", patch_size=12)))
    difference = rmsd(now.field.angle, kept.field.angle, now.field.mask)
    for title in (f"Pinned: {kept.score.rmsd:.1f}°", f"Difference: {difference:.1f}°"):
        assert title in charts(other)[0]
    assert "pinned" not in press(other, "Unpin").query_params
    assert len(visit("orientation", pinned="lam:-1").toast) == 1


def test_a_slow_fit_is_drafted_during_a_drag_and_refined_after_it(monkeypatch):
    monkeypatch.setattr(models, "_QUICK_FIT", 1000)
    app = slide(visit("orientation", m=10_000, centres=25), "patch_size", 24, dragging=True)
    assert "Draft" in charts(app)[0]
    assert print_result(app).model.n_samples < 10_000
    assert "patch_size" not in app.query_params
    assert "Draft" not in charts(slide(app, "patch_size", 24))[0]
    assert print_result(app).model.n_samples == 10_000
    assert app.query_params["patch_size"] == "24"


def test_explain_opens_away_from_the_core_on_patches_that_look_alike(samples):
    app = visit("orientation", view="explain")
    x, y = (app.number_input(key=f"{axis}-box").value for axis in "xy")
    label = samples[0].given
    assert rmsd(label[y - 10 : y + 10, x - 10 : x + 10], label[y, x]) < 8
    assert abs(np.sin(2 * label[y, x])) > 0.7


def test_the_address_names_an_upload_by_its_content_and_back_returns_to_it(png):
    app = upload(visit("orientation"), {"secret name.png": png})
    address, before = dict(app.query_params), charts(app)
    assert "secret" not in str(address)
    assert "upload" not in choose(app, "print", "sample:arch").query_params
    assert charts(follow("orientation", visit("compare", app), address)) == before
    assert print_result(follow("orientation", app, {})).prediction.item.name == "sample:whorl"
    stranger = visit("orientation", **address)
    assert "an upload that the tab does not hold" in texts(stranger.info)
    assert charts(upload(stranger, {"secret name.png": png})) == before


def test_the_zip_holds_every_upload(png):
    members = [("a/1.png", png), ("b/1.png", png), ("tiny.png", encode(stripes(0, (9, 9))))]
    app = upload(visit("orientation"), {"set.zip": zip_bytes(members)})
    change(app, export=True).session_state["export"] = True
    archive = zipfile.ZipFile(io.BytesIO(download(press(app, "Make the ZIP"), "fields.zip")))
    assert {"1.npz", "1-2.gt", "1-2-overlay.png", "1.csv", "README.txt"} < set(archive.namelist())
    assert b"smaller than a patch" in archive.read("skipped/reasons.csv")
    angle = np.load(io.BytesIO(archive.read("1.npz")))["angle"]
    np.testing.assert_array_equal(angle, print_result(app).model.predict(lsp.read_image(png)).angle)
