"""What the model sees, for the picture to show while a slider moves. See web/meaning.js."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lsp.evaluation.curves import Tunable
from lsp.imaging.parts import Places
from lsp.imaging.patches import grid_starts
from lsp.plots.style import Figure, ask_of_page
from lsp.ui.runtime.calls import Call
from lsp.ui.widgets.settings import Setting


def put_meaning(
    fig: Figure,
    model: Tunable,
    *,
    sliders: Mapping[str, Setting],
    shape: tuple[int, ...],
    reach: float | None,
    scale: float = 1,
    margin: int = 0,
    wrap: bool = False,
) -> Figure:
    """The model works on an image of this `shape`, resized by `scale` or padded by a `margin`."""

    def starts(length: int) -> list[float]:
        found = grid_starts(
            round(length * scale) + 2 * margin, model.patch_size, model.stride, wrap
        )
        return np.round((found - margin) / scale - 0.5, 1).tolist()

    shows = {"patch_size": "patches", "stride": "patches", "bandwidth": "similar"}
    meaning = {
        "shows": {sliders[name].key: what for name, what in shows.items()},
        "shape": shape[:2],
        "tops": starts(shape[0]),
        "lefts": starts(shape[1]),
        "side": model.patch_size / scale,
        "reach": reach and reach / scale,
        "bandwidth": model.bandwidth,
    }
    return ask_of_page(fig, meaning=meaning)


def distances(places: Call[Places], *, x: float, y: float) -> dict[str, Any]:
    """From the patch at a point to those all over the image. The browser applies the kernel."""
    seen = places.value
    squared = seen.squared_distances(x=x, y=y).ravel().astype(np.float64)
    return {
        "rows": seen.rows.tolist(),
        "columns": seen.columns.tolist(),
        "squared": np.round(squared, 6).tolist(),
    }
