"""The lesson's links work, and its answers are what the pages show."""

import re
from urllib.parse import parse_qsl

import pytest

from tests.helpers import ROOT
from tests.ui.pages import live_runs, visit

LINKS = re.findall(
    r"\[([^]]+)\]\(http://localhost:8501/(\w*)\?(\S+?)\)",
    (ROOT / "docs" / "lesson.md").read_text("utf-8"),
)
NUMBER = re.compile(r"(\d+\.?(\d*))([°×%]?)")


@pytest.mark.parametrize(("words", "page", "query"), LINKS, ids=[link[0] for link in LINKS])
def test_link(words, page, query):
    app = visit(page or "start", **dict(parse_qsl(query)))
    for run in live_runs(app):
        run.pause()
    assert not app.error
    assert not app.toast
    if answer := NUMBER.fullmatch(words):
        value, decimals, unit = answer.groups()
        text = " ".join(item.value for item in (*app.metric, *(app.caption if unit else ())))
        shown = [float(number) for number, _, its in NUMBER.findall(text) if its == unit]
        assert pytest.approx(float(value), abs=0.6 * 10 ** -len(decimals)) in shown
