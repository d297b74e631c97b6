"""Driving the pages without a browser."""

import itertools
import json
import math
import re
import time
from contextlib import contextmanager
from pathlib import Path

from streamlit.testing.v1 import AppTest

from lsp.ui.orientation.result import current_choice, result_of
from lsp.ui.prints.choice import shown_print
from lsp.ui.prints.library import library
from lsp.ui.runtime import feedback, mailbox, session
from lsp.ui.widgets.settings import as_word
from lsp.ui.workspace.actions import PAGE_SETTINGS
from tests.helpers import ROOT

_serials = itertools.count(1)


def visit(page, app=None, **query):
    """Follow a link with these settings or, without any, the top bar's."""
    return follow(page, app, query or (tab(app).addresses.get(page, {}) if app else {}))


def follow(page, app, query):
    """Go to exactly this address, as a link or the browser's Back does."""
    query = {key: str(value) for key, value in query.items()}
    app = app or AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.switch_page(f"pages/{page}.py")
    app.query_params.clear()
    app.query_params.update(query)
    return run(app)


def run(app):
    app.run()
    assert not app.exception, app.exception[0].value
    return app


def change(app, **values):
    """Edit the page's address. What is no setting is the state of a box, such as Reproduce."""
    settings = {setting.key for setting in PAGE_SETTINGS.get(connection(app).page, ())}
    for key, value in values.items():
        if key in settings:
            app.query_params[key] = as_word(value)
        else:
            app.session_state[key] = value
    return run(app)


def post(app, *messages):
    """Send `(action, arguments)` pairs at once, as the browser's components do."""
    about = {"tab": tab(app).name}
    app.session_state[mailbox.MAIL] = {
        "sender": "test",
        "messages": [
            {**about, **action, "serial": next(_serials), "arguments": action["arguments"] | more}
            for action, more in messages
        ],
    }
    return run(app)


def slide(app, key, value, dragging=False):
    slider = next(found for found in components(app, "slider") if found["key"] == key)
    return post(app, (slider["move"], {"word": as_word(value), "dragging": dragging}))


def brush(app):
    return next(chart["brush"] for chart in components(app, "chart") if chart["brush"])


def gesture(app, pen, points, width=3, kind="stroke"):
    return brush(app)["draw"], {"kind": kind, "points": points, "pen": str(pen), "width": width}


def draw(app, *args, **kwargs):
    return post(app, gesture(app, *args, **kwargs))


def take_step(app, step):
    return post(app, (brush(app)["take"], {"step": step}))


def press(app, label):
    next(button for button in app.button if button.label.startswith(label)).click()
    return run(app)


def remove(app, key):
    """Confirm the removal that the button with this key or label asks about."""
    app.button(key=f"{key} yes").click()
    return run(app)


def choose(app, key, value):
    app.selectbox(key=key).set_value(value)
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
    """The tab's live runs, each page's in the order in which its views were opened."""
    kept = tab(app).objects | tab(app).until_removal
    slots = [slot for name in kept if name.endswith(" runs") for slot in kept[name].values()]
    return [slot.run for slot in slots if slot.run]


def metric(app, label):
    return next(item.value for item in app.metric if item.label == label)


def texts(elements):
    """What the reader sees of Markdown-escaped messages."""
    return " ".join(re.sub(r"\\(.)|\u2060", r"\1", item.value) for item in elements)


def download(app, name):
    with as_the_tab(app):
        return connection(app).files[name]()


def snippets(app):
    """Download what Reproduce asks for, and return its Python's variables and its command lines."""
    blocks = {block.language: block.value for block in change(app, reproduce=True).code}
    for button in components(app, "download"):
        if button["label"] == button["name"]:
            Path(button["name"]).write_bytes(download(app, button["name"]))
    variables = {}
    exec(blocks["python"], variables)
    return variables, blocks.get("bash", "").replace("\\\n", "").splitlines()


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


def tab(app):
    """What the server keeps for the app's tab. `session.own` has its `objects`."""
    return app.session_state[session.JOINED][0]


def connection(app):
    return app.session_state[session.JOINED][1]


@contextmanager
def as_the_tab(app):
    """Call the page's own functions, at its settings."""
    with session.acting_for(tab(app), connection(app)), feedback.off_the_page(math.inf):
        yield


def print_result(app):
    """What the Orientation page shows."""
    with as_the_tab(app):
        return result_of(current_choice(), shown_print())


def uploads(app):
    with as_the_tab(app):
        return library().uploads
