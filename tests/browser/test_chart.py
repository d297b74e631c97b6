"""The chart and the slider, used as people use them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from lsp.fingerprint.samples import sample_prints
from lsp.ui.orientation.controls import VIEWS
from tests.browser import driver
from tests.browser.driver import PHONE, PLOT, STROKES, click_at, drag, move, settle, spot

pytestmark = pytest.mark.browser


def x_ranges(page):
    return page.locator(PLOT).first.evaluate(
        "plot => Object.values(plot._fullLayout._plots).map(panel => panel.xaxis.range)"
    )


def show_view(page, name):
    """Press a group's button, or choose a view from the list of the group that is shown."""
    before = page.url
    if name in VIEWS:
        page.get_by_role("radio", name=name).click()
    else:
        page.get_by_role("combobox", name="Show").click()
        page.get_by_role("option", name=name).click()
    page.wait_for_url(lambda url: url != before)
    settle(page)


def test_a_zoom_outlasts_settings_and_views_but_not_the_print(visit):
    page = visit("orientation?lam=1e-3")
    (whole,) = x_ranges(page)
    page.locator(PLOT).first.evaluate("plot => { window.firstNode = plot }")
    drag(page, [(120, 150), (200, 250)])
    (zoomed,) = x_ranges(page)
    assert zoomed == pytest.approx([120, 200], abs=3)
    for label in ("Regularisation λ", "Patch size"):
        move(page, label)
        assert x_ranges(settle(page)) == [zoomed]
    assert page.locator(PLOT).first.evaluate("plot => plot === window.firstNode")
    views = {"Colour by confidence": 1, "Side by side": 3, "Enhanced": 2, "Explain": 1, "Field": 1}
    for view, panels in views.items():
        show_view(page, view)
        assert x_ranges(page) == [pytest.approx(zoomed, abs=1)] * panels, view
    page.mouse.dblclick(*spot(page, 160, 200))
    expect(page.get_by_role("button", name="Zoom out")).to_have_count(0)
    assert x_ranges(page) == [whole]
    drag(page, [(120, 150), (200, 250)])
    page.get_by_role("combobox", name="Print").click()
    page.get_by_role("option", name="sample:arch", exact=True).click()
    ((left, right),) = x_ranges(settle(page))
    assert right - left > 250


def test_a_drag_redraws_on_the_way_and_leaves_one_entry_in_the_history(visit):
    page = visit("orientation")
    entries, first = page.evaluate("history.length"), page.evaluate(STROKES)
    box = page.get_by_role("slider", name="Regularisation λ").bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.37 * box["width"], middle)
    page.mouse.down()
    for share in (0.6, 0.75, 0.9):
        before = page.evaluate(STROKES)
        page.mouse.move(box["x"] + share * box["width"], middle, steps=5)
        driver.redrawn(page, before)
    assert "lam" not in settle(page).url
    page.mouse.up()
    page.wait_for_url(re.compile(r"\?lam=1$"))
    assert settle(page).evaluate("history.length") == entries + 1
    page.go_back()
    assert settle(page).evaluate(STROKES) == first
    expect(page.get_by_role("slider", name="Regularisation λ")).to_have_attribute(
        "aria-valuetext", "0.0003"
    )


def test_hovering_reads_out_the_angle_and_the_confidence(visit):
    page = visit("orientation")
    page.mouse.move(*spot(page, 100, 120))
    text = page.locator(".lsp-readout").inner_text()
    angle, confidence = re.fullmatch(
        r"x 100, y 120 · angle (\d+)° · confidence (.*)", text
    ).groups()
    label = np.degrees(sample_prints()["sample:whorl"].given[120, 100])
    assert int(angle) == pytest.approx(label, abs=5)
    assert 0.8 < float(confidence) <= 1


def test_a_swipe_on_the_print_scrolls_the_page(visit):
    page = visit("orientation", **PHONE)
    before, ranges = page.locator(PLOT).first.bounding_box()["y"], x_ranges(page)
    driver.swipe(page, spot(page, 160, 350), spot(page, 160, 50))
    assert page.locator(PLOT).first.bounding_box()["y"] < before - 100
    assert x_ranges(page) == ranges
    page.locator(PLOT).first.scroll_into_view_if_needed()
    page.get_by_role("button", name="Zoom").tap()
    driver.swipe(page, spot(page, 120, 200), spot(page, 200, 300))
    assert x_ranges(page) == [pytest.approx([120, 200], abs=5)]


def test_figures_download_with_a_title(visit):
    page = visit("orientation?patch_size=16&sample=arch")
    files = {kind: Path(driver.from_menu(page, kind)) for kind in ("SVG", "PNG")}
    drawing = files["SVG"].read_text("utf-8")
    assert all(words in drawing for words in ("sample:arch", "patch size 16", "data:image/png"))
    assert Image.open(files["PNG"]).size == (2560, 1440)


def test_the_chart_follows_a_dark_theme(visit):
    page = visit("orientation?view=histogram", color_scheme="dark")
    colour = page.locator(f"{PLOT} .xtitle").evaluate("title => getComputedStyle(title).fill")
    assert min(map(int, re.findall(r"\d+", colour))) > 200


def test_clicks_boxes_and_strokes_are_reported_every_time(browser):
    def reports(count):
        text = "document.querySelector('[data-testid=stText]').textContent"
        page.wait_for_function(f"JSON.parse({text}).length === {count}")
        kind, points = json.loads(page.evaluate(text))[-1]
        return kind, np.array(points)

    with driver.serve(script=Path(__file__).with_name("gestures_app.py")) as (address, _):
        page = driver.open_page(browser, address)
        for count in (1, 2):
            click_at(page, 40, 150)
            kind, points = reports(count)
            assert (kind, points) == ("click", pytest.approx(np.array([[40, 150]]), abs=0.5))
        path = [(30, 20), (90, 120), (250, 60)]
        page.get_by_role("radio", name="Frame").click()
        drag(page, path)
        assert reports(3) == ("box", pytest.approx(np.array(path[::2]), abs=0.5))
        page.get_by_role("radio", name="Line").click()
        drag(page, path)
        kind, points = reports(4)
        assert kind == "stroke"
        assert all(np.hypot(*(points - corner).T).min() < 0.7 for corner in path)
        for place in [driver.spot(page, 20 * step, 100) for step in range(1, 9)]:
            page.mouse.click(*place)  # Faster than the page can answer.
        assert reports(12) == ("click", pytest.approx(np.array([[160, 100]]), abs=0.5))
        page.close()


def test_on_a_phone_the_picture_stays_in_view_above_the_sliders(visit):
    page = visit("orientation", **PHONE)
    page.get_by_test_id("stExpandSidebarButton").tap()
    move(settle(page), "Patch size")
    picture = page.locator(PLOT).first.bounding_box()
    controls = page.get_by_test_id("stSidebar").bounding_box()
    assert controls["y"] > picture["y"] + 0.75 * picture["height"]
