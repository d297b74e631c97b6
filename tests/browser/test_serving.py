"""A real server on every address of this machine."""

import subprocess
import sys

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import driver
from tests.helpers import ROOT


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
