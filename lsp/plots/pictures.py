"""Zoomable pictures in pixel coordinates, alone or in panels, with strokes drawn over them."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from lsp.core.arrays import Array
from lsp.fingerprint.exports import SEGMENT_COLOUR, segment_step, segments
from lsp.io.images import png_bytes, to_pillow
from lsp.plots.style import Figure, colour_bar, figure

_LONGEST = 1400


def data_uri(pixels: Array, longest: int = _LONGEST) -> str:
    """Grey, RGB or RGBA values in `[0, 1]` as a PNG, reduced to at most `longest` pixels a side."""
    picture = to_pillow(pixels)
    picture.thumbnail((longest, longest))
    return "data:image/png;base64," + base64.b64encode(png_bytes(picture, level=1)).decode()


def thin(values: Array) -> Array:
    """Every few pixels of a field that is too large to show whole."""
    step = -(-max(values.shape[:2]) // _LONGEST)
    return values[::step, ::step]


def panels(
    shapes: Sequence[tuple[int, ...]],
    titles: Sequence[str] = (),
    columns: int = 0,
    height: int = 500,
    linked: bool = True,
) -> Figure:
    """Empty panels of these shapes, in rows of `columns`. Linked panels zoom together."""
    columns = columns or len(shapes)
    rows = -(-len(shapes) // columns)
    layout: dict[str, Any] = {"annotations": []}
    heading = (16 + 14 * max(t.count("<br>") + 1 for t in titles)) / height if titles else 0
    for k, (tall, wide, *_) in enumerate(shapes):
        (row, column), name = divmod(k, columns), _axis(k)
        top = 1 - row / rows - heading
        common = {"visible": False, "constrain": "domain"}
        layout[f"xaxis{name}"] = common | {
            "domain": [(column + 0.015) / columns, (column + 0.985) / columns],
            "range": [-0.5, wide - 0.5],
            "anchor": f"y{name}",
            "matches": "x" if k and linked else None,
        }
        layout[f"yaxis{name}"] = (
            common
            | {
                "domain": [max(1 - (row + 1) / rows, 0), top],
                "range": [tall - 0.5, -0.5],
                "anchor": f"x{name}",
                "constraintoward": "top",
            }
            | ({"matches": "y"} if k and linked else {"scaleanchor": f"x{name}"})
        )
        if titles:
            place = {"x": (column + 0.5) / columns, "y": top, "xref": "paper", "yref": "paper"}
            look = {"showarrow": False, "xanchor": "center", "yanchor": "bottom"}
            layout["annotations"].append({"text": titles[k], **place, **look})
    fig = figure(height=height, margin={"l": 0, "r": 0, "t": 0, "b": 0}, showlegend=False, **layout)
    for k in range(len(shapes)):  # Axes without a trace are not drawn.
        fig.add_scatter(
            x=[0], y=[0], mode="none", hoverinfo="skip", xaxis=f"x{_axis(k)}", yaxis=f"y{_axis(k)}"
        )
    return fig


def foreground_box(mask: Array, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns that hold the foreground; all of them if there is none."""
    rows, columns = (np.flatnonzero(mask.any(axis=axis) | ~mask.any()) for axis in (1, 0))
    return (
        slice(max(rows[0] - margin, 0), min(rows[-1] + 1 + margin, len(mask))),
        slice(max(columns[0] - margin, 0), min(columns[-1] + 1 + margin, mask.shape[1])),
    )


def one_panel(mask: Array, height: int = 500) -> Figure:
    """A panel that opens on the foreground and its surroundings."""
    rows, columns = foreground_box(mask, max(mask.shape) // 12)
    ranges = {
        "xaxis_range": [columns.start - 0.5, columns.stop - 0.5],
        "yaxis_range": [rows.stop - 0.5, rows.start - 0.5],
    }
    return panels([mask.shape], height=height).update_layout(**ranges)


def _axis(panel: int) -> str:
    return str(panel + 1) if panel else ""


def _refs(panel: int) -> dict[str, str]:
    return {"xref": f"x{_axis(panel)}", "yref": f"y{_axis(panel)}"}


def put_picture(fig: Figure, uri: str, shape: tuple[int, ...], panel: int = 0) -> None:
    """Stretch a `data_uri` over the pixels of an image of this shape."""
    size = {"x": -0.5, "y": -0.5, "sizex": shape[1], "sizey": shape[0], "sizing": "stretch"}
    fig.add_layout_image(source=uri, layer="below", **size, **_refs(panel))


def faded(image: Array) -> str:
    """The image, lightened so that strokes stand out on it."""
    return data_uri(0.35 + 0.65 * image)


def put_strokes(
    fig: Figure, strokes: Array, colour: str, width: float = 1.6, panel: int = 0
) -> None:
    """Draw `(n, 4)` strokes as one path, which redraws much faster than a trace with gaps."""
    path = "".join("M{:.1f},{:.1f}L{:.1f},{:.1f}".format(*stroke) for stroke in strokes.tolist())
    if path:
        fig.add_shape(
            type="path",
            path=path,
            line={"color": colour, "width": width},
            opacity=1,
            **_refs(panel),
        )


def put_field(fig: Figure, angle: Array, mask: Array, panel: int = 0, step: int = 0) -> None:
    """Draw ridge directions."""
    strokes = segments(angle, mask, step or segment_step(angle.shape))
    put_strokes(fig, strokes, SEGMENT_COLOUR, panel=panel)


def put_box(
    fig: Figure, corner: tuple[float, float], side: float, colour: str, panel: int = 0
) -> None:
    """Outline the square whose top-left pixel is `corner = (row, column)`."""
    top, left = corner[0] - 0.5, corner[1] - 0.5
    edges = {"x0": left, "x1": left + side, "y0": top, "y1": top + side}
    fig.add_shape(
        type="rect", line={"color": colour, "width": 3}, opacity=1, **edges, **_refs(panel)
    )


def put_scale(fig: Figure, scale: str, low: float, high: float, title: str) -> None:
    """Add the colour bar of a picture made by `coloured`."""
    # By name, Inferno starts at #000004, which Streamlit's theme takes for a placeholder.
    marker = {
        "colorscale": sample_colorscale(scale, 16),
        "cmin": low,
        "cmax": high,
        "color": [low],
        "showscale": True,
    }
    fig.add_scatter(
        x=[None], y=[None], mode="markers", marker=marker | {"colorbar": colour_bar(title)}
    )


def coloured(share: Array, scale: str) -> Array:
    """RGB for values in `[0, 1]` on a named colour scale."""
    table = np.array(sample_colorscale(scale, 256, colortype="tuple"), np.float32)
    return table[(255 * np.clip(np.nan_to_num(share), 0, 1)).astype(np.uint8)]
