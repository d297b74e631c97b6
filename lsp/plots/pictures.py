"""Zoomable pictures in pixel coordinates, alone or in panels, with strokes drawn over them."""

import base64
import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from plotly.colors import sample_colorscale

from lsp.core.arrays import Array
from lsp.fingerprint.exports import SEGMENT_COLOUR, lightened, segment_step, segments
from lsp.imaging.filters import pool
from lsp.io.images import png_bytes, to_pillow
from lsp.plots.style import Figure, ask_of_page, colour_bar

_LONGEST = 1400  # A larger picture is shown at this many pixels.
_GAP = 0.015  # On each side of a panel, as a share of its width.
_TITLE_PIXELS, _TITLE_LINE_PIXELS = 16, 14
_PHONE_PIXELS = 358  # The width of a figure on a small screen.
_READOUT_NODES = 40_000


class Window(NamedTuple):
    """The rows and the columns of an image that a panel opens on."""

    top: int
    bottom: int
    left: int
    right: int

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> "Window":
        """All of an image of this shape."""
        return cls(top=0, bottom=shape[0], left=0, right=shape[1])

    @classmethod
    def around(cls, mask: Array, margin: int = 0) -> "Window":
        """The foreground with a `margin`; the whole image if there is none."""
        height, width = mask.shape
        if not mask.any():
            return cls.whole(mask.shape)
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        return cls(
            top=max(int(rows[0]) - margin, 0),
            bottom=min(int(rows[-1]) + 1 + margin, height),
            left=max(int(columns[0]) - margin, 0),
            right=min(int(columns[-1]) + 1 + margin, width),
        )


def data_uri(pixels: Array, longest: int = _LONGEST) -> str:
    """Grey, RGB or RGBA values in `[0, 1]` as a PNG, reduced to at most `longest` pixels a side."""
    picture = to_pillow(pixels)
    picture.thumbnail((longest, longest))
    return "data:image/png;base64," + base64.b64encode(png_bytes(picture, level=1)).decode()


