"""The Tasks and losses page: its settings and its two demonstrations."""

import streamlit as st

from lsp.core.parameters import steps
from lsp.plots import demos as plots
from lsp.plots.style import Figure
from lsp.simulation import demos
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.preview import Preview
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.settings import Setting, describe

_DRAWN_PAIRS = 80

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
    help="π is how often each task is drawn. Each is drawn this many times less often than the "
    "one before.",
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
    key="demo",
    label="View",
    default="tasks",
    options={"tasks": "Multi-task learning", "stochastic": "Stochastic decoder"},
    help="Take tasks as the parts, or decode a loss that has no closed form.",
    kind="buttons",
)
_SLIDERS = {"tasks": (DISTANCE, TILT), "stochastic": (OUTLIERS, STEPS)}
ALL = (DISTANCE, TILT, OUTLIERS, STEPS, VIEW)

_descend = cached("Descending", keep=3)(demos.decode_signal)


def sidebar(view: str) -> None:
    with st.sidebar:
        for setting in _SLIDERS[view]:
            setting.show()


def _figures(view: str) -> dict[str, Call[Figure]]:
    """A view's figures, by the names of their charts."""
    if view == "tasks":
        fit = Call(
            demos.fit_tasks, distance=DISTANCE.value, tilt=TILT.value, n_samples=_DRAWN_PAIRS
        )
        return {"tasks": Call(plots.task_curves, fit.named("fit"))}
    descent = Call(_descend, outliers=OUTLIERS.value, steps=STEPS.value).named("descent")
    return {
        "signal": Call(plots.robust_signal, descent),
        "convergence": Call(plots.convergence, descent),
    }


def preview(view: str) -> Preview:
    return Preview(figures={name: figure.value for name, figure in _figures(view).items()})


def show_tasks() -> None:
    st.write(
        "**Multi-task regression is a problem by parts.** Part $p$ of the output is the answer to "
        "task $p$, and its input is $x$ with the task's name. Bring the tasks closer, and the one "
        "with the fewest samples borrows from the others."
    )
    Chart(
        _figures("tasks")["tasks"],
        "tasks",
        "Markers are the samples, solid lines the predictions, and dotted lines the truth.",
        title=f"{demos.N_TASKS} generated tasks: {describe(_SLIDERS['tasks'])}",
    ).show()
    st.write(
        f"**The data** are generated. Each of the {demos.N_TASKS} tasks maps a number $x$ to "
        r"$y = \sin 2x$, plus a small wave of its own, plus noise with a standard deviation of "
        rf"{demos.TASK_NOISE}. Each of the {_DRAWN_PAIRS} samples is drawn from task $p$ with the "
        r"probability $\pi(p)$, which the tilt makes smaller for each task than for the one before."
    )


def show_stochastic() -> None:
    st.write(
        "**A loss needs no closed form.** Stochastic gradient descent decodes the absolute loss, "
        "which outliers hardly move. Where a loss does have an exact answer, it finds that."
    )
    drawn = _figures("stochastic")
    left, right = st.columns(2, gap="medium")
    with left:
        Chart(
            drawn["signal"],
            "signal",
            "One unseen signal is decoded from the same weights α under two losses.",
            title=f"A generated signal under two losses: {describe(_SLIDERS['stochastic'])}",
        ).show()
        st.write(
            f"**The data** are {demos.N_SIGNALS} generated waves $x$ of {demos.SIGNAL_LENGTH} "
            r"values, with the outputs $y_t = 1.5 + \sin x_t$. The training labels have noise with "
            f"a standard deviation of {demos.SIGNAL_NOISE}, and {OUTLIERS.value:.0%} of them are "
            f"outliers, too high by {demos.OUTLIER_HEIGHT}. The parts are windows of "
            f"{demos.WINDOW} values, and {demos.N_WINDOWS} are drawn to train on. The angular loss "
            "reads the same outputs as angles."
        )
    with right:
        Chart(
            drawn["convergence"],
            "convergence",
            "These two losses have an exact answer, and the decoder comes ever closer to it.",
            title=f"The stochastic decoder, on a signal: {describe(_SLIDERS['stochastic'])}",
        ).show()
        st.write(
            r"**A step** draws windows $p$ of the answer $z$, and for each a training window $j$ "
            r"with a "
            r"probability in proportion to $|\alpha_j|$. It then descends "
            r"$\mathrm{sign}(\alpha_j)\,\|\alpha\|_1\,L(z_p, \eta_j)$. Here $\alpha_j$ is the "
            r"weight that the estimator gives to window $j$ at $p$, $\|\alpha\|_1$ is the sum of "
            r"all $|\alpha_j|$, $\eta_j$ is that window's label, and $L$ is the loss."
        )
