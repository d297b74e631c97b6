"""What was written against the release keeps working. New names and arguments may be added."""

import json

import pytest

from lsp.ui.settings import as_word
from tests.helpers import FIXTURES
from tests.release import surface
from tests.ui.pages import visit

RELEASED = json.loads((FIXTURES / "surface-373493a.json").read_text("utf-8"))


def positional_names(arguments):
    return [argument["name"] for argument in arguments if argument["kind"] != "KEYWORD_ONLY"]


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_a_released_call_takes_the_same_arguments(name):
    before, now = RELEASED["calls"][name], surface.calls()[name]
    order = positional_names(before)
    assert positional_names(now)[: len(order)] == order
    defaults = {argument["name"]: argument["default"] for argument in now}
    for argument in before:
        default = defaults.pop(argument["name"])
        if isinstance(default, dict):  # A model, which may have gained settings.
            assert argument["default"].items() <= default.items()
        else:
            assert default == argument["default"]
    assert "required" not in defaults.values()


@pytest.mark.parametrize("section", ["class_attributes", "result_attributes"])
def test_released_attributes_remain(section):
    now = getattr(surface, section)()
    for name, before in RELEASED[section].items():
        assert set(before) <= set(now[name]), name


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_released_command_takes_the_same_flags(command):
    now = surface.flags()[command]
    for flag, before in RELEASED["flags"][command].items():
        found = now.pop(flag)
        assert set(before["choices"]) <= set(found["choices"]), flag
        assert found | {"choices": before["choices"]} == before, flag
    assert [flag for flag, added in now.items() if added["required"]] == []


@pytest.mark.parametrize("page", RELEASED["url_keys"])
def test_a_released_key_keeps_its_default_and_its_values(page):
    now = {setting.key: setting for setting in surface.PAGE_SETTINGS[page]}
    for key, before in RELEASED["url_keys"][page].items():
        assert as_word(now[key].default) == before["default"], key
        for word in before["values"]:
            value = now[key].parse(word)
            assert as_word(tuple(value) if isinstance(value, list) else value) == word, key


@pytest.mark.parametrize("page", RELEASED["url_keys"])
def test_the_page_reads_every_released_key(page):
    """A page warns of each value that it cannot use, and is silent about keys it does not read."""
    keys = RELEASED["url_keys"][page]
    app = visit(page, **dict.fromkeys(keys, "no-such-value"))
    assert len(app.toast) == len(keys)
