"""The Sequences page's settings, and the task and model that they describe."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import streamlit as st

from lsp.core.parameters import steps
from lsp.io.pairs import MAX_BYTES, parse_pairs, read_pairs
from lsp.sequences import parameters
from lsp.sequences.model import SequenceModel
from lsp.sequences.study import SequenceTask
from lsp.ui.feedback import Prompt
from lsp.ui.reproduce import call, command
from lsp.ui.session import Shelf
from lsp.ui.settings import Setting

_PREFIX = "seq_"  # The other pages have settings of the same names, which must not be these.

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
DISTANCE = Setting(
    key="distance",
    label="Distance between tasks",
    default=0.5,
    options=(0.0, 0.2, 0.5, 1.0, 2.0, 10.0),
    help="This is how far apart the kernel takes two tasks to be. At 0 they share one function, "
    "and at 10 they share nothing.",
)
TILT = Setting(
    key="tilt",
    label="Tilt of π",
    default=2.5,
    options=steps(1, 4, 0.5),
    help="Each task is drawn this many times less often than the one before.",
)
OUTLIERS = Setting(
    key="outliers",
    label="Outliers",
    default=0.2,
    options=steps(0, 0.4, 0.05),
    help="This share of the training labels is far too high.",
)
STEPS = Setting(
    key="steps",
    label="Steps",
    default=1000,
    options=(30, 100, 300, 1000, 3000),
    help="The decoder improves its answer by this many steps of stochastic gradient descent.",
)
VIEW = Setting(
    key="sequence_view",
    label="View",
    default="decoded",
    options={
        "decoded": "Decoded",
        "locality": "Locality",
        "curves": "Learning curves",
        "tasks": "Multi-task",
        "stochastic": "Stochastic decoder",
    },
    help="Show the prediction, or another part of the framework.",
    kind="buttons",
)
DEMOS = {"tasks": (DISTANCE, TILT), "stochastic": (OUTLIERS, STEPS)}
ALL = (DATA, *TASK, *MODEL, DISTANCE, TILT, OUTLIERS, STEPS, VIEW)

_TASKS: Shelf[SequenceTask] = Shelf(name="sequence_tasks", doing="Reading the pairs", keep=1)


class PairsFile(NamedTuple):
    name: str
    data: bytes


def _arguments(group: Sequence[Setting]) -> dict[str, Any]:
    return {setting.key.removeprefix(_PREFIX): setting.value for setting in group}


def _file() -> PairsFile | None:
    return st.session_state.get("_pairs_file")


def _take_file() -> None:
    file = st.session_state["pairs-file"]
    st.session_state["_pairs_file"] = PairsFile(file.name, file.getvalue()) if file else None


def _own_pairs() -> None:
    help = (
        "Put an input and its output on each line, with a comma, a semicolon or a tab between "
        "them. The two must have the same length."
    )
    st.text_area(
        "Paste pairs",
        key="pasted",
        help=help,
        placeholder="ACGT,wxyz",
        persist_state="session",
        on_change=lambda: st.session_state.pop("_pairs_file", None),
    )
    st.file_uploader(
        "Or add a file",
        key="pairs-file",
        help=help,
        on_change=_take_file,
        max_upload_size=MAX_BYTES // 10**6,
    )


def sidebar(view: str) -> None:
    with st.sidebar:
        if view in DEMOS:
            shown: Sequence[Setting] = DEMOS[view]
        elif DATA.show() == "own":
            _own_pairs()
            shown = MODEL
        else:
            shown = (*TASK, *MODEL)
        for setting in shown:
            setting.show()


def current_model() -> SequenceModel:
    return SequenceModel(**_arguments(MODEL))


def current_task() -> tuple[SequenceTask, Hashable]:
    """The task, and a key that names it and the model."""
    file, pasted = _file(), st.session_state.get("pasted", "")
    key: Hashable
    if DATA.value == "generated":
        key = tuple(_arguments(TASK).values())
        task = _TASKS.get(key, lambda _: SequenceTask.generated(**_arguments(TASK)))
    elif file:
        key = file
        task = _TASKS.get(key, lambda _: SequenceTask.held_out(read_pairs(file.data)))
    elif pasted.strip():
        key = pasted
        task = _TASKS.get(key, lambda _: SequenceTask.held_out(parse_pairs(pasted)))
    else:
        raise Prompt("Paste pairs or add a file in the sidebar. The last quarter is the test.")
    return task, (key, *_arguments(MODEL).values())


def describe(settings: Sequence[Setting]) -> str:
    """These settings with their values, for a figure's title."""
    return ", ".join(f"{item.label} = {item.title_of(item.value)}" for item in settings)


def describe_task() -> str:
    """The pairs and the model, in two lines for a figure's title."""
    if DATA.value == "generated":
        return f"generated pairs, {describe(TASK)}\n{describe(MODEL)}"
    file = _file()
    return f"{file.name if file else 'pasted pairs'}\n{describe(MODEL)}"


def snippets() -> dict[str, list[str]]:
    model = _arguments(MODEL)
    if DATA.value == "generated":
        task = call("lsp.SequenceTask.generated", **_arguments(TASK))
        shell = command("sequences", **_arguments(TASK), **model)
    else:
        file = _file()
        name = file.name if file else "pairs.csv"
        task = f"lsp.SequenceTask.held_out(lsp.read_pairs({name!r}))"
        shell = command("sequences", f"./{name}", **model)
    python = [
        "import lsp\n",
        f"task = {task}",
        f"model = {call('lsp.SequenceModel', **model)}",
        "answers, right = task.solve(model)",
        "print(right)",
    ]
    return {"python": python, "bash": [shell]}
