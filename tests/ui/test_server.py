"""What the server keeps, for how long, within what memory, and whom it talks to."""

import gc
import socket
import subprocess
import sys
import threading
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from lsp.paths import MEMORY_VARIABLE
from lsp.runs import sharing
from lsp.ui.runtime import addresses, internals, memory, tabs
from tests.helpers import ROOT, encode, stripes
from tests.ui.pages import change, metric, print_result, remove, tab, texts, upload, uploads, visit


@pytest.fixture
def world(monkeypatch):
    """A clock that the test moves, and sessions that are connected if it says so."""
    for earlier in tabs.all_tabs():
        tabs.discard(earlier)
    state = SimpleNamespace(now=0.0, connected={"session"}, closed=[])
    monkeypatch.setattr(tabs, "time", SimpleNamespace(monotonic=lambda: state.now))
    monkeypatch.setattr(internals, "is_connected", lambda name: name in state.connected)
    monkeypatch.setattr(internals, "close_session", state.closed.append)
    return state


def test_a_tab_loses_its_session_after_a_minute_and_its_work_after_half_an_hour(world):
    own = tabs.Tab(objects={"library": 1}, results={"fits": {1: 1}}, until_removal={"live": 1})
    session_state = {"_tab": own}
    own.connections["session"] = tabs.Connection(clearers=[session_state.clear])
    secret = own.secret
    del own

    def after(seconds):
        world.now += seconds
        tabs.tidy()
        gc.collect()
        return tabs.find(secret)

    assert after(10 * tabs.KEPT_SECONDS).is_open()
    world.connected.clear()
    assert after(50).results
    assert (after(40).results, after(0).until_removal) == ({}, {"live": 1})
    assert (world.closed, session_state) == (["session"], {})
    assert after(tabs.KEPT_SECONDS - 100).objects == {"library": 1}
    assert after(20) is None


def test_tabs_share_work_on_the_samples_and_none_on_an_upload():
    sharing.clear_all()
    first, second = (visit("orientation", m=500, centres=50) for _ in range(2))
    assert print_result(first).prediction is print_result(second).prediction
    for app in (first, second):
        change(upload(app, {"mine.png": encode(stripes(30))}), train_on="uploads")
    fit = weakref.ref(print_result(first).model.learned.fit.solution)
    assert fit() is not print_result(second).model.learned.fit.solution
    tab(first).forget_uploads()
    gc.collect()
    assert fit() is None  # Nothing that outlives the tab has kept it.


def fill_memory(monkeypatch, *, gigabytes, budget):
    process = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=gigabytes * 1e9))
    monkeypatch.setattr(memory, "psutil", SimpleNamespace(Process=lambda: process))
    monkeypatch.setenv(MEMORY_VARIABLE, str(budget))


def test_past_the_budget_work_is_refused_and_nothing_is_lost(monkeypatch):
    app = upload(visit("orientation", m=500, centres=50), {"mine.png": encode(stripes(30))})
    confidence = metric(app, "Confidence")
    fill_memory(monkeypatch, gigabytes=1.6, budget=2)
    assert "no room for this work" in texts(change(app, m=10_000, centres=4000).error)
    assert "no room for more files" in texts(
        upload(app, {"b.png": encode(np.ones((2300, 2300)))}).error
    )
    assert metric(change(app, m=500, centres=50), "Confidence") == confidence
    assert list(uploads(app)) == ["mine.png"]


def test_results_are_freed_before_large_work_is_refused_and_small_work_goes_on(monkeypatch):
    fill_memory(monkeypatch, gigabytes=1, budget=2)
    own = tabs.Tab(objects={"library": 1}, results={"fits": {1: 1}})
    with memory.reserved(800_000_000):
        assert own.results
        with memory.reserved(90_000_000):
            memory.admit(10_000_000)
    with pytest.raises(memory.ServerFull), memory.reserved(900_000_000):
        pass
    assert (own.objects, own.results) == ({"library": 1}, {})


def test_large_work_waits_for_other_large_work(monkeypatch):
    fill_memory(monkeypatch, gigabytes=1, budget=2)
    order = []

    def second():
        with memory.reserved(500_000_000):
            order.append("second")

    waiting = threading.Thread(target=second)
    with memory.reserved(500_000_000):
        waiting.start()
        waiting.join(0.3)
        order.append("first")
    waiting.join()
    assert order == ["first", "second"]


def test_the_library_s_own_large_work_counts_against_the_budget(monkeypatch):
    app = visit("orientation", m=500, centres=50)
    upload(app, {"large.png": encode(stripes(30, (1500, 1500)))})
    fill_memory(monkeypatch, gigabytes=1.75, budget=2)
    assert "no room for this work" in texts(change(app, stride=7).error)


def test_nothing_keeps_the_name_of_a_removed_upload():
    files = {'a "secret".png': encode(stripes(30)), "b.png": encode(stripes(60))}
    app = visit("orientation", m=500, centres=50)
    upload(app, {name.replace('"', "%22"): data for name, data in files.items()})
    assert list(uploads(app)) == list(files)
    change(app, library=True).session_state["library"] = True
    assert "secret" in repr((tab(app).objects["table rows"], tab(app).until_removal))
    remove(app, "Remove all uploads")
    assert "secret" not in repr((tab(app).objects, tab(app).until_removal, tab(app).results))


def test_the_welcome_names_the_addresses_that_students_can_reach(monkeypatch):
    interfaces = {"lo": "127.0.0.1", "wifi": "192.168.1.20", "cable": "10.0.0.7"}
    found = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for name, address in interfaces.items()
    }
    states = {name: SimpleNamespace(isup=name != "cable") for name in interfaces}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: found)
    monkeypatch.setattr("psutil.net_if_stats", lambda: states)
    assert addresses.welcome(addresses.Site("0.0.0.0", 8501)).splitlines() == [
        "LSP Explorer is at http://localhost:8501",
        "Students on your network open http://192.168.1.20:8501",
    ]
    assert (
        addresses.welcome(addresses.Site("::1", 80, path="/lsp/"))
        == "LSP Explorer is at http://[::1]:80/lsp"
    )


def test_the_first_page_loads_no_library_that_it_does_not_need():
    script = (
        "import sys, lsp.ui.runtime.warm_up as w; w._importing.acquire(); w._load(); "
        "print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    loaded = set(run.stdout.split())
    assert {"lsp.ui.tour.steps", "pandas"} <= loaded, run.stderr
    assert not loaded & {"scipy.stats", "scipy.optimize", "sklearn", "tifffile"}
