"""Notice when an upgrade of Streamlit or Starlette takes away what `internals` relies on."""

import inspect

import pytest
from starlette.formparsers import MultiPartParser
from streamlit.runtime import Runtime

from lsp.ui.runtime import internals
from tests.browser import driver
from tests.helpers import encode, stripes


@pytest.mark.browser
def test_a_real_server_has_all_of_them(browser, tmp_path):
    (tmp_path / "print.png").write_bytes(encode(stripes(30)))
    with (tmp_path / "log").open("w") as log, driver.serve(stderr=log) as (address, _):
        page = driver.open_page(browser, f"{address}/orientation?stride=6")
        driver.upload(page, tmp_path / "print.png")
        page.get_by_role("link", name="Simulation").click()
        driver.settle(page).close()
    assert "has changed" not in (tmp_path / "log").read_text()


def test_those_that_only_a_lost_tab_or_a_large_upload_reaches():
    assert list(inspect.signature(Runtime.close_session).parameters) == ["self", "session_id"]
    assert "self.spool_max_size" in inspect.getsource(MultiPartParser)


def test_the_app_does_without_them_and_says_so_once(monkeypatch, caplog):
    monkeypatch.setattr(internals, "_lost", set())
    monkeypatch.setattr(internals, "_runtime", object)
    monkeypatch.setattr(internals, "_script_context", object)
    monkeypatch.delattr(MultiPartParser, "spool_max_size")
    for _ in range(2):
        assert internals.session_id() is None
        assert internals.is_connected("tab")
        assert internals.state_clearers() == []
        internals.drop_old_callbacks()
        internals.close_session("tab")
        internals.release_uploads([object()])
        internals.keep_uploads_in_memory(up_to_bytes=10)
    assert caplog.text.count("has changed") == 7
