"""Generated prints, whose orientation is known exactly because it steered their ridges."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from lsp.core.angles import to_polar
from lsp.core.arrays import Array
from lsp.errors import check_choice, check_float, check_int
from lsp.fingerprint.generator.damage import blotch_map, crease_map
from lsp.fingerprint.generator.patterns import PATTERNS, grow_ridges, ridge_flow
from lsp.imaging.filters import blur, enlarge, smooth_noise

_GRID_PERIOD = 4.5  # Ridges grow on a coarse grid, where their period is this many steps.


@dataclass(frozen=True)
class SyntheticPrint:
    """`image` float32 in `[0, 1]`, its exact `angle` in radians and its `mask`: each `(H, W)`."""

    image: Array
    angle: Array
    mask: Array


def generate_print(
    pattern: str = "whorl",
    shape: tuple[int, int] = (400, 320),
    damage: float = 0.2,
    seed: int = 0,
    period: float = 9.0,
    rotation: float = 0.0,
) -> SyntheticPrint:
    """Draw a print.

    Args:
        pattern: "arch", "tented-arch", "left-loop", "right-loop" or "whorl".
        shape: `(height, width)` in pixels.
        damage: from 0, a clean print, to 1. A seed gives the same finger at every level.
        period: pixels from ridge to ridge; 9 is usual at 500 dpi.
        rotation: of the finger, in radians counter-clockwise.
    """
    check_choice("The pattern", pattern, PATTERNS)
    check_float("The damage", damage, 0, 1)
    check_float("The rotation", rotation, -7, 7)
    check_int("The seed", seed, 0, 2**63 - 1)
    cell = check_float("The ridge period", period, 4.5, 60) / _GRID_PERIOD
    height, width = (check_int("Each side of a print", side, 32, 2048) for side in shape)
    finger, impression = np.random.default_rng([seed, PATTERNS.index(pattern)]).spawn(2)

    rows, columns = np.indices((int(height / cell) + 2, int(width / cell) + 2)) + 0.5
    z = (columns - width / cell / 2 - 1j * (rows - height / cell / 2)) * np.exp(-1j * rotation)
    flow = ridge_flow(pattern, z / _GRID_PERIOD, _GRID_PERIOD, finger) + np.float32(rotation)
    spacing = _GRID_PERIOD * np.exp(0.07 * smooth_noise(z.shape, 25, finger))
    coarse = Image.fromarray(grow_ridges(flow, spacing, finger))
    box = (0, 0, width / cell, height / cell)
    ridges = np.asarray(coarse.resize((width, height), Image.Resampling.LANCZOS, box))

    def fine(field: Array) -> Array:
        return enlarge(field.astype(np.float32), cell, height, width)

    angle, _ = to_polar(fine(np.cos(2 * flow)), fine(np.sin(2 * flow)))
    depth = fine(_outline(z, width / cell, height / cell, finger)) * np.float32(cell)
    return SyntheticPrint(_impress(ridges, depth, damage, impression), angle, depth > 0)


def _outline(z: Array, width: float, height: float, rng: np.random.Generator) -> Array:
    """Roughly the distance inside the fingertip's outline, in grid steps; negative outside."""
    a, b = width * rng.uniform(0.36, 0.46), height * rng.uniform(0.42, 0.49)
    power = np.where(z.imag > 0, rng.uniform(2, 2.3), rng.uniform(2.2, 3.2))
    radius = (np.abs(z.real / a) ** power + np.abs(z.imag / b) ** power) ** (1 / power)
    return (1 - radius) * min(a, b) + 2 * smooth_noise(z.shape, 12, rng)


def _impress(ridges: Array, depth: Array, damage: float, rng: np.random.Generator) -> Array:
    """Press the finger on a sensor: where the skin's height exceeds a level, it leaves ink."""
    shape, u = ridges.shape, rng.uniform

    def noise(scale: float) -> Array:
        return smooth_noise(shape, scale, rng)

    pressure = u(-0.1, 0.3) + damage * (u(-0.9, 0.9) + u(0.2, 0.6) * noise(u(15, 45)))
    pressure -= u(0.4, 1.2) * np.exp(-np.maximum(depth, 0) / u(6, 25))
    roughness = (0.14 + damage * u(0.1, 0.55)) * np.exp(0.35 * damage * noise(30))
    skin = (
        ridges + np.clip(pressure, -1.4, 1.3) + roughness * (noise(u(1.2, 2.6)) + 0.5 * noise(0.9))
    )
    skin -= u(0, 1.2) * np.maximum(noise(1.2) - 1.5, 0)  # Pores.
    ink = 0.5 + 0.5 * np.tanh(skin * u(1.5, 3.5))
    ink *= 1 - crease_map(shape, damage * (0.1 + 2.2 * u() ** 2), rng)
    ink *= 1 - blotch_map(shape, damage * u(), rng)
    ink += (1 - ink) * u(0.5, 1) * blotch_map(shape, damage * u() ** 2, rng)
    ink += (1 - ink) * np.clip(damage * u(0, 0.5) * (pressure + noise(25)), 0, 0.8)  # Smudges.
    ink *= np.clip(0.85 + (0.06 + 0.2 * damage) * noise(u(8, 40)) + 0.05 * noise(1.5), 0.15, 1)
    ink *= np.clip((depth + 2 * noise(3)) / 4 + 0.8, 0, 1)
    paper = 1 - damage * u(0, 0.35) * (1 + 0.15 * noise(50))
    image = blur(paper * (1 - u(1 - 0.5 * damage, 1) * ink), u(0.5, 0.7 + 0.6 * damage))
    image += damage * 0.09 * u() ** 3 * noise(u(0.4, 1.2))
    return np.rint(np.clip(image, 0, 1) * 255) / np.float32(255)
