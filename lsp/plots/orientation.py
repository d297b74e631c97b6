"""Views of an orientation field, with its cores and deltas and a user's corrections."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.fingerprint.corrections import Box, Stroke
from lsp.fingerprint.exports import segment_step, segments
from lsp.fingerprint.field import CORE, DELTA, OrientationField, SingularPoint, score
from lsp.imaging.patches import grid_starts
from lsp.plots import pictures
from lsp.plots.pictures import Readout, Window, data_uri, put_field, put_picture, thin
from lsp.plots.style import BLUE, GREEN, GREY, ORANGE, Figure, figure, line

_DARK_BLUE, _GRID_BLUE = "#00306b", "rgba(27,127,196,0.45)"
_WORST_DEGREES = 30  # Larger differences all get the last colour.
_BIN_DEGREES = 5
_WHEEL_START = 0.78  # The hue wheel takes the figure's width from here on.


def directions(
    image: Array,
    angle: Array,
    mask: Array,
    height: int = 500,
    *,
    picture: str | None = None,
    whole: bool = False,
) -> Figure:
    """Strokes along the ridges, over the print.

    Args:
        picture: the `faded` image, if it is at hand.
        whole: open on all of the image, and not on the print.
    """
    fig = pictures.one_panel(np.ones_like(mask) if whole else mask, height)
    put_picture(fig, picture or pictures.faded(image), image.shape)
    put_field(fig, angle, mask)
    return fig


def put_field_over_colours(fig: Figure, field: OrientationField) -> None:
    """Thin grey strokes, which show on every colour of a map and are taken for none of them."""
    strokes = segments(field.angle, field.mask, segment_step(field.angle.shape))
    pictures.put_strokes(fig, strokes, GREY, width=1)


def put_field_readout(fig: Figure, field: OrientationField) -> None:
    """Let the pointer read the angle and the confidence."""
    readouts = [
        Readout(
            name="angle", values=field.angle, largest=np.pi, digits=0, unit="°", factor=180 / np.pi
        ),
        Readout(name="confidence", values=field.confidence, largest=1, digits=2),
    ]
    pictures.put_readout(fig, readouts, field.mask)


def mark_as_draft(fig: Figure) -> None:
    """Say on the figure that a better field is on its way."""
    fig.add_annotation(
        text="<b>Draft</b> from a small fit",
        xref="x domain",
        yref="y domain",
        x=0,
        y=1,
        showarrow=False,
        bgcolor="#ffe08a",
        font={"color": "#222"},
        borderpad=4,
    )


def put_patch_grid(
    fig: Figure,
    shape: tuple[int, ...],
    size: int,
    stride: int,
    *,
    wrap: bool = False,
    scale: float = 1,
) -> None:
    """A line wherever patches start, and two neighbouring patches outlined."""
    height, width = shape
    tops = grid_starts(round(height * scale), size, stride, wrap) / scale
    lefts = grid_starts(round(width * scale), size, stride, wrap) / scale
    lines = [(0, top, width, top) for top in tops] + [(left, 0, left, height) for left in lefts]
    pictures.put_strokes(fig, np.array(lines) - 0.5, _GRID_BLUE, width=0.7)
    middle_top, from_middle = tops[len(tops) // 2], lefts[len(lefts) // 2 :]
    for left, colour in zip(from_middle, (_DARK_BLUE, BLUE), strict=False):
        pictures.put_box(fig, corner=(middle_top, left), side=size / scale, colour=colour)


def side_by_side(
    image: Array,
    fields: Mapping[str, Array | None],
    mask: Array,
    *,
    columns: int = 0,
    height: int = 500,
    picture: str | None = None,
) -> Figure:
    """Titled fields over one print, opening on its foreground. A field of `None` is left empty."""
    fig = pictures.panels(
        [image.shape] * len(fields),
        titles=list(fields),
        columns=columns,
        height=height,
        window=Window.around(mask),
    )
    picture = picture or pictures.faded(image)
    for panel, angle in enumerate(fields.values()):
        if angle is not None:
            put_picture(fig, picture, image.shape, panel)
            put_field(fig, angle, mask, panel, step=round(1.3 * segment_step(image.shape)))
    return fig


def enhanced_pair(original: str, enhanced: Array, mask: Array) -> Figure:
    """The `data_uri` of a print, beside its `enhanced` pixels. The two zoom together."""
    window = Window.around(mask, margin=max(mask.shape) // 40)
    fig = pictures.panels([mask.shape] * 2, titles=["The print", "Enhanced"], window=window)
    put_picture(fig, original, mask.shape)
    put_picture(fig, data_uri(enhanced), mask.shape, panel=1)
    return fig


def pair(
    image: Array,
    fields: Mapping[str, Array],
    mask: Array,
    *,
    height: int = 420,
    picture: str | None = None,
) -> Figure:
    """Two titled fields, and a map of the angle between them."""
    first, second = fields.values()
    title = f"Difference: {score(first, second, mask).rmsd:.1f}°" if mask.any() else "Difference"
    fig = side_by_side(image, {**fields, title: None}, mask, height=height, picture=picture)
    put_picture(fig, difference_picture(image, first, second, mask), image.shape, panel=2)
    put_error_scale(fig, title="difference in degrees")
    return fig


@cache
def _hues() -> Array:
    """A cycle through light, yellow, dark and blue, which needs no red-green distinction."""
    from skimage.color import lab2rgb

    doubled = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    lightness = 57 + 27 * np.cos(doubled)
    red, yellow = 6 - 12 * np.cos(doubled), 40 * np.sin(doubled)
    return lab2rgb(np.stack([lightness, red, yellow], axis=-1)).astype(np.float32)


def _hue(angle: Array) -> Array:
    return _hues()[np.degrees(angle).astype(int) % 180]


def _painted(image: Array, colours: Array, mask: Array) -> str:
    """The `colours` on the foreground, with the ridges showing faintly through."""
    grey = thin(image)[..., None]
    foreground, background = colours * (0.85 + 0.15 * grey), 0.6 + 0.4 * grey
    return data_uri(np.where(thin(mask)[..., None], foreground, background))


def difference_picture(image: Array, first: Array, second: Array, mask: Array) -> str:
    degrees = np.degrees(np.abs(angle_difference(thin(first), thin(second))))
    return _painted(image, pictures.coloured(degrees / _WORST_DEGREES, "Inferno"), mask)


def put_error_scale(fig: Figure, *, title: str, **place: Any) -> None:
    """The colour bar of a `difference_picture`."""
    pictures.put_scale(fig, "Inferno", high=_WORST_DEGREES, title=title, **place)


def _map(picture: str, mask: Array) -> Figure:
    fig = pictures.one_panel(mask)
    put_picture(fig, picture, mask.shape)
    return fig


def hue_map(image: Array, angle: Array, mask: Array) -> Figure:
    """Each direction as a colour, beside a wheel that has that colour in that direction."""
    fig = _map(_painted(image, _hue(thin(angle)), mask), mask)
    up, right = np.mgrid[1:-1:160j, -1:1:160j]
    radius = np.hypot(up, right)
    opacity = (radius > 0.3) & (radius <= 1)
    wheel = np.dstack([_hue(np.arctan2(up, right) % np.pi), opacity])
    beside_wheel = {"domain": [0, _WHEEL_START - 0.01]}
    axis = {"visible": False, "range": [-1.9, 1.9], "fixedrange": True, "constrain": "domain"}
    fig.update_layout(
        xaxis=beside_wheel,
        xaxis2=axis | {"domain": [_WHEEL_START, 1], "anchor": "y2"},
        yaxis2=axis | {"domain": [0.3, 0.7], "anchor": "x2", "scaleanchor": "x2"},
    )
    fig.layout.meta["narrow"]["xaxis"] = beside_wheel
    fig.add_layout_image(source=data_uri(wheel), xref="x2", yref="y2", x=-1, y=1, sizex=2, sizey=2)
    marks = np.arange(0, 180, 45)
    spokes = 1.42 * np.exp(1j * np.radians(marks))
    labels = {"mode": "text", "text": [f"{mark}°" for mark in marks], "hoverinfo": "skip"}
    return fig.add_scatter(x=spokes.real, y=spokes.imag, xaxis="x2", yaxis="y2", **labels)


def error_map(image: Array, angle: Array, label: Array, mask: Array) -> Figure:
    """The angle between the prediction and the label."""
    fig = _map(difference_picture(image, angle, label, mask), mask)
    put_error_scale(fig, title=f"error in degrees ({_WORST_DEGREES} and more)")
    return fig


def confidence_map(image: Array, confidence: Array, mask: Array) -> Figure:
    fig = _map(_painted(image, pictures.coloured(thin(confidence), "Viridis"), mask), mask)
    pictures.put_scale(fig, "Viridis", high=1, title="confidence")
    return fig


def period_map(image: Array, periods: Array, mask: Array) -> Figure:
    """The local ridge period, on a scale of whole pixels that spans this print's."""
    low, high = float(np.floor(np.nanmin(periods))), float(np.floor(np.nanmax(periods))) + 1
    shares = np.nan_to_num((thin(periods) - low) / (high - low))
    fig = _map(_painted(image, pictures.coloured(shares, "Viridis"), mask), mask)
    pictures.put_scale(fig, "Viridis", low=low, high=high, title="ridge period in pixels")
    return fig


def histogram(angle: Array, label: Array, mask: Array, label_name: str) -> Figure:
    """How the foreground's directions are spread."""
    fig = figure(x="ridge direction in degrees from horizontal", y="% of the print", height=500)
    edges = np.arange(0, 180 + _BIN_DEGREES, _BIN_DEGREES)
    centres = edges[:-1] + _BIN_DEGREES / 2

    def percentages(angles: Array) -> Array:
        counts, _ = np.histogram(np.degrees(angles[mask]), edges)
        return 100 * counts / max(mask.sum(), 1)

    fig.add_bar(x=centres, y=percentages(angle), name="the prediction", marker_color=ORANGE)
    line(fig, centres, percentages(label), name=label_name, colour=GREY, mode="lines+markers")
    return fig.update_xaxes(dtick=45, range=[0, 180])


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
    fig = pictures.panels([shape], height=height, window=Window.whole(shape))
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
