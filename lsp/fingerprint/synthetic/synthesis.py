"""Generated prints, whose orientation is known exactly because it steered their ridges.

`generate_print` draws one, and `ensemble_images` a set of one size to measure locality on.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PIL import Image

from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, silent
from lsp.errors import check_choice, check_float, check_int
from lsp.fingerprint.field import CORE, DELTA, SingularPoint
from lsp.fingerprint.synthetic.impression import ImpressionStyle, impress
from lsp.fingerprint.synthetic.patterns import (
    GRID_PERIOD,
    PATTERNS,
    Flow,
    Span,
    grow_ridges,
    ridge_flow,
)
from lsp.imaging.filters import enlarge, smooth_noise


@dataclass(frozen=True)
class SyntheticPrint:
    """`image` float32 in `[0, 1]`, its exact `angle` in radians and its `mask`: each `(H, W)`.

    `points` are the cores and deltas on the mask, from which the angles were made.
    """

    image: Array
    angle: Array
    mask: Array
    points: tuple[SingularPoint, ...] = ()


@dataclass(frozen=True)
class Anatomy:
    """What fingers are like. Lengths are in steps of the coarse grid on which ridges grow."""

    flow: Flow = field(default_factory=Flow)
    period_variation: float = 0.07  # The standard deviation of the period's logarithm.
    period_variation_size: float = 25
    wander: float = 0  # The standard deviation, in radians, of the ridges from their flow.
    wander_size: float = 4

    # The outline is a superellipse, whose power is 2 for an ellipse and more for a squarer one.
    half_width: Span = (0.36, 0.46)  # As a share of the image's width.
    half_height: Span = (0.42, 0.49)
    upper_power: Span = (2, 2.3)
    lower_power: Span = (2.2, 3.2)
    outline_wobble: float = 2
    outline_wobble_size: float = 12


class Finger(NamedTuple):
    """Skin that has not touched a sensor yet. Each array is `(H, W)`.

    Attributes:
        ridges: the skin's height, from about −1 to 1.
        angle: the ridges' direction in radians.
        depth: roughly the distance inside the outline in pixels, and negative outside.
        points: the cores and deltas inside the outline.
    """

    ridges: Array
    angle: Array
    depth: Array
    points: tuple[SingularPoint, ...] = ()


def generate_print(
    pattern: str = "whorl",
    shape: tuple[int, int] = (400, 320),
    damage: float = 0.2,
    seed: int = 0,
    period: float = 9.0,
    rotation: float = 0.0,
) -> SyntheticPrint:
    """Draw a print whose ridge directions are known exactly.

    Args:
        pattern: "arch", "tented-arch", "left-loop", "right-loop" or "whorl".
        shape: `(height, width)` in pixels, each from 32 to 2,048.
        damage: from 0, a clean print, to 1. A seed gives the same finger at every level.
        seed: chooses the finger, and how it is pressed.
        period: pixels from ridge to ridge, from 4.5 to 60; 9 is usual at 500 dpi.
        rotation: of the finger, in radians counter-clockwise.

    Returns:
        The print: its `image` as float32 in `[0, 1]` with dark ridges, its `angle` in radians in
        `[0, π)`, and its `mask`. Each has the `shape`. Its `points` are its cores and deltas, in
        the form that `lsp.singular_points` gives.

    Raises:
        InputError: if an argument is out of its range.

    >>> import lsp
    >>> made = lsp.generate_print("left-loop", shape=(200, 160), damage=0)
    >>> made.image.shape
    (200, 160)
    >>> lsp.score(lsp.sobel_orientation(made.image), made.angle, made.mask).rmsd < 10
    True
    """
    check_choice("The pattern", pattern, PATTERNS)
    check_float("The damage", damage, 0, 1)
    check_float("The rotation", rotation, -7, 7)
    check_int("The seed", seed, 0, 2**63 - 1)
    period = check_float("The ridge period", period, GRID_PERIOD, 60)
    height, width = (check_int("Each side of a print", side, 32, 2048) for side in shape)
    finger_rng, impression_rng = np.random.default_rng([seed, PATTERNS.index(pattern)]).spawn(2)
    finger = draw_finger(
        pattern,
        shape=(height, width),
        period=period,
        rotation=rotation,
        anatomy=Anatomy(),
        rng=finger_rng,
    )
    image = impress(finger.ridges, finger.depth, damage, ImpressionStyle(), impression_rng)
    return SyntheticPrint(
        image=image, angle=finger.angle, mask=finger.depth > 0, points=finger.points
    )


def draw_finger(
    pattern: str,
    *,
    shape: tuple[int, int],
    period: float,
    rotation: float,
    anatomy: Anatomy,
    rng: np.random.Generator,
) -> Finger:
    """Grow a finger on a coarse grid, and enlarge it until its ridges have the `period`."""
    height, width = shape
    step = period / GRID_PERIOD  # In pixels.
    grid_height, grid_width = height / step, width / step
    rows, columns = np.indices((int(grid_height) + 2, int(grid_width) + 2)) + 0.5
    from_centre = columns - grid_width / 2 - 1j * (rows - grid_height / 2)
    places = from_centre * np.exp(-1j * rotation)  # In the finger's own frame.

    flow, cores, deltas = ridge_flow(pattern, places / GRID_PERIOD, GRID_PERIOD, anatomy.flow, rng)
    flow += np.float32(rotation)
    variation = smooth_noise(places.shape, anatomy.period_variation_size, rng)
    periods = GRID_PERIOD * np.exp(anatomy.period_variation * variation)
    heading = flow
    if anatomy.wander:
        heading = flow + anatomy.wander * smooth_noise(places.shape, anatomy.wander_size, rng)
    ridges = Image.fromarray(grow_ridges(heading, periods, rng)).resize(
        size=(width, height), resample=Image.Resampling.LANCZOS, box=(0, 0, grid_width, grid_height)
    )
    depth = _depth(places, (grid_height, grid_width), anatomy, rng)

    def in_pixels(values: Array) -> Array:
        return enlarge(values.astype(np.float32), step, height, width)

    angle, _ = to_polar(in_pixels(np.cos(2 * flow)), in_pixels(np.sin(2 * flow)))
    depth = in_pixels(depth) * np.float32(step)

    points = []
    for kind, poles in ((CORE, cores), (DELTA, deltas)):
        for pole in poles:
            offset = complex(pole * np.exp(1j * rotation) * period)
            x, y = (width - 1) / 2 + offset.real, (height - 1) / 2 - offset.imag
            if 0 <= x <= width - 1 and 0 <= y <= height - 1 and depth[round(y), round(x)] > 0:
                points.append(SingularPoint(x=x, y=y, kind=kind))
    return Finger(np.asarray(ridges), angle, depth=depth, points=tuple(points))


def _depth(
    places: Array, frame: tuple[float, float], anatomy: Anatomy, rng: np.random.Generator
) -> Array:
    """Roughly the distance inside the fingertip's outline, in grid steps; negative outside."""
    height, width = frame
    half_width = width * rng.uniform(*anatomy.half_width)
    half_height = height * rng.uniform(*anatomy.half_height)
    upper_power = rng.uniform(*anatomy.upper_power)
    lower_power = rng.uniform(*anatomy.lower_power)
    power = np.where(places.imag > 0, upper_power, lower_power)
    x, y = np.abs(places.real / half_width), np.abs(places.imag / half_height)
    radius = (x**power + y**power) ** (1 / power)
    wobble = anatomy.outline_wobble * smooth_noise(places.shape, anatomy.outline_wobble_size, rng)
    return (1 - radius) * min(half_width, half_height) + wobble


