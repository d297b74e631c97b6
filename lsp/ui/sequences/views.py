"""The Sequences page's figures."""

import streamlit as st

from lsp.plots import sequences as plots
from lsp.plots.locality import covariance_matrix
from lsp.sequences.demos import decode_signal, fit_tasks
from lsp.ui import session
from lsp.ui.charts import chart
from lsp.ui.sequences import controls


def show_task(view: str) -> None:
    (task, key), model = controls.current_task(), controls.current_model()
    answers, right = session.remember(
        "Learning the rule", key, lambda progress: task.solve(model, progress)
    )
    left, text = st.columns([1, 4], vertical_alignment="center")
    left.metric(
        "Right test letters", f"{right:.1%}", help="One minus the Hamming loss on the test pairs."
    )
    text.write(
        f"The parts are windows of {model.window} letters. One small model, learned from every "
        f"window of {len(task.training)} pairs, decodes {len(task.test)} that it has not seen."
    )
    if view == "decoded":
        chart(
            plots.decoded(task.test, answers),
            "decoded",
            "Wrong letters are dark and underlined.",
            lambda: task.rows(answers),
        )
    elif view == "locality":
        matrix = session.remember("Comparing windows", key, lambda _: task.covariance(model))
        caption = (
            "$C_{pq}$ between input windows, with $S = k^2$. Overlap and correlation widen the "
            "diagonal."
        )
        with st.container(width=640):
            chart(covariance_matrix(matrix, "window", log=False), "sequence-covariance", caption)
    else:
        rows = session.remember(
            "Varying n", key, lambda progress: task.learning_curves(model, progress)
        )
        caption = (
            "The whole-sequence estimator is the same one with a single part, and σ widened to "
            "match."
        )
        chart(plots.learning_curves(rows), "sequence-curves", caption)


def show_tasks() -> None:
    st.write(
        "**Multi-task regression is a problem by parts:** part $p$ is task $p$, and its input is "
        "$x$ "
        r"with the task's name. Here 80 pairs are drawn with $\pi(p|x)$ tilted, so the last task "
        "has few. Bring the tasks closer, and it borrows from the others."
    )
    fit = fit_tasks(controls.DISTANCE.value, controls.TILT.value, 80)
    chart(plots.task_curves(fit), "tasks", "Solid lines are predictions and dotted ones the truth.")


def show_stochastic() -> None:
    st.write(
        r"**A loss needs no closed form.** Draw $p \sim \pi$ and $j \propto |\alpha_j|$, and "
        "step on "
        r"$\mathrm{sign}(\alpha_j)\,\|\alpha\|_1\,L(z_p, \eta_j)$. That decodes the absolute "
        "loss, which ignores outliers, and it finds the exact answer of the losses that have one."
    )
    key = controls.OUTLIERS.value, controls.STEPS.value
    descent = session.remember("Descending", key, lambda _: decode_signal(*key))
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            plots.robust_signal(descent),
            "signal",
            "One signal, decoded from the same weights α under two losses.",
        )
    with right:
        chart(
            plots.convergence(descent),
            "convergence",
            "The distance from the closed form, as the steps go on.",
        )
