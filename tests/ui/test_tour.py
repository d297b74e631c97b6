"""The tour's figures show what its words say."""

import json
import re
from urllib.parse import parse_qsl

import pytest

from lsp.ui.tour import steps
from tests.ui.pages import change, charts, components, live_runs, texts, visit

LINKS = [(number, url) for number, step in enumerate(steps.STEPS, 2) for url in step.links.values()]


@pytest.fixture(scope="module")
def app():
    return visit("start")


def titles(app, name):
    figure = charts(app)[[chart["name"] for chart in components(app, "chart")].index(name)]
    return " ".join(own["text"] for own in json.loads(figure)["layout"]["annotations"])


def degrees(text, before):
    return [float(number) for number in re.findall(rf"{before} ([\d.]+)°", text)]


def test_whole_prints_teach_far_less_than_parts(app):
    (whole,), (parts,) = (
        degrees(titles(app, "whole-prints"), "error"),
        degrees(texts(app.caption), "error is"),
    )
    assert whole > 4 * parts


@pytest.mark.parametrize("control", ["patch_size", "stride", "lam", "bandwidth"])
def test_the_middle_value_of_each_control_is_about_right(app, control):
    text = titles(change(app, tour_control=control), "controls")
    small, right, large = degrees(text, "test")
    assert large > 1.5 * right
    assert small == pytest.approx(right, abs=0.1) if control == "stride" else small > 2 * right
    if control == "lam":
        assert degrees(text, "training")[0] < 0.2 * small


def test_a_faster_decay_is_worth_more_parts(app):
    few, many = (
        int(re.search(r"<br>(\d+) independent", titles(change(app, tour_gamma=gamma), "within"))[1])
        for gamma in (0.05, 0.2)
    )
    assert 10 * few < many


def test_scattered_patches_teach_more(app):
    side_by_side, scattered = degrees(titles(app, "promise"), "error of")
    assert side_by_side > 3 * scattered


@pytest.mark.parametrize(
    "term",
    ["ridges", "model", "field", "patch size", "stride", "|P|", "vote", "loss", "γ", "bandwidth σ"],
)
def test_a_term_is_in_bold_in_the_first_step_that_uses_it(term):
    first = next(text for text in steps.texts() if term in text)
    assert f"**{term}**" in first


@pytest.mark.parametrize(("number", "url"), LINKS)
def test_every_link_opens_with_a_way_back(number, url):
    page, _, query = url.partition("?")
    app = visit(page, **dict(parse_qsl(query)), step=number)
    for run in live_runs(app):
        run.pause()
    assert not app.error
    assert not app.toast
    back = app.get("page_link")[0].proto
    assert (back.label, back.query_string) == (
        f"Back to step {number} of the tour",
        f"step={number}",
    )
