import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PLOT, click_at, from_menu, metrics, settle
from tests.helpers import read_csv

pytestmark = pytest.mark.browser


def ring_centre(page):
    ring = page.locator(PLOT).first.evaluate("plot => plot.layout.shapes[0]")
    return (ring["x0"] + ring["x1"]) / 2, (ring["y0"] + ring["y1"]) / 2


def test_a_click_moves_the_anchor_and_the_peak_and_hovering_reads_out_c(visit):
    page = visit("locality?images=field&similarity=linear&features=raw")
    for row, column in [(6, 24), (27, 3)]:
        before = page.url
        click_at(page, 5 * column + 9.5, 5 * row + 9.5)
        page.wait_for_url(lambda url, before=before: url != before)
        plot = settle(page).locator(PLOT).first
        drawn = plot.evaluate("plot => plot.calcdata[0][0].z.map(row => [...row])")
        assert np.unravel_index(np.argmax(drawn), (33, 33)) == (row, column)
    box = plot.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".hovertext")).to_contain_text(re.compile(r"C = [−\d.]+.* at \(\d+, \d+\)"))


def test_the_anchor_stays_in_place_when_the_stride_changes(visit):
    page = visit("locality")
    click_at(page, 230, 300)
    page.wait_for_url(re.compile("anchor_y="))
    for _ in range(3):
        settle(page).get_by_role("slider", name="Stride").press("ArrowRight")
    page.wait_for_url(re.compile("stride=8"))
    assert ring_centre(settle(page)) == pytest.approx((230, 300), abs=5)


def test_the_download_after_a_click_is_the_moved_map(visit):
    page = visit("locality")
    click_at(page, 109.5, 59.5)
    page.wait_for_url(re.compile("anchor_y="))
    peak = max(read_csv(from_menu(settle(page), "CSV")), key=lambda row: float(row["c"]))
    assert (int(peak["left"]), int(peak["top"])) == (100, 50)


def test_the_main_link_forgets_the_squared_loss_of_the_tours_link(visit):
    page = visit("")
    errors = []
    for link in ("See the squared loss fail on an arch", "Skip the tour"):
        page.get_by_role("link", name=link).click()
        expect(page.get_by_test_id("stMetricValue").first).to_be_visible()
        errors.append(float(metrics(settle(page))[1].rstrip("°")))
        page.get_by_role("link", name="Start").click()
    assert errors[0] > 15 > errors[1]
