"""The cross-validated λ × bandwidth map, and error against time."""

from collections.abc import Sequence

import numpy as np

from lsp.evaluation.search import Search
from lsp.io.tables import Row
from lsp.plots.style import BLUE, ORANGE, Figure, clickable, colour_bar, figure, line


def search_map(search: Search) -> Figure:
    """Cells are at whole coordinates: x numbers the λs and y the bandwidths."""
    fig, mean = figure("λ", "bandwidth σ", height=360, showlegend=False), search.mean
    columns, rows = np.arange(len(search.lams)), np.arange(len(search.bandwidths))
    ticks = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
    fig.add_heatmap(
        x=columns,
        y=rows,
        z=np.log10(np.maximum(mean, 1e-6)),
        text=np.where(np.isnan(mean), "", np.char.mod("%.4f", mean)),
        texttemplate="%{text}",
        colorscale="Viridis_r",
        hoverinfo="skip",
        xgap=2,
        ygap=2,
        colorbar=colour_bar("held-out mean sin²", tickvals=np.log10(ticks), ticktext=ticks),
    )
    if np.isfinite(mean).any():
        row = search.bandwidths.index(search.best["bandwidth"])
        column = search.lams.index(search.best["lam"])
        box = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
        fig.add_shape(type="rect", line={"color": ORANGE, "width": 4}, opacity=1, **box)
    clickable(fig, *np.meshgrid(columns, rows))
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True}
    fig.update_xaxes(tickvals=columns, ticktext=[f"{lam:.0e}" for lam in search.lams], **plain)
    return fig.update_yaxes(tickvals=rows, ticktext=[f"{b:g}" for b in search.bandwidths], **plain)


def sweep_curve(rows: Sequence[Row], setting: str) -> Figure:
    """Each point is labelled with its value of the setting."""
    cost = "seconds to predict" if setting == "stride" else "seconds, with a fit"
    fig = figure(cost, "held-out mean sin²", height=320)
    labels = [str(row[setting]) for row in rows]
    seconds, errors = ([row[key] for row in rows] for key in ("seconds", "sin2"))
    look = {"mode": "lines+markers+text", "textposition": "top right", "cliponaxis": False}
    line(fig, seconds, errors, setting, BLUE, "dot", text=labels, **look)
    return fig.update_xaxes(rangemode="tozero")
