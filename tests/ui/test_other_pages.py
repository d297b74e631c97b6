import pytest

from lsp.io.tables import read_rows
from lsp.ui.compare import controls as compare
from lsp.ui.locality import controls as locality
from lsp.ui.runtime.feedback import as_text
from lsp.ui.simulation import controls as simulation
from tests.ui.pages import change, charts, components, download, finish, visit

SMALL = {
    "locality": (locality, {"radii": "1,4"}),
    "simulation": (simulation, {"dim": 10, "n": 10, "most": 5, "runs": 2}),
    "compare": (compare, {"patches": 300, "rank": 25, "splits": 1}),
}
CONTROLS = (
    "selectbox",
    "multiselect",
    "toggle",
    "number_input",
    "button",
)


@pytest.mark.parametrize("page", SMALL)
def test_every_view_draws(page):
    controls, query = SMALL[page]
    app = visit(page, **query)
    for view in controls.VIEW.options:
        assert charts(finish(change(app, **{controls.VIEW.key: view}))), view
        assert not app.error


@pytest.mark.parametrize("page", ["start", "orientation", "sequences", *SMALL])
def test_every_control_has_help_and_every_chart_a_download(page):
    app = finish(visit(page, **SMALL.get(page, (None, {}))[1]))
    assert [c.label for kind in CONTROLS for c in getattr(app, kind) if not c.help] == []
    assert all(slider["help"] for slider in components(app, "slider"))
    tables = [chart["files"]["CSV"] for chart in components(app, "chart") if chart["files"]]
    assert tables
    assert all(len(read_rows(download(app, name))) > 1 for name in tables)


def test_names_cannot_become_markdown():
    escaped = as_text("![a](http://b) www.c.org :red[d] $e$ <i>")
    assert not any(mark in escaped.replace("\\", "") for mark in ("://", "www.", ":red"))
    assert all(f"\\{mark}" in escaped for mark in "![($<")
