"""The Sequences page's settings, and the task and model that they describe."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from lsp.sequences import parameters
from lsp.sequences.model import SequenceModel
from lsp.sequences.study import SequenceTask
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.sequences import own_pairs
from lsp.ui.widgets.reproduce import command
from lsp.ui.widgets.settings import Setting, describe, more

_PREFIX = "seq_"

DATA = Setting(
    key="pairs",
    label="Pairs",
    default="generated",
    options={"generated": "Generated", "own": "My own"},
    help="Learn from generated pairs of sequences, or from your own.",
    kind="buttons",
)
TASK = tuple(
    Setting.of(parameter, key=_PREFIX + parameter.name)
    for parameter in (parameters.WIDTH, parameters.NOISE, parameters.CORRELATION, parameters.COUNT)
)
MODEL = tuple(
    Setting.of(parameter, key=_PREFIX + parameter.name) for parameter in parameters.MODEL_PARAMETERS
)
ALL = (DATA, own_pairs.FIRST_LINE, *TASK, *MODEL)

_generate = cached("Preparing the pairs", keep=1)(SequenceTask.generated)
_hold_out = cached("Preparing the pairs", keep=1)(SequenceTask.held_out)


def _arguments(group: Sequence[Setting]) -> dict[str, Any]:
    return {setting.key.removeprefix(_PREFIX): setting.value for setting in group}


def sidebar() -> None:
    with st.sidebar:
        with st.container():  # It keeps the controls below in their places.
            if DATA.show() == "own":
                own_pairs.controls()
        for setting in MODEL:
            setting.show()
        if is_generated():
            with more(TASK, "How the pairs are generated"):
                for setting in TASK:
                    setting.show()


def is_generated() -> bool:
    return DATA.value == "generated"


def current_model() -> Call[SequenceModel]:
    return Call(SequenceModel, **_arguments(MODEL)).named("model")


def current_task() -> Call[SequenceTask]:
    if is_generated():
        return Call(_generate, **_arguments(TASK)).named("task")
    return Call(_hold_out, own_pairs.given_pairs()).named("task")


def describe_task() -> str:
    """The pairs and the model, in two lines for a figure's title."""
    if is_generated():
        return f"generated pairs, {describe(TASK)}\n{describe(MODEL)}"
    return f"{own_pairs.current().file_name or 'pasted pairs'}\n{describe(MODEL)}"


def commands() -> list[str]:
    if is_generated():
        return [command("sequences", **_arguments(TASK), **_arguments(MODEL))]
    return [command("sequences", *own_pairs.arguments(), **_arguments(MODEL))]
