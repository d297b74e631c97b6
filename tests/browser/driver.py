"""A server of our own on localhost, and Chromium on its pages. The benchmarks use this too."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PLOT = ".js-plotly-plot"
STROKES = f"document.querySelector('{PLOT}')?.layout?.shapes?.[0]?.path"
ANCHOR = STROKES.replace("path", "x0")


@contextmanager
def serve(**options):
    """Yield the address and the process of a fresh `lsp app`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "lsp", "app", "--port", str(port), "--no-browser"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    address, direct = (
        f"http://localhost:{port}",
        urllib.request.build_opener(urllib.request.ProxyHandler({})),
    )
    try:
        for _ in range(600):
            with suppress(OSError), direct.open(f"{address}/_stcore/health", timeout=2):
                break
            assert process.poll() is None, "The server stopped."
            time.sleep(0.1)
        else:
            raise TimeoutError("The server did not answer.")
        yield address, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--no-sandbox"])
        yield browser
        browser.close()


def open_page(browser, url, **options):
    page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | options)
    page.set_default_timeout(120_000)
    page.goto(url)
    page.wait_for_selector(PLOT)
    return settle(page)


def settle(page):
    """Wait until the script has stayed at rest for a moment."""
    page.evaluate("window.busyAt = Date.now()")
    page.wait_for_function(
        """() => {
            const resting = document.querySelector('[data-test-script-state=notRunning]');
            if (!resting) window.busyAt = Date.now();
            return Date.now() - window.busyAt > 500;
        }""",
        polling=20,
    )
    return page


def upload(page, *paths):
    """Upload on the Orientation page, and wait until the first is shown."""
    before = page.evaluate(STROKES)
    page.set_input_files("input[type=file]", paths)
    redrawn(page, before)
    settle(page)


def redrawn(page, before):
    page.wait_for_function(f"before => ({STROKES} ?? before) !== before", arg=before)


def move(page, label, key="ArrowRight"):
    """Move a slider by a key press, and wait until the strokes have changed."""
    before = page.evaluate(STROKES)
    page.get_by_role("slider", name=label).press(key)
    redrawn(page, before)


def click_at(page, x, y):
    """Click the first chart at these data coordinates."""
    left, top = page.locator(PLOT).first.evaluate(
        """(plot, [x, y]) => {
            const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
            return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
        }""",
        [x, y],
    )
    page.mouse.move(left - 1, top)
    page.wait_for_timeout(200)
    page.mouse.click(left, top)


def metrics(page):
    return page.get_by_test_id("stMetricValue").all_inner_texts()


def errors(page):
    return page.locator(
        "[data-testid=stException], [data-testid=stAlertContentError], .katex-error"
    ).all_inner_texts()
