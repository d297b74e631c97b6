"""Decoded sequences, their learning curves, and the two small demonstrations."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lsp.io.pairs import Pair
from lsp.io.tables import Row
from lsp.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    ORANGE,
    SYMBOLS,
    Figure,
    figure,
    line,
    plain,
    tick_at,
)
from lsp.sequences.demos import Descent, TaskFit

_SHOWN_PAIRS, _SHOWN_LETTERS = 4, 60


def decoded(pairs: Sequence[Pair], answers: Sequence[str]) -> Figure:
    """The start of a few test pairs, letter by letter. Wrong letters are filled and underlined."""
    shown = list(zip(pairs[:_SHOWN_PAIRS], answers, strict=False))
    width = min(max(len(answer) for _, answer in shown), _SHOWN_LETTERS)
    shade, text = (
        np.full((4 * len(shown), width), np.nan),
        np.full((4 * len(shown), width), "", object),
    )
    for k, ((source, truth), answer) in enumerate(shown):
        for i, (x, y, z) in enumerate(zip(source[:width], truth, answer, strict=False)):
            shade[4 * k : 4 * k + 3, i] = 0, 1, 1 if y == z else 2
            mark = plain(z) if y == z else f"<b><u>{plain(z)}</u></b>"
            text[4 * k : 4 * k + 3, i] = plain(x), plain(y), mark
    fig = figure("position", "", height=60 + 90 * len(shown), margin_t=5)
    fig.add_heatmap(
        x=np.arange(1, width + 1),
        z=shade[:-1],
        text=text[:-1],
        texttemplate="%{text}",
        textfont={"size": 14},
        zmin=0,
        zmax=2,
        colorscale=["#e6e6e6", "#cfe6f7", "#b04600"],
        showscale=False,
        xgap=1,
        ygap=1,
        hoverinfo="skip",
    )
    rows = [4 * k + i for k in range(len(shown)) for i in range(3)]
    names = ["input", "truth", "decoded"] * len(shown)
    bare = {"showgrid": False, "zeroline": False}
    return fig.update_xaxes(**bare).update_yaxes(
        autorange="reversed", tickvals=rows, ticktext=names, **bare
    )


def learning_curves(rows: Sequence[Row]) -> Figure:
    fig = figure(
        "training sequences n", "share of wrong test letters", "x", 420, yaxis_rangemode="tozero"
    )
    for name, colour, dash in (("local", BLUE, "solid"), ("whole sequence", ORANGE, "dash")):
        sizes, errors = zip(
            *((r["n_train"], r["error"]) for r in rows if r["estimator"] == name), strict=True
        )
        line(fig, sizes, errors, name, colour, dash, mode="lines+markers")
    tick_at(fig, sizes)
    return fig


def task_curves(fit: TaskFit) -> Figure:
    """Each task's samples, truth (dotted) and prediction, stacked 2 apart."""
    fig, (x, y, tasks) = figure("input x", "output, shifted by 2 per task", height=420), fit.pairs
    for task, colour, symbol in zip(range(fit.truth.shape[1]), COLOURS, SYMBOLS, strict=False):
        own, name, shift = tasks == task, f"task {task + 1}", -2 * task
        quiet: dict[str, Any] = {"showlegend": False, "legendgroup": name}
        line(fig, fit.grid, fit.truth[:, task] + shift, f"{name}, truth", colour, "dot", **quiet)
        line(
            fig,
            x[own],
            y[own] + shift,
            f"{name}, samples",
            colour,
            mode="markers",
            marker_symbol=symbol,
            **quiet,
        )
        line(
            fig,
            fit.grid,
            fit.predicted[:, task] + shift,
            f"{name} ({own.sum()} samples)",
            colour,
            legendgroup=name,
        )
    return fig


def convergence(descent: Descent) -> Figure:
    fig = figure(
        "steps", "RMS distance from the exact answer", "xy", 380, xaxis_dtick=1, yaxis_dtick=1
    )
    for (name, distance), colour, dash in zip(
        descent.distances.items(), COLOURS[2:0:-1], ("solid", "dash"), strict=True
    ):
        line(fig, descent.steps, distance, f"{name} loss", colour, dash)
    return fig


def robust_signal(descent: Descent) -> Figure:
    fig, positions = figure("position", "output", height=380), np.arange(1, len(descent.truth) + 1)
    line(fig, positions, descent.truth, "truth", GREY, "dot")
    line(fig, positions, descent.decoded["squared"], "squared loss", ORANGE, "dash")
    line(fig, positions, descent.decoded["absolute"], "absolute loss", BLUE)
    return fig
