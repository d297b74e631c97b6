"""The Sequences page's figure."""

import streamlit as st

from lsp.plots import sequences as plots
from lsp.sequences.study import SequenceTask
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.preview import Preview
from lsp.ui.sequences import controls
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.reproduce import reproduce

_SCORE = "Right test letters"

_solve = cached("Learning the rule", keep=3)(SequenceTask.solve)


def _solution() -> Call[tuple[list[str], float]]:
    return Call(_solve, controls.current_task(), controls.current_model()).named(
        "answers_and_score"
    )


def _chart() -> Chart:
    task, answers = controls.current_task(), _solution().item(0)
    return Chart(
        plots.decoded(task.value.test, answers.value),
        "decoded",
        "Wrong letters are dark and underlined. On a phone, swipe sideways for the rest.",
        table=Call(SequenceTask.rows, task, answers),
        title=f"Decoded test sequences: {controls.describe_task()}",
    )


def show() -> None:
    """The share of right letters, and some decoded pairs."""
    task, right = controls.current_task().value, _solution().item(1)
    number, words = st.columns([1, 4], vertical_alignment="center")
    help = "This is one minus the Hamming loss on the test pairs."
    number.metric(_SCORE, f"{right.value:.1%}", help=help)
    words.write(
        f"The parts are windows of {controls.current_model().value.window} letters. One small "
        f"model, learned from every window of {len(task.training)} pairs, decodes {len(task.test)} "
        "that it has not seen."
    )
    _chart().show()
    reproduce(right, commands=controls.commands)


def preview() -> Preview:
    """What changes while a slider moves."""
    chart, (_, right) = _chart(), _solution().value
    return Preview(figures={chart.name: chart.drawn}, metrics={_SCORE: f"{right:.1%}"})
