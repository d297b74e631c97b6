"""The four methods' errors, and their learning curves."""

from collections.abc import Mapping, Sequence

import numpy as np

from lsp.core.arrays import Array
from lsp.evaluation.spread import Spread
from lsp.fingerprint.comparison.methods import METHODS
from lsp.fingerprint.data.prints import REFERENCES, Print
from lsp.fingerprint.metrics import score
from lsp.io.tables import Row
from lsp.plots.orientation import side_by_side
from lsp.plots.style import COLOURS, SYMBOLS, Figure, ask_of_page, band, figure, line, tick_at

MEASURES = {"sin2": "test mean sin²", "rmsd": "test RMSD in degrees"}
_CURVE_COLUMNS = {"n": "n_train", "m": "n_samples"}
_CURVE_TITLES = {"n": "training images n", "m": "training patches m"}


def method_errors(rows: Sequence[Row], measure: str = "sin2") -> Figure:
    """A bar for the mean over splits with their standard deviation, and a dot for each split."""
    fig = figure(x="method", y=MEASURES[measure], showlegend=False, height=420)
    for (name, method), colour in zip(METHODS.items(), COLOURS, strict=False):
        errors = [row[measure] for row in rows if row["method"] == name]
        errors = [error for error in errors if np.isfinite(error)]
        if not errors:
            continue
        spread = Spread.of(errors)
        fig.add_bar(
            x=[method.title],
            y=[spread.mean],
            name="mean",
            marker={"color": colour, "opacity": 0.45},
            error_y={"array": [spread.deviation], "color": colour},
        )
        dots = {"mode": "markers", "marker": {"color": colour, "size": 7}}
        fig.add_scatter(x=[method.title] * len(errors), y=errors, name="split", **dots)
        fig.add_annotation(
            x=method.title, y=max(errors), text=f"{spread.mean:.3g}", showarrow=False, yshift=22
        )
    return fig


def predictions(item: Print, fields: Mapping[str, Array]) -> Figure:
    """A test print's label beside each method's field, with its mean sin²."""
    titled = {REFERENCES[item.label_source].removeprefix("the ").capitalize(): item.label}
    for name, angle in fields.items():
        titled[f"{METHODS[name].title}: {score(angle, item.label, item.mask).sin2:.3f}"] = angle
    fig = side_by_side(item.image, titled, item.mask, columns=3, height=620)
    return ask_of_page(fig, zoom=item.image_digest)


def learning_curves(rows: Sequence[Row], curve: str, measure: str = "sin2") -> Figure:
    """Means over splits against "n" or "m", with a band of one standard deviation."""
    column = _CURVE_COLUMNS[curve]
    fig = figure(x=_CURVE_TITLES[curve], y=MEASURES[measure], log="xy", height=420)
    for (name, method), colour, symbol in zip(METHODS.items(), COLOURS, SYMBOLS, strict=False):
        own = [row for row in rows if row["method"] == name]
        if not own:
            continue
        sizes = sorted({row[column] for row in own})
        spreads = [Spread.of(row[measure] for row in own if row[column] == size) for size in sizes]
        mean, deviation = np.transpose(spreads)
        low = np.maximum(mean - deviation, mean / 10)  # A logarithmic axis has no 0.
        band(fig, sizes, low=low, high=mean + deviation, name=f"{method.title} ± sd", colour=colour)
        marker = {"symbol": symbol, "size": 8}
        line(
            fig, sizes, mean, name=method.title, colour=colour, mode="lines+markers", marker=marker
        )
    tick_at(fig, [row[column] for row in rows])
    return fig.update_yaxes(dtick="D2", tickformat="~g")
