"""Errors side by side: of the compared methods, and of one method's settings."""

from collections.abc import Mapping, Sequence

import numpy as np

from lsp.core.arrays import Array
from lsp.evaluation.comparison import CONSTANT
from lsp.evaluation.cross_validation import Search
from lsp.evaluation.learners import METRICS
from lsp.evaluation.splits import Spread
from lsp.fingerprint.comparison import METHODS
from lsp.fingerprint.field import score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import REFERENCES, Print
from lsp.io.tables import Row
from lsp.plots.orientation import side_by_side
from lsp.plots.style import (
    COLOURS,
    GREY,
    ORANGE,
    SYMBOLS,
    Figure,
    ask_of_page,
    band,
    figure,
    line,
    suits_logarithm,
    tick_at,
)

_CURVE_COLUMNS = {"n": "n_train", "m": "n_samples"}
_CURVE_TITLES = {"n": "training examples n", "m": "training parts m"}


def _colours(titles: Mapping[str, str]) -> dict[str, str]:
    return dict(zip(titles, COLOURS, strict=False)) | {CONSTANT: GREY}


def method_errors(rows: Sequence[Row], titles: Mapping[str, str], measure: str) -> Figure:
    """A bar for the mean over splits with their standard deviation, and a dot for each split."""
    fig = figure(
        x="method", y=f"test {METRICS.get(measure, measure)}", showlegend=False, height=420
    )
    for name, colour in _colours(titles).items():
        errors = [row[measure] for row in rows if row["method"] == name]
        errors = [error for error in errors if np.isfinite(error)]
        if not errors:
            continue
        title, spread = titles[name], Spread.of(errors)
        fig.add_bar(
            x=[title],
            y=[spread.mean],
            name="mean",
            marker={"color": colour, "opacity": 0.45},
            error_y={"array": [spread.deviation], "color": colour},
        )
        dots = {"mode": "markers", "marker": {"color": colour, "size": 7}}
        fig.add_scatter(x=[title] * len(errors), y=errors, name="split", **dots)
        top = np.nanmax([*errors, spread.mean + spread.deviation])
        fig.add_annotation(x=title, y=top, text=f"{spread.mean:.3g}", showarrow=False, yshift=14)
    return fig


def predictions(item: Print, fields: Mapping[str, Array], measure: str = "sin2") -> Figure:
    """A test print's label beside each method's field, with its error."""
    titled = {REFERENCES[item.label_source].removeprefix("the ").capitalize(): label_of(item)}
    for name, angle in fields.items():
        found = score(angle, label_of(item), mask_of(item))
        error = f"{found.sin2:.3f}" if measure == "sin2" else f"{found.rmsd:.1f}°"
        titled[f"{METHODS[name].title}: {error}"] = angle
    fig = side_by_side(item.image, titled, mask_of(item), columns=3, height=620)
    return ask_of_page(fig, zoom=item.image_digest)


def learning_curves(
    rows: Sequence[Row], titles: Mapping[str, str], measure: str, *, against: str
) -> Figure:
    """Means over splits against "n" or "m", with a band of one standard deviation."""
    column, errors = _CURVE_COLUMNS[against], [row[measure] for row in rows]
    log = "xy" if suits_logarithm(errors) else "x"
    fig = figure(_CURVE_TITLES[against], f"test {METRICS.get(measure, measure)}", log, height=420)
    for (name, colour), symbol in zip(_colours(titles).items(), SYMBOLS, strict=False):
        own = [row for row in rows if row["method"] == name]
        if not own:
            continue
        sizes = sorted({row[column] for row in own})
        spreads = [Spread.of(row[measure] for row in own if row[column] == size) for size in sizes]
        mean, deviation = np.transpose(spreads)
        low = np.maximum(mean - deviation, mean / 10)  # A logarithmic axis has no 0.
        band(fig, sizes, low, mean + deviation, name=f"{titles[name]} ± sd", colour=colour)
        look = {"mode": "lines+markers", "marker": {"symbol": symbol, "size": 8}}
        line(fig, sizes, mean, titles[name], colour, "dot" if name == CONSTANT else "solid", **look)
    tick_at(fig, [row[column] for row in rows])
    return fig.update_yaxes(dtick="D2" if "y" in log else None, tickformat="~g")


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
