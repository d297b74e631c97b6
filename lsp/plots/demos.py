"""The figures of the two small demonstrations: tasks as parts, and the stochastic decoder."""

from typing import Any

import numpy as np

from lsp.plots.style import BLUE, COLOURS, GREEN, GREY, ORANGE, SYMBOLS, Figure, figure, line
from lsp.simulation.demos import Descent, TaskFit

_TASK_SHIFT = 2
_LOSS_LOOKS = {  # As in the tour, and as the local methods have them on Compare.
    "angular": {"colour": BLUE, "dash": "dashdot"},
    "squared": {"colour": ORANGE, "dash": "dash"},
    "absolute": {"colour": GREEN, "dash": "solid"},
}


def task_curves(fit: TaskFit) -> Figure:
    """Each task's samples, truth (dotted) and prediction, one below the other."""
    fig = figure(x="input x", y=f"output y, lowered by {_TASK_SHIFT} per task", height=420)
    for task in range(fit.truth.shape[1]):
        name, shift, own = f"task {task + 1}", _TASK_SHIFT * task, fit.drawn_task == task
        look: dict[str, Any] = {"colour": COLOURS[task], "legendgroup": name}
        unlisted: dict[str, Any] = look | {"showlegend": False}
        truth, predicted = fit.truth[:, task] - shift, fit.predicted[:, task] - shift
        line(fig, fit.grid, truth, name=f"{name}, truth", dash="dot", **unlisted)
        line(
            fig,
            x=fit.drawn_x[own],
            y=fit.drawn_y[own] - shift,
            name=f"{name}, samples",
            mode="markers",
            marker_symbol=SYMBOLS[task],
            **unlisted,
        )
        line(fig, fit.grid, predicted, name=f"{name} ({own.sum()} samples)", **look)
    return fig


def convergence(descent: Descent) -> Figure:
    fig = figure(
        x="steps of the decoder", y="RMS distance from the exact answer", log="xy", height=380
    )
    for name, distance in descent.distances.items():
        line(fig, descent.steps, distance, name=f"{name} loss", **_LOSS_LOOKS[name])
    return fig.update_xaxes(dtick=1).update_yaxes(dtick=1)


def robust_signal(descent: Descent) -> Figure:
    fig = figure(x="position t", y="output", height=380)
    positions = np.arange(1, len(descent.truth) + 1)
    line(fig, positions, descent.truth, name="truth y", colour=GREY, dash="dot")
    for name in ("squared", "absolute"):
        line(fig, positions, descent.decoded[name], name=f"{name} loss", **_LOSS_LOOKS[name])
    return fig
