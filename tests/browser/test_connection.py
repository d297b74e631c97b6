"""An idle page whose connection is cut takes its work back, or says at once that it is lost."""

import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import STROKES, settle
from tests.helpers import ROOT, encode, stripes

pytestmark = pytest.mark.browser

PATIENCE_MS = 90_000
USER_STROKES = "plot => plot.layout.shapes[1]?.path.split('M').length - 1 || 0"


class Cable(socketserver.ThreadingTCPServer):
    """Passes connections on to the `target` port of this machine, while there is one."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.ends = None, []

    def finish_request(self, near, _):
        def carry(source, sink):
            with suppress(OSError):
                while data := source.recv(2**16):
                    sink.sendall(data)
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

        if self.target:
            with suppress(OSError), socket.create_connection(("localhost", self.target)) as far:
                self.ends += [near, far]
                threading.Thread(target=carry, args=(far, near), daemon=True).start()
                carry(near, far)

    def plug(self, address):
        self.target = int(address.rpartition(":")[2])

    def cut(self):
        self.target = None
        for end in self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@contextmanager
def page_with_upload(browser, address, folder):
    (folder / "mine.png").write_bytes(encode(stripes(30, (240, 240))))
    with Cable() as cable:
        threading.Thread(target=cable.serve_forever, daemon=True).start()
        cable.plug(address)
        url = f"http://localhost:{cable.server_address[1]}/orientation?view=correct&lam=1e-4"
        with driver.open_page(browser, url) as page:
            driver.upload(page, folder / "mine.png")
            yield page, cable
        cable.shutdown()


def test_after_its_session_has_ended_a_page_has_its_work_and_loses_no_stroke(browser, tmp_path):
    command = [sys.executable, "-m", "tests.browser.hasty_server", "app"]
    with (
        driver.serve(command=command, cwd=ROOT) as (address, _),
        page_with_upload(browser, address, tmp_path) as (page, cable),
    ):
        plot, notice = page.locator(driver.PLOT), page.get_by_text("connection to the server is")
        for strokes in (1, 2):
            cable.cut()
            expect(notice).to_be_visible(timeout=PATIENCE_MS)
            if strokes == 1:
                driver.drag(page, [(60, 60), (160, 60)])
            page.wait_for_timeout(1500)  # The server ends the session meanwhile.
            cable.plug(address)
            expect(notice).to_have_count(0, timeout=PATIENCE_MS)
            if strokes == 2:
                driver.drag(settle(page), [(60, 160), (160, 160)])
            settle(page)
            assert plot.evaluate(USER_STROKES) == strokes
        (tmp_path / "next.png").write_bytes(encode(stripes(100)))
        driver.upload(page, tmp_path / "next.png")
        driver.go_to(page, "Workspace").get_by_text("2 uploaded prints").wait_for()
        assert page.get_by_text("have expired").count() == 0


def test_after_a_restart_an_idle_page_says_that_its_work_is_lost(browser, address, tmp_path):
    with (
        driver.serve() as (first, process),
        page_with_upload(browser, first, tmp_path) as (page, cable),
    ):
        before = page.evaluate(STROKES)
        process.kill()
        cable.plug(address)
        expect(page.get_by_text("have expired")).to_be_visible(timeout=PATIENCE_MS)
        driver.redrawn(page, before)
        expect(page.get_by_role("combobox", name="Print")).to_have_value("sample:whorl")
        assert "lam=" in page.url
