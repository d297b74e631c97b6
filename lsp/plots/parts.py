"""The test error against the number of parts, with Theorem 4's rate on the same axes."""

from collections.abc import Mapping

import numpy as np

from lsp.core.arrays import Array
from lsp.evaluation.spread import Spread
from lsp.fingerprint.comparison.parts_curves import PartsCurves, fitted_slope
from lsp.fingerprint.comparison.parts_experiment import LAYOUTS
from lsp.plots.style import BLUE, GREEN, GREY, ORANGE, Figure, figure, line, tick_at

_DASHES = {"side by side": "dash", "scattered": "solid"}
_SYMBOLS = {"side by side": "square-open", "scattered": "circle"}


def _named(name: str, slope: float) -> str:
    return f"{name}: slope {slope:.2f}".replace("-", "−")


def parts_curves(curves: PartsCurves, s: Mapping[str, Array] | None, height: int = 440) -> Figure:
    """A curve for each `n` and layout, and at the largest `n` a rate for each named `s`.

    The rate's constant is unknown, so all rates are scaled alike to start at the measured error.
    """
    n_parts, n_train = curves.experiment.n_parts, curves.experiment.n_train
    fig = figure("parts |P| from each print", "test mean sin²", log="xy", height=height)
    for n, colour in zip(reversed(n_train), (BLUE, ORANGE, GREEN), strict=False):
        for layout in LAYOUTS:
            errors = curves.errors(layout, n)
            if not len(errors):
                continue
            mean, deviation = np.transpose([Spread.of(column) for column in errors.T])
            bars = {
                "array": deviation,
                "arrayminus": np.minimum(deviation, 0.9 * mean),  # The axis never reaches 0.
                "color": colour,
                "thickness": 1,
                "width": 3,
            }
            line(
                fig,
                n_parts,
                mean,
                name=_named(f"n = {n}, {layout}", curves.slope(layout, n)),
                colour=colour,
                dash=_DASHES[layout],
                mode="lines+markers",
                marker={"symbol": _SYMBOLS[layout], "size": 8},
                error_y=bars,
            )
    start = curves.errors("scattered", n_train[-1])[:, 0]
    if s and len(start):
        rates = {name: curves.rate(n_train[-1], values) for name, values in s.items()}
        scale = start.mean() / min(rate[0] for rate in rates.values())
        for name, rate in rates.items():
            line(
                fig,
                n_parts,
                scale * rate,
                name=_named(f"Theorem 4, {name}", fitted_slope(n_parts, rate)),
                colour=GREY,
                dash=_DASHES.get(name, "dot"),
                line_width=4,
                opacity=0.6,
            )
    tick_at(fig, n_parts)
    return fig.update_yaxes(dtick="D2", tickformat="~g")
