"""A tab's work outlasts a reload and a lost connection, and belongs to that tab alone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import STROKES, settle
from tests.helpers import encode, stripes

pytestmark = pytest.mark.browser

SECRET = "sessionStorage.getItem('lsp-tab')"


@pytest.fixture
def with_upload(visit, tmp_path):
    (tmp_path / "mine.png").write_bytes(encode(stripes(30)))
    page = visit("orientation?lam=1e-4")
    driver.upload(page, tmp_path / "mine.png")
    return page


def shown(page):
    return page.get_by_role("combobox", name="Print")


def test_a_reload_keeps_the_work_and_a_shared_link_gives_none_of_it(with_upload, visit):
    page = with_upload
    strokes, secret = page.evaluate(STROKES), page.evaluate(SECRET)
    page.get_by_role("link", name="Simulation").click()
    page.get_by_text(re.compile(r"2 of \d+ runs")).wait_for()
    settle(page).get_by_role("button", name="Step").click()
    page.get_by_text(re.compile(r"3 of \d+ runs")).wait_for()
    page.reload()
    page.get_by_text(re.compile(r"3 of \d+ runs")).wait_for()
    settle(page).get_by_role("link", name="Orientation").click()
    expect(shown(page)).to_have_value("mine.png", timeout=60_000)
    assert settle(page).evaluate(STROKES) == strokes
    assert page.evaluate(SECRET) == secret
    assert len(secret) > 40
    assert "/orientation?lam=0.0001&upload=" in page.url

    stranger = visit(page.url.rpartition("/")[2])
    expect(shown(stranger)).to_have_value("sample:whorl")
    assert stranger.evaluate(SECRET) != secret


def test_a_tab_is_told_once_that_its_work_has_expired(visit):
    page = visit("orientation")
    notice = page.get_by_text("have expired")
    page.evaluate("sessionStorage.setItem('lsp-tab', 'a secret that the server has let go of')")
    page.reload()
    expect(notice).to_be_visible(timeout=60_000)
    settle(page).reload()
    page.wait_for_selector(driver.PLOT)
    settle(page)
    expect(notice).to_have_count(0)


def test_a_held_slider_shows_the_numbers_that_the_page_then_has(visit):
    page = visit("orientation")
    box = page.get_by_role("slider", name="Regularisation λ").bounding_box()
    before, middle = driver.metrics(page), box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.9 * box["width"], middle)
    page.mouse.down()
    previews = page.locator("[data-preview]")
    expect(previews).to_have_count(2, timeout=60_000)
    numbers = previews.evaluate_all("all => all.map(value => value.dataset.preview)")
    strokes = page.evaluate(STROKES)
    page.mouse.up()
    expect(previews).to_have_count(0, timeout=60_000)
    assert driver.metrics(settle(page)) == numbers != before
    assert page.evaluate(STROKES) == strokes


def test_a_preview_needs_the_tab_s_secret(visit):
    page = visit("orientation")
    with page.expect_request(re.compile("lsp-preview")) as asked:
        driver.move(page, "Stride")
    assert page.evaluate(SECRET) not in asked.value.url
    status = "([url, headers]) => fetch(url, { headers }).then(response => response.status)"
    for secret, expected in ((page.evaluate(SECRET), 200), ("another", 204)):
        assert page.evaluate(status, [asked.value.url, {"X-LSP-Tab": secret}]) == expected


def test_a_workspace_is_saved_forgotten_and_opened(with_upload):
    page = with_upload
    strokes = page.evaluate(STROKES)
    driver.go_to(page, "Workspace")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save the workspace").click()
    page.get_by_role("button", name="Forget my data").click()
    page.get_by_text("nothing but its settings").wait_for()
    settle(page).set_input_files("input[type=file]", saved.value.path())
    page.get_by_text("1 uploaded print").wait_for()
    settle(page).get_by_role("link", name="Orientation").click()
    expect(shown(page)).to_have_value("mine.png", timeout=60_000)
    assert settle(page).evaluate(STROKES) == strokes
    assert "/orientation?lam=0.0001&upload=" in page.url


def test_a_preview_does_not_outlast_its_page(visit):
    page = visit("orientation")
    first = page.evaluate(STROKES)
    box = page.get_by_role("slider", name="Regularisation λ").bounding_box()
    page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    driver.redrawn(page, first)
    for name in ("Simulation", "Orientation"):  # The slider leaves the page while it is held.
        page.get_by_role("link", name=name).dispatch_event("click")
        settle(page)
    page.wait_for_selector(driver.PLOT)
    page.mouse.up()
    shown(page).click()
    page.get_by_role("option", name="sample:arch", exact=True).click()
    page.wait_for_url(re.compile("sample=arch"))
    fresh = visit(page.url.rpartition("/")[2])
    assert settle(page).evaluate(STROKES) == fresh.evaluate(STROKES)


def test_a_reloading_page_never_shows_a_fresh_tab(with_upload):
    page = with_upload
    page.add_init_script(
        """window.seen = new Set();
        new MutationObserver(() => seen.add(document.querySelector("[aria-label=Print]")?.value))
            .observe(document, { subtree: true, childList: true, attributes: true });"""
    )
    page.reload()
    page.wait_for_selector(driver.PLOT)
    assert settle(page).evaluate("[...seen].filter(Boolean)") == ["mine.png"]


def test_undo_in_a_duplicated_tab_leaves_the_other_s_stroke(browser, address):
    with browser.new_context() as context:
        first = context.new_page()
        first.goto(f"{address}/orientation?view=correct")
        first.wait_for_selector(driver.PLOT)
        with context.expect_page() as opened:
            settle(first).evaluate("window.open(location.href)")  # It copies the storage too.
        second = opened.value
        second.wait_for_selector(driver.PLOT)
        for page, y in ((first, 100), (second, 300)):
            page.bring_to_front()
            driver.drag(settle(page), [(120, y), (200, y)])
        first.bring_to_front()
        first.get_by_role("button", name="Undo").click()
        drawn = settle(first).locator(driver.PLOT).evaluate("plot => plot.layout.shapes[1].path")
    assert drawn.count("M") == 1
    assert float(drawn.split(",")[-1]) == pytest.approx(300, abs=1)


def test_a_download_needs_the_tab_s_secret_is_not_cached_and_ends_with_forget(with_upload):
    page = driver.go_to(with_upload, "Workspace")
    with page.expect_response(re.compile("lsp-download")) as answer, page.expect_download() as file:
        page.get_by_role("button", name="Save the workspace").click()
    assert file.value.url.startswith("blob:")
    assert answer.value.headers["cache-control"] == "no-store"
    fetch = """([url, secret]) => fetch(url, {
        method: "POST", body: "workspace.lspw", headers: { "X-LSP-Tab": secret },
    }).then(async (response) => [response.status, (await response.blob()).size])"""
    own = [answer.value.url, page.evaluate(SECRET)]
    assert page.evaluate(fetch, [answer.value.url, "another"])[0] == 404
    with_print = page.evaluate(fetch, own)[1]
    page.get_by_role("button", name="Forget my data").click()
    page.get_by_text("nothing but its settings").wait_for()
    assert settle(page).evaluate(fetch, own)[1] < 1000 < with_print
