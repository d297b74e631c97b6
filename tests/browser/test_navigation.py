"""The top bar, Back and Forward: an address always shows the same thing."""

import re
from itertools import combinations

import pytest

from lsp.paths import PAGES
from tests.browser import driver
from tests.browser.driver import STROKES, go_to, settle
from tests.helpers import encode

pytestmark = pytest.mark.browser

QUERIES = {
    "start": "tour_size=24",
    "orientation": "patch_size=24&lam=3e-05&loss=squared&sample=arch",
    "locality": "patch_size=12&stride=10",
    "simulation": "most=5&n=20&runs=2",
    "compare": "splits=1&stride=10&patches=300&rank=25",
    "images": "segment_lam=0.01",
    "sequences": "seq_window=5",
    "tasks_and_losses": "tilt=1",
    "workspace": "",
}
CONTROLS = """() => [
    document.title,
    ...[...document.querySelectorAll(".lsp-slider input")].map((own) => own.ariaValueText),
    ...[...document.querySelectorAll("[role=combobox]")].map((own) => own.value),
    ...[...document.querySelectorAll("[data-testid=stMetricValue]")].map((own) => own.textContent),
]"""


def title(name):
    return name.replace("_", " ").capitalize()


def test_back_and_forward_between_every_pair_of_pages(visit, address):
    page, urls, shown = visit("sequences"), {}, {}
    for name in PAGES:
        urls[name] = f"{address}/{name.replace('start', '')}?{QUERIES[name]}".rstrip("?")
        page.goto(urls[name])
        page.wait_for_function("title => document.title.startsWith(title)", arg=title(name))
        shown[name] = settle(page).evaluate(CONTROLS)
        assert page.url == urls[name]

    def expect_page(name):
        same = f"shown => JSON.stringify(({CONTROLS})()) === JSON.stringify(shown)"
        page.wait_for_function(same, arg=shown[name], timeout=60_000)
        page.wait_for_selector("[data-test-script-state=notRunning]")
        assert page.url == urls[name]

    for first, second in combinations(PAGES, 2):
        for name in (first, second):
            go_to(page, title(name), wait=False)
            expect_page(name)
        page.go_back()
        expect_page(first)
        page.go_forward()
        expect_page(second)


def test_the_top_bar_has_five_pages_and_one_menu(visit):
    page = visit("orientation")
    links = page.get_by_test_id("stTopNavLink").locator("visible=true").all_inner_texts()
    assert links == ["Start", "Orientation", "Locality", "Simulation", "Compare"]
    assert page.get_by_test_id("stTopNavSection").locator("visible=true").count() == 1


def test_back_brings_an_upload_and_its_model_and_goes_on_to_the_first_address(
    visit, samples, tmp_path
):
    (tmp_path / "mine.png").write_bytes(encode(samples[1].image[10:]))
    page = visit("orientation")
    first = page.evaluate(STROKES)
    driver.upload(page, tmp_path / "mine.png")
    uploaded = page.evaluate(STROKES)
    assert not re.search("patch_size|features", go_to(page, "Compare").url)
    page.go_back()
    page.wait_for_function(STROKES)
    assert settle(page).evaluate(STROKES) == uploaded
    page.get_by_role("combobox", name="Print").click()
    page.get_by_role("option", name="sample:arch", exact=True).click()
    driver.redrawn(page, uploaded)
    for expected in (uploaded, first):
        settle(page).go_back()
        assert settle(page).evaluate(STROKES) == expected


def test_a_move_just_before_leaving_stays_with_its_page(visit):
    page = visit("orientation")
    for _ in range(4):
        page.get_by_role("slider", name="Patch size").press("ArrowRight")
    assert go_to(page, "Locality").url.endswith("/locality")
    page.go_back()
    assert settle(page).url.endswith("/orientation?patch_size=40")


def test_no_tooltip_takes_a_click(visit):
    page = visit("orientation")
    page.get_by_test_id("stSidebar").get_by_test_id("stTooltipHoverTarget").first.hover()
    box = page.get_by_test_id("stTooltipContent").bounding_box()
    under = "([x, y]) => document.elementFromPoint(x, y).closest('[role=tooltip]') !== null"
    assert not page.evaluate(under, [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
