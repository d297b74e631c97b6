"""Starting the app, and hosting it behind a proxy and in another site's page."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import lsp
from tests.browser.driver import PLOT, serve
from tests.helpers import ROOT, encode

pytestmark = pytest.mark.browser

APP = (sys.executable, "-m", "lsp", "app")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def test_a_browser_is_opened_once_at_the_address_of_the_environment(tmp_path):
    opened, port = tmp_path / "opened", free_port()
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o755)
    environment = os.environ | {"BROWSER": str(browser), "STREAMLIT_SERVER_ADDRESS": "127.0.0.2"}
    with running([*APP, f"--port={port}"], env=environment):
        wait_until(lambda: opened.exists() and opened.read_text())
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.2:{port}/_stcore/health") as answer:
            assert answer.status == 200
    assert opened.read_text() == f"http://127.0.0.2:{port}\n"


@contextmanager
def nginx(folder, app_address):
    """The manual's proxy on one site, and on another a course's page that embeds it."""
    if not shutil.which("nginx"):
        pytest.skip("nginx is not installed.")
    manual, port = (ROOT / "docs/serving.md").read_text("utf-8"), free_port()
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    frame = re.search(r"```html\n(.*?)```", manual, re.DOTALL)[1]
    frame = frame.replace("example.edu/lsp/", f"localhost:{port}/lsp/orientation").strip()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert"
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate cert; ssl_certificate_key key;
                location /course {{ default_type text/html; return 200 '{frame}'; }}
                {location.replace("http://localhost:8501", app_address)}
            }}
        }}""")
    with running(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors"]):
        wait_until((folder / "pid").exists)
        yield f"https://127.0.0.1:{port}/course"


def test_a_whole_job_in_a_course_page_behind_the_manual_s_proxy(browser, tmp_path):
    with serve(command=(*APP, "--embedded")) as (address, _), nginx(tmp_path, address) as course:
        page = browser.new_page(ignore_https_errors=True, viewport={"width": 1366, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(course)
        app = page.frame_locator("iframe")
        app.locator(PLOT).first.wait_for()
        image = encode(lsp.generate_print("arch", seed=5).image)
        upload = {"name": "mine.png", "mimeType": "image/png", "buffer": image}
        app.locator("input[type=file]").first.set_input_files(upload)
        expect(app.get_by_text("The print has no label")).to_be_visible(timeout=120_000)
        app.get_by_text("Export", exact=True).click()
        with page.expect_download() as download:
            app.locator(".lsp-download", has_text="For a matcher").click()
        assert download.value.suggested_filename == "mine-matcher.png"
        app.get_by_role("link", name="Simulation").first.click()
        expect(app.get_by_text("The paper's figure")).to_be_visible(timeout=120_000)
        assert "/lsp/simulation" in page.frames[1].url
        page.close()
