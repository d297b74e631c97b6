"""What only a real server shows: whom it asks, what it refuses and what it frees."""

import http.client
import subprocess
import sys

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import driver
from tests.helpers import ROOT, encode, stripes


def test_serving_a_class_asks_no_outside_host_and_prints_the_address():
    command = [sys.executable, "-m", "tests.browser.stubbed_lookup", "app", "--address", "0.0.0.0"]
    with driver.serve(command=command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as served:
        address, process = served
        stream = f"{address.replace('http', 'ws')}/_stcore/stream"
        with pytest.raises(InvalidStatus):  # Checking this origin is one more cause of a lookup.
            connect(stream, origin="http://elsewhere.invalid", proxy=None)
    output = process.communicate()[0]
    assert "LOOKED UP" not in output
    assert f"LSP Explorer is at {address}\n" in output
    assert "Students on your network open http://" in output or "on no network" in output


def test_a_file_beyond_the_budget_is_refused_before_it_is_received():
    command = [sys.executable, "-m", "lsp", "app", "--memory", "1"]
    with driver.serve(command=command) as (address, _):
        connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
        headers = {"Content-Length": str(900_000_000)}
        connection.request("PUT", "/_stcore/upload_file/tab/file", headers=headers)
        response = connection.getresponse()
        assert response.status == 507
        assert b"no room for more files in its 1 GB" in response.read()


@pytest.mark.browser
def test_forgetting_frees_the_prints_that_any_page_has_used(browser, tmp_path):
    def held():
        print(file=process.stdin, flush=True)
        return next(int(line) for line in process.stderr if line.strip().isdecimal())

    files = [tmp_path / f"{degrees}.png" for degrees in (30, 60, 120)]
    for file in files:
        file.write_bytes(encode(stripes(int(file.stem))))
    command = [sys.executable, "-m", "tests.browser.counting_prints", "app"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with driver.serve(command=command, cwd=ROOT, **pipes) as (address, process):
        page = driver.open_page(browser, f"{address}/orientation?stride=6")
        driver.upload(page, *files)
        page.get_by_role("link", name="Compare").click()
        page.get_by_text("1 of 3 splits").wait_for()
        driver.go_to(page, "Workspace")
        page.get_by_text("3 uploaded prints").wait_for()
        assert held() >= 3
        page.get_by_role("button", name="Forget my data").click()
        page.get_by_text("nothing but its settings").wait_for()
        driver.settle(page)
        assert held() == 0
        page.close()
