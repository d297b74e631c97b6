"""An orientation field as files: NPZ, CSV, `.gt` and a PNG overlay."""

import numpy as np
from PIL import Image, ImageDraw

from lsp.core.arrays import Array
from lsp.errors import check_choice
from lsp.fingerprint.data.labels import gt_bytes
from lsp.fingerprint.model.field import OrientationField
from lsp.io.arrays import npz_bytes
from lsp.io.images import png_bytes, to_pillow
from lsp.io.tables import columns_to_rows, csv_bytes

FORMATS = ("npz", "csv", "gt", "png")
CONVENTION = (
    "Ridge directions in radians in [0, pi), counter-clockwise from the x axis as displayed: "
    "horizontal ridges are 0 and vertical ones pi/2."
)
SEGMENT_COLOUR = "#e8440a"
_CSV_STEP = 4


def segments(angle: Array, mask: Array, step: int) -> Array:
    """`(n, 4)` strokes `(x0, y0, x1, y1)` along the ridges, `step` pixels apart; y points down."""
    nodes = np.s_[step // 2 :: step, step // 2 :: step]
    shown = mask[nodes] & ~np.isnan(angle[nodes])
    y, x = (step * index + step // 2 for index in np.nonzero(shown))
    dx, dy = (0.42 * step * part(angle[nodes][shown]) for part in (np.cos, np.sin))
    return np.column_stack([x - dx, y + dy, x + dx, y - dy])


def segment_step(shape: tuple[int, ...]) -> int:
    """A spacing that keeps the strokes legible on an image of this shape."""
    return max(4, min(10, max(shape) // 16), round(max(shape) / 60))


def overlay(image: Array, angle: Array, mask: Array) -> Image.Image:
    """The print, lightened, with strokes along its ridges."""
    zoom = 2 if max(image.shape) <= 1000 else 1
    picture = (
        to_pillow(0.35 + 0.65 * image)
        .resize((zoom * image.shape[1], zoom * len(image)))
        .convert("RGB")
    )
    pen, step = ImageDraw.Draw(picture), segment_step(image.shape)
    for stroke in (segments(angle, mask, step) + 0.5) * zoom:
        pen.line(stroke.tolist(), SEGMENT_COLOUR, max(2, zoom * step // 8))
    return picture


def export_field(field: OrientationField, image: Array, extension: str) -> bytes:
    """The file of one of the `FORMATS`; docs/formats.md describes them."""
    check_choice("The format", extension, FORMATS)
    if extension == "npz":
        return npz_bytes(
            angle=field.angle, confidence=field.confidence, mask=field.mask, convention=CONVENTION
        )
    if extension == "gt":
        return gt_bytes(field.angle, field.confidence, field.mask)
    if extension == "png":
        return png_bytes(overlay(image, field.angle, field.mask), CONVENTION)
    step = max(_CSV_STEP, max(image.shape) // 400)
    y, x = np.mgrid[0 : image.shape[0] : step, 0 : image.shape[1] : step]
    return csv_bytes(
        columns_to_rows(
            x=x,
            y_down=y,
            angle_radians_ccw_from_x_axis=field.angle[y, x],
            confidence=field.confidence[y, x],
            foreground=field.mask[y, x].astype(int),
        )
    )
