import json
import re
import time

import numpy as np
import pytest

from lsp.io.tables import read_rows
from lsp.locality.map import Survey
from tests.helpers import encode
from tests.ui.pages import (
    change,
    charts,
    choose,
    download,
    finish,
    live_runs,
    metric,
    press,
    remove,
    run,
    texts,
    upload,
    visit,
)

NUMBERS = ("γ per pixel", "Correlation length", "s / r²", "Independent parts")


def traces(app, chart):
    return [trace["name"] for trace in json.loads(charts(app)[chart])["data"]]


def ring_centre(app):
    ring = json.loads(charts(app)[0])["layout"]["shapes"][0]
    return (ring["x0"] + ring["x1"]) / 2, (ring["y0"] + ring["y1"]) / 2


def test_it_opens_on_the_stationary_map_with_a_sentence_and_intervals():
    app = visit("locality")
    assert "Stationary estimate" in texts(app.caption)
    assert "In 10 sample prints, nearby patches are about" in texts(app.markdown)
    assert [tile.delta[:4] for tile in app.metric] == ["95%:"] * len(NUMBERS)
    assert not app.warning


@pytest.mark.parametrize(
    ("images", "words"),
    [
        ("natural", "halves every"),
        ("noise", "no correlation"),
        ("field", "halves every"),
        ("identical", "does not fade"),
    ],
)
def test_each_kind_of_images_has_a_map_and_a_rate(images, words):
    app = visit("locality", images=images, features="raw", bandwidth=0.3)
    assert charts(app)
    assert metric(app, "γ per pixel") != "cannot tell"
    assert words in texts(app.markdown)


def test_choosing_the_field_matches_the_similarity_and_leaving_it_goes_back():
    app = visit("locality")
    run(app.selectbox(key="images").set_value("field").run())
    assert float(metric(app, "γ per pixel")) == pytest.approx(0.1, rel=0.25)
    assert "true: γ = 0.1" in traces(app, 1)
    change(app, similarity="gaussian")
    assert "true: γ = 0.1" not in traces(app, 1)
    assert "a rate of its own" in texts(app.info)
    assert not press(app, "Use the matching").info
    app = visit("locality", stride=10)
    for images in ("field", "samples"):
        app.selectbox(key="images").set_value(images).run()
    assert app.query_params == {"stride": "10"}


def test_one_print_or_two_at_least_bound_gamma(samples):
    app = visit("locality")
    for number in range(2):
        upload(app, {f"{number}.png": encode(samples[number].image)})
        assert 0.02 < float(app.metric[0].delta.split()[-1]) < 0.1
    assert "In 2 uploaded images" in texts(app.markdown)
    change(app, estimate="ensemble")
    assert [metric(app, label) for label in NUMBERS] == ["cannot tell"] * len(NUMBERS)


def test_an_upload_without_a_print_is_measured_whole():
    app = upload(visit("locality"), {"blank.png": encode(np.ones((90, 90)))})
    assert "measured whole" in texts(app.info)
    assert len(charts(app)) == 2


def test_the_anchor_stays_in_place_when_the_stride_changes():
    app = visit("locality", anchor_x=210, anchor_y=300)
    assert ring_centre(app) == (209.5, 299.5)
    assert ring_centre(change(app, stride=8)) == pytest.approx((209.5, 299.5), abs=4)
    assert app.query_params == {"stride": "8", "anchor_x": "210", "anchor_y": "300"}


def test_the_decay_s_table_has_the_sign_of_c():
    rows = read_rows(download(visit("locality", images="noise"), "decay.csv"))
    signs = [float(row["signed_profile"]) < 0 for row in rows]
    assert any(signs)
    assert signs == [row["negative"] == "True" for row in rows]


def test_other_prints_of_the_same_count_and_size_get_a_pin_of_their_own(samples):
    app = visit("locality")
    for item in samples[:2]:
        press(upload(app, {"a.png": encode(item.image)}), "Pin")
        change(app, library=True).session_state["library"] = True
        remove(app, "Remove all uploads")
    assert [name[:5] for name in traces(app, 1)[-2:]] == ["pin 1", "pin 2"]


def test_duplicate_uploads_are_named(samples):
    app = upload(visit("locality"), dict.fromkeys(["a.png", "b.png"], encode(samples[0].image)))
    assert "b.png is a copy of a.png" in texts(app.warning)


def test_pins_that_differ_in_any_setting_coexist_and_show_their_gamma():
    app, gammas = visit("locality", images="natural", stride=10), []
    for settings in ({}, {"estimate": "stationary"}, {"images": "samples"}, {"masked": False}):
        press(press(change(app, **settings), "Pin"), "Pin")
        gammas.append(metric(app, "γ per pixel"))
    assert traces(app, 1)[-4:] == [f"pin {k}: γ = {gamma}" for k, gamma in enumerate(gammas, 1)]
    assert "100 crops of photographs, ensemble estimate" in texts(app.caption)


def test_moving_an_ensembles_anchor_keeps_the_prepared_images(monkeypatch):
    app = visit("locality", images="natural")
    monkeypatch.setattr(Survey, "__init__", None)
    assert ring_centre(change(app, anchor_x=40, anchor_y=121)) == (39.5, 119.5)


def test_the_experiment_runs_by_itself_and_says_what_agrees():
    app = visit("locality", locality_view="theorem", fixed_m=300, images="noise")
    assert "sample prints stand in" in texts(app.info)
    (live,) = live_runs(app)
    assert live.plan.work.model.n_samples == 300
    while live.rounds_done() < 4:
        live.watch()
        time.sleep(0.05)
    live.pause()
    names = traces(run(app), 0)
    assert len(names) == 3 * 2 + 3
    assert names[-1].startswith("Theorem 4, scattered: slope −0.")
    assert "That order agrees with the theorem" in texts(app.markdown)
    assert "λ = (r²/m + s/(n|P|))^½" in texts(app.caption)


def test_the_reach_is_outlined_and_offered_as_the_context():
    query = {"images": "sequences", "locality_view": "between", "seq_width": 3, "seq_count": 50}
    app = finish(visit("locality", **query, radii="1,2,3"))
    assert "Looking farther than 2 positions" in texts(app.markdown)
    assert re.search(
        "<span>[ACGT]{2}<b>[ACGT]</b>[ACGT]{2}</span>",
        "".join(x.proto.body for x in app.get("html")),
    )
    (link,) = (own.proto for own in app.get("page_link") if "context of 2" in own.proto.label)
    assert {"seq_context=2", "seq_width=3"} <= set(link.query_string.split("&"))


def test_choosing_the_sequences_takes_their_pages_settings():
    app = visit("locality", visit("sequences", seq_correlation=0.8, seq_count=100), stride=10)
    choose(app, "images", "sequences")
    assert app.query_params["seq_correlation"] == "0.8"
    assert float(metric(app, "γ per position")) == pytest.approx(0.22, rel=0.4)
    assert "In 100 generated sequences, nearby windows" in texts(app.markdown)
