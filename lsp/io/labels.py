"""The files that label a print: angles in an array, a picture or a `.gt` grid, and corrections.

docs/formats.md describes them.
"""

import json
import re
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from lsp.core.angles import to_polar, wrap_angle
from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.pixels import like_image

UNITS = ("auto", "radians", "degrees")
_ROUNDING = 1e-3
_LEAST_TELLING_PEAK = 0.5  # Smaller angles could as well be degrees.
_GT_START = b"DIRIMG00"
_GT_HEADER = struct.Struct("<8s6i")
_GT_BORDER, _GT_STEP = 14, 8
_LEVELS = 2048

CORRECTIONS_SUFFIX = ".corrections.json"
MARK_FIELDS = {
    "stroke": ("points",),
    "paint": ("points", "radius", "inside"),
    "box": ("number", "left", "top", "right", "bottom"),
}
"""What a stored mark of each "kind" holds."""
DAMAGED_CORRECTIONS = "The corrections file is cut short or damaged. Export it again."
_CORRECTIONS_FORMAT, _CORRECTIONS_VERSION = "lsp-explorer corrections", 1
_JSON_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def as_label(label: ArrayLike, shape: tuple[int, ...]) -> Array:
    """`(H, W)` float32 radians in `[0, π)`, with NaN for background."""
    angle = np.require(like_image(label, shape, "label"), np.float32, ["C", "W", "A"])
    low, high = np.fmin.reduce(angle, axis=None), np.fmax.reduce(angle, axis=None)
    if max(-low, high) > 2 * np.pi + _ROUNDING:
        raise InputError(
            f"The label reaches {max(-low, high):g}, which is no angle in radians. "
            "Convert degrees with numpy.radians, and mark background with NaN."
        )
    return np.mod(angle, np.float32(np.pi)) if low < 0 or high >= np.pi else angle


def unit_of(angles: Array) -> str | None:
    """The unit, if the values leave no doubt.

    Beyond 2π they are degrees. Up to π they are radians, unless they are whole numbers or too
    close to zero to tell.
    """
    known = np.abs(angles[np.isfinite(angles)])
    peak = known.max(initial=0)
    if peak > 2 * np.pi + _ROUNDING:
        return "degrees"
    whole = (known == np.rint(known)).all()
    spans_radians = _LEAST_TELLING_PEAK < peak < np.pi + _ROUNDING and not whole
    return "radians" if peak == 0 or spans_radians else None


def in_radians(angles: Array, shape: tuple[int, ...], unit: str) -> Array:
    """`as_label` for `angles` in one of the `UNITS`."""
    if unit == "auto":
        raise InputError(
            "Its angles could be radians or degrees. Say which (in a shell, --label-units)."
        )
    finite = np.where(np.isfinite(angles), angles, np.nan)
    return as_label(np.radians(finite) if unit == "degrees" else finite, shape)


def angle_picture(angle: Array, mask: Array) -> Array:
    """`(H, W)` uint16 in units of π/2048, with 2048 itself for the background."""
    levels = np.rint(angle * (_LEVELS / np.pi)) % _LEVELS
    return np.where(mask, levels, _LEVELS).astype(np.uint16)


def is_angle_picture(values: Array) -> bool:
    """Whether these numbers could be an `angle_picture`, and not the few classes of a mask."""
    is_coded = values.ndim == 2 and values.dtype == np.uint16 and values.max() <= _LEVELS
    return bool(is_coded and values.max() > np.iinfo(np.uint8).max)


def angles_in_picture(values: Array) -> Array:
    """The radians in an `angle_picture`, with NaN for the background."""
    return np.where(values < _LEVELS, values * (np.pi / _LEVELS), np.nan).astype(np.float32)


@dataclass(frozen=True)
class GridLabel:
    """Angles in radians on a grid of nodes; `border` and `step` are `(y, x)` in pixels."""

    angle: Array
    known: Array
    border: tuple[int, int]
    step: tuple[int, int]

    def angles(self, shape: tuple[int, ...]) -> Array:
        """`(H, W)` radians between the nodes, NaN where the nearest node is background."""
        border, step = np.array(self.border), np.array(self.step)
        last_node = border + (np.array(self.angle.shape) - 1) * step
        beyond_grid = np.array(shape) - last_node
        if (beyond_grid <= 0).any() or (beyond_grid > border + 2 * step).any():
            raise InputError(
                f"Its grid of {self.angle.shape[1]}×{self.angle.shape[0]} nodes was made for "
                f"another size than {shape[1]}×{shape[0]} pixels. Give its own image."
            )

        def spread(nodes: Array, order: int) -> Array:
            return ndimage.affine_transform(
                nodes.astype(np.float32),
                matrix=np.diag(1 / step),
                offset=-border / step,
                output_shape=shape,
                order=order,
                mode="grid-constant",
            )

        cosine = spread(self.known * np.cos(2 * self.angle), order=1)
        sine = spread(self.known * np.sin(2 * self.angle), order=1)
        angle, _ = to_polar(cosine, sine)
        angle[spread(self.known, order=0) < 0.5] = np.nan
        return angle


