"""How soon the app answers in Chromium."""

import itertools
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page

from benchmarks.measure import data_dir, report
from tests.browser import driver

SLIDERS = ("Regularisation λ", "Stride", "Patch size", "Bandwidth σ")
MOVES = 5
LATER_STARTS = 3
# The clock runs in the page: from the key press to the first frame that has other strokes.
STOPWATCH = f"""() => {{
    const before = {driver.STROKES};
    window.answer = new Promise((resolve) => addEventListener("keydown", ({{ timeStamp }}) => {{
        const look = () => ({driver.STROKES} ?? before) === before
            ? requestAnimationFrame(look)
            : resolve((performance.now() - timeStamp) / 1000);
        look();
    }}, {{ once: true, capture: true }}));
}}"""


def timed_move(page: Page, label: str) -> float:
    page.evaluate(STOPWATCH)
    page.get_by_role("slider", name=label).press("ArrowRight")  # A new value, which no cache has.
    return page.evaluate("window.answer")


def start(browser: Browser, options: dict[str, Any]) -> float:
    """Seconds from the command to the Start page's first figure, in a browser with no cache."""
    page = browser.new_page()
    began = time.perf_counter()
    with driver.serve(**options) as (address, _):
        page.goto(address, wait_until="commit")
        page.wait_for_function(driver.STROKES, timeout=120_000)
        seconds = time.perf_counter() - began
        if "script" not in options:
            driver.settle(page)
        page.close()
    return seconds


def with_upload(browser: Browser, address: str) -> Page:
    page = driver.open_page(browser, f"{address}/orientation?lam=1e-7")
    driver.upload(page, data_dir() / "fvc2004" / "DB1_B" / "103_5.tif")
    return page


def opening_moves(browser: Browser, address: str) -> dict[str, float]:
    """Each slider from the opening settings, at rest and while the curves are being measured."""
    times, seeds = {}, itertools.count(1)  # With a new seed, no cache has anything.
    for label, is_busy in itertools.product(SLIDERS, (False, True)):
        page, moves = browser.new_page(viewport={"width": 1366, "height": 768}), []
        if not is_busy:
            page.route("**/lsp-question/*/curves*", lambda route: route.abort())
        page.goto(f"{address}/orientation?seed={next(seeds)}")
        page.wait_for_function(driver.STROKES)
        for _ in range(MOVES):
            driver.settle(page).wait_for_timeout(300)
            moves.append(timed_move(page, label))
        times[f"opening, {label}{', beside the curves' * is_busy}"] = statistics.median(moves)
        page.close()
    page = browser.new_page()
    page.goto(f"{address}/orientation?seed={next(seeds)}")
    page.wait_for_function(driver.STROKES)
    began = time.perf_counter()
    page.wait_for_function("document.querySelectorAll('.lsp-curve path').length === 4")
    times["the curves' first shape"] = time.perf_counter() - began
    page.get_by_text("These settings").wait_for()
    times["the whole curves"] = time.perf_counter() - began
    page.close()
    return times


def timed_strokes(browser: Browser, address: str) -> list[float]:
    """From letting go of the mouse to the corrected field, under the default model."""
    page = driver.open_page(browser, f"{address}/orientation?view=correct")
    driver.upload(page, data_dir() / "fvc2004" / "DB2_B" / "107_1.tif")
    page.evaluate("addEventListener('pointerup', () => window.up = performance.now(), true)")
    changed = f"before => {driver.STROKES} !== before && performance.now() - window.up"
    times = []
    for y in range(80, 80 + 40 * MOVES, 40):
        before = driver.settle(page).evaluate(driver.STROKES)
        page.mouse.move(*driver.spot(page, 120, y))
        page.mouse.down()
        page.mouse.move(*driver.spot(page, 200, y + 50), steps=5)
        page.mouse.up()
        times.append(page.wait_for_function(changed, arg=before).json_value() / 1000)
    page.close()
    return times


def measure(browser: Browser, options: dict[str, Any]) -> dict[str, float]:
    times = {"first start": start(browser, options)}
    times["later start"] = statistics.median(start(browser, options) for _ in range(LATER_STARTS))
    with driver.serve(**options) as (address, _):
        times |= opening_moves(browser, address)
        for label in SLIDERS:
            page, moves = with_upload(browser, address), []
            for _ in range(MOVES):
                moves.append(timed_move(page, label))
                driver.settle(page)
            times[label] = statistics.median(moves)
            page.close()
        page = with_upload(browser, address)
        page.get_by_text("Best", exact=True).click()
        driver.settle(page).wait_for_timeout(2000)
        for when in ("first", "later"):
            began = time.perf_counter()
            times[f"best model, {when} picture"] = timed_move(page, "Patch size")
            driver.settle(page)
            times[f"best model, {when} full fit"] = time.perf_counter() - began
        page.close()
    return times


def main() -> None:
    with driver.chromium() as browser, tempfile.TemporaryDirectory() as empty:
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": empty}}  # As on a first start.
        times = measure(browser, options)
        with driver.serve(**options) as (address, _):
            strokes = timed_strokes(browser, address)
        bare = {"script": Path(__file__).with_name("bare_app.py")}
        floor = statistics.median(start(browser, bare) for _ in range(LATER_STARTS))
    for name, seconds in times.items():
        print(f"{name}: {seconds:.3g} s")
    print(f"a stroke takes {statistics.median(strokes):.2f} s, and the first {strokes[0]:.2f} s")
    report("a later start, against an app of one chart alone", times["later start"], floor)


if __name__ == "__main__":
    main()
