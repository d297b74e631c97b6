"""Strokes, paint and boxes, drawn on the Orientation page's picture."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, PLOT, STROKES, click_at, drag, settle, spot, swipe, upload
from tests.helpers import encode


def choose(page, name):
    page.get_by_role("radio", name=name).or_(page.get_by_role("button", name=name)).first.click()
    settle(page)


def angle_at(page, x, y):
    """What the pointer reads there, or `None` off the mask."""
    page.mouse.move(*spot(page, x, y))
    found = re.search(r"angle (\d+)°", page.locator(".lsp-readout").text_content())
    return found and int(found[1])


def test_stroke_paint_crop_and_undo(visit):
    page = visit("orientation?view=correct&sample=arch")
    plain = page.evaluate(STROKES)
    drag(page, [(120, 340), (200, 260)])
    assert angle_at(page, 160, 300) == pytest.approx(45, abs=3)
    choose(page, "Paint out")
    click_at(page, 160, 150)
    assert angle_at(settle(page), 160, 150) is None
    choose(page, "Crop")
    drag(page, [(100, 200), (260, 360)])
    expect(page.get_by_role("combobox", name="Print")).to_have_value("sample:arch (box 1)")
    choose(page, "Ridge")
    assert angle_at(page, 60, 100) == pytest.approx(45, abs=3)
    for _ in range(3):
        choose(page, "Undo")
    assert page.evaluate(STROKES) == plain
    drag(page, [(2, 5), (30, 5)])
    expect(page.get_by_text("The stroke is off the print")).to_be_visible()


def test_a_finger_draws_once_it_has_chosen_to(visit):
    page = visit("orientation?view=correct", **PHONE)
    plain = page.evaluate(STROKES)
    page.get_by_role("button", name="Stroke").tap()
    page.locator(PLOT).first.scroll_into_view_if_needed()
    swipe(page, spot(page, 100, 120), spot(page, 200, 140))
    assert page.evaluate(STROKES) != plain


def test_on_a_phone_a_print_in_a_wide_picture_fills_the_screen(visit, samples, tmp_path):
    wide = np.pad(samples[0].image, ((50, 50), (400, 400)), constant_values=1)
    (tmp_path / "wide.png").write_bytes(encode(wide))
    page = visit("orientation?view=correct", **PHONE)
    upload(page, tmp_path / "wide.png")
    assert spot(page, 720, 0)[0] - spot(page, 400, 0)[0] > 220
