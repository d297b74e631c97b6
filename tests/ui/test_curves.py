import math

import pytest

from lsp.evaluation.curves import Trial
from lsp.io.models import model_bytes
from tests.helpers import encode
from tests.ui.pages import (
    as_the_tab,
    change,
    components,
    connection,
    metric,
    print_result,
    snippets,
    texts,
    upload,
    visit,
)

SMALL = {"m": 500, "centres": 50, "patch_size": 16, "stride": 8}


def whole_curves(app):
    with as_the_tab(app):
        return connection(app).preview.questions["curves"](math.inf)


def error_at(answer, app, key):
    """What a slider's curve shows where the slider is."""
    place = next(own["index"] for own in components(app, "slider") if own["key"] == key)
    curve = answer["curves"][key]
    return curve["lines"]["held_out"][curve["places"].index(place)]


def test_the_page_opens_on_a_held_out_print_and_beats_sobel():
    app = visit("orientation")
    result = print_result(app)
    assert not result.choice.trains_on(result.prediction.item)
    sobel = texts(app.caption).partition("Sobel's filter gets ")[2].partition("°")[0]
    assert result.prediction.score.rmsd < float(sobel)


def test_every_curve_passes_through_the_score_and_other_tabs_share_it(monkeypatch):
    app = visit("orientation", **SMALL, noise=0.3, label_noise=10)
    answer = whole_curves(app)
    for key in ("patch_size", "stride", "lam", "bandwidth"):
        assert f"{error_at(answer, app, key):.2f}°" == metric(app, "RMSD")
    monkeypatch.delattr(Trial, "measure")
    assert whole_curves(visit("orientation", **SMALL, noise=0.3, label_noise=10)) == answer


def test_the_curves_hold_out_a_print_that_the_picture_does_not():
    held_out = visit("orientation", **SMALL)
    app = visit("orientation", **SMALL, hold_out="false")
    assert f"{error_at(whole_curves(app), app, 'lam'):.2f}°" == metric(held_out, "RMSD")


def test_an_unlabelled_upload_gets_curves_from_training_prints_and_a_lone_one_none(samples):
    app = upload(visit("orientation", **SMALL), {"a.png": encode(samples[2].image[20:, 10:])})
    assert "measured on held-out training prints" in texts(app.caption)
    assert all(whole_curves(app)["curves"].values())
    change(app, train_on="uploads")
    assert "curves" not in connection(app).preview.questions
    assert "must be held out" in texts(app.caption)


def test_a_saved_model_has_curves_for_what_can_change():
    app = visit("orientation", **SMALL)
    file = model_bytes(print_result(app).model)
    change(app, train_on="saved").file_uploader[0].set_value(("m.npz", file, "application/zip"))
    answer = whole_curves(app.run())
    assert set(answer["curves"]) == {"stride", "lam"}
    assert f"{error_at(answer, app, 'lam'):.2f}°" == metric(app, "RMSD")


def test_reproduce_spoils_the_same_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = visit("orientation", **SMALL, label_noise=30)
    variables, commands = snippets(app)
    assert f"{variables['prediction'].score.rmsd:.2f}°" == metric(app, "RMSD")
    assert metric(visit("orientation", **SMALL), "RMSD") != metric(app, "RMSD")
    assert not commands


@pytest.mark.parametrize("images", ["textures", "tissue", "noise"])
def test_images_has_four_curves_and_a_verdict(images):
    small = {f"{task}_n_centers": 25 for task in ("segment", "regress")}
    small |= {f"{task}_n_samples": 300 for task in ("segment", "regress")}
    answer = whole_curves(visit("images", image_set=images, **small))
    assert len(list(filter(None, answer["curves"].values()))) == 4
    assert answer["verdict"].startswith("These settings")
