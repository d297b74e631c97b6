"""The Sequences page's figures."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from lsp.core.arrays import Array
from lsp.io.tables import Row
from lsp.plots import sequences as plots
from lsp.plots.locality import covariance_matrix
from lsp.plots.style import Figure
from lsp.ui.runtime.preview import Preview
from lsp.ui.runtime.session import Shelf
from lsp.ui.sequences import controls
from lsp.ui.widgets.charts import chart

_SCORE = "Right test letters"

_ANSWERS: Shelf[tuple[list[str], float]] = Shelf(name="answers", doing="Learning the rule")
_MATRICES: Shelf[Array] = Shelf(name="window_matrices", doing="Comparing windows")
_CURVES: Shelf[list[Row]] = Shelf(name="sequence_curves", doing="Varying n")


class _View(NamedTuple):
    chart: str
    subject: str
    caption: str


_VIEWS = {
    "decoded": _View(
        "decoded",
        "Decoded test sequences",
        "Wrong letters are dark and underlined. On a phone, swipe sideways for the rest.",
    ),
    "locality": _View(
        "sequence-covariance",
        "C between windows",
        "This is $C_{pq}$ between the input windows, with $S = k^2$. Overlap and correlation "
        "widen the diagonal.",
    ),
    "curves": _View(
        "sequence-curves",
        "Learning curves",
        "The whole-sequence estimator is the same one with a single part, and with σ widened to "
        "match.",
    ),
}


def _solution() -> tuple[list[str], float]:
    task, key = controls.current_task()
    solve = partial(task.solve, controls.current_model())
    return _ANSWERS.get(key, solve, shared=controls.is_generated())


def _figure(view: str) -> Figure:
    task, key = controls.current_task()
    model, shared = controls.current_model(), controls.is_generated()
    if view == "locality":
        matrix = _MATRICES.get(key, lambda _: task.covariance(model), shared=shared)
        return covariance_matrix(matrix, "window", log=False)
    if view == "curves":
        rows = _CURVES.get(key, partial(task.learning_curves, model), shared=shared)
        return plots.learning_curves(rows)
    answers, _ = _solution()
    return plots.decoded(task.test, answers)


def show(view: str) -> None:
    """The share of right letters, and the figure of a view."""
    task, _ = controls.current_task()
    answers, right = _solution()
    number, words = st.columns([1, 4], vertical_alignment="center")
    number.metric(
        _SCORE, f"{right:.1%}", help="This is one minus the Hamming loss on the test pairs."
    )
    words.write(
        f"The parts are windows of {controls.current_model().window} letters. One small model, "
        f"learned from every window of {len(task.training)} pairs, decodes {len(task.test)} that "
        "it has not seen."
    )
    about = _VIEWS[view]
    with st.container(width=640 if view == "locality" else "stretch"):
        chart(
            _figure(view),
            about.chart,
            about.caption,
            data=partial(task.rows, answers) if view == "decoded" else None,
            title=f"{about.subject}: {controls.describe_task()}",
        )


def preview(view: str) -> Preview:
    """What changes while a slider moves."""
    _, right = _solution()
    return Preview(figures={_VIEWS[view].chart: _figure(view)}, metrics={_SCORE: f"{right:.1%}"})