def faded(image: Array) -> str:
    """The `data_uri` of the image, lightened so that strokes stand out on it."""
    return data_uri(lightened(pool(image, max(max(image.shape) // _LONGEST, 1))))


def thin(values: Array) -> Array:
    """Every few pixels of a field that is too large to show whole."""
    step = math.ceil(max(values.shape[:2]) / _LONGEST)
    return values[::step, ::step]


def _suffix(panel: int) -> str:
    """Plotly calls its axes x, x2, x3 and so on."""
    return str(panel + 1) if panel else ""


def _refs(panel: int) -> dict[str, str]:
    return {"xref": f"x{_suffix(panel)}", "yref": f"y{_suffix(panel)}"}


def _heading_pixels(titles: Sequence[str]) -> int:
    lines = max((title.count("<br>") + 1 for title in titles), default=0)
    return _TITLE_PIXELS + _TITLE_LINE_PIXELS * lines if lines else 0


def _arrangement(count: int, titles: Sequence[str], *, columns: int, height: int) -> dict[str, Any]:
    """The layout that puts panels, each under its title, in rows of `columns`."""
    rows = math.ceil(count / columns)
    layout: dict[str, Any] = {"height": height}
    for panel in range(count):
        row, column = divmod(panel, columns)
        top = 1 - row / rows - _heading_pixels(titles) / height
        left, right = (column + _GAP) / columns, (column + 1 - _GAP) / columns
        layout[f"xaxis{_suffix(panel)}"] = {"domain": [left, right]}
        layout[f"yaxis{_suffix(panel)}"] = {"domain": [max(1 - (row + 1) / rows, 0), top]}
    return layout


def panels(
    shapes: Sequence[tuple[int, ...]],
    titles: Sequence[str] = (),
    *,
    columns: int = 0,
    height: int = 500,
    window: Window | None = None,
) -> Figure:
    """Empty panels for images of these shapes, in rows of `columns` or else in one.

    With a `window` they show one image: they open on that window, and zoom together.
    """
    count = len(shapes)
    layout = _arrangement(count, titles, columns=columns or count, height=height)
    windows = [window or Window.whole(shape) for shape in shapes]
    for panel, shown in enumerate(windows):
        x, y = _refs(panel).values()
        hidden = {"visible": False, "constrain": "domain", "fixedrange": window is None}
        across, down = layout[f"xaxis{_suffix(panel)}"], layout[f"yaxis{_suffix(panel)}"]
        across |= hidden | {"range": [shown.left - 0.5, shown.right - 0.5], "anchor": y}
        down |= hidden | {"range": [shown.bottom - 0.5, shown.top - 0.5], "anchor": x}
        down["constraintoward"] = "top"
        if window and panel:
            across["matches"], down["matches"] = "x", "y"
        else:
            down["scaleanchor"] = x
    layout["annotations"] = [_title(title, panel) for panel, title in enumerate(titles)]
    layout |= {"margin": {"l": 0, "r": 0, "t": 0, "b": 0}, "showlegend": False, "template": {}}
    # A figure that is made in one piece takes a fraction of the time of one that is updated.
    fig = Figure(data=[_placeholder(panel) for panel in range(count)], layout=layout)
    return ask_of_page(fig, narrow=_phone_arrangement(windows, titles, linked=window is not None))


def _placeholder(panel: int) -> dict[str, Any]:
    """Axes without a trace are not drawn."""
    x, y = _refs(panel).values()
    return {"x": [0], "y": [0], "mode": "none", "hoverinfo": "skip", "xaxis": x, "yaxis": y}


def _title(text: str, panel: int) -> dict[str, Any]:
    over_panel = {name: f"{axis} domain" for name, axis in _refs(panel).items()}
    return {"text": text, "x": 0.5, "y": 1, "yanchor": "bottom", "showarrow": False, **over_panel}


def _phone_arrangement(
    windows: Sequence[Window], titles: Sequence[str], linked: bool
) -> dict[str, Any]:
    """Fewer columns, in a figure just as tall as they need."""
    columns = min(len(windows), 2 if linked else 3)
    tallness = max((shown.bottom - shown.top) / (shown.right - shown.left) for shown in windows)
    row_pixels = _PHONE_PIXELS / columns * min(tallness, 1.5) + _heading_pixels(titles)
    height = max(round(math.ceil(len(windows) / columns) * row_pixels), 120)
    return _arrangement(len(windows), titles, columns=columns, height=height)


def one_panel(mask: Array, height: int = 500) -> Figure:
    """A panel that opens on the foreground and its surroundings."""
    window = Window.around(mask, margin=max(mask.shape) // 12)
    return panels([mask.shape], height=height, window=window)


def put_picture(fig: Figure, uri: str, shape: tuple[int, ...], panel: int = 0) -> None:
    """Stretch a `data_uri` over the pixels of an image of this shape."""
    size = {"x": -0.5, "y": -0.5, "sizex": shape[1], "sizey": shape[0], "sizing": "stretch"}
    fig.layout.images += ({"source": uri, "layer": "below", **size, **_refs(panel)},)


def put_strokes(
    fig: Figure, strokes: Array, colour: str, width: float = 1.6, panel: int = 0
) -> None:
    """Draw `(n, 4)` strokes as one path, which redraws much faster than a trace with gaps."""
    if len(strokes):
        path = "M%.1f,%.1fL%.1f,%.1f" * len(strokes) % tuple(strokes.ravel().tolist())
        line = {"color": colour, "width": width}
        fig.layout.shapes += (
            {"type": "path", "path": path, "line": line, "opacity": 1, **_refs(panel)},
        )


def put_field(fig: Figure, angle: Array, mask: Array, panel: int = 0, step: int = 0) -> None:
    """Draw ridge directions, `step` pixels apart or else as closely as is legible."""
    strokes = segments(angle, mask, step or segment_step(angle.shape))
    put_strokes(fig, strokes, SEGMENT_COLOUR, panel=panel)


def put_box(fig: Figure, corner: tuple[float, float], side: float, colour: str) -> None:
    """Outline the square whose top-left pixel is `corner = (row, column)`."""
    top, left = corner[0] - 0.5, corner[1] - 0.5
    edges = {"x0": left, "x1": left + side, "y0": top, "y1": top + side}
    fig.add_shape(type="rect", line={"color": colour, "width": 3}, opacity=1, **edges, **_refs(0))


class Readout(NamedTuple):
    """Values from 0 to `largest`, to be read out under the pointer."""

    name: str
    values: Array
    largest: float
    digits: int
    unit: str = ""
    factor: float = 1.0  # From the values to that unit.


def put_readout(fig: Figure, readouts: Sequence[Readout], mask: Array) -> None:
    """Let the page read out these values on the first panel's foreground, a byte for each node."""
    step = math.ceil(math.sqrt(mask.size / _READOUT_NODES))
    inside = mask[::step, ::step]

    def coded(readout: Readout) -> dict[str, Any]:
        scale = readout.largest / 254
        codes = (1 + np.rint(readout.values[::step, ::step] / scale)) * inside  # 0 is background.
        text = base64.b64encode(codes.astype(np.uint8).tobytes()).decode()
        about = {"name": readout.name, "unit": readout.unit, "digits": readout.digits}
        return about | {"scale": scale * readout.factor, "codes": text}

    grid = {"axis": "xaxis", "step": step, "columns": inside.shape[1]}
    ask_of_page(fig, readout=grid | {"layers": [coded(readout) for readout in readouts]})


def put_scale(
    fig: Figure, scale: str, *, low: float = 0, high: float, title: str, **place: Any
) -> None:
    """Add the colour bar, from `low` to `high`, of a picture made by `coloured`."""
    marker = {"colorscale": scale, "cmin": low, "cmax": high, "color": [low], "showscale": True}
    marker["colorbar"] = colour_bar(title, **place)
    fig.add_scatter(x=[None], y=[None], mode="markers", marker=marker)


@cache
def _colour_table(scale: str) -> Array:
    return np.array(sample_colorscale(scale, 256, colortype="tuple"), np.float32)


def coloured(share: Array, scale: str) -> Array:
    """RGB for values in `[0, 1]` on a named colour scale."""
    return _colour_table(scale)[(255 * np.clip(np.nan_to_num(share), 0, 1)).astype(np.uint8)]
