"""What all figures share: their look, and their numbers as a table or a page.

The colours suit colour-blind readers, on light and dark pages.
"""

import html
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.colors import hex_to_rgb

from lsp.io.tables import Row, columns_to_rows

Figure: TypeAlias = go.Figure

BLUE = "#1b7fc4"
ORANGE = "#d55e00"
GREEN = "#009e73"
PINK = "#cc79a7"
AMBER = "#e69f00"
SKY = "#56b4e9"
GREY = "#888888"
COLOURS = (BLUE, ORANGE, GREEN, PINK, AMBER, SKY)
MEANINGS = {"patch": BLUE, "label": GREEN, "weight": "#a35fd6", "prediction": ORANGE}
"""The colour of each of these things, in a figure and in a formula."""
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star")


def figure(x: str = "", y: str = "", log: str = "", height: int = 440, **layout: Any) -> Figure:
    """An empty figure with titled axes; `log` names those that are logarithmic, as in "xy"."""

    def axis(name: str, title: str) -> dict[str, Any]:
        look = {"title": {"text": title}, "automargin": True, "exponentformat": "power"}
        return look | {"type": "log"} if name in log else look

    base = {
        "xaxis": axis("x", x),
        "yaxis": axis("y", y),
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "y": 1.01, "yanchor": "bottom", "x": 0},
        "template": {},  # The page brings its own, and a named one is slow to copy.
    }
    return go.Figure(layout=base).update_layout(layout)


def line(
    fig: Figure,
    x: ArrayLike,
    y: ArrayLike,
    name: str,
    colour: str,
    dash: str = "solid",
    **more: Any,
) -> None:
    """Add a named curve."""
    style = {"color": colour, "dash": dash}
    fig.add_scatter(**{"x": x, "y": y, "name": name, "mode": "lines", "line": style} | more)


def band(
    fig: Figure, x: ArrayLike, low: ArrayLike, high: ArrayLike, name: str, colour: str, **more: Any
) -> None:
    """Shade between two curves, where both are known."""
    known = np.isfinite(low) & np.isfinite(high)
    xs, lows, highs = np.array([x, low, high], float)[:, known]
    red, green, blue = hex_to_rgb(colour)
    fig.add_scatter(
        **{
            "x": np.concatenate([xs, np.flip(xs)]),
            "y": np.concatenate([lows, np.flip(highs)]),
            "name": name,
            "mode": "none",
            "fill": "toself",
            "fillcolor": f"rgba({red},{green},{blue},0.18)",
            "hoverinfo": "skip",
            "showlegend": False,
        }
        | more
    )


def tick_at(fig: Figure, values: ArrayLike) -> None:
    """Label the x axis at exactly these values."""
    ticks = np.unique(np.asarray(values))
    fig.update_xaxes(tickvals=ticks, ticktext=[f"{tick:,g}" for tick in ticks])


def suits_logarithm(values: ArrayLike) -> bool:
    """Whether they are all positive, and far enough apart for such an axis to have ticks."""
    known = np.asarray(values, float)[np.isfinite(values)]
    return bool(known.size and known.min() > 0 and known.max() > 3 * known.min())


def colour_bar(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right"}, "thickness": 14} | more


def ask_of_page(fig: Figure, **wishes: Any) -> Figure:
    """Tell the app's chart component what Plotly itself has no words for.

    Args:
        zoom: names what the axes show. Figures of one name share their zoom, and a new name starts
            zoomed out. Without one, a zoom belongs to the chart.
        narrow: changes to the layout on a phone, where legends also move below the plot.
        min_width: in pixels. In a narrower place the figure scrolls sideways.
        readout: values to show under the pointer, as `pictures.put_readout` writes them.
        meaning: the patches and the kernel of a model, to show while its sliders move.
    """
    fig.layout.meta = (fig.layout.meta or {}) | wishes
    return fig


def plain(text: str) -> str:
    """Keep a user's text from being read as Plotly's HTML."""
    return html.escape(text, quote=False)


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
