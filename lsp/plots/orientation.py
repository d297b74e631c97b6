"""Views of an orientation field."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.fingerprint.exports import segment_step
from lsp.imaging.patches import grid_starts
from lsp.plots.pictures import (
    coloured,
    data_uri,
    faded,
    foreground_box,
    one_panel,
    panels,
    put_box,
    put_field,
    put_picture,
    put_scale,
    put_strokes,
    thin,
)
from lsp.plots.style import BLUE, GREY, ORANGE, Figure, figure, line


def directions(image: Array, angle: Array, mask: Array, height: int = 500) -> Figure:
    """Strokes along the ridges, over the print."""
    fig = one_panel(mask, height)
    put_picture(fig, faded(image), image.shape)
    put_field(fig, angle, mask)
    return fig


def put_patch_grid(
    fig: Figure,
    shape: tuple[int, ...],
    size: int,
    stride: int,
    wrap: bool = False,
    scale: float = 1,
) -> None:
    """A line wherever patches start, and two neighbouring patches outlined."""
    tops, lefts = (grid_starts(round(side * scale), size, stride, wrap) / scale for side in shape)
    strokes = [(-0.5, top - 0.5, shape[1] - 0.5, top - 0.5) for top in tops]
    strokes += [(left - 0.5, -0.5, left - 0.5, shape[0] - 0.5) for left in lefts]
    put_strokes(fig, np.array(strokes), "rgba(27,127,196,0.45)", 0.7)
    for left, colour in zip(lefts[len(lefts) // 2 :], ("#00306b", BLUE), strict=False):
        put_box(fig, (tops[len(tops) // 2], left), size / scale, colour)


def side_by_side(
    image: Array, fields: Mapping[str, Array], mask: Array, columns: int = 0, height: int = 500
) -> Figure:
    """Titled fields over one print, cut to its foreground. They zoom together."""
    box = foreground_box(mask)
    image, mask, fields = image[box], mask[box], {k: v[box] for k, v in fields.items()}
    fig, uri = panels([image.shape] * len(fields), list(fields), columns, height), faded(image)
    for panel, angle in enumerate(fields.values()):
        put_picture(fig, uri, image.shape, panel)
        put_field(fig, angle, mask, panel, round(1.3 * segment_step(image.shape)))
    return fig


@cache
def _hues() -> Array:
    """A cycle through light, yellow, dark and blue, which needs no red-green distinction."""
    from skimage.color import lab2rgb

    doubled = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    lab = [57 + 27 * np.cos(doubled), 6 - 12 * np.cos(doubled), 40 * np.sin(doubled)]
    return lab2rgb(np.stack(lab, axis=-1)).astype(np.float32)


def _hue(angle: Array) -> Array:
    return _hues()[np.degrees(angle).astype(int) % 180]


def _painted(image: Array, colours: Array, mask: Array) -> Figure:
    fig, grey = one_panel(mask), thin(image)[..., None]
    mixed = np.where(thin(mask)[..., None], colours * (0.85 + 0.15 * grey), 0.6 + 0.4 * grey)
    put_picture(fig, data_uri(mixed), image.shape)
    return fig


def hue_map(image: Array, angle: Array, mask: Array) -> Figure:
    """Each direction as a colour, beside a wheel that has that colour in that direction."""
    fig = _painted(image, _hue(thin(angle)), mask)
    up, right = np.mgrid[1:-1:160j, -1:1:160j]
    radius = np.hypot(up, right)
    wheel = np.dstack([_hue(np.arctan2(up, right) % np.pi), (radius <= 1) & (radius > 0.3)])
    axis = {"visible": False, "range": [-1.9, 1.9], "fixedrange": True, "constrain": "domain"}
    fig.update_layout(
        xaxis_domain=[0, 0.77],
        xaxis2=axis | {"domain": [0.78, 1], "anchor": "y2"},
        yaxis2=axis | {"domain": [0.3, 0.7], "anchor": "x2", "scaleanchor": "x2"},
    )
    fig.add_layout_image(source=data_uri(wheel), xref="x2", yref="y2", x=-1, y=1, sizex=2, sizey=2)
    marks = np.arange(0, 180, 45)
    spokes = 1.42 * np.exp(1j * np.radians(marks))
    labels = {"mode": "text", "text": [f"{mark}°" for mark in marks], "hoverinfo": "skip"}
    return fig.add_scatter(x=spokes.real, y=spokes.imag, xaxis="x2", yaxis="y2", **labels)


def error_map(image: Array, angle: Array, label: Array, mask: Array) -> Figure:
    """The angle between the prediction and the label."""
    error = np.degrees(np.abs(angle_difference(thin(angle), thin(label))))
    fig = _painted(image, coloured(error / 30, "Inferno"), mask)
    put_scale(fig, "Inferno", 0, 30, "error in degrees (30 and more)")
    return fig


def confidence_map(image: Array, confidence: Array, mask: Array) -> Figure:
    fig = _painted(image, coloured(thin(confidence), "Viridis"), mask)
    put_scale(fig, "Viridis", 0, 1, "confidence")
    return fig


def histogram(angle: Array, label: Array, mask: Array) -> Figure:
    """How the foreground's directions are spread, in bins of 5°."""
    fig = figure(
        "ridge direction in degrees, counter-clockwise from horizontal",
        "% of the foreground",
        height=500,
    )
    edges = np.arange(0, 181, 5)
    predicted, labelled = (
        100 * np.histogram(np.degrees(values[mask]), edges)[0] / max(mask.sum(), 1)
        for values in (angle, label)
    )
    fig.add_bar(x=edges[:-1] + 2.5, y=predicted, name="prediction", marker_color=ORANGE)
    line(fig, edges[:-1] + 2.5, labelled, "label", GREY, mode="lines+markers")
    return fig.update_xaxes(dtick=45, range=[0, 180])
