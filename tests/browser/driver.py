"""A server of our own on localhost, and Chromium on its pages. The benchmarks use this too."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

import numpy as np
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
PLOT = ".js-plotly-plot"
STROKES = f"document.querySelector('{PLOT}')?.layout?.shapes?.[0]?.path"
ANCHOR = STROKES.replace("path", "x0")


@contextmanager
def serve(script=None, command=(sys.executable, "-m", "lsp", "app"), **options):
    """Yield the address and the process of a fresh `lsp app`, or of Streamlit on a `script`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [*command, "--port", str(port), "--no-browser"]
    if script:
        flags = [f"--server.port={port}", "--server.headless=true", "--server.address=localhost"]
        command = [sys.executable, "-m", "streamlit", "run", script, *flags]
    process = subprocess.Popen(command, **{"stdout": subprocess.DEVNULL} | options)
    address = f"http://localhost:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(1200):
            with suppress(OSError), direct.open(f"{address}/_stcore/health", timeout=2):
                break
            assert process.poll() is None, "The server stopped."
            time.sleep(0.05)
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
    """Wait until the script has stayed at rest for a moment, with a whole page drawn.

    A new tab's first run only asks which tab it is, and on a busy machine a long rest follows it.
    """
    page.evaluate("window.busyAt = Date.now()")
    page.wait_for_function(
        """() => {
            const resting = document.querySelector('[data-test-script-state=notRunning]');
            const loading = document.querySelector('[data-testid=stSkeleton]');
            const drawn = document.querySelector('.st-key-marker-end');
            if (!resting || loading || !drawn) window.busyAt = Date.now();
            return Date.now() - window.busyAt > 600;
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


def spot(page, x, y):
    """Where on the screen the first chart has these data coordinates."""
    return page.locator(PLOT).first.evaluate(
        """(plot, [x, y]) => {
            const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
            return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )


def click_at(page, x, y, touch=False):
    """Click or tap the first chart at these data coordinates."""
    press = page.touchscreen.tap if touch else page.mouse.click
    press(*spot(page, x, y))


def drag(page, path):
    """Drag the mouse through these data coordinates of the first chart."""
    first, *others = [spot(page, x, y) for x, y in path]
    page.mouse.move(*first)
    page.mouse.down()
    for place in others:
        page.mouse.move(*place, steps=4)
    page.mouse.up()
    settle(page)


def swipe(page, start, end, steps=10):
    """Move a finger between two places on the screen."""
    send = page.context.new_cdp_session(page).send
    for step, (x, y) in enumerate(np.linspace(start, end, steps).tolist()):
        kind = "touchMove" if step else "touchStart"
        send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        page.wait_for_timeout(30)
    page.wait_for_timeout(200)  # A finger that has come to rest leaves no momentum.
    send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    settle(page)


def metrics(page):
    return page.get_by_test_id("stMetricValue").all_inner_texts()


def errors(page):
    return page.locator(
        "[data-testid=stException], [data-testid=stAlertContentError], .katex-error"
    ).all_inner_texts()


def go_to(page, title, wait=True):
    """Follow the top bar's link to a page, which may be in its menu."""
    link = page.get_by_test_id("stTopNavLink").filter(has_text=title)
    if not link.count():
        page.get_by_test_id("stTopNavSection").last.click()
        link = page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title)
    link.first.click()
    page.wait_for_function("title => document.title.startsWith(title)", arg=title)
    return settle(page) if wait else page


def from_menu(page, label, chart=0):
    """Download a file from a chart's menu, and return its path."""
    menu = page.locator(".lsp-toolbar details:visible").nth(chart)
    menu.get_by_text("Download").click()
    with page.expect_download() as saved:
        menu.get_by_role("button", name=label, exact=True).click()
    return saved.value.path()
