"""A page's settings are its own, and its address alone says what it shows."""

from itertools import permutations

import streamlit as st

from lsp.paths import PAGES
from lsp.ui.widgets import binding
from lsp.ui.widgets.brush import MarkHistory
from lsp.ui.workspace.actions import PAGE_SETTINGS
from tests.ui.pages import (
    as_the_tab,
    charts,
    components,
    connection,
    follow,
    live_runs,
    post,
    slide,
    tab,
    visit,
)


def test_every_page_with_settings_is_saved_in_a_workspace():
    assert {*PAGE_SETTINGS, "workspace"} == set(PAGES)


def test_no_setting_leaks_between_the_pages_that_have_it():
    for first, second in permutations(("orientation", "locality", "compare"), 2):
        app = visit(second, visit(first, patch_size=12, stride=6, features="raw"))
        for live in live_runs(app):
            live.pause()
        assert not app.query_params
        sliders = {slider["key"]: slider["text"] for slider in components(app, "slider")}
        found = sliders["patch_size"], sliders["stride"], app.selectbox(key="features").value
        usual = ("36", "9", "cells") if second == "orientation" else ("20", "5", "normalized")
        assert found == usual


def test_an_address_without_settings_shows_the_defaults_and_the_top_bar_the_last_ones():
    app = visit("orientation")
    usual = charts(app)
    changed = charts(slide(app, "lam", 0.1))
    assert charts(visit("orientation", visit("sequences", app))) == changed != usual
    assert charts(follow("orientation", visit("sequences", app), {})) == usual


def test_a_good_link_is_not_rewritten_because_that_would_add_to_the_history():
    link = {"lam": "1e-3", "loss": "angular", "utm_source": "course"}
    assert visit("orientation", **link).query_params == link


def test_a_move_that_arrives_after_the_page_was_left_changes_that_page_alone():
    app = visit("orientation")
    sliders = {slider["key"]: slider for slider in components(app, "slider")}
    move = sliders["patch_size"]["move"]
    post(visit("locality", app), (move, {"word": "12"}))
    assert not app.query_params
    assert tab(app).addresses["orientation"] == {"patch_size": "12"}


def test_a_move_made_before_the_last_address_reached_the_browser_is_no_back():
    app = slide(visit("orientation"), "lam", 0.1)
    app.query_params.clear()
    assert slide(app, "stride", 6).query_params == {"stride": "6", "lam": "0.1"}


def test_undo_takes_back_a_tab_s_own_mark_and_leaves_those_of_its_duplicate():
    app, history = visit("workspace"), MarkHistory()

    def in_tab(name, do, *arguments):
        connection(app).name = name
        with as_the_tab(app):
            do(*arguments)
        return "".join(history.current["image"])

    in_tab("original", history.change, "image", "a")
    in_tab("duplicate", history.change, "image", "ab")
    assert in_tab("original", history.take, "undo", "image") == "b"
    assert in_tab("original", history.take, "undo", "image") == "b"
    assert in_tab("duplicate", history.take, "clear", "image") == ""
    assert in_tab("original", history.take, "redo", "image") == "a"
    assert in_tab("duplicate", history.take, "undo", "image") == "ba"


def test_a_control_of_the_last_page_cannot_change_this_one(monkeypatch):
    """After an interrupted run, Streamlit may still call such a control's callback."""
    callbacks, selectbox, end_run = {}, st.selectbox, binding.end_run

    def recording(*arguments, **options):
        callbacks.setdefault(options.get("key"), options.get("on_change"))
        return selectbox(*arguments, **options)

    monkeypatch.setattr(st, "selectbox", recording)
    app = visit("orientation")
    monkeypatch.setattr(binding, "end_run", lambda: (callbacks["features"](), end_run()))
    assert connection(visit("locality", app)).address == {}
