import shlex
from urllib.parse import parse_qsl

import numpy as np
import pytest

from lsp.cli import main
from lsp.ui.images.result import IMAGES_ZIP, current_labels, current_result
from tests.imaging.scenes import bright_blobs, coloured_blobs, encoded, in_bytes
from tests.ui.pages import (
    as_the_tab,
    change,
    charts,
    draw,
    gesture,
    metric,
    post,
    press,
    remove,
    run,
    snippets,
    tab,
    take_step,
    texts,
    visit,
)

IMAGE, CLASSES = bright_blobs(0)
OTHER, OTHER_CLASSES = bright_blobs(1, shape=(60, 80))
FILES = {
    "cells.png": encoded(in_bytes(IMAGE)),
    "cells_mask.png": encoded(in_bytes(CLASSES - 1)),
    "other.png": encoded(in_bytes(OTHER)),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def upload(app, files, box=0):
    app.file_uploader[box].set_value([(k, v, "application/octet-stream") for k, v in files.items()])
    return run(app)


def answer(app):
    with as_the_tab(app):
        return current_result(current_labels()).answer.decoded


def assert_reproduced(app):
    variables, (line,) = snippets(app)
    np.testing.assert_array_equal(variables["result"].value, answer(app).value)
    with pytest.raises(SystemExit, match="0"):
        main([*shlex.split(line)[1:], "--overwrite"])
    model = type(variables["model"]).load("results/model.npz")
    np.testing.assert_array_equal(
        model.confidence(variables["shown"].image),
        variables["model"].confidence(variables["shown"].image),
    )


def test_it_opens_on_a_result_and_every_view_draws():
    app = visit("images")
    assert float(metric(app, "Accuracy").rstrip("%")) > 85
    views = ("result", "labels", "confidence", "error", "all")
    assert len({charts(change(app, image_view=view))[0] for view in views}) == len(views)
    assert_reproduced(change(app, segment_lam=0.01, segment_stride=3))


def test_the_regression_example_removes_noise():
    app = visit("images", image_set="noise", regress_n_centers=100, regress_n_samples=4000)
    assert float(metric(app, "RMS error")) < 0.05
    views = ("result", "labels", "confidence", "error", "all")
    assert len({charts(change(app, image_view=view))[0] for view in views}) == len(views)
    assert_reproduced(app)


def test_an_image_and_its_mask_are_not_taken_for_prints(folder):
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    app = upload(visit("images"), FILES)
    assert float(metric(app, "Fit to labels").rstrip("%")) > 97
    assert_reproduced(app)
    assert not (folder / IMAGES_ZIP).exists()
    app.selectbox(key="shown-image").select("other.png")
    assert np.mean((answer(run(app)).value == 255) == (OTHER_CLASSES == 2)) > 0.96
    assert all(
        name.startswith("sample:")
        for name in visit("orientation", app).selectbox(key="print").options
    )


def test_painting_an_upload_undoing_and_reproducing():
    image, classes = coloured_blobs(0)
    app = upload(visit("images"), {"a.png": encoded(in_bytes(image))})
    assert "Paint at least two classes" in texts(app.info)
    assert charts(app)
    dots = [
        gesture(app, label, [(x, y)], kind="click")
        for label in (1, 2, 3)
        for y, x in np.argwhere(classes == label)[::400].tolist()
    ]
    post(app, *dots)
    before = answer(run(app)).value
    assert np.mean(before == classes) > 0.9
    assert_reproduced(app)
    assert 4 in answer(draw(app, 4, [(20, 20), (40, 20)])).value
    np.testing.assert_array_equal(answer(take_step(app, "undo")).value, before)
    assert "Paint at least two classes" in texts(take_step(app, "clear").info)
    np.testing.assert_array_equal(answer(take_step(app, "undo")).value, before)


def test_holding_out_gives_a_test_score():
    app = upload(visit("images"), FILES)
    assert "flatters" in texts(app.caption)
    upload(app, {"other.png": encoded(in_bytes(OTHER_CLASSES - 1))}, box=1)
    assert float(metric(app, "Accuracy").rstrip("%")) > 96
    assert "flatters" not in texts(app.caption)
    assert_reproduced(app)
    assert "flatters" in texts(draw(app, 1, [[5, 5], [20, 5]]).caption)  # A stroke must count.


def test_a_bad_label_gets_a_message_and_a_target_can_be_regressed():
    small = {"other_mask.png": encoded(in_bytes(CLASSES - 1))}
    app = upload(visit("images"), FILES | small)
    assert "It is 96×96 pixels, but its image other.png is 80×60" in texts(app.error)
    assert not press(app, "Dismiss").error
    assert "other_mask.png" in tab(app).objects["images"].files.labels
    remove(app, "Remove unusable labels")
    assert list(tab(app).objects["images"].files.labels) == ["cells_mask.png"]
    remove(app, "Remove all")
    upload(app, {"a_noisy.png": FILES["cells.png"], "a_clean.png": encoded(in_bytes(IMAGE / 2))})
    assert not app.error
    assert "colours" in texts(change(app, image_task="segment").error)
    change(app, image_task="regress", regress_n_centers=50)
    assert not app.error
    assert float(metric(app, "RMS error")) < 0.003
    assert "Add an image of your own" in texts(remove(app, "Remove this image").info)
    assert not tab(app).objects["images"].files.labels


def test_the_images_go_to_locality_under_their_own_model(tmp_path):
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    app = upload(visit("images", segment_stride=3), FILES)
    (link,) = (own.proto for own in app.get("page_link") if "How local" in own.proto.label)
    visit("locality", app, **dict(parse_qsl(link.query_string)))
    assert "2 images of the Images page" in texts(app.markdown)
    variables, _ = snippets(app)
    assert variables["c"].similarity.features == "the segmenter's"
    assert f"{variables['c'].n_parts:,} p" in texts(app.markdown) + app.metric[-1].help
    assert variables["c"].similarity.stride == 3


def test_the_score_that_reproduce_prints_is_the_page_s(capsys):
    for settings in ({}, {"image_set": "noise", "hold_out_image": True, "regress_n_centers": 100}):
        app = visit("images", **settings)
        snippets(app)
        printed = float(capsys.readouterr().out.splitlines()[0])
        assert app.metric[0].value == (f"{printed:.3g}" if settings else f"{printed:.1%}")


def test_a_class_is_renamed_and_a_label_is_set_aside():
    app = upload(visit("images"), FILES)
    names = [own for own in app.text_input if own.key.startswith("class-name-")]
    assert len(names) >= 2
    run(names[0].set_value("<b>cells</b>").root)
    assert "&lt;b&gt;cells&lt;/b&gt;: " in "".join(own.proto.body for own in app.get("html"))
    (choice,) = (own for own in app.selectbox if own.label.startswith("The label of"))
    assert choice.value
    run(choice.set_value("").root)
    assert "no labels to score against" in texts(app.caption) or "Paint at least" in texts(app.info)


def test_the_page_loads_the_model_that_it_exports(tmp_path):
    app = upload(visit("images", segment_stride=3), FILES)
    with as_the_tab(app):
        current_result(current_labels()).model.value.save("model.npz")
    image = {"cells.png": FILES["cells.png"]}
    for name, data in image.items():
        (tmp_path / name).write_bytes(data)
    other = upload(visit("images"), image | {"model.npz": (tmp_path / "model.npz").read_bytes()})
    assert not other.error
    np.testing.assert_array_equal(answer(other).value, answer(app).value)
    variables, (line,) = snippets(other)
    np.testing.assert_array_equal(variables["result"].value, answer(other).value)
    assert "--model model.npz" in line.replace("=", " ")


def test_noisy_and_clean_pairs_choose_to_regress():
    clean = np.linspace(0, 1, 64 * 64).reshape(64, 64)
    noisy = (clean + np.random.default_rng(0).normal(0, 0.1, clean.shape)).clip(0, 1)
    files = {"a_noisy.png": encoded(in_bytes(noisy)), "a_clean.png": encoded(in_bytes(clean))}
    app = upload(visit("images"), files)
    assert not app.error
    assert float(metric(app, "RMS error")) < 0.1
