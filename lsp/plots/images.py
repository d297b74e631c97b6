"""Pictures of any image task: classes over an image, a prediction beside it, and their errors."""

import base64
import io
import math
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import ImageColor

from lsp.core.arrays import Array
from lsp.imaging.results import viewable
from lsp.io.images import to_pillow
from lsp.plots import pictures
from lsp.plots.pictures import Window, data_uri, put_picture, thin
from lsp.plots.style import Figure, plain

_TINT, _MAP_OPACITY = 0.35, 0.8
_LARGEST_PNG = 300_000  # In values. A larger picture is sent as a JPEG, which is far quicker.
_LONGEST, _THUMBNAIL = 1400, 300
_HEIGHT, _ROW_HEIGHT = 480, 240
_GALLERY_COLUMNS = 3


def photo_uri(pixels: Array, longest: int = _LONGEST) -> str:
    """The `data_uri` of an image of any scale."""
    shown = viewable(thin(pixels))
    if min(shown.size, longest**2) <= _LARGEST_PNG:
        return data_uri(shown, longest)
    file = io.BytesIO()
    to_pillow(shown).save(file, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def _in_colour(classes: Array, colours: Mapping[int, str], opacity: float) -> Array:
    """RGBA, clear where a pixel has none of these classes."""
    table = np.zeros((len(colours) + 1, 4), np.float32)
    places = np.zeros(classes.shape, np.uint8)
    for place, (label, colour) in enumerate(colours.items(), 1):
        table[place] = *np.divide(ImageColor.getrgb(colour), 255), opacity
        places[classes == label] = place
    return table[places]


def _tinted(classes: Array, colours: Mapping[int, str]) -> Array:
    """RGBA: a light tint for each class, and its full colour along its outline."""
    layer = _in_colour(classes, colours, _TINT)
    outline = np.zeros(classes.shape, bool)
    outline[1:] |= classes[1:] != classes[:-1]
    outline[:, 1:] |= classes[:, 1:] != classes[:, :-1]
    layer[outline & (classes != 0), 3] = 1
    return layer


def _put_layers(fig: Figure, layers: Sequence[str], shape: tuple[int, ...], panel: int = 0) -> None:
    """Put a picture into a panel, and perhaps a second one over it."""
    for uri, level in zip(layers, ("below", "above"), strict=False):
        put_picture(fig, uri, shape, panel)
        fig.layout.images[-1].layer = level


def _over(photo: str, layer: Array, shape: tuple[int, ...]) -> Figure:
    fig = pictures.panels([shape], height=_HEIGHT, window=Window.whole(shape))
    _put_layers(fig, [photo, data_uri(layer)], shape)
    return fig


def classes_over(photo: str, classes: Array, strokes: Array, colours: Mapping[int, str]) -> Figure:
    """`classes` as tints over the `photo_uri` of their image, under the solid `strokes`."""
    layer, solid = _tinted(thin(classes), colours), _in_colour(thin(strokes), colours, 1)
    return _over(photo, np.where(solid[..., 3:] > 0, solid, layer), classes.shape)


def map_over(photo: str, values: Array, *, high: float, scale: str, title: str) -> Figure:
    """`values (H, W)` from 0 to `high` on a colour scale, and nothing where they are NaN."""
    shown = thin(values)
    opacity = np.where(np.isnan(shown), 0, _MAP_OPACITY)
    fig = _over(photo, np.dstack([pictures.coloured(shown / high, scale), opacity]), values.shape)
    pictures.put_scale(fig, scale, high=high, title=title)
    return fig


def side_by_side(photos: Mapping[str, str], shape: tuple[int, ...]) -> Figure:
    """Pictures of one size under their titles, which zoom together."""
    fig = pictures.panels(
        [shape] * len(photos), list(photos), height=400, window=Window.whole(shape)
    )
    for panel, photo in enumerate(photos.values()):
        put_picture(fig, photo, shape, panel)
    return fig


def thumbnail(image: Array, answer: Array, colours: Mapping[int, str]) -> list[str]:
    """Small layers that show the classes over their image, or else the predicted picture."""
    if answer.dtype.kind == "f":
        return [photo_uri(answer, _THUMBNAIL)]
    tints = _in_colour(thin(answer), colours, _TINT)
    return [photo_uri(image, _THUMBNAIL), data_uri(tints, _THUMBNAIL)]


def gallery(
    names: Sequence[str], shapes: Sequence[tuple[int, ...]], thumbnails: Sequence[list[str]]
) -> Figure:
    """A `thumbnail` for each image, under its name."""
    rows = math.ceil(len(names) / _GALLERY_COLUMNS)
    titles = [plain(name if len(name) < 20 else f"…{name[-18:]}") for name in names]
    fig = pictures.panels(shapes, titles, columns=_GALLERY_COLUMNS, height=rows * _ROW_HEIGHT)
    for panel, (shape, layers) in enumerate(zip(shapes, thumbnails, strict=True)):
        _put_layers(fig, layers, shape, panel)
    return fig
