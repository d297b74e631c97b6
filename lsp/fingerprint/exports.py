"""An orientation field as files: its angles, an overlay, its points and enhanced prints."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from lsp.core import Decoded
from lsp.core.arrays import Array
from lsp.errors import check_choice
from lsp.fingerprint.enhancement import enhance
from lsp.fingerprint.field import OrientationField, rescaled, resize_field
from lsp.fingerprint.finder.finding import Region, print_regions
from lsp.fingerprint.finder.period import USUAL_PERIOD, is_usual
from lsp.fingerprint.singularities import singular_points
from lsp.io.files import npz_bytes
from lsp.io.images import png_bytes, to_pillow
from lsp.io.labels import gt_bytes
from lsp.io.tables import Row, columns_to_rows, csv_bytes, numbers_csv_bytes

CONVENTION = (
    "Ridge directions in radians in [0, pi), counter-clockwise from the x axis as displayed: "
    "horizontal ridges are 0 and vertical ones pi/2."
)
ENHANCED = "A print that LSP Explorer has filtered along its predicted ridges."
_TABLE_STEP = 8
ENDINGS = {
    "npz": ".npz",
    "csv": ".csv",
    "gt": ".gt",
    "png": "-overlay.png",
    "points": "-points.csv",
    "enhanced": "-enhanced.png",
    "periods": "-periods.csv",
    "matcher": "-matcher.png",
}
"""Each format, with what follows the print's name in that of its file."""
USUAL_FORMATS = ("npz", "csv", "gt", "png")
MATCHER_DPI = 500
_SKIN_PERIODS = (5.0, 14.0)  # In pixels at that resolution, from a child's finger to a palm.
SEGMENT_COLOUR = "#e8440a"
_OVERLAY_COMPRESSION = 2  # The usual 6 takes longer than the prediction.
_LARGEST_IN_RGB = 16_000_000  # In pixels.
_CSV_STEP = 4
_CSV_NODES_ACROSS = 400  # A large image gets a wider step.
_STROKE_SHARE = 0.84  # Of the distance between two strokes.
_FEWEST_STROKES, _MOST_STROKES = 16, 60  # Along an image's longer side.


def segments(angle: Array, mask: Array, step: int) -> Array:
    """`(n, 4)` strokes `(x0, y0, x1, y1)` along the ridges, `step` pixels apart; y points down."""
    first = step // 2
    nodes = np.s_[first::step, first::step]
    shown = mask[nodes] & ~np.isnan(angle[nodes])
    rows, columns = np.nonzero(shown)
    x, y = first + step * columns, first + step * rows
    reach, angles = _STROKE_SHARE * step / 2, angle[nodes][shown]
    right, up = reach * np.cos(angles), reach * np.sin(angles)
    return np.column_stack([x - right, y + up, x + right, y - up])


