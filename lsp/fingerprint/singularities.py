"""Cores and deltas, by the Poincaré index: how far the direction turns along a small loop."""

from collections.abc import Iterator

import numpy as np
import scipy

from lsp.core.angles import angle_difference, doubled, to_polar
from lsp.core.arrays import Array
from lsp.core.threads import bands
from lsp.fingerprint.field import CORE, DELTA, OrientationField, SingularPoint, checked_field
from lsp.imaging.filters import pool

# Lengths are in ridge periods.
_CELL = 0.22  # The loops run between cells of about this size.
_CLOSEST_PAIR = 0.8  # A core and a delta that are closer than this cancel each other.
_MARGIN = 0.75  # A point needs this much of the print on every side.
_SURROUNDINGS = 3  # The confidence around a point is averaged this far.

_LEAST_CONFIDENCE = 0.6  # Creases that cross give points up to about 0.55, and skin from 0.65.


def singular_points(field: OrientationField) -> list[SingularPoint]:
    """The cores and deltas of a field.

    A whorl has two cores, which may lie close together. Points on the print's very rim, and in
    regions where the field's confidence is under 0.6, are left out.

    Args:
        field: what `OrientationModel.predict` returned.

    Returns:
        The cores from top to bottom, and then the deltas. Each has `.x` and `.y` in pixels, from
        the top left, and a `.kind`, which is "core" or "delta". With no print the list is empty.

    Raises:
        InputError: if `field` is no `OrientationField`, or its arrays differ in shape.

    >>> import lsp
    >>> field = lsp.OrientationModel.default().predict(lsp.generate_print("left-loop").image)
    >>> [point.kind for point in lsp.singular_points(field)]
    ['core', 'delta']
    """
    field = checked_field(field)
    period = field.working_period
    cell = max(1, round(_CELL * period))
    rows, columns, index = map(np.concatenate, zip(*_turning_squares(field, cell), strict=True))
    places = np.column_stack([columns + 1, rows + 1]) * cell - 0.5  # Where four cells meet.
    is_core = index > 0
    kept = _unpaired(places, is_core, closest=_CLOSEST_PAIR * period)

    points = [
        SingularPoint(x=x, y=y, kind=CORE if core else DELTA)
        for (x, y), core in zip(places[kept].tolist(), is_core[kept], strict=True)
        if _is_surrounded(field.mask, x=x, y=y, radius=_MARGIN * period)
        and _confidence_around(field, x=x, y=y) >= _LEAST_CONFIDENCE
    ]
    return sorted(points, key=lambda point: (point.kind, point.y, point.x))


def _turning_squares(field: OrientationField, cell: int) -> Iterator[tuple[Array, Array, Array]]:
    """For each band, the row, the column and the index of the squares that have one."""
    for band in bands(field.mask.shape, multiple=cell):
        pixels = slice(band.start, band.stop + cell)  # Its last squares reach into the next band.
        inside = field.mask[pixels].astype(np.float32)
        (vectors,) = doubled(field.angle[pixels].reshape(1, -1))
        sums = (pool(inside * channel.reshape(inside.shape), cell) for channel in vectors)
        index = _poincare_index(to_polar(*sums)[0]) * _all_corners(pool(inside, cell) > 0)
        rows, columns = np.nonzero(index)
        yield rows + band.start // cell, columns, index[rows, columns]


def _corners(cells: Array) -> list[Array]:
    """The four cells of each square, counter-clockwise as displayed."""
    return [cells[:-1, :-1], cells[1:, :-1], cells[1:, 1:], cells[:-1, 1:]]


def _all_corners(cells: Array) -> Array:
    return np.logical_and.reduce(_corners(cells))


def _poincare_index(angle: Array) -> Array:
    """The half turns around each square of four cells: 1 at a core, −1 at a delta, or else 0."""
    loop = _corners(angle)
    turn = sum(angle_difference(loop[k], loop[k - 1]) for k in range(len(loop)))
    return np.rint(turn / np.pi)


def _unpaired(places: Array, is_core: Array, *, closest: float) -> Array:
    """Which points are left when close pairs of a core and a delta cancel, the closest first."""
    pairs = scipy.spatial.KDTree(places).query_pairs(closest, output_type="ndarray")
    distances = np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1)
    left = np.ones(len(places), bool)
    for first, second in pairs[np.argsort(distances, kind="stable")]:
        if left[first] and left[second] and is_core[first] != is_core[second]:
            left[[first, second]] = False
    return left


def _is_surrounded(mask: Array, *, x: float, y: float, radius: float) -> bool:
    """Whether the circle around a point lies in the image and on the `mask`."""
    circle = complex(x, y) + radius * np.exp(2j * np.pi * np.arange(16) / 16)
    rows, columns = np.rint([circle.imag, circle.real]).astype(int)
    height, width = mask.shape
    in_image = min(rows.min(), columns.min()) >= 0 and rows.max() < height and columns.max() < width
    return bool(in_image and mask[rows, columns].all())


def _confidence_around(field: OrientationField, *, x: float, y: float) -> float:
    reach = _SURROUNDINGS * field.working_period
    square = tuple(slice(max(round(at - reach), 0), round(at + reach) + 1) for at in (y, x))
    return float(field.confidence[square][field.mask[square]].mean())
