"""The Sequences page's figures."""

from functools import partial

import streamlit as st

from lsp.core.arrays import Array
from lsp.io.tables import Row
from lsp.plots import sequences as plots
from lsp.plots.locality import covariance_matrix
from lsp.sequences.demos import Descent, decode_signal, fit_tasks
from lsp.ui.charts import chart
from lsp.ui.sequences import controls
from lsp.ui.session import Shelf

_DRAWN_PAIRS = 80  # In the multi-task demonstration.

_ANSWERS: Shelf[tuple[list[str], float]] = Shelf(name="answers", doing="Learning the rule")
_MATRICES: Shelf[Array] = Shelf(name="window_matrices", doing="Comparing windows")
_CURVES: Shelf[list[Row]] = Shelf(name="sequence_curves", doing="Varying n")
_DESCENTS: Shelf[Descent] = Shelf(name="descents", doing="Descending")


def show_task(view: str) -> None:
    task, key = controls.current_task()
    model, about = controls.current_model(), controls.describe_task()
    answers, right = _ANSWERS.get(key, partial(task.solve, model))
    number, words = st.columns([1, 4], vertical_alignment="center")
    number.metric(
        "Right test letters",
        f"{right:.1%}",
        help="This is one minus the Hamming loss on the test pairs.",
    )
    words.write(
        f"The parts are windows of {model.window} letters. One small model, learned from every "
        f"window of {len(task.training)} pairs, decodes {len(task.test)} that it has not seen."
    )
    if view == "decoded":
        chart(
            plots.decoded(task.test, answers),
            "decoded",
            "Wrong letters are dark and underlined. On a phone, swipe sideways for the rest.",
            lambda: task.rows(answers),
            title=f"Decoded test sequences: {about}",
        )
    elif view == "locality":
        matrix = _MATRICES.get(key, lambda _: task.covariance(model))
        with st.container(width=640):
            chart(
                covariance_matrix(matrix, "window", log=False),
                "sequence-covariance",
                "This is $C_{pq}$ between the input windows, with $S = k^2$. Overlap and "
                "correlation widen the diagonal.",
                title=f"C between windows: {about}",
            )
    else:
        chart(
            plots.learning_curves(_CURVES.get(key, partial(task.learning_curves, model))),
            "sequence-curves",
            "The whole-sequence estimator is the same one with a single part, and with σ widened "
            "to match.",
            title=f"Learning curves: {about}",
        )


def show_tasks() -> None:
    st.write(
        "**Multi-task regression is a problem by parts:** part $p$ is task $p$, and its input is "
        f"$x$ with the task's name. Here {_DRAWN_PAIRS} pairs are drawn, and fewer for each task "
        "than for the one before. Bring the tasks closer, and the last one borrows from the others."
    )
    fit = fit_tasks(
        distance=controls.DISTANCE.value, tilt=controls.TILT.value, n_samples=_DRAWN_PAIRS
    )
    chart(
        plots.task_curves(fit),
        "tasks",
        "The solid lines are the predictions, and the dotted ones are the truth.",
        title=f"Four generated tasks: {controls.describe(controls.DEMOS['tasks'])}",
    )


def show_stochastic() -> None:
    st.write(
        r"**A loss needs no closed form.** Draw $p \sim \pi$ and $j \propto |\alpha_j|$, and step "
        r"on $\mathrm{sign}(\alpha_j)\,\|\alpha\|_1\,L(z_p, \eta_j)$. That decodes the absolute "
        "loss, which ignores outliers, and it finds the exact answer of the losses that have one."
    )
    outliers, steps = controls.OUTLIERS.value, controls.STEPS.value
    descent = _DESCENTS.get((outliers, steps), lambda _: decode_signal(outliers, steps))
    about = controls.describe(controls.DEMOS["stochastic"])
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            plots.robust_signal(descent),
            "signal",
            "One signal is decoded from the same weights α under two losses.",
            title=f"A generated signal under two losses: {about}",
        )
    with right:
        chart(
            plots.convergence(descent),
            "convergence",
            "The stochastic decoder comes ever closer to the closed form.",
            title=f"The stochastic decoder on a generated signal: {about}",
        )
