"""The examples in the docs run."""

import re

import pytest

from tests.helpers import ROOT


def run_examples(name):
    variables = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL):
        exec(block, variables)
    return variables


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_own_parts_and_loss():
    made = run_examples("docs/extending.md")
    alarms, events = made["alarms"], made["events"][40:] > 0
    assert alarms[events].mean() > 0.98
    assert 0 < alarms[~events].mean() < 0.2


def test_the_library_page():
    made = run_examples("docs/library.md")
    assert made["c"].gamma == pytest.approx(0.1, rel=0.25)
    assert made["model"].predict(["TACG"]) == ["zwxy"]