_ENSEMBLE_SIZE = 80
_FINGER_SHAPE = (440, 360)
_SENSOR_SHAPE = (260, 220)
_MOST_TILT = 0.8  # Radians.

_ensemble: list[Array] = []


def ensemble_images(progress: Progress = silent) -> list[Array]:
    """Prints of every class, each of another finger. They are made once per process."""
    if not _ensemble:
        _ensemble[:] = list(
            map_blocks(_ensemble_image, range(_ENSEMBLE_SIZE), progress, "Generating prints")
        )
    return list(_ensemble)


def _ensemble_image(number: int) -> Array:
    """A finger that is set down off centre and askew, as on a real sensor.

    Were all the prints aligned, the direction at one place would hardly vary between them, and
    `C`, which is a covariance, would show nothing.
    """
    rng = np.random.default_rng(number)
    finger = generate_print(
        PATTERNS[number % len(PATTERNS)],
        shape=_FINGER_SHAPE,
        seed=number,
        rotation=rng.uniform(-_MOST_TILT, _MOST_TILT),
    )
    top, left = rng.integers(np.subtract(_FINGER_SHAPE, _SENSOR_SHAPE))
    return finger.image[top : top + _SENSOR_SHAPE[0], left : left + _SENSOR_SHAPE[1]].copy()