def segment_step(shape: tuple[int, ...]) -> int:
    """A spacing that keeps the strokes legible: 10 pixels on a print of the usual size."""
    longest = max(shape)
    usual = min(10, longest // _FEWEST_STROKES)
    return max(4, usual, round(longest / _MOST_STROKES))


def lightened(image: Array) -> Array:
    """The image, pale enough for strokes to stand out on it."""
    return 0.35 + 0.65 * image


def overlay(image: Array, angle: Array, mask: Array) -> Image.Image:
    """The print with strokes along its ridges. A small one is doubled, to keep them smooth."""
    height, width = image.shape
    zoom = 2 if max(height, width) <= 1000 else 1
    if image.size <= _LARGEST_IN_RGB:
        picture = to_pillow(lightened(image)).resize((zoom * width, zoom * height)).convert("RGB")
    else:  # Black is left free by the lightening, so a palette can give it to the strokes.
        picture = to_pillow(image).point(
            lambda level: round(255 * lightened(np.array(level / 255)).item())
        )
        picture.putpalette([*ImageColor.getrgb(SEGMENT_COLOUR), *np.arange(1, 256).repeat(3)])
    pen, step = ImageDraw.Draw(picture), segment_step(image.shape)
    for stroke in (segments(angle, mask, step) + 0.5) * zoom:
        pen.line(stroke.tolist(), fill=SEGMENT_COLOUR, width=max(2, zoom * step // 8))
    return picture


def export_files(
    field: OrientationField, image: Array, kind: str, *, name: str, dpi: float | None
) -> dict[str, Callable[[], bytes]]:
    """What makes the file of this `name`. For a matcher there is one for each print, numbered."""
    if kind != "matcher":
        return {name: partial(export_field, field, image, kind, dpi=dpi)}
    stem = name.removesuffix(".png")
    return {
        f"{stem}-{number}.png" if number > 1 else name: partial(
            _matcher_png, field, image, region=region, dpi=dpi
        )
        for number, region in enumerate(print_regions(field.finding), 1)
    }


def _matcher_png(field: OrientationField, image: Array, region: Region, dpi: float | None) -> bytes:
    picture = to_pillow(for_matcher(field, image, region, dpi=dpi))
    return png_bytes(picture, description=ENHANCED, dpi=MATCHER_DPI)


def for_matcher(
    field: OrientationField, image: Array, region: Region, *, dpi: float | None
) -> Array:
    """One print, enhanced and at 500 dpi.

    The file's own `dpi` is believed if it suits the ridges, which a camera's does not. Otherwise
    their period tells the scale, unless it is usual at 500 dpi already.
    """
    top, left, bottom, right = region.edges
    box, period = np.s_[top:bottom, left:right], region.period
    if dpi and _SKIN_PERIODS[0] <= period * MATCHER_DPI / dpi <= _SKIN_PERIODS[1]:
        scale = MATCHER_DPI / dpi
    else:
        scale = 1 if is_usual(period) else USUAL_PERIOD / period
    mask = region.mask
    pixels, scaled_mask = rescaled(np.ascontiguousarray(image[box]), mask, scale)
    assert scaled_mask is not None
    own = resize_field(Decoded(field.angle[box], mask.astype(np.float32)), pixels.shape)
    return enhance(pixels, OrientationField(own.value, own.confidence, scaled_mask, period * scale))


def export_field(
    field: OrientationField, image: Array, kind: str, *, dpi: float | None = None
) -> bytes:
    """The file in one of the formats of `ENDINGS`; docs/formats.md describes them."""
    match check_choice("The format", kind, ENDINGS):
        case "npz":
            arrays = {"angle": field.angle, "confidence": field.confidence, "mask": field.mask}
            return npz_bytes(**arrays, convention=CONVENTION)
        case "gt":
            return gt_bytes(field.angle, field.confidence, field.mask)
        case "png":
            picture = overlay(image, field.angle, field.mask)
            if dpi:  # A picture of a known resolution keeps it, and so keeps its size.
                picture = picture.reduce(2) if picture.width > image.shape[1] else picture
            return png_bytes(picture, description=CONVENTION, level=_OVERLAY_COMPRESSION, dpi=dpi)
        case "enhanced":
            return png_bytes(to_pillow(enhance(image, field)), description=ENHANCED, dpi=dpi)
        case "periods":
            y, x = _nodes(field.mask)
            y, x = y[field.mask[y, x]], x[field.mask[y, x]]
            return numbers_csv_bytes(x=x, y_down=y, period_pixels=field.periods[y, x])
        case "points":
            rows = [
                {"x": point.x, "y_down": point.y, "kind": point.kind}
                for point in singular_points(field)
            ]
            return csv_bytes(rows, columns=["x", "y_down", "kind"])
        case _:
            return _field_csv(field)


def _nodes(mask: Array) -> Array:
    """The rows and the columns of the pixels that a table lists."""
    height, width = mask.shape
    step = max(_CSV_STEP, max(height, width) // _CSV_NODES_ACROSS)
    return np.mgrid[0:height:step, 0:width:step]


def _field_csv(field: OrientationField) -> bytes:
    y, x = _nodes(field.mask)
    return numbers_csv_bytes(
        x=x,
        y_down=y,
        angle_radians_ccw_from_x_axis=field.angle[y, x],
        confidence=field.confidence[y, x],
        foreground=field.mask[y, x],
    )


def angle_rows(mask: Array, **angles: Array) -> list[Row]:
    """A table of several fields over one print, at every eighth pixel."""
    y, x = np.mgrid[0 : mask.shape[0] : _TABLE_STEP, 0 : mask.shape[1] : _TABLE_STEP]
    columns = {f"{name}_radians": angle[y, x] for name, angle in angles.items()}
    return columns_to_rows(x=x, y_down=y, foreground=mask[y, x], **columns)
