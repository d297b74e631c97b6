"""Ten real browsers tuning beside a simulation, 600 slider moves, and a tab that is forgotten."""

import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser

from benchmarks.measure import data_dir
from lsp.io.archives import zip_bytes
from tests.browser import driver

LABELS = ("Patch size", "Stride", "Bandwidth σ", "Regularisation λ")


def megabytes(server: psutil.Process) -> int:
    return round(server.memory_info().rss / 1e6)


def ten_tabs(browser: Browser, address: str, server: psutil.Process) -> None:
    paths = sorted((data_dir() / "fvc2004" / "DB1_B").glob("*_5.tif"))
    tabs = [driver.open_page(browser, f"{address}/orientation?lam=1e-4") for _ in paths]
    for tab, path in zip(tabs, paths, strict=True):
        driver.upload(tab, path)
    simulation = driver.open_page(browser, f"{address}/simulation?dim=1000&n=100&most=200&runs=100")
    simulation.get_by_role("button", name=re.compile("Run$")).first.click()
    rounds = []
    for label in LABELS * 2:
        before, start = [tab.evaluate(driver.STROKES) for tab in tabs], time.perf_counter()
        for tab in tabs:
            tab.get_by_role("slider", name=label).press("ArrowRight")
        for tab, strokes in zip(tabs, before, strict=True):
            driver.redrawn(tab, strokes)
        rounds.append(time.perf_counter() - start)
    print(
        f"all ten tabs redraw in a median of {statistics.median(rounds):.1f} s, worst "
        f"{max(rounds):.1f} s; {megabytes(server)} MB"
    )
    print("the simulation meanwhile:", simulation.get_by_text("of 100 runs").inner_text())
    seen = [(tab.url, driver.settle(tab).evaluate(driver.STROKES)) for tab in tabs]
    errors = [error for tab in (*tabs, simulation) for error in driver.errors(tab)]
    for tab in (*tabs, simulation):
        tab.close()
    time.sleep(10)
    print(f"CPU use 10 s after closing the tabs: {server.cpu_percent(2):.0f}%")
    mixed = 0
    for path, (url, strokes) in zip(paths, seen, strict=True):
        alone = driver.open_page(browser, url)
        driver.upload(alone, path)
        mixed += alone.evaluate(driver.STROKES) != strokes
        alone.close()
    print(f"errors: {len(errors)}; fields that differ from a lone tab's: {mixed}")


def many_moves(browser: Browser, address: str, server: psutil.Process) -> None:
    page, memory = driver.open_page(browser, f"{address}/orientation?lam=1e-4"), []
    driver.upload(page, data_dir() / "fvc2004" / "DB1_B" / "103_5.tif")
    for move in range(600):
        driver.move(page, LABELS[move % 4], "ArrowRight" if move // 20 % 2 == 0 else "ArrowLeft")
        if move % 100 == 99:
            memory.append(megabytes(server))
    print(f"MB after every 100 of 600 moves: {memory}; errors: {len(driver.errors(page))}")


def forgotten_tab(browser: Browser, address: str, server: psutil.Process) -> None:
    page = driver.open_page(browser, f"{address}/orientation")
    before, prints = megabytes(server), list((data_dir() / "fvc2004" / "DB1_B").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch) / "prints.zip"
        archive.write_bytes(
            zip_bytes((f"{i}.tif", prints[i % 80].read_bytes()) for i in range(1000))
        )
        driver.upload(page, archive)
        page.get_by_text("The library at a glance").click()  # Or else its rows are filled in.
    loaded = megabytes(server)
    driver.go_to(page, "Workspace")
    page.get_by_role("button", name="Forget my data").click()
    driver.settle(page).wait_for_timeout(10_000)
    print(
        "MB before, with 1,000 prints, and after “Forget my data”: "
        f"{before, loaded, megabytes(server)}"
    )


def main() -> None:
    for measure in (ten_tabs, many_moves, forgotten_tab):
        if measure.__name__ not in (sys.argv[1:] or [measure.__name__]):
            continue
        with driver.serve() as (address, process), driver.chromium() as browser:
            measure(browser, address, psutil.Process(process.pid))


if __name__ == "__main__":
    main()
