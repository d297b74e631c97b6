import pytest

from tests.helpers import encode
from tests.ui.pages import change, charts, metric, press, texts, upload, visit


@pytest.mark.parametrize("images", ["natural", "noise", "field", "identical"])
def test_each_kind_of_images_has_a_map_and_a_rate(images):
    app = visit("locality", images=images, features="raw", bandwidth=0.3, locality_view="theorem")
    assert charts(app)
    assert metric(app, "γ per pixel") != "unknown"


def test_patch_settings_are_shared_between_pages():
    app = visit("locality", visit("orientation", patch_size=12, bandwidth=0.5))
    assert app.query_params == {"patch_size": "12", "bandwidth": "0.5"}


def test_duplicate_uploads_are_named(samples):
    app = upload(visit("locality"), dict.fromkeys(["a.png", "b.png"], encode(samples[0].image)))
    assert "b.png is a copy of a.png" in texts(app.warning)


def test_a_pinned_curve_outlasts_a_change_of_images():
    app = change(press(visit("locality"), "Pin"), images="noise")
    assert "samples (10)" in charts(app)[1]
