import re

import numpy as np
import pytest
from playwright.sync_api import expect

from lsp.fingerprint.samples import sample_prints
from tests.browser.driver import PHONE, click_at, settle, spot, swipe

pytestmark = pytest.mark.browser


def expect_explained(page, x, y):
    """The dot is at this point, and the votes shown add up to about its true direction."""
    degrees = np.degrees(sample_prints()["sample:whorl"].given[y, x])
    page.wait_for_function(
        """([x, y, degrees]) => {
            const dot = document.querySelector('.lsp-handle')?.dataset ?? {};
            const text = document.querySelector('.lsp-explainer').textContent;
            const off = Math.abs(text.match(/prediction, (\\d+)°/)?.[1] - degrees);
            return Math.hypot(dot.x - x, dot.y - y) <= 2 && Math.min(off, 180 - off) < 6;
        }""",
        arg=[x, y, float(degrees)],
    )


def test_the_explanation_follows_the_pointer_and_the_keys(visit):
    page = visit("orientation?view=explain")
    alike = page.locator(".lsp-explainer figure image").first
    for x, y in [(100, 120), (230, 130)]:
        before = alike.get_attribute("href")
        page.mouse.move(*spot(page, x, y))
        expect_explained(page, x, y)
        expect(alike).not_to_have_attribute("href", before)
    assert "x=" not in page.url
    click_at(page, 230, 130)
    page.wait_for_url(re.compile(r"x=2(29|30|31)&y=1(29|30|31)"))
    settle(page).mouse.move(0, 0)
    for _ in range(3):
        page.get_by_role("application").press("ArrowDown")
    expect_explained(page, 230, 157)
    page.wait_for_url(re.compile(r"y=15[678]"))


def test_a_finger_taps_or_drags_the_patch(visit):
    page = visit("orientation?view=explain", **PHONE)
    click_at(page, 100, 120, touch=True)
    expect_explained(page, 100, 120)
    swipe(settle(page), spot(page, 100, 120), spot(page, 230, 130))
    expect_explained(page, 230, 130)


def test_the_field_is_built_patch_by_patch(visit):
    page = visit("orientation?view=explain")
    panel = page.locator(".lsp-explainer")
    for done in (1, 2):
        panel.get_by_role("button", name="Step").click()
        expect(panel).to_contain_text(re.compile(rf"{done} of \d+ patches"))
    panel.get_by_role("button", name="Play").click()
    expect(panel).to_contain_text(re.compile(r"\d\d of \d+ patches"), timeout=30_000)
    panel.get_by_role("button", name="Pause").click()
    paused = re.search(r"\d+ of \d+ patches", panel.inner_text())[0]
    page.wait_for_timeout(400)
    expect(panel).to_contain_text(paused)
    panel.get_by_role("button", name="Show the whole field").click()
    expect(panel).not_to_contain_text(paused)


def test_a_link_leads_back_to_its_step_as_it_was_left(visit):
    page = visit("?tour_gamma=0.2")
    page.get_by_role("link", name="Measure γ on the prints").click()
    page.get_by_role("link", name="Back to step 8").click()
    expect(page.get_by_role("heading", name="8. Why it works")).to_be_in_viewport(timeout=60_000)
    assert "tour_gamma=0.2" in settle(page).url
