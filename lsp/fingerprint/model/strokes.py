"""A user's strokes as one more vote in decoding, and as a sparse label.

At a pixel, the parts' votes add up to a doubled-angle vector `g`, as long as their confidence. The
nearest stroke adds its own direction `u` with a share `s` that falls from 1 on the stroke to 0 a
few ridges away. The angular loss is then least in the direction of `(1 − s) g + s u`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import signal
from scipy.spatial import KDTree

from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.fingerprint.data.corrections import Stroke
from lsp.fingerprint.model.field import OrientationField
from lsp.imaging.filters import blur, enlarge

# Lengths are in ridge periods.
_CELL = 0.22  # Strokes are traced, and their votes worked out, in steps of about this size.
_STEADYING = 3.0  # A stroke's direction is that of a parabola through this much of it.
_REACH = 5.0
_SEAM = 0.5  # The votes of neighbouring strokes mix over this distance.
_LABEL_REACH = 0.5


class _Nearest(NamedTuple):
    """On a grid of cells, the `distance` in pixels to the nearest stroke, and its doubled angle."""

    distance: Array
    cosine: Array
    sine: Array
    cell: int

    def in_pixels(self, values: Array, shape: tuple[int, ...]) -> Array:
        return enlarge(values.astype(np.float32), float(self.cell), *shape)


def follow_strokes(field: OrientationField, strokes: Sequence[Stroke]) -> OrientationField:
    """The `field` with the strokes' votes. Beyond their reach it is unchanged."""
    if not strokes:
        return field
    shape, period = field.mask.shape, field.working_period
    nearest = _nearest(strokes, shape, period=period, reach=_REACH * period)
    share = _share(nearest.distance / (_REACH * period))
    sigma = _SEAM * period / nearest.cell
    mass = blur(share, sigma) + 1e-12
    votes = [blur(share * channel, sigma) / mass for channel in (nearest.cosine, nearest.sine)]

    share = nearest.in_pixels(share, shape)
    reached = (share > 0) & field.mask
    share, own_angle = share[reached], field.angle[reached]
    own = field.confidence[reached] * np.stack([np.cos(2 * own_angle), np.sin(2 * own_angle)])
    drawn = np.stack([nearest.in_pixels(channel, shape)[reached] for channel in votes])
    angle, confidence = field.angle.copy(), field.confidence.copy()
    angle[reached], length = to_polar(*((1 - share) * own + share * drawn))
    confidence[reached] = np.minimum(length, 1)
    return replace(field, angle=angle, confidence=confidence)


def stroke_label(strokes: Sequence[Stroke], shape: tuple[int, ...], period: float) -> Array:
    """`(H, W)` radians within half a ridge period of a stroke, and NaN elsewhere."""
    if not strokes:
        return np.full(shape, np.nan, np.float32)
    nearest = _nearest(strokes, shape, period=period, reach=(_LABEL_REACH + 1) * period)
    cosine, sine = (nearest.in_pixels(values, shape) for values in (nearest.cosine, nearest.sine))
    angle, _ = to_polar(cosine, sine)
    angle[nearest.in_pixels(nearest.distance, shape) > _LABEL_REACH * period] = np.nan
    return angle


def _share(distance: Array) -> Array:
    """From 1 on a stroke to 0 at a `distance` of 1, smoothly at both ends."""
    return np.square(0.5 + 0.5 * np.cos(np.pi * distance))


def _nearest(
    strokes: Sequence[Stroke], shape: tuple[int, ...], *, period: float, reach: float
) -> _Nearest:
    """A cell that is farther than `reach` from every stroke gets that distance, and no angle."""
    cell = max(1, round(_CELL * period))
    traces = [_trace(stroke, step=_CELL * period) for stroke in strokes]
    places, angles = (np.concatenate(parts) for parts in zip(*traces, strict=True))
    rows, columns = np.indices([-(-side // cell) for side in shape])
    centres = np.stack([columns, rows], axis=-1) * cell + (cell - 1) / 2
    distance, index = KDTree(places).query(centres, distance_upper_bound=reach)
    return _Nearest(
        distance=np.minimum(distance, reach),
        cosine=np.append(np.cos(2 * angles), 0)[index],  # Out of reach, the index is one past.
        sine=np.append(np.sin(2 * angles), 0)[index],
        cell=cell,
    )


def _trace(stroke: Stroke, step: float) -> tuple[Array, Array]:
    """`(n, 2)` places about `step` apart, and `(n,)` their angles without the hand's tremor."""
    points = np.array(stroke.points)
    lengths = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1)
    along = np.cumsum(lengths)
    stops = np.linspace(0, along[-1], max(3, round(along[-1] / step) + 1))
    places = np.column_stack([np.interp(stops, along, axis) for axis in points.T])
    window = min(round(_STEADYING / _CELL), len(places))
    odd_window = window - 1 + window % 2
    right, down = signal.savgol_filter(places, odd_window, polyorder=2, deriv=1, axis=0).T
    return places, np.arctan2(-down, right)
