"""The flow of ridges in the five classes of fingerprint, and ridges that grow along a flow.

The flow is Sherlock and Monro's zero-pole model, bent over the fingertip and warped at random. Its
places are complex numbers `x + iy`, in ridge periods from the finger's centre, with y pointing up.

Ridges spread from scattered seeds under repeated oriented filtering, as in Cappelli's SFinGe, and
minutiae appear where the growing fronts meet. Their lengths are in steps of the grid that they
grow on.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from lsp.core.arrays import Array, jit
from lsp.imaging.filters import smooth_noise

PATTERNS = ("arch", "tented-arch", "left-loop", "right-loop", "whorl")

Span: TypeAlias = tuple[float, float]
"""The least and the greatest value of a number that is drawn uniformly."""


@dataclass(frozen=True)
class Flow:
    """The shapes that ridges take. Lengths are in ridge periods, and angles in radians."""

    core_x: Span = (-1.5, 1.5)
    core_y: Span = (0, 4)

    # Where a delta lies: how far to one side of the core, and how far below it.
    tent_delta_aside: Span = (-0.7, 0.7)
    tent_delta_below: Span = (5, 10)
    loop_delta_aside: Span = (5, 13)
    loop_delta_below: Span = (6, 15)
    whorl_delta_aside: Span = (8, 15)
    whorl_delta_below: Span = (9, 16)

    # A whorl's second core lies below its first.
    second_core_distance: Span = (0.5, 5)
    second_core_tilt: Span = (-0.8, 0.8)

    # Around a pole, ridges are parabolas. Near a core, a `hairpin` of about 0.6 makes them a U,
    # and an `elongation` stretches them lengthwise by this share, which sharpens their crests.
    hairpin: float = 0
    elongation: float = 0
    core_reach: float = 7

    # Above the core, ridges bend down on both sides of the fingertip.
    tip_bend: Span = (0.1, 0.5)
    tip_start: float = 4
    tip_onset: float = 5
    tip_width: float = 10

    # An arch is a bell-shaped bump that grows out of level ridges and widens upwards.
    arch_x: Span = (-2, 2)
    arch_width: Span = (5, 8)
    arch_widening: float = 0.4
    arch_widening_start: float = -4
    arch_steepness: Span = (1.2, 2.2)
    arch_base_below: Span = (3, 8)
    arch_onset: float = 3

    # Random turns that make each finger its own.
    broad_warp: Span = (0.04, 0.16)
    broad_warp_size: float = 6
    fine_warp: Span = (0.01, 0.05)
    fine_warp_size: float = 2


class Pattern(NamedTuple):
    """`(H, W)` ridge angles, not wrapped, and the places of their cores and deltas."""

    angle: Array
    cores: list[complex]
    deltas: list[complex]


def ridge_flow(
    pattern: str, places: Array, period: float, flow: Flow, rng: np.random.Generator
) -> Pattern:
    """A pattern of this class, on a grid of `places` with `period` steps per ridge."""
    cores, deltas = _singular_points(pattern, flow, rng)
    if cores:
        pairs = zip(cores, deltas, strict=True)
        angle = sum(np.angle(places - core) - np.angle(places - delta) for core, delta in pairs) / 2
        angle -= _fingertip_bend(places, flow, rng)
        angle -= _hairpin_bend(places, cores, flow)
        angle += _elongation_bend(angle, places, cores, flow)
    else:
        angle = _arch(places, flow, rng)
    warps = ((flow.broad_warp, flow.broad_warp_size), (flow.fine_warp, flow.fine_warp_size))
    for strength, size in warps:
        angle += rng.uniform(*strength) * smooth_noise(places.shape, size * period, rng)
    return Pattern(np.asarray(angle, np.float32), cores, deltas)


def _singular_points(
    pattern: str, flow: Flow, rng: np.random.Generator
) -> tuple[list[complex], list[complex]]:
    """The cores and the deltas."""
    core = complex(rng.uniform(*flow.core_x), rng.uniform(*flow.core_y))

    def delta(aside: Span, below: Span, side: int = 1) -> complex:
        return core + complex(side * rng.uniform(*aside), -rng.uniform(*below))

    if pattern == "arch":
        return [], []
    if pattern == "tented-arch":
        return [core], [delta(flow.tent_delta_aside, flow.tent_delta_below)]
    if pattern == "whorl":
        downwards = -1j * rng.uniform(*flow.second_core_distance)
        second_core = core + downwards * np.exp(1j * rng.uniform(*flow.second_core_tilt))
        deltas = [delta(flow.whorl_delta_aside, flow.whorl_delta_below, side) for side in (-1, 1)]
        return [core, second_core], deltas
    side = 1 if pattern == "left-loop" else -1  # A left loop opens to the left of its delta.
    return [core], [delta(flow.loop_delta_aside, flow.loop_delta_below, side)]


def _fingertip_bend(places: Array, flow: Flow, rng: np.random.Generator) -> Array:
    above_start = (places.imag - flow.tip_start) / flow.tip_onset
    bend = rng.uniform(*flow.tip_bend) / (1 + np.exp(-above_start))
    return bend * np.tanh(places.real / flow.tip_width)


def _hairpin_bend(places: Array, cores: list[complex], flow: Flow) -> Array:
    """The turn that makes the ridges on both sides of each core parallel."""
    bend = np.zeros(places.shape)
    tips = (_axis(cores), -_axis(cores))  # A whorl's two hairpins face away from each other.
    for core, tip in zip(cores, tips, strict=False):
        around = (places - core) / tip
        nearness = np.exp(-np.abs(around) / flow.core_reach)
        bend -= flow.hairpin * nearness * np.sin(np.angle(around))
    return bend


def _elongation_bend(angle: Array, places: Array, cores: list[complex], flow: Flow) -> Array:
    """The turn that ridges at this `angle` make when the skin is stretched along the axis."""
    distance = np.abs(places - np.mean(cores))
    stretch = flow.elongation * np.exp(-0.5 * (distance / flow.core_reach) ** 2)
    from_axis = angle - np.angle(_axis(cores))
    along, across = np.cos(from_axis), np.sin(from_axis)
    return -np.arctan(stretch * along * across / (1 + stretch * along**2))


def _axis(cores: list[complex]) -> complex:
    """The direction in which the first core points, at unit length."""
    if len(cores) == 1:
        return 1j
    return (cores[0] - cores[1]) / abs(cores[0] - cores[1])


def _arch(places: Array, flow: Flow, rng: np.random.Generator) -> Array:
    x, y = places.real, places.imag
    widening = flow.arch_widening * np.logaddexp(0, y - flow.arch_widening_start)
    width = rng.uniform(*flow.arch_width) + widening
    full_steepness = rng.uniform(*flow.arch_steepness)
    above_base = (y + rng.uniform(*flow.arch_base_below)) / flow.arch_onset
    steepness = full_steepness / (1 + np.exp(-above_base))
    aside = (x - rng.uniform(*flow.arch_x)) / width
    return -np.arctan(steepness * aside * np.exp(-(aside**2) / 2))


GRID_PERIOD = 4.5
"""The ridge period that the filter is sized for."""

_REACH = 5  # Of the filter, along each axis.
_SQUARED_RADIUS = 29  # The filter is cut to a disc.
_ENVELOPE = 2.3  # The standard deviation of the filter's bell.
_SEED_SHARE = 0.0012
_SEED_NOISE = 1e-4  # Ridges start from this where no seed is near.
_ROUNDS = 36
_AMPLIFICATION = 2.5


def grow_ridges(angle: Array, period: Array, rng: np.random.Generator) -> Array:
    """`(H, W)` a wave of amplitude about 1 along `angle`, for a `period` near `GRID_PERIOD`."""
    dy, dx = _half_disc()
    down, right = (steps.astype(np.float32)[:, None, None] for steps in (dy, dx))
    across_ridges = right * np.sin(angle) + down * np.cos(angle)
    wave = np.cos(across_ridges * (np.float32(2 * np.pi) / period))
    bell = np.exp(-(down**2 + right**2) / np.float32(2 * _ENVELOPE**2))
    # The filter ignores flat ink, and passes its own wave unchanged. Each tap but the central
    # one, where the bell and the wave are 1, counts twice.
    offset = (1 + 2 * (bell * wave).sum(axis=0)) / (1 + 2 * bell.sum())
    gain = 1 / (1 - offset + 2 * (bell * (wave - offset) * wave).sum(axis=0))
    central_tap = (1 - offset) * gain
    taps = bell * (wave - offset) * gain

    seeds = (rng.random(angle.shape) < _SEED_SHARE) * rng.choice([-1.0, 1.0], angle.shape)
    seeds += _SEED_NOISE * rng.standard_normal(angle.shape)
    state = np.pad(seeds.astype(np.float32), _REACH)
    return iterate_filter(state, central_tap, taps, dy, dx, _ROUNDS)


def _half_disc() -> tuple[Array, Array]:
    """The steps down and to the right of one tap out of each opposite pair."""
    dy, dx = np.mgrid[0 : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1)
    kept = ((dy > 0) | (dx > 0)) & (dy**2 + dx**2 <= _SQUARED_RADIUS)
    return dy[kept], dx[kept]


@jit
def iterate_filter(
    state: Array, own: Array, taps: Array, dy: Array, dx: Array, steps: int
) -> Array:
    """Filter the padded `state` with each pixel's own symmetric taps, amplify, clip and repeat.

    Returns the last response before it is clipped.
    """
    height, width = own.shape
    pad = (state.shape[0] - height) // 2
    response = np.empty((height, width), np.float32)
    for _ in range(steps):
        for i in range(height):
            out, centre, weight = response[i], state[i + pad, pad:], own[i]
            for j in range(width):
                out[j] = weight[j] * centre[j]
            for t in range(dy.size):
                ahead = state[i + pad + dy[t], pad + dx[t] :]
                behind = state[i + pad - dy[t], pad - dx[t] :]
                weight = taps[t, i]
                for j in range(width):
                    out[j] += weight[j] * (ahead[j] + behind[j])
        for i in range(height):
            out, centre = response[i], state[i + pad, pad:]
            for j in range(width):
                amplified = np.float32(_AMPLIFICATION) * out[j]
                centre[j] = min(max(amplified, np.float32(-1)), np.float32(1))
    return response
