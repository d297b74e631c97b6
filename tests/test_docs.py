"""The examples in the docs run."""

import re

import click
import pytest

import lsp
from lsp.cli import lsp as command_group
from lsp.ui.workspace.actions import PAGE_SETTINGS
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


def test_the_page_on_correcting():
    made = run_examples("docs/correcting.md")
    assert not made["field"].mask[380, 160]
    assert made["enhanced"].shape == made["image"].shape


@pytest.mark.slow
def test_the_library_page():
    made = run_examples("docs/library.md")
    assert made["c"].gamma == pytest.approx(0.1, rel=0.25)
    assert made["model"].predict(["TACG"]) == ["zwxy"]


@pytest.mark.parametrize("name", lsp.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>> import lsp" in getattr(lsp, name).__doc__


def test_every_help_text_is_a_sentence():
    options = [option for command in command_group.commands.values() for option in command.params]
    texts = [option.help for option in options if isinstance(option, click.Option)]
    texts += [setting.help for page in PAGE_SETTINGS.values() for setting in page if setting.help]
    assert [text for text in texts if not re.fullmatch(r"(\S+ ){3,}\S+\.", text or "")] == []
