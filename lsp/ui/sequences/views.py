"""The Sequences page's figures."""

import streamlit as st

from lsp.plots import sequences as plots
from lsp.plots.locality import covariance_matrix
from lsp.sequences.study import SequenceTask
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.preview import Preview
from lsp.ui.sequences import controls
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.reproduce import reproduce

_SCORE = "Right test letters"

_solve = cached("Learning the rule", keep=3)(SequenceTask.solve)
_compare_windows = cached("Comparing windows", keep=3)(SequenceTask.covariance)
_vary_n = cached("Varying n", keep=3)(SequenceTask.learning_curves)


def _solution() -> Call[tuple[list[str], float]]:
    return Call(_solve, controls.current_task(), controls.current_model()).named(
        "answers_and_score"
    )


def _chart(view: str) -> Chart:
    task, model = controls.current_task(), controls.current_model()
    if view == "locality":
        return Chart(
            Call(covariance_matrix, Call(_compare_windows, task, model), "window", log=False),
            "sequence-covariance",
            "This is $C_{pq}$ between the input windows, with $S = k^2$. Overlap and correlation "
            "widen the diagonal.",
            title=f"C between windows: {controls.describe_task()}",
        )
    if view == "curves":
        rows = Call(_vary_n, task, model)
        return Chart(
            plots.learning_curves(rows.value),
            "sequence-curves",
            "The whole-sequence estimator is the same one with a single part, and with σ widened "
            "to match.",
            table=rows,
            title=f"Learning curves: {controls.describe_task()}",
        )
    answers = _solution().item(0)
    return Chart(
        plots.decoded(task.value.test, answers.value),
        "decoded",
        "Wrong letters are dark and underlined. On a phone, swipe sideways for the rest.",
        table=Call(SequenceTask.rows, task, answers),
        title=f"Decoded test sequences: {controls.describe_task()}",
    )


def show(view: str) -> None:
    """The share of right letters, and the figure of a view."""
    task, right = controls.current_task().value, _solution().item(1)
    number, words = st.columns([1, 4], vertical_alignment="center")
    help = "This is one minus the Hamming loss on the test pairs."
    number.metric(_SCORE, f"{right.value:.1%}", help=help)
    words.write(
        f"The parts are windows of {controls.current_model().value.window} letters. One small "
        f"model, learned from every window of {len(task.training)} pairs, decodes {len(task.test)} "
        "that it has not seen."
    )
    with st.container(width=640 if view == "locality" else "stretch"):
        _chart(view).show()
    reproduce(right, commands=controls.commands if view == "decoded" else list)


def preview(view: str) -> Preview:
    """What changes while a slider moves."""
    chart, (_, right) = _chart(view), _solution().value
    return Preview(figures={chart.name: chart.drawn}, metrics={_SCORE: f"{right:.1%}"})
