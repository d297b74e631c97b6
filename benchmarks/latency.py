"""From a slider move to the redrawn figure, in Chromium on the same cores as the server."""

import re
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.measure import data_dir
from lsp.io.archives import zip_bytes
from tests.browser import driver

CONTROLS = {"Regularisation λ": 0.5, "Stride": 0.5, "Patch size": 1.0, "Bandwidth σ": 1.0}


def main() -> None:
    folder = data_dir() / "fvc2004" / "DB1_B"
    with driver.serve() as (address, _), driver.chromium() as browser:
        for label, target in CONTROLS.items():
            page, times = driver.open_page(browser, f"{address}/orientation"), []
            driver.upload(page, folder / "103_5.tif")
            for key in ["ArrowRight"] * 5:  # Always a new value, so that no cache answers.
                start = time.perf_counter()
                driver.move(page, label, key)
                times.append(time.perf_counter() - start)
                driver.settle(page)
            print(
                f"{label}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s "
                f"(target {target} s)"
            )
            page.close()

        page, times = driver.open_page(browser, f"{address}/locality"), []
        with tempfile.TemporaryDirectory() as scratch:
            archive = Path(scratch) / "DB1_B.zip"
            archive.write_bytes(zip_bytes((p.name, p.read_bytes()) for p in folder.iterdir()))
            page.set_input_files("input[type=file]", archive)
            page.get_by_text("across 80 images").wait_for()
        for x in range(200, 450, 50):
            before = driver.settle(page).evaluate(driver.ANCHOR)
            driver.click_at(page, x, 200)
            start = time.perf_counter()
            page.wait_for_function(f"before => ({driver.ANCHOR} ?? before) !== before", arg=before)
            times.append(time.perf_counter() - start)
        print(f"a new anchor on 80 prints: median {statistics.median(times):.2f} s")

        driver.open_page(browser, f"{address}/simulation").close()  # Loads the compiled code.
        page = driver.open_page(browser, f"{address}/sequences")
        start = time.perf_counter()
        page.get_by_role("link", name="Simulation").click()
        page.wait_for_selector(f"{driver.PLOT} .js-line >> nth=10", state="attached")
        print(
            f"the simulation's first curves are drawn {time.perf_counter() - start:.2f} s "
            "after opening it"
        )
        page.get_by_text("2 of 10 runs").wait_for()
        driver.settle(page).get_by_role("button", name=re.compile("Run$")).first.click()
        start = time.perf_counter()
        page.get_by_text("10 of 10 runs").wait_for()
        print(f"the other eight take {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