def is_grid(data: bytes) -> bool:
    """Whether a file starts like FVC-onGoing's `.gt`."""
    return data.startswith(_GT_START)


def read_grid(data: bytes) -> GridLabel:
    """Read a `.gt` file."""
    if len(data) >= _GT_HEADER.size:
        _, left, top, across, down, columns, rows = _GT_HEADER.unpack_from(data)
        sane = min(left, top) >= 0 and min(across, down, columns, rows) > 0
        if sane and len(data) >= _GT_HEADER.size + 2 * rows * columns:
            nodes = np.frombuffer(data, np.uint8, 2 * rows * columns, _GT_HEADER.size)
            angle, strength = nodes.reshape(rows, columns, 2).transpose(2, 0, 1)
            return GridLabel(
                angle=angle * (np.pi / 256),
                known=strength > 0,
                border=(top, left),
                step=(down, across),
            )
    raise InputError("The .gt file is truncated or its header is damaged. Copy it again.")


def gt_bytes(angle: Array, confidence: Array, mask: Array) -> bytes:
    """A field as a `.gt` file, with the usual border and step; its strength is the confidence."""
    top, left = (min(_GT_BORDER, (side - 1) // 2) for side in mask.shape)
    nodes = np.s_[top : len(mask) - top : _GT_STEP, left : mask.shape[1] - left : _GT_STEP]
    coded = np.rint(wrap_angle(angle[nodes]) * (256 / np.pi)) % 256
    strength = np.clip(np.rint(255 * confidence[nodes]), 1, 255) * mask[nodes]
    rows, columns = coded.shape
    header = _GT_HEADER.pack(_GT_START, left, top, _GT_STEP, _GT_STEP, columns, rows)
    return header + np.stack([coded, strength], axis=-1).astype(np.uint8).tobytes()


@dataclass(frozen=True)
class StoredCorrections:
    """The `marks` on the image that has this `image_digest`, and was then called `image`."""

    image: str
    image_digest: str
    marks: list[dict[str, Any]]

    def to_bytes(self) -> bytes:
        contents = {
            "format": _CORRECTIONS_FORMAT,
            "version": _CORRECTIONS_VERSION,
            "image": self.image,
            "image_digest": self.image_digest,
            "marks": self.marks,
        }
        return json.dumps(contents).encode()


def is_corrections(data: bytes) -> bool:
    """Whether a file is JSON that calls itself corrections."""
    return bool(_JSON_OBJECT.match(data)) and _CORRECTIONS_FORMAT.encode() in data


def read_corrections(data: bytes) -> StoredCorrections:
    """Read a corrections file. Its marks are checked when they are used."""
    try:
        contents = json.loads(data)
        is_newer = contents["version"] > _CORRECTIONS_VERSION
        if not is_newer:
            names = str(contents["image"]), str(contents["image_digest"])
            return StoredCorrections(*names, marks=list(contents["marks"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(DAMAGED_CORRECTIONS) from None
    raise InputError("It is from a newer version of LSP Explorer. Upgrade lsp-explorer.")


_NEAR_A_LEVEL = 0.22  # Of the distance between the two levels.
_FAR_FROM_AN_EDGE = 3  # In pixels: resampling and JPEG's ringing reach about this far.


def two_levels(values: Array) -> Array | None:
    """`(H, W)` where a grey mask is bright, if it has two levels and greys only between them.

    Resizing a mask blends its edges, and saving it as JPEG makes them ring.
    """
    is_high = values > (float(values.min()) + float(values.max())) / 2
    if not is_high.any():
        return is_high
    low, high = (float(np.median(values[side])) for side in (~is_high, is_high))
    scaled = (values.astype(np.float32) - low) / np.float32(high - low)
    bright = scaled > 0.5
    side = 2 * _FAR_FROM_AN_EDGE + 1
    is_flat = ndimage.maximum_filter(bright, side) == ndimage.minimum_filter(bright, side)
    astray = is_flat & (np.abs(scaled - bright) > _NEAR_A_LEVEL)
    has_room = is_flat.mean() > 0.25
    return bright if has_room and astray.mean() < 0.001 else None
