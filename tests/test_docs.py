"""The examples in the docs run."""

import re
import runpy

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


def run_script(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def test_the_example_of_own_parts_and_loss():
    made = run_script("own_parts_and_loss")
    alarms, happened = made["alarms"], made["happened"]
    assert alarms[happened].mean() > 0.98
    assert 0 < alarms[~happened].mean() < 0.2


@pytest.mark.slow
def test_the_example_of_an_own_problem():
    made = run_script("own_problem")
    assert made["between"].reach == 2
    assert 0.1 < made["within"].gamma < 1.5
    errors = {row["method"]: row["error"] for row in made["comparison"].summary()}
    assert errors["Local"] < errors["Global"] / 5


@pytest.mark.slow
def test_the_example_of_prints(tmp_path):
    assert run_script("prints")["error"].rmsd < 5
    assert lsp.OrientationModel.load(tmp_path / "prints-example/model.npz").features == "cells"


def test_the_page_on_prints():
    made = run_examples("docs/prints.md")
    assert not made["field"].mask[380, 160]
    assert made["enhanced"].shape == made["image"].shape


@pytest.mark.slow
def test_the_page_on_an_own_problem():
    made = run_examples("docs/own-problem.md")
    assert made["c"].gamma == pytest.approx(0.1, rel=0.25)
    assert made["model"].predict(["TACG"]) == ["zwxy"]


def test_the_links_of_the_readme():
    """Those of the manual are checked by `make docs`."""
    targets = re.findall(r"\]\((?!http)([^)#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert len(targets) > 5
    assert [target for target in targets if not (ROOT / target).exists()] == []


@pytest.mark.parametrize("name", lsp.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>> import lsp" in getattr(lsp, name).__doc__


def test_every_help_text_is_a_sentence():
    options = [option for command in command_group.commands.values() for option in command.params]
    texts = [option.help for option in options if isinstance(option, click.Option)]
    texts += [setting.help for page in PAGE_SETTINGS.values() for setting in page if setting.help]
    assert [text for text in texts if not re.fullmatch(r"(\S+ ){3,}\S+\.", text or "")] == []
