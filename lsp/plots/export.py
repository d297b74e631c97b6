"""A figure's numbers as a table, and figures as a page that needs no network."""

import html
from collections.abc import Mapping

import numpy as np

from lsp.io.tables import Row, columns_to_rows
from lsp.plots.style import Figure


def figure_json(fig: Figure) -> str:
    """The figure as Plotly's script takes it."""
    return fig.to_json(validate=False)


def figure_rows(fig: Figure) -> list[Row]:
    """A row for each point of each named trace. A heat map's `customdata` are its true values."""
    x_title, y_title = (axis.title.text or "" for axis in (fig.layout.xaxis, fig.layout.yaxis))
    x_name, y_name = f"x: {x_title}".strip(": "), f"y: {y_title}".strip(": ")
    rows = []
    for trace in fig.data:
        if not trace.name or trace.x is None:
            continue
        columns = {"series": trace.name, x_name: np.asarray(trace.x), y_name: np.asarray(trace.y)}
        if trace.type == "heatmap":
            columns[y_name] = columns[y_name][:, None]
            columns["value"] = np.asarray(trace.z if trace.customdata is None else trace.customdata)
        rows += columns_to_rows(**columns)
    return rows


def figures_html(figures: Mapping[str, Figure]) -> bytes:
    """One HTML file of titled figures, with Plotly's script inside."""
    parts: list[str] = []
    for title, fig in figures.items():
        on_white = Figure(fig).update_layout(template="plotly_white")
        drawing = on_white.to_html(full_html=False, include_plotlyjs=not parts)
        parts.append(f"<h2>{html.escape(title)}</h2>{drawing}")
    head = '<!doctype html><meta charset="utf-8"><title>LSP Explorer</title>'
    body = '<body style="font-family:sans-serif;max-width:60em;margin:auto">'
    return (head + body + "".join(parts)).encode()
