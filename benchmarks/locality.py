"""The maps of all 80 prints of DB1_B: against NumPy, and on the page."""

import re
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import lsp
from benchmarks.measure import data_dir, db1, peak_memory, report, seconds
from lsp.core.arrays import Array
from lsp.io.archives import zip_bytes
from tests.browser import driver

SIZE, STRIDE, BANDWIDTH = 20, 5, 0.3
CLICKS = [(x, 200) for x in range(200, 500, 50)]  # The first is a warm-up.


def baseline(images: Array, similarity: str) -> Array:
    """The map alone, in float32 NumPy with one matrix product per row of patches."""
    windows = sliding_window_view(images, (SIZE, SIZE), axis=(1, 2))[:, ::STRIDE, ::STRIDE]
    n, rows, columns = windows.shape[:3]
    anchors = windows[:, rows // 2, columns // 2].reshape(n, SIZE**2) / SIZE
    anchor_norms = np.einsum("ij,ij->i", anchors, anchors)[:, None]
    values = np.empty((rows, columns))
    for row in range(rows):
        patches = windows[:, row].reshape(-1, SIZE**2) / SIZE
        found = anchors @ patches.T
        if similarity == "gaussian":
            norms = anchor_norms + np.einsum("ij,ij->i", patches, patches)
            found = np.exp((2 * found - norms) / BANDWIDTH**2)
        found = found.reshape(n, n, columns)
        own = np.trace(found, dtype=np.float64)
        values[row] = own / n - (found.sum(axis=(0, 1), dtype=np.float64) - own) / (n * (n - 1))
    return values


def against_numpy() -> None:
    images = np.stack([item.image for item in db1()])
    maps = {kind: lsp.locality_map(images, similarity=kind) for kind in ("gaussian", "linear")}
    print("γ per pixel:", *(f"{kind} {found.gamma:.4f}" for kind, found in maps.items()))
    print(f"peak memory: {peak_memory()}")
    for kind, target in (("gaussian", 3), ("linear", 20)):
        plain = baseline(images, kind)
        assert np.abs(maps[kind].values - plain).max() < 1e-3 * plain.max()
        ours, with_fit, theirs = seconds(
            partial(lsp.locality_map, images, similarity=kind),
            lambda kind=kind: lsp.locality_map(images, similarity=kind).gamma,
            partial(baseline, images, kind),
        )
        report(f"{kind} map", ours, theirs, target)
        report("  with its noise floor and γ, which the baseline lacks", with_fit, theirs)


def anchor_seconds(browser: Any, url: str, archive: Path) -> float:
    """The median time from a click on the map of the uploaded prints to the redrawn figure."""
    page, times = driver.open_page(browser, url), []
    before = driver.metrics(page)
    page.set_input_files("input[type=file]", archive)
    page.get_by_text(re.compile("80 uploaded")).first.wait_for()
    while driver.metrics(driver.settle(page)) == before:
        pass
    for x, y in CLICKS:
        ring = driver.settle(page).evaluate(driver.ANCHOR)
        left, top = driver.spot(page, x, y)
        start = time.perf_counter()
        page.mouse.click(left, top)
        page.wait_for_function(f"ring => ({driver.ANCHOR} ?? ring) !== ring", arg=ring)
        times.append(time.perf_counter() - start)
    page.close()
    return statistics.median(times[1:])


def first_curves_seconds(browser: Any, address: str) -> float:
    page = driver.open_page(browser, f"{address}/locality")
    start = time.perf_counter()
    page.get_by_text("What it buys").click()
    page.get_by_text("Theorem 4, scattered").wait_for()
    elapsed = time.perf_counter() - start
    page.close()
    return elapsed


def on_the_page() -> None:
    files = sorted((data_dir() / "fvc2004" / "DB1_B").iterdir())
    with tempfile.TemporaryDirectory() as scratch, driver.chromium() as browser:
        archive = Path(scratch) / "DB1_B.zip"
        archive.write_bytes(zip_bytes((file.name, file.read_bytes()) for file in files))
        with driver.serve() as (address, _):
            for estimate in ("auto", "ensemble"):
                ours = anchor_seconds(browser, f"{address}/locality?estimate={estimate}", archive)
                print(f"a new anchor on 80 prints, estimate={estimate}: {ours:.2f} s")
            print(f"the experiment's first curves: {first_curves_seconds(browser, address):.1f} s")


if __name__ == "__main__":
    against_numpy()
    on_the_page()
