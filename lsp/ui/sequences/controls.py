"""The Sequences page's settings, and the task and model that they describe."""

from collections.abc import Hashable, Sequence
from typing import Any

import streamlit as st

from lsp.sequences import parameters
from lsp.sequences.model import SequenceModel
from lsp.sequences.study import SequenceTask
from lsp.ui.runtime.session import Shelf
from lsp.ui.sequences import own_pairs
from lsp.ui.widgets.reproduce import call, command, offer_file
from lsp.ui.widgets.settings import Setting

_PREFIX = "seq_"  # The other pages have settings of the same names, which must not be these.
_PASTED_FILE = "pasted-pairs.csv"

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
VIEW = Setting(
    key="sequence_view",
    label="View",
    default="decoded",
    options={
        "decoded": "Decoded",
        "locality": "Locality",
        "curves": "Learning curves",
    },
    help="Show the decoded letters, how alike the windows are, or the error against n.",
    kind="buttons",
)
ALL = (DATA, own_pairs.FIRST_LINE, *TASK, *MODEL, VIEW)

_TASKS: Shelf[SequenceTask] = Shelf(name="sequence_tasks", doing="Preparing the pairs", keep=1)


def _arguments(group: Sequence[Setting]) -> dict[str, Any]:
    return {setting.key.removeprefix(_PREFIX): setting.value for setting in group}


def sidebar() -> None:
    with st.sidebar:
        shown: Sequence[Setting]
        if DATA.show() == "own":
            own_pairs.controls()
            shown = MODEL
        else:
            shown = (*TASK, *MODEL)
        for setting in shown:
            setting.show()


def is_generated() -> bool:
    return DATA.value == "generated"


def current_model() -> SequenceModel:
    return SequenceModel(**_arguments(MODEL))


def current_task() -> tuple[SequenceTask, Hashable]:
    """The task, and a key that names it and the model."""
    key: Hashable
    if is_generated():
        key = tuple(_arguments(TASK).values())
        task = _TASKS.get(key, lambda _: SequenceTask.generated(**_arguments(TASK)))
    else:
        read, key = own_pairs.read()
        task = _TASKS.get(key, lambda _: SequenceTask.held_out(read.pairs))
    return task, (key, *_arguments(MODEL).values())


def describe(settings: Sequence[Setting]) -> str:
    """These settings with their values, for a figure's title."""
    return ", ".join(f"{item.label} = {item.title_of(item.value)}" for item in settings)


def describe_task() -> str:
    """The pairs and the model, in two lines for a figure's title."""
    if is_generated():
        return f"generated pairs, {describe(TASK)}\n{describe(MODEL)}"
    return f"{own_pairs.current().file_name or 'pasted pairs'}\n{describe(MODEL)}"


def snippets() -> dict[str, list[str]]:
    model = _arguments(MODEL)
    if is_generated():
        task = call("lsp.SequenceTask.generated", **_arguments(TASK))
        shell = command("sequences", **_arguments(TASK), **model)
    else:
        own, header = own_pairs.current(), own_pairs.header()
        name = own.file_name or _PASTED_FILE
        if own.file is None:
            offer_file(name, lambda: own.data)
        reading = {"header": header, "encoding": own.encoding or None}
        given = {option: value for option, value in reading.items() if value is not None}
        task = f"lsp.SequenceTask.held_out({call('lsp.read_pairs', repr(name), **given)})"
        shell = command("sequences", f"./{name}", **given, no_header=header is False, **model)
    python = [
        "import lsp\n",
        f"task = {task}",
        f"model = {call('lsp.SequenceModel', **model)}",
        "answers, right = task.solve(model)",
        "print(right)",
    ]
    return {"python": python, "bash": [shell]}
