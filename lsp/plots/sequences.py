"""Decoded sequences, their learning curves, and the two small demonstrations."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lsp.io.pairs import Pair
from lsp.io.tables import Row
from lsp.plots import style
from lsp.plots.style import Figure, ask_of_page, figure, line, plain
from lsp.sequences.demos import Descent, TaskFit

_SHOWN_PAIRS, _SHOWN_LETTERS = 4, 60
_ROW_NAMES = ("input", "truth", "decoded")
_ROWS_PER_PAIR = len(_ROW_NAMES) + 1  # The last is a gap.
_INPUT, _RIGHT, _WRONG = 0, 1, 2  # Places on the colour scale.
_LETTER_PIXELS, _LABEL_PIXELS = 14, 80
_TASK_SHIFT = 2
_LOSS_LOOKS = {
    "squared": {"colour": style.ORANGE, "dash": "dash"},
    "angular": {"colour": style.GREEN, "dash": "solid"},
    "absolute": {"colour": style.BLUE, "dash": "solid"},
}


def decoded(pairs: Sequence[Pair], answers: Sequence[str]) -> Figure:
    """The start of a few test pairs, letter by letter. Wrong letters are filled and underlined."""
    shown = list(zip(pairs[:_SHOWN_PAIRS], answers, strict=False))
    width = min(max(len(answer) for _, answer in shown), _SHOWN_LETTERS)
    shade = np.full((_ROWS_PER_PAIR * len(shown) - 1, width), math.nan)
    text = np.full(shade.shape, "", object)
    named_rows: list[int] = []
    for number, ((source, truth), answer) in enumerate(shown):
        rows = range(_ROWS_PER_PAIR * number, _ROWS_PER_PAIR * number + len(_ROW_NAMES))
        named_rows += rows
        for column, letters in enumerate(zip(source[:width], truth, answer, strict=False)):
            given, wanted, found = map(plain, letters)
            right = found == wanted
            shade[rows, column] = _INPUT, _RIGHT, _RIGHT if right else _WRONG
            text[rows, column] = given, wanted, found if right else f"<b><u>{found}</u></b>"
    fig = figure(x="position", height=60 + 90 * len(shown), margin_t=5)
    fig.add_heatmap(
        x=np.arange(1, width + 1),
        z=shade,
        text=text,
        texttemplate="%{text}",
        textfont={"size": _LETTER_PIXELS},
        zmin=_INPUT,
        zmax=_WRONG,
        colorscale=["#e6e6e6", "#cfe6f7", "#b04600"],
        showscale=False,
        xgap=1,
        ygap=1,
        hoverinfo="skip",
    )
    bare = {"showgrid": False, "zeroline": False, "fixedrange": True}
    fig.update_xaxes(**bare)
    names = _ROW_NAMES * len(shown)
    fig.update_yaxes(autorange="reversed", tickvals=named_rows, ticktext=names, **bare)
    return ask_of_page(fig, min_width=_LABEL_PIXELS + _LETTER_PIXELS * width)


def learning_curves(rows: Sequence[Row]) -> Figure:
    fig = figure(x="training sequences n", y="share of wrong test letters", log="x", height=420)
    looks = {"local": (style.BLUE, "solid"), "whole sequence": (style.ORANGE, "dash")}
    for name, (colour, dash) in looks.items():
        own = [row for row in rows if row["estimator"] == name]
        sizes, errors = [row["n_train"] for row in own], [row["error"] for row in own]
        line(fig, sizes, errors, name=name, colour=colour, dash=dash, mode="lines+markers")
    style.tick_at(fig, [row["n_train"] for row in rows])
    return fig.update_yaxes(rangemode="tozero")


def task_curves(fit: TaskFit) -> Figure:
    """Each task's samples, truth (dotted) and prediction, one below the other."""
    fig = figure(x="input x", y=f"output, shifted by {_TASK_SHIFT} per task", height=420)
    for task in range(fit.truth.shape[1]):
        name, shift, own = f"task {task + 1}", _TASK_SHIFT * task, fit.drawn_task == task
        look: dict[str, Any] = {"colour": style.COLOURS[task], "legendgroup": name}
        unlisted: dict[str, Any] = look | {"showlegend": False}
        truth, predicted = fit.truth[:, task] - shift, fit.predicted[:, task] - shift
        line(fig, fit.grid, truth, name=f"{name}, truth", dash="dot", **unlisted)
        line(
            fig,
            x=fit.drawn_x[own],
            y=fit.drawn_y[own] - shift,
            name=f"{name}, samples",
            mode="markers",
            marker_symbol=style.SYMBOLS[task],
            **unlisted,
        )
        line(fig, fit.grid, predicted, name=f"{name} ({own.sum()} samples)", **look)
    return fig


def convergence(descent: Descent) -> Figure:
    fig = figure(x="steps", y="RMS distance from the exact answer", log="xy", height=380)
    for name, distance in descent.distances.items():
        line(fig, descent.steps, distance, name=f"{name} loss", **_LOSS_LOOKS[name])
    return fig.update_xaxes(dtick=1).update_yaxes(dtick=1)


def robust_signal(descent: Descent) -> Figure:
    fig = figure(x="position", y="output", height=380)
    positions = np.arange(1, len(descent.truth) + 1)
    line(fig, positions, descent.truth, name="truth", colour=style.GREY, dash="dot")
    for name in ("squared", "absolute"):
        line(fig, positions, descent.decoded[name], name=f"{name} loss", **_LOSS_LOOKS[name])
    return fig
