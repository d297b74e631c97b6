"""A user's strokes as one more vote in decoding, and as a sparse label.

At a pixel, the parts' votes add up to a doubled-angle vector `g`, as long as their confidence. The
nearest stroke adds its own direction `u` with a share `s` that falls from 1 on the stroke to 0 a
few ridges away. The angular loss is then least in the direction of `(1 − s) g + s u`.

A stroke reaches far where it contradicts the field, since a wrong region is wider than a line.
Where it agrees, or bends tightly as around a core, it reaches only the next ridges.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy
from scipy import ndimage

from lsp.core.angles import angle_difference, to_polar
from lsp.core.arrays import Array
from lsp.fingerprint.corrections import Stroke
from lsp.fingerprint.field import OrientationField
from lsp.imaging.filters import blur, enlarge

# Lengths are in ridge periods.
_STEP = 0.22  # Strokes are traced, and their votes worked out, in steps of about this size.
_STEADYING = 3.0  # A stroke's direction is that of a parabola through this much of it.
_LEAST_REACH, _GREATEST_REACH = 1.5, 9.0
_ALONG_SIGMA = 2.0  # Contradiction and curvature are averaged this far along the stroke.
_SEAM_SIGMA = 0.5  # The votes of neighbouring strokes mix over this distance.
_LABEL_REACH = 0.5

_FULL_CONTRADICTION = np.radians(45)
_SHARE_OF_RADIUS = 0.4  # A bend's reach grows by at most this share of its radius.


class _Trace(NamedTuple):
    """A stroke as `(n, 2)` evenly spaced places, and `(n,)` its angles there."""

    places: Array
    angles: Array


class _Cells:
    """A coarse grid on an image, whose cells know their nearest place on a stroke.

    Attributes:
        distance: to that place, in ridge periods, but at most `reach`.
        directions: the two channels of the stroke's doubled angle there.
    """

    def __init__(
        self, traces: Sequence[_Trace], shape: tuple[int, ...], *, period: float, reach: float
    ) -> None:
        self.shape = shape
        self.side = max(1, round(_STEP * period))
        rows, columns = np.indices([-(-length // self.side) for length in shape])
        centres = np.stack([columns, rows], axis=-1) * self.side + (self.side - 1) / 2
        tree = scipy.spatial.KDTree(np.concatenate([trace.places for trace in traces]))
        distance, nearest = tree.query(centres, distance_upper_bound=reach * period)
        self.distance = np.minimum(distance / period, reach)
        self._nearest = np.minimum(nearest, tree.n - 1)  # Out of reach, any place will do.
        angles = self.read([trace.angles for trace in traces])
        self.directions = np.cos(2 * angles), np.sin(2 * angles)

    def read(self, along_traces: Sequence[Array]) -> Array:
        """Give each cell the value at its nearest place."""
        return np.concatenate(along_traces)[self._nearest]

    def in_pixels(self, values: Array) -> Array:
        return enlarge(values.astype(np.float32), float(self.side), *self.shape)


def follow_strokes(field: OrientationField, strokes: Sequence[Stroke]) -> OrientationField:
    """The `field` with the strokes' votes. Beyond their reach it is unchanged."""
    if not strokes:
        return field
    period = field.working_period
    traces = [_trace(stroke, period) for stroke in strokes]
    cells = _Cells(traces, field.mask.shape, period=period, reach=_GREATEST_REACH)
    sigma = _SEAM_SIGMA * period / cells.side
    reach = blur(cells.read([_reach(trace, field) for trace in traces]), sigma)
    share = _share(np.minimum(cells.distance / np.minimum(reach, _GREATEST_REACH), 1))
    mass = blur(share, sigma) + 1e-12
    votes = [cells.in_pixels(blur(share * channel, sigma) / mass) for channel in cells.directions]

    share = cells.in_pixels(share)
    reached = (share > 0) & field.mask
    share, own_angle = share[reached], field.angle[reached]
    own = field.confidence[reached] * np.stack([np.cos(2 * own_angle), np.sin(2 * own_angle)])
    drawn = np.stack([channel[reached] for channel in votes])
    angle, confidence = field.angle.copy(), field.confidence.copy()
    angle[reached], length = to_polar(*((1 - share) * own + share * drawn))
    confidence[reached] = np.minimum(length, 1)
    return replace(field, angle=angle, confidence=confidence)


def stroke_label(strokes: Sequence[Stroke], shape: tuple[int, ...], period: float) -> Array:
    """`(H, W)` radians within half a ridge period of a stroke, and NaN elsewhere."""
    if not strokes:
        return np.full(shape, np.nan, np.float32)
    traces = [_trace(stroke, period) for stroke in strokes]
    cells = _Cells(traces, shape, period=period, reach=_LABEL_REACH + 1)
    angle, _ = to_polar(*map(cells.in_pixels, cells.directions))
    angle[cells.in_pixels(cells.distance) > _LABEL_REACH] = np.nan
    return angle


def _trace(stroke: Stroke, period: float) -> _Trace:
    """Its angles are free of the hand's tremor."""
    points = np.array(stroke.points)
    along = np.cumsum(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1))
    stops = np.linspace(0, along[-1], max(3, round(along[-1] / (_STEP * period)) + 1))
    places = np.column_stack([np.interp(stops, along, axis) for axis in points.T])
    window = min(round(_STEADYING / _STEP), len(places))
    odd_window = window - 1 + window % 2
    right, down = _slopes(places, odd_window).T
    return _Trace(places, angles=np.arctan2(-down, right))


def _slopes(places: Array, window: int) -> Array:
    """`(n, 2)` at each place, the slope of a parabola through the `window` places around it.

    This is `scipy.signal.savgol_filter`, whose import would delay a first stroke by a second.
    """
    steps = np.arange(len(places))
    first = np.clip(steps - window // 2, 0, len(places) - window)
    neighbours = places[first[:, None] + np.arange(window)]
    square, linear, _ = (np.linalg.pinv(np.vander(np.arange(window), 3)) @ neighbours).swapaxes(
        0, 1
    )
    return linear + 2 * square * (steps - first)[:, None]


def _reach(trace: _Trace, field: OrientationField) -> Array:
    """`(n,)` how far the stroke votes from each of its places, in ridge periods."""
    last_pixel = np.array(field.mask.shape[::-1]) - 1
    columns, rows = np.clip(np.rint(trace.places), 0, last_pixel).astype(int).T
    apart = np.abs(angle_difference(trace.angles, field.angle[rows, columns]))
    apart *= field.mask[rows, columns]
    contradiction = ndimage.gaussian_filter1d(apart, _ALONG_SIGMA / _STEP)
    reach = np.interp(contradiction, [0, _FULL_CONTRADICTION], [_LEAST_REACH, _GREATEST_REACH])
    turns = np.abs(angle_difference(trace.angles[1:], trace.angles[:-1]))
    curvature = ndimage.gaussian_filter1d(np.append(turns, turns[-1]) / _STEP, _ALONG_SIGMA / _STEP)
    return np.minimum(reach, _LEAST_REACH + _SHARE_OF_RADIUS / (curvature + 1e-6))


def _share(distance: Array) -> Array:
    """From 1 on a stroke to 0 at a `distance` of 1, smoothly at both ends."""
    return np.square(0.5 + 0.5 * np.cos(np.pi * distance))
