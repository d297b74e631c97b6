import time
from functools import partial
from types import SimpleNamespace

import pytest

from lsp.ui import server
from lsp.ui.compare import controls as compare
from lsp.ui.feedback import as_text
from lsp.ui.locality import controls as locality
from lsp.ui.sequences import controls as sequences
from lsp.ui.simulation import controls as simulation
from tests.helpers import encode
from tests.ui.pages import change, finish, metric, press, run, texts, upload, visit

SMALL = {
    "locality": (locality, {}),
    "simulation": (simulation, {"dim": 10, "n": 10, "most": 5, "runs": 2}),
    "compare": (compare, {"patches": 300, "rank": 25, "splits": 1}),
    "sequences": (sequences, {"seq_count": 5}),
}
CONTROLS = (
    "slider",
    "select_slider",
    "selectbox",
    "multiselect",
    "toggle",
    "number_input",
    "button",
)


@pytest.mark.parametrize("page", SMALL)
def test_every_view_draws(page):
    controls, query = SMALL[page]
    app = visit(page, **query)
    for view in controls.VIEW.options:
        assert finish(change(app, **{controls.VIEW.key: view})).get("plotly_chart"), view
        assert not app.error


@pytest.mark.parametrize("page", ["start", "orientation", *SMALL])
def test_every_control_has_help_and_every_chart_a_download(page):
    app = finish(visit(page, **SMALL.get(page, (None, {}))[1]))
    assert [c.label for kind in CONTROLS for c in getattr(app, kind) if not c.help] == []
    assert 0 < len(app.get("plotly_chart")) <= len(app.get("download_button"))


@pytest.mark.parametrize("images", ["natural", "noise", "field", "identical"])
def test_each_kind_of_images_has_a_map_and_a_rate(images):
    app = visit("locality", images=images, features="raw", bandwidth=0.3, locality_view="theorem")
    assert app.get("plotly_chart")
    assert metric(app, "γ per pixel") != "unknown"


def test_patch_settings_are_shared_between_pages():
    app = visit("locality", visit("orientation", patch_size=12, bandwidth=0.5))
    assert app.query_params == {"patch_size": "12", "bandwidth": "0.5"}


def test_duplicate_uploads_are_named(samples):
    app = upload(visit("locality"), dict.fromkeys(["a.png", "b.png"], encode(samples[0].image)))
    assert "b.png is a copy of a.png" in texts(app.warning)


def test_a_pinned_curve_outlasts_a_change_of_images():
    app = change(press(visit("locality"), "Pin"), images="noise")
    assert "samples (10)" in app.get("plotly_chart")[1].proto.spec


def test_simulation_results_survive_another_page_until_reset():
    def progress():
        return app.get("progress")[-1].proto.text

    app = finish(visit("simulation", dim=10, n=10, most=5, runs=5))
    finish(press(app, "Step"))
    visit("simulation", visit("sequences", app))
    assert progress().startswith("3 of 5 runs")
    press(app, "Reset")
    assert progress().startswith("0 of 5 runs")


def test_the_paper_preset_waits_and_gives_its_time():
    app = visit("simulation", runs=1)
    app.segmented_control(key="preset").set_value("Paper")
    assert "All 100 runs will take about" in texts(run(app).info)


@pytest.mark.parametrize(
    ("query", "message"),
    [({"gammas": ""}, "at least one"), ({"dim": 2000, "n": 400, "most": 500}, "limit")],
)
def test_an_impossible_simulation_is_explained(query, message):
    assert message in texts(visit("simulation", **query).error)


def test_pasted_pairs():
    app = visit("sequences", pairs="own")
    assert "Line 2 has 3" in texts(change(app, pasted="ab,xy\nabb,xy").error)
    for view in ("decoded", "locality", "curves"):
        change(app, pasted="abab;xyxy\nb;y\nbaab;yxxy\naba;xyx", sequence_view=view)
        assert metric(app, "Right test letters") == "100.0%"


def test_a_tab_is_closed_only_after_its_grace(monkeypatch):
    closed, now = [], time.monotonic()
    runtime = SimpleNamespace(
        is_active_session=lambda tab: tab == "open", close_session=closed.append
    )
    ages = {"open": 999, "blip": 9, "gone": 99}
    tabs = {
        name: server.Tab(now - age, [partial(closed.append, age)]) for name, age in ages.items()
    }
    monkeypatch.setattr(server, "_tabs", tabs)
    for _ in range(2):
        server.close_lost_tabs(runtime)
    assert closed == ["gone", 99]


def test_names_cannot_become_markdown():
    escaped = as_text("![a](http://b) www.c.org :red[d] $e$ <i>")
    assert not any(mark in escaped.replace("\\", "") for mark in ("://", "www.", ":red"))
    assert all(f"\\{mark}" in escaped for mark in "![($<")
