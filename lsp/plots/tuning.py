"""The map of errors over λ and the bandwidth, and error against time."""

from collections.abc import Mapping, Sequence

import numpy as np

from lsp.evaluation.search import Search
from lsp.io.tables import Row
from lsp.plots.style import BLUE, ORANGE, Figure, ask_of_page, figure, line


def _cell(search: Search, chosen: Mapping[str, float]) -> tuple[int, int] | None:
    """The column and the row of a λ and a bandwidth, if they are on the grid."""
    if chosen["lam"] not in search.lams or chosen["bandwidth"] not in search.bandwidths:
        return None
    return search.lams.index(chosen["lam"]), search.bandwidths.index(chosen["bandwidth"])


def _short(error: float) -> str:
    """Two significant digits without the leading zero, which fit a cell on a phone."""
    if np.isnan(error):
        return ""
    return (f"{error:.4f}" if error < 0.01 else f"{error:#.2g}").removeprefix("0")


def search_map(search: Search, applied: Mapping[str, float] | None = None) -> Figure:
    """Cells are at whole coordinates: x numbers the λs and y the bandwidths."""
    fig = figure(x="λ", y="bandwidth σ", height=360, showlegend=False, margin_t=5)
    columns, rows = np.arange(len(search.lams)), np.arange(len(search.bandwidths))
    mean = search.mean
    fig.add_heatmap(
        x=columns,
        y=rows,
        z=np.log10(np.maximum(mean, 1e-6)),
        text=[[_short(error) for error in row] for row in mean],
        texttemplate="%{text}",
        textfont={"size": 12},
        colorscale="Viridis_r",
        showscale=False,
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    if np.isfinite(mean).any() and (best := _cell(search, search.best)):
        column, row = best
        box = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
        fig.add_shape(type="rect", line={"color": ORANGE, "width": 4}, opacity=1, **box)
    if applied and (in_use := _cell(search, applied)):
        column, row = in_use
        marker = {"size": 11, "color": "white", "line": {"color": "black", "width": 2}}
        fig.add_scatter(x=[column], y=[row + 0.3], name="in use", marker=marker, hoverinfo="skip")
    fixed = {"showgrid": False, "zeroline": False, "fixedrange": True}
    lams = [f"{lam:.0e}".replace("e-0", "e-") for lam in search.lams]
    fig.update_xaxes(tickvals=columns, ticktext=lams, range=[-0.5, len(columns) - 0.5], **fixed)
    bandwidths = [f"{bandwidth:g}" for bandwidth in search.bandwidths]
    fig.update_yaxes(tickvals=rows, ticktext=bandwidths, range=[-0.5, len(rows) - 0.5], **fixed)
    return ask_of_page(fig, narrow={"height": 300, "margin": {"l": 52, "r": 0}})


def sweep_curve(rows: Sequence[Row], setting: str) -> Figure:
    """Each point is labelled with its value of the setting."""
    cost = "seconds to predict" if setting == "stride" else "seconds to fit and predict"
    fig = figure(x=cost, y="held-out mean sin²", height=320)
    line(
        fig,
        x=[row["seconds"] for row in rows],
        y=[row["sin2"] for row in rows],
        name=setting,
        colour=BLUE,
        dash="dot",
        text=[str(row[setting]) for row in rows],
        mode="lines+markers+text",
        textposition="top right",
        cliponaxis=False,
    )
    return fig.update_xaxes(rangemode="tozero")
