"""The Sequences page's settings, and the task and model that they describe."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import streamlit as st

from lsp.core.parameters import steps
from lsp.errors import InputError
from lsp.io.pairs import MAX_BYTES, parse_pairs, read_pairs
from lsp.sequences.model import SequenceModel
from lsp.sequences.study import SequenceTask
from lsp.ui import patches, session
from lsp.ui.reproduce import call, command
from lsp.ui.settings import Setting, values

DATA = Setting(
    "pairs",
    "Pairs",
    "generated",
    {"generated": "Generated", "own": "My own"},
    "Where the examples $(x, y)$ come from.",
    "buttons",
)
TASK: tuple[Setting, ...] = (
    Setting(
        "width",
        "Rule width",
        2,
        range(1, 5),
        "$y_t$ is a random function of this many input letters, from $x_t$ on.",
    ),
    Setting(
        "noise",
        "Label noise",
        0.0,
        steps(0, 0.6, 0.05),
        "The chance that a training letter $y_t$ is drawn at random.",
    ),
    Setting(
        "correlation",
        "Correlation",
        0.0,
        steps(0, 0.95, 0.05),
        "The chance that $x_t$ repeats $x_{t-1}$. More of it means a smaller γ.",
    ),
    Setting(
        "count", "Training sequences n", 20, (2, 5, 10, 20, 50, 100), "$n$, of 40 letters each."
    ),
)
MODEL: tuple[Setting, ...] = (
    Setting("window", "Window length", 3, range(1, 9), "$l$: the letters in an output part $y_p$."),
    Setting(
        "context",
        "Context",
        1,
        range(5),
        "The letters that $x_p$ sees on each side. Between-locality needs the rule's width less "
        "one.",
    ),
    Setting(
        "lam",
        "Regularisation λ",
        1e-4,
        patches.LAMS,
        r"$\alpha = (K + m\lambda I)^{-1} v$. Noisy labels need a larger one.",
    ),
    Setting(
        "bandwidth",
        "Bandwidth σ",
        2.0,
        (0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0),
        r"$k = \exp(-\text{mismatches} / \sigma^2)$.",
    ),
    Setting(
        "loss",
        "Loss",
        "hamming",
        {"hamming": "Hamming", "window": "0–1 on windows"},
        "$L$: wrong letters, decoded by a vote, or wrong windows, decoded by Viterbi.",
        "select",
    ),
)
# The other pages have settings of the same names, which must not be these.
TASK, MODEL = (tuple(replace(s, key=f"seq_{s.key}") for s in group) for group in (TASK, MODEL))
DISTANCE = Setting(
    "distance",
    "Distance between tasks",
    0.5,
    (0.0, 0.2, 0.5, 1.0, 2.0, 10.0),
    "As the kernel $k$ sees it. At 0 the tasks share one function, and at 10 nothing.",
)
TILT = Setting(
    "tilt",
    "Tilt of π",
    2.5,
    steps(1, 4, 0.5),
    r"$\pi(p|x)$ falls by this factor from each task to the next.",
)
OUTLIERS = Setting(
    "outliers",
    "Outliers",
    0.2,
    steps(0, 0.4, 0.05),
    r"The share of training labels $\eta$ that are far too high.",
)
STEPS = Setting(
    "steps", "Steps", 1000, (30, 100, 300, 1000, 3000), "Of stochastic gradient on the output $z$."
)
VIEW = Setting(
    "sequence_view",
    "View",
    "decoded",
    {
        "decoded": "Decoded",
        "locality": "Locality",
        "curves": "Learning curves",
        "tasks": "Multi-task",
        "stochastic": "Stochastic decoder",
    },
    "The prediction $f(x)$, or another part of the framework.",
    "buttons",
)
DEMOS = {"tasks": (DISTANCE, TILT), "stochastic": (OUTLIERS, STEPS)}
ALL = (DATA, *TASK, *MODEL, DISTANCE, TILT, OUTLIERS, STEPS, VIEW)


def _arguments(group: tuple[Setting, ...]) -> dict[str, Any]:
    return {key.removeprefix("seq_"): value for key, value in values(group).items()}


def _take_file() -> None:
    file = st.session_state["pairs-file"]
    st.session_state["_pairs_file"] = file and (file.name, file.getvalue())


def sidebar(view: str) -> None:
    with st.sidebar:
        if view not in DEMOS and DATA.show() == "own":
            text = (
                "An input and its output on each line, of equal length, with a comma, semicolon "
                "or tab between."
            )
            st.text_area(
                "Paste pairs",
                key="pasted",
                help=text,
                placeholder="ACGT,wxyz",
                persist_state="session",
                on_change=lambda: st.session_state.pop("_pairs_file", None),
            )
            st.file_uploader(
                "Or add a file",
                key="pairs-file",
                help=text,
                on_change=_take_file,
                max_upload_size=MAX_BYTES // 10**6,
            )
        for setting in DEMOS.get(view) or (*(TASK if DATA.value == "generated" else ()), *MODEL):
            setting.show()


def current_model() -> SequenceModel:
    return SequenceModel(**_arguments(MODEL))


def current_task() -> tuple[SequenceTask, Hashable]:
    """The task, and a key that names it and the model."""
    file, pasted = st.session_state.get("_pairs_file"), st.session_state.get("pasted", "")
    if DATA.value == "generated":
        key, make = tuple(values(TASK).values()), lambda: SequenceTask.generated(**_arguments(TASK))
    elif file or pasted.strip():
        key, make = (
            file or pasted,
            lambda: SequenceTask.held_out(read_pairs(file[1]) if file else parse_pairs(pasted)),
        )
    else:
        raise InputError("Paste pairs or add a file in the sidebar. The last quarter is the test.")
    return session.remember("Reading the pairs", key, lambda _: make(), 1), (
        key,
        *values(MODEL).values(),
    )


def snippets() -> dict[str, list[str]]:
    model, generated = _arguments(MODEL), DATA.value == "generated"
    name = (st.session_state.get("_pairs_file") or ["pairs.csv"])[0]
    task = (
        call("lsp.SequenceTask.generated", **_arguments(TASK))
        if generated
        else f"lsp.SequenceTask.held_out(lsp.read_pairs({name!r}))"
    )
    python = [
        "import lsp\n",
        f"task = {task}",
        f"model = {call('lsp.SequenceModel', **model)}",
        "answers, right = task.solve(model)",
        "print(right)",
    ]
    shell = (
        command("sequences", **_arguments(TASK), **model)
        if generated
        else command("sequences", f"./{name}", **model)
    )
    return {"python": python, "bash": [shell]}
