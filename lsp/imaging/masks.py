"""Label images as people save them, read as classes. Whatever is assumed is said in a note."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage import measure

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.errors import InputError
from lsp.imaging.labels import BLACK_CLASS, COLOURED, palette_table
from lsp.imaging.segmenter import MAX_CLASSES
from lsp.io.labels import two_levels
from lsp.io.pixels import LUMA
from lsp.io.rasters import Raster

BLACK = Parameter(
    name="black",
    title="Black in a label image is",
    default="auto",
    help="Black is the background in a mask, but unlabelled in a sheet of strokes. Left to itself, "
    "it is a class unless the other classes look like strokes.",
    choices={"auto": "decided for me", "class": "a class", "unlabelled": "unlabelled"},
)
VALUES = Parameter(
    name="values",
    title="The other values are",
    default="auto",
    help="Each value may be a class, or the number of one object. Left to itself, numbered objects "
    "make one class, blurred edges make none, and 255 beside small numbers is unlabelled.",
    choices={"auto": "decided for me", "classes": "classes", "objects": "numbered objects"},
)

_IF_TARGET = "If it is a picture to predict, change the task from segment to regress."
_IGNORED = 255
_FEWEST_BLENDS = 5  # With fewer levels, the ones between may be classes, such as an outline.
_SMALLEST_REGION = 10  # In pixels.
_MOST_TINT = 0.3  # Of the contrast. Bright pixels whose hues differ by more are two classes.
_NEARLY_PURE = 0.1  # A channel this close to black or white is that.
_FEWEST_OBJECTS = 5
_WHOLE_OBJECTS = 0.8  # This share of the numbers must each mark one connected region.
_LEAST_BACKGROUND = 0.03
_DENSE_SHARE = 0.4  # Strokes cover less of an image.
_THICK_SHARE = 0.09  # Of an image's side. No brush has this radius.
_LEAST_CONTRAST = 0.5  # Across an outline, in standard deviations.
_LARGEST_JUDGED = 1000  # In pixels a side.


class Sheet(NamedTuple):
    """A label image: `(H, W)` its `classes`, with 0 for black, and which pixels are `opaque`.

    Attributes:
        assumed: a sentence for each thing that was assumed in reading it.
    """

    classes: Array
    opaque: Array
    assumed: tuple[str, ...] = ()

    @classmethod
    def of(cls, raster: Raster, image: Array, *, is_jpeg: bool, values: str) -> "Sheet":
        """Read the numbers or the colours of a file. `values` is a choice of `VALUES`."""
        shown = np.atleast_3d(raster.values) if _has_our_palette(raster) else raster.shown
        if raster.separate:
            raise InputError(f"It has several channels, so it is no image of classes. {_IF_TARGET}")
        opaque = np.ones(shown.shape[:2], bool)
        if shown.shape[2] in (2, 4):
            alpha, shown = shown[..., -1], shown[..., :-1]
            opaque = alpha > alpha.max() / 2 if alpha.any() else opaque
        is_whole = shown.dtype.kind != "f" or (shown == np.rint(shown)).all()
        if shown.min() < 0 or shown.max() >= 2 * COLOURED:
            raise InputError("Its classes are negative or too large. Number them from 1.")
        classes = np.where(opaque, _packed(shown), 0).astype(np.int32, copy=False)
        count = len(np.unique(classes if is_whole else shown))
        may_number = values == "auto" and is_whole and not is_jpeg
        if may_number and _numbers_objects(classes, count, image):
            values = "objects"
        if values == "objects":
            return cls(classes, opaque, (_OBJECTS,))
        may_blend = is_jpeg or (
            values == "auto" and count >= _FEWEST_BLENDS and not _has_third_region(shown)
        )
        if may_blend and (sharp := _without_blends(shown)) is not None:
            return cls(np.where(opaque, sharp, 0), opaque, (_BLENDED,))
        if not is_whole:
            raise InputError(f"It holds fractions, so it is no image of classes. {_IF_TARGET}")
        if count > MAX_CLASSES:
            raise InputError(
                f"It has {count:,} colours, and a label image can have {MAX_CLASSES}: one flat "
                f"colour for each class. Save it as a PNG without smoothed edges. {_IF_TARGET}"
            )
        if is_jpeg:
            raise InputError("JPEG blurs one class into the next. Save the label image as a PNG.")
        if raster.palette is not None and values == "auto" and _has_ignored([raster.values]):
            return cls(classes, opaque).without(raster.values == _IGNORED)
        return cls(classes, opaque)

    def without(self, ignored: Array) -> "Sheet":
        return Sheet(np.where(ignored, 0, self.classes), self.opaque & ~ignored, (_LEFT_OUT,))


_OBJECTS = "The masks number their objects, so all objects are taken as one class."
_BLENDED = "A mask with blurred edges, as from resizing or JPEG, is taken as two classes."
_LEFT_OUT = "The value 255 beside small class numbers is taken to be unlabelled."
STROKES = (
    "Black in the label images is taken to be unlabelled. If it is the background, say that black "
    "is a class."
)


def as_classes(
    sheets: Mapping[str, Sheet], images: Mapping[str, Array], *, black: str, values: str
) -> tuple[dict[str, Array], list[str]]:
    """The labels of a set, with 0 for unlabelled, and what was assumed. All are read alike."""
    sheets = dict(sheets)
    assumed = [line for sheet in sheets.values() for line in sheet.assumed]
    if _OBJECTS in assumed:
        sheets = {k: x._replace(classes=np.sign(x.classes)) for k, x in sheets.items()}
    elif values == "auto" and _has_ignored([sheet.classes for sheet in sheets.values()]):
        sheets = {k: x.without(x.classes == _IGNORED) for k, x in sheets.items()}
        assumed.append(_LEFT_OUT)
    is_class = _is_background(sheets, images) if black == "auto" else black == "class"
    is_black = {name: sheet.opaque & (sheet.classes == 0) for name, sheet in sheets.items()}
    if black == "auto" and not is_class and any(own.any() for own in is_black.values()):
        assumed.append(STROKES)
    labels = {
        name: np.where(is_black[name] & is_class, np.int32(BLACK_CLASS), sheet.classes)
        for name, sheet in sheets.items()
    }
    return labels, list(dict.fromkeys(assumed))


def _has_our_palette(raster: Raster) -> bool:
    ours = palette_table()
    return raster.palette is not None and np.array_equal(raster.palette[: len(ours), :3], ours)


def _packed(values: Array) -> Array:
    """`(H, W, 1)` grey levels or `(H, W, 3)` colours as one number each."""
    if values.shape[2] == 1:
        return values[..., 0]
    colours = values.astype(np.int32) >> (8 if values.dtype == np.uint16 else 0)
    red, green, blue = np.moveaxis(colours, 2, 0)
    return np.where((red == green) & (red == blue), red, COLOURED + (red << 16 | green << 8 | blue))


def _has_ignored(numbers: list[Array]) -> bool:
    present = {int(value) for own in numbers for value in np.unique(own)} - {0}
    others = present - {_IGNORED}
    return _IGNORED in present and bool(others) and max(others) <= MAX_CLASSES


def _has_third_region(shown: Array) -> bool:
    """Whether more than two values fill a patch. The blends along an edge fill none."""
    totals = shown.sum(axis=2)
    is_flat = ndimage.maximum_filter(totals, 3) == ndimage.minimum_filter(totals, 3)
    _, areas = np.unique(totals[is_flat], return_counts=True)
    return len(areas[areas >= _SMALLEST_REGION]) > 2


def _without_blends(shown: Array) -> Array | None:
    """The classes of a mask of two colours whose edges are blurred; `None` if it is none."""
    # JPEG keeps the brightness sharper than the hue.
    grey = shown @ np.array(LUMA, np.float32) if shown.shape[2] == 3 else shown[..., 0]
    bright = two_levels(grey)
    if bright is None or not bright.any():
        return None
    inner = [ndimage.binary_erosion(side) for side in (~bright, bright)]
    colours = [
        shown[own if own.any() else side]
        for own, side in zip(inner, (~bright, bright), strict=True)
    ]
    dark, light = (np.median(own, axis=0) for own in colours)
    contrast = float(np.ptp(shown))
    tints = np.ptp(colours[1] - light, axis=1)
    if np.quantile(tints, 0.9) > _MOST_TINT * contrast:
        return None
    # JPEG shifts a colour by a level or two, which would make another class in each file.
    top = 255 if shown.dtype == np.uint8 else shown.max()
    pair = np.array([[dark, light]]) / top
    pair = np.where(np.abs(pair - np.rint(pair)) < _NEARLY_PURE, np.rint(pair), pair) * top
    low, high = _packed(np.rint(pair).astype(shown.dtype))[0].astype(np.int32)
    return np.where(bright, high, low)


def _numbers_objects(classes: Array, n_values: int, image: Array) -> bool:
    """Whether each of many values marks one region on a black ground, and these are no strokes."""
    if n_values <= _FEWEST_OBJECTS or np.mean(classes == 0) < _LEAST_BACKGROUND:
        return False
    regions, count = measure.label(classes, connectivity=2, return_num=True)
    number_of_region = np.zeros(count + 1, classes.dtype)
    number_of_region[regions] = classes
    _, pieces = np.unique(number_of_region[1:], return_counts=True)
    if np.mean(pieces == 1) < _WHOLE_OBJECTS:
        return False
    return n_values > MAX_CLASSES or _is_dense(np.sign(classes), image)


def _is_background(sheets: Mapping[str, Sheet], images: Mapping[str, Array]) -> bool:
    others = {int(label) for sheet in sheets.values() for label in np.unique(sheet.classes)} - {0}
    if BLACK_CLASS in others:
        return False
    if len(others) == 1 or not all(sheet.opaque.all() for sheet in sheets.values()):
        return True
    votes = [_is_dense(x.classes, images[name]) for name, x in sheets.items() if x.classes.any()]
    return 2 * sum(votes) > len(votes)


def _is_dense(classes: Array, image: Array) -> bool:
    """Whether the classes are regions: wide ones, or ones whose outlines are edges in the image.

    A stroke is narrow, and the image is the same on both sides of its rim.
    """
    step = max(classes.shape) // _LARGEST_JUDGED + 1
    classes, pixels = classes[::step, ::step], np.atleast_3d(image)[::step, ::step]
    black = classes == 0
    if black.mean() < 1 - _DENSE_SHARE:
        return True
    if ndimage.distance_transform_cdt(~black).max() > _THICK_SHARE * min(classes.shape):
        return True
    near_black = ndimage.maximum_filter(black, 7)
    contrasts = []
    for label in np.unique(classes[near_black & ~black]):
        own = classes == label
        inside = pixels[own & near_black].astype(float)
        outside = pixels[ndimage.maximum_filter(own, 7) & black].astype(float)
        spread = np.sqrt((inside.var(axis=0) + outside.var(axis=0)) / 2) + 1e-9
        contrasts.append(
            np.max(np.abs(np.median(inside, axis=0) - np.median(outside, axis=0)) / spread)
        )
    return bool(contrasts) and min(contrasts) >= _LEAST_CONTRAST
