"""The four methods' errors, and their learning curves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from lsp.core.arrays import Array
from lsp.evaluation.spread import Spread
from lsp.fingerprint.comparison.methods import METHODS
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.metrics import score
from lsp.io.tables import Row
from lsp.plots.orientation import side_by_side
from lsp.plots.style import COLOURS, SYMBOLS, Figure, band, figure, line, tick_at

MEASURES = {"sin2": "test mean sin²", "rmsd": "test RMSD in degrees"}


def method_errors(rows: Sequence[Row], measure: str = "sin2") -> Figure:
    """A bar for the mean over splits with their standard deviation, and a dot for each split."""
    fig = figure("method", MEASURES[measure], showlegend=False, height=420)
    for method, colour in zip(METHODS, COLOURS, strict=False):
        name = METHODS[method].title
        values = [
            row[measure] for row in rows if row["method"] == method and np.isfinite(row[measure])
        ]
        if values:
            spread = {"array": [Spread.of(values).deviation], "color": colour}
            bar = {"marker": {"color": colour, "opacity": 0.45}, "error_y": spread}
            fig.add_bar(x=[name], y=[np.mean(values)], name="mean", **bar)
            dots = {"mode": "markers", "marker": {"color": colour, "size": 7}}
            fig.add_scatter(x=[name] * len(values), y=values, name="split", **dots)
            fig.add_annotation(
                x=name, y=max(values), text=f"{np.mean(values):.3g}", showarrow=False, yshift=22
            )
    return fig


def predictions(item: Print, fields: Mapping[str, Array]) -> Figure:
    """A test print's label beside each method's field, with its mean sin²."""
    titled = {f"Label ({item.label_source})": item.label} | {
        f"{METHODS[method].title}: {score(angle, item.label, item.mask).sin2:.3f}": angle
        for method, angle in fields.items()
    }
    return side_by_side(item.image, titled, item.mask, 3, 620)


def learning_curves(rows: Sequence[Row], curve: str, measure: str = "sin2") -> Figure:
    """Means over splits against "n" or "m", with a band of one standard deviation."""
    key, title = {"n": ("n_train", "training images n"), "m": ("n_samples", "training patches m")}[
        curve
    ]
    fig = figure(title, MEASURES[measure], "xy", height=420)
    for method, colour, symbol in zip(METHODS, COLOURS, SYMBOLS, strict=False):
        name = METHODS[method].title
        groups = defaultdict(list)
        for row in rows:
            if row["method"] == method:
                groups[row[key]].append(row[measure])
        if sizes := sorted(groups):
            mean, spread = np.array([Spread.of(groups[n]) for n in sizes]).T
            band(
                fig,
                sizes,
                np.maximum(mean - spread, mean / 10),
                mean + spread,
                f"{name} ± sd",
                colour,
            )
            line(
                fig,
                sizes,
                mean,
                name,
                colour,
                mode="lines+markers",
                marker={"symbol": symbol, "size": 8},
            )
    tick_at(fig, [row[key] for row in rows])
    return fig.update_yaxes(dtick="D2", tickformat="~g")
