"""Driving the pages without a browser."""

import json
import re
import time
from pathlib import Path

from streamlit.testing.v1 import AppTest

from tests.helpers import ROOT


def visit(page, app=None, **query):
    app = app or AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.switch_page(f"pages/{page}.py")
    app.query_params.clear()
    app.query_params.update({key: str(value) for key, value in query.items()})
    return run(app)


def run(app):
    app.run()
    assert not app.exception, app.exception[0].value
    return app


def change(app, **settings):
    for key, value in settings.items():
        app.session_state[key] = value
    return run(app)


def press(app, label):
    next(button for button in app.button if button.label.startswith(label)).click()
    return run(app)


def upload(app, files, keep=False):
    """Upload files by name; `keep` also writes them to the current folder, for scripts."""
    for name, data in files.items() if keep else ():
        Path(name).write_bytes(data)
    app.file_uploader[-1].set_value([(k, v, "application/octet-stream") for k, v in files.items()])
    return run(app)


def finish(app):
    """Run the page's live jobs to their end."""
    for live in live_runs(app):
        while live.running:
            live.watch()
            time.sleep(0.02)
    return run(app)


def live_runs(app):
    """The tab's live runs on Simulation and Compare, each page's newest last."""
    own = tab(app)
    slots = [
        *own.lasting_shelves.get("simulation", {}).values(),
        *own.shelves.get("comparison", {}).values(),
    ]
    return [slot.run for slot in slots if slot.run]


def metric(app, label):
    return next(item.value for item in app.metric if item.label == label)


def texts(elements):
    """What the reader sees of Markdown-escaped messages."""
    return " ".join(re.sub(r"\\(.)|\u2060", r"\1", item.value) for item in elements)


def snippets(app):
    """The variables that the page's Python leaves, and its command lines."""
    python, shell = (block.value for block in change(app, reproduce=True).code)
    variables = {}
    exec(python, variables)
    return variables, shell.replace("\\\n", "").splitlines()


def charts(app):
    """Each chart on the page, as the JSON text of its figure."""
    return [json.dumps(figure, ensure_ascii=False) for _, figure in _messages(app, "chart")]


def components(app, module):
    """The data of each of the page's own components of one kind: "chart" or "slider"."""
    return [about for about, *_ in _messages(app, module)]


def _messages(app, module):
    protos = [element.proto for element in app.get("bidi_component")]
    own = [proto for proto in protos if proto.component_name == f"lsp_{module}"]
    return [[json.loads(line) for line in proto.bytes.splitlines()] for proto in own]


def shelved(app, shelf):
    """The results that the tab keeps on a shelf, the newest last."""
    shelves = tab(app).shelves if shelf.holds_uploads else tab(app).lasting_shelves
    return list(shelves[shelf.name].values())


def tab(app):
    """What the server keeps for the app's tab. `session.own` has its `objects`."""
    return app.session_state["_tab"]
