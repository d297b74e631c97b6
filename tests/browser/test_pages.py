import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    PLOT,
    STROKES,
    click_at,
    from_menu,
    metrics,
    move,
    settle,
    spot,
    upload,
)
from tests.helpers import encode, read_csv, stripes

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)


@pytest.mark.parametrize(
    "path", ["sequences", "compare", "simulation", "locality", "orientation", ""]
)
def test_every_page_opens_by_deep_link_with_a_result_in_view(visit, address, path):
    page = visit(path)
    assert page.locator(PLOT).first.bounding_box()["y"] < 400
    assert page.get_by_test_id("stSidebarNav").count() == 0
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert [url for url in fetched if not url.startswith(address)] == []


@pytest.mark.real_data
def test_a_real_print_answers_each_of_the_four_controls(visit, data_dir):
    page = visit("orientation?lam=1e-3")
    upload(page, data_dir / "fvc2004/DB1_B/103_5.tif")

    def answer():
        settle(page)
        return metrics(page), page.locator(f"{PLOT} .shapelayer path").first.get_attribute("d")

    seen = [answer()]
    for label in ("Patch size", "Stride", "Regularisation λ", "Bandwidth σ"):
        move(page, label)
        seen.append(answer())
        assert seen[-1] != seen[-2], label
    assert "?patch_size=37&stride=10&lam=0.003&bandwidth=0.8&upload=" in page.url
    page.go_back()
    assert answer() == seen[-2]


def test_two_tabs_keep_their_own_images_and_the_strokes_follow_the_ridges(visit, tmp_path):
    tabs = {degrees: visit("orientation") for degrees in (30, 120)}
    for degrees, page in tabs.items():
        (tmp_path / "same.png").write_bytes(encode(stripes(degrees)))
        upload(page, tmp_path / "same.png")
    for degrees, page in tabs.items():
        move(page, "Patch size")
        page.get_by_text("The library at a glance").click()
        expect(page.get_by_text("Uploaded prints: 1.")).to_be_visible()
        drawn = page.locator(f"{PLOT} .shapelayer path").first.get_attribute("d")
        x0, y0, x1, y1 = np.array(re.findall(r"-?[\d.]+", drawn), float).reshape(-1, 4).T
        assert np.median(np.degrees(np.arctan2(y0 - y1, x1 - x0)) % 180) == pytest.approx(
            degrees, abs=4
        )


def test_a_moved_slider_abandons_stale_work(visit):
    page = visit("orientation?m=300000&centres=25")
    page.get_by_text("Advanced").click()
    centres = page.get_by_role("slider", name="Nyström centres M")
    before = page.evaluate(STROKES)
    centres.press("End")  # Minutes of work.
    expect(page.get_by_text("Fitting: comparing parts")).to_be_visible()
    centres.press("Home")
    assert settle(page).evaluate(STROKES) == before
    expect(page.get_by_test_id("stMetricDelta")).to_have_count(0)  # No other score came between.


def test_the_sliders_draw_their_curves_and_follow_other_settings(visit):
    page = visit("orientation")
    verdict, long = page.locator(".lsp-verdict"), {"timeout": 120_000}
    expect(verdict).to_contain_text("neither overfit nor underfit", **long)
    expect(page.locator(".lsp-curve:not(.lsp-outdated) path")).to_have_count(4)
    expect(page.locator(".lsp-curve .training")).to_have_count(2)
    expect(page.locator(".lsp-curve .seconds")).to_have_count(1)
    page.get_by_role("slider", name="Regularisation λ").press("End")
    expect(verdict).to_contain_text("These settings underfit", **long)


def test_a_moving_slider_shows_its_meaning_on_the_picture(visit):
    page = visit("orientation")
    page.get_by_role("slider", name="Stride").press("ArrowRight")
    expect(page.get_by_role("img", name="Patches start at every line")).to_be_visible()
    expect(page.locator(".lsp-meaning")).to_be_hidden()
    page.get_by_role("slider", name="Bandwidth σ").press("ArrowLeft")
    veil_at = """([x, y]) => {
        const canvas = document.querySelector('canvas.lsp-sketch');
        const box = canvas.getBoundingClientRect();
        return canvas.getContext('2d').getImageData(x - box.x, y - box.y, 1, 1).data[3];
    }"""
    rising, falling = spot(settle(page), 90, 120), spot(page, 230, 120)
    for pointed, other in ((rising, falling), (falling, rising)):
        page.mouse.move(*pointed)
        clearer = f"([a, b]) => ({veil_at})(a) + 60 < ({veil_at})(b)"
        page.wait_for_function(clearer, arg=[pointed, other])


def test_a_link_restores_the_page_and_downloads_work(visit):
    page = visit("")
    page.get_by_role("link", name="See the squared loss fail on an arch").click()
    expect(page.get_by_test_id("stMetricValue").first).to_be_visible()
    assert float(metrics(settle(page))[1].rstrip("°")) > 15
    assert metrics(visit(page.url.split("/")[-1])) == metrics(page)
    assert len(read_csv(from_menu(page, "CSV"))) == 100 * 80


def test_auto_tuning_repairs_a_bad_setting(visit):
    page = visit("orientation?bandwidth=0.05&m=2000&centres=100")
    before = float(metrics(page)[0])
    page.get_by_role("radio", name="Tune").click()
    page.get_by_role("button", name="Auto-tune").click()
    page.get_by_role("button", name="Apply the best").click()
    assert float(metrics(settle(page))[0]) < before / 5
    page.locator(PLOT).first.scroll_into_view_if_needed()
    click_at(page, 6, 1)
    page.wait_for_url(re.compile(r"lam=0\.001&bandwidth=0\.3&"))
