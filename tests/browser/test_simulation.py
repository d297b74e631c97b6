import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PLOT, click_at, from_menu, settle
from tests.helpers import read_csv

pytestmark = pytest.mark.browser

PATIENCE_MS = 120_000
LONG_RUN = "simulation?runs=200&most=50&simulation_view=curves"


def press(page, label):
    page.get_by_role("button", name=re.compile(f"{label}$")).first.click()


def runs_done(page):
    return int(page.get_by_text(re.compile(r"^\d+ of \d+ runs")).inner_text().split()[0])


def wait_for_runs(page, count):
    while runs_done(page) < count:
        page.wait_for_timeout(100)


def heights(page, name):
    script = "(plot, name) => plot.data.find(trace => trace.name === name).y"
    return page.locator(PLOT).first.evaluate(script, name)


def test_a_run_pauses_and_resumes_in_the_same_chart(visit):
    page = visit(LONG_RUN)
    expect(page.get_by_role("button", name="Step")).to_be_enabled(timeout=PATIENCE_MS)
    page.locator(PLOT).first.evaluate("plot => window.firstPlot = plot")
    for label in ("Run", "Resume"):
        count, dots = runs_done(page), heights(page, "γ = 1.6, simulated")
        press(page, label)
        wait_for_runs(page, count + 2)
        expect(page.get_by_text(re.compile(r"about .* left"))).to_be_visible()
        press(page, "Pause")
        expect(page.get_by_role("button", name="Step")).to_be_enabled(timeout=PATIENCE_MS)
        count = runs_done(settle(page))
        assert heights(page, "γ = 1.6, simulated") != dots
        page.wait_for_timeout(1000)
        assert runs_done(page) == count < 200
    assert page.locator(PLOT).first.evaluate("plot => window.firstPlot === plot")


def test_both_tables_download_while_a_run_goes_on(visit):
    page = visit(LONG_RUN + "&dim=500")
    expect(page.get_by_role("button", name="Step")).to_be_enabled(timeout=PATIENCE_MS)
    press(page, "Run")
    wait_for_runs(page, 3)
    for _ in range(3):
        means = read_csv(from_menu(page, "CSV"))
        assert list(means[0])[:5] == ["method", "gamma", "n_parts", "n_train", "expected_mse"]
        assert max(int(row["runs"]) for row in means) >= 3
        assert not any("nan" in row.values() for row in means)
        each_run = read_csv(from_menu(page, "Every run so far (CSV)"))
        assert max(int(row["run"]) for row in each_run) >= 2
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_the_papers_curves_follow_a_slider_that_is_still_held(visit):
    page = visit("simulation?dim=1000&n=100&most=200&runs=100")
    box = page.get_by_role("slider", name="Noise").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=5)
    page.wait_for_function(f"document.querySelector('{PLOT}').data[0].y[0] > 4")
    page.mouse.up()


def test_a_click_on_the_map_simulates_that_point(visit):
    page = visit("simulation?simulation_view=advantage&runs=5")
    click_at(page, 1.48, 1.2)
    told = re.compile(r"At γ = 0\.3 and \|P\| = 30 .* 5 runs give")
    expect(page.get_by_text(told)).to_be_visible(timeout=PATIENCE_MS)
    assert "focus=0.3&focus_parts=30" in page.url
