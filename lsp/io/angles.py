"""Orientation labels in files: NumPy arrays and FVC-onGoing's `.gt`."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from lsp.core.angles import to_polar, wrap_angle
from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.files import read_npy
from lsp.io.pixels import like_image

UNITS = ("auto", "radians", "degrees")
_ROUNDING = 1e-3
_LEAST_TELLING_PEAK = 0.5  # Smaller angles could as well be degrees.
_GT_START = b"DIRIMG00"
_GT_HEADER = struct.Struct("<8s6i")
_GT_BORDER, _GT_STEP = 14, 8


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


@dataclass(frozen=True)
class PixelLabel:
    """One angle per pixel, in a unit that the file does not name; NaN is background."""

    values: Array

    @property
    def unit(self) -> str | None:
        """The unit if the values leave no doubt: beyond 2π they are degrees, and up to π radians,
        unless they are whole numbers or too close to zero to tell."""
        known = np.abs(self.values[np.isfinite(self.values)])
        peak = known.max(initial=0)
        if peak > 2 * np.pi + _ROUNDING:
            return "degrees"
        whole = (known == np.rint(known)).all()
        spans_radians = _LEAST_TELLING_PEAK < peak < np.pi + _ROUNDING and not whole
        return "radians" if peak == 0 or spans_radians else None

    def angles(self, shape: tuple[int, ...], units: str) -> Array:
        """`(H, W)` radians. `units` settles a file that is ambiguous."""
        unit = self.unit or units
        if unit == "auto":
            raise InputError(
                "Its angles could be radians or degrees. Say which (in a shell, --label-units)."
            )
        finite = np.where(np.isfinite(self.values), self.values, np.nan)
        return as_label(np.radians(finite) if unit == "degrees" else finite, shape)


@dataclass(frozen=True)
class GridLabel:
    """Angles in radians on a grid of nodes; `border` and `step` are `(y, x)` in pixels."""

    angle: Array
    known: Array
    border: tuple[int, int]
    step: tuple[int, int]

    def angles(self, shape: tuple[int, ...], units: str = "auto") -> Array:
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


Label = PixelLabel | GridLabel


def is_label(data: bytes) -> bool:
    """Whether a file starts like a label file."""
    return data.startswith((_GT_START, b"\x93NUMPY"))


def read_label(data: bytes) -> Label:
    """Read a `.npy` or `.gt` file."""
    if data.startswith(_GT_START):
        return _read_gt(data)
    values = read_npy(data)
    if values.ndim != 2 or values.dtype.kind not in "uif":
        raise InputError(
            f"A label must be a 2-D array of angles, not {values.dtype} of shape {values.shape}."
        )
    return PixelLabel(values.astype(np.float32))


def _read_gt(data: bytes) -> GridLabel:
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
