"""What is marked on a print: its cores and deltas, and a user's corrections."""

from collections.abc import Sequence

import numpy as np

from lsp.core.arrays import Array
from lsp.fingerprint.data.corrections import Box, Stroke
from lsp.fingerprint.points import CORE, DELTA, SingularPoint
from lsp.plots import pictures
from lsp.plots.pictures import Window, data_uri, put_picture, thin
from lsp.plots.style import BLUE, GREEN, Figure

STROKE_COLOUR = BLUE
_POINT_STYLES = {CORE: ("circle", "#ffd700"), DELTA: ("triangle-up", "#00d0e8")}
_MASK_TINT = (0.0, 0.62, 0.45, 0.2)  # Red, green, blue and opacity.


def put_points(fig: Figure, points: Sequence[SingularPoint], panel: int = 0) -> None:
    """Mark cores with circles and deltas with triangles. The ridges show through them."""
    axes = {"xaxis": f"x{panel + 1}", "yaxis": f"y{panel + 1}"}
    traces = []
    for kind, (symbol, colour) in _POINT_STYLES.items():
        if places := [(point.x, point.y) for point in points if point.kind == kind]:
            x, y = zip(*places, strict=True)
            outline = {"color": "#111", "width": 2}
            marker = {
                "symbol": symbol,
                "size": 13,
                "color": colour,
                "opacity": 0.8,
                "line": outline,
            }
            style = {"mode": "markers", "marker": marker, "hoverinfo": "skip"}
            traces.append({"type": "scatter", "name": kind, "x": x, "y": y, **style, **axes})
    fig.add_traces(traces)


def put_user_strokes(fig: Figure, strokes: Sequence[Stroke]) -> None:
    if strokes:
        lines = ("M" + "L".join(f"{x},{y}" for x, y in stroke.points) for stroke in strokes)
        line = {"color": STROKE_COLOUR, "width": 3}
        fig.add_shape(type="path", path="".join(lines), line=line, opacity=0.9, xref="x", yref="y")


def put_mask(fig: Figure, mask: Array) -> None:
    """Tint the foreground, over the print."""
    tint = thin(mask)[..., None] * np.array(_MASK_TINT, np.float32)
    put_picture(fig, data_uri(tint), mask.shape)
    fig.layout.images[-1].layer = "above"


def whole_image(picture: str, shape: tuple[int, ...], height: int) -> Figure:
    """A `data_uri` in a panel that opens on all of it."""
    everything = Window(top=0, bottom=shape[0], left=0, right=shape[1])
    fig = pictures.panels([shape], height=height, window=everything)
    put_picture(fig, picture, shape)
    return fig


def put_boxes(fig: Figure, boxes: Sequence[Box], *, offered: Sequence[Box]) -> None:
    """Outline and number the crops, and draw dashes around the regions that are `offered`."""

    def outline(box: Box, **line: object) -> None:
        edges = {"x0": box.left, "x1": box.right, "y0": box.top, "y1": box.bottom}
        between_pixels = {name: edge - 0.5 for name, edge in edges.items()}
        fig.add_shape(type="rect", line=line, opacity=1, xref="x", yref="y", **between_pixels)

    for box in offered:
        outline(box, color=GREEN, width=2, dash="dash")
    for box in boxes:
        outline(box, color=BLUE, width=3)
        corner = {"x": box.left, "y": box.top, "xanchor": "left", "yanchor": "top"}
        look = {"showarrow": False, "bgcolor": BLUE, "font": {"color": "white"}}
        fig.add_annotation(text=str(box.number), xref="x", yref="y", **corner, **look)
