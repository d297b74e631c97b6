"""Pressing a finger on a sensor: where the skin is above a level, it leaves ink."""

from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.fingerprint.synthetic.degradations import blotch_map, crease_map
from lsp.fingerprint.synthetic.patterns import Span
from lsp.imaging.filters import blur, smooth_noise


@dataclass(frozen=True)
class ImpressionStyle:
    """How a finger meets a sensor.

    Heights are in ridge amplitudes, ink runs from 0 to 1, and a `size` is the length in pixels
    over which a random field is smooth. A `damaged_` amount is multiplied by the print's damage.
    """

    # Pressure lifts the skin, which widens the ridges. It falls off towards the rim.
    pressure: Span = (-0.1, 0.3)
    damaged_pressure: Span = (-0.9, 0.9)
    damaged_unevenness: Span = (0.2, 0.6)
    unevenness_size: Span = (15, 45)
    rim_relief: Span = (0.4, 1.2)
    rim_width: Span = (6, 25)
    pressure_limits: Span = (-1.4, 1.3)

    # The skin is rough, more so in some places, and has pores.
    roughness: float = 0.14
    damaged_roughness: Span = (0.1, 0.55)
    damaged_patchiness: float = 0.35
    patchiness_size: float = 30
    roughness_size: Span = (1.2, 2.6)
    grain: float = 0.5
    grain_size: float = 0.9
    pore_depth: Span = (0, 1.2)
    pore_size: float = 1.2
    pore_level: float = 1.5
    ink_sharpness: Span = (1.5, 3.5)

    # Creases and dry spots take ink away. Wet spots and smudges add it.
    damaged_least_creases: float = 0.1
    damaged_extra_creases: float = 2.2
    wet_spot_ink: Span = (0.5, 1)
    damaged_smudges: Span = (0, 0.5)
    smudge_size: float = 25
    most_smudge_ink: float = 0.8

    # The ink's density varies, and it ends at a ragged outline.
    density: float = 0.85
    density_variation: float = 0.06
    damaged_density_variation: float = 0.2
    density_size: Span = (8, 40)
    speckle: float = 0.05
    speckle_size: float = 1.5
    least_density: float = 0.15
    outline_raggedness: float = 2
    outline_raggedness_size: float = 3
    outline_width: float = 4
    outline_ink: float = 0.8

    # The sensor greys the paper, loses contrast, blurs, and adds noise.
    damaged_greyness: Span = (0, 0.35)
    greyness_variation: float = 0.15
    greyness_size: float = 50
    damaged_contrast_loss: float = 0.5
    blur: Span = (0.5, 0.7)
    damaged_blur: float = 0.6
    damaged_noise: float = 0.09
    noise_size: Span = (0.4, 1.2)


class _Draws:
    """The random numbers and fields of one impression."""

    def __init__(self, shape: tuple[int, ...], rng: np.random.Generator) -> None:
        self.shape = shape
        self.rng = rng

    def within(self, span: Span) -> float:
        return self.rng.uniform(*span)

    def share(self, power: int = 1) -> float:
        """A number from 0 to 1, which a higher `power` makes more often small."""
        return self.rng.uniform() ** power

    def field(self, size: float) -> Array:
        return smooth_noise(self.shape, size, self.rng)


def impress(
    ridges: Array, depth: Array, damage: float, how: ImpressionStyle, rng: np.random.Generator
) -> Array:
    """`(H, W)` the image that `ridges` leave. `depth` is the distance inside the outline."""
    draw = _Draws(ridges.shape, rng)
    pressure = _pressure(depth, damage, how, draw)
    skin = ridges + np.clip(pressure, *how.pressure_limits) + _roughness(damage, how, draw)
    skin -= draw.within(how.pore_depth) * np.maximum(draw.field(how.pore_size) - how.pore_level, 0)
    ink = 0.5 + 0.5 * np.tanh(skin * draw.within(how.ink_sharpness))
    _spoil(ink, pressure, damage, how, draw)
    ink *= _density(damage, how, draw)
    ragged_depth = depth + how.outline_raggedness * draw.field(how.outline_raggedness_size)
    ink *= np.clip(ragged_depth / how.outline_width + how.outline_ink, 0, 1)
    return to_eight_bits(_scan(ink, damage, how, draw))


def to_eight_bits(image: Array) -> Array:
    """`image` clipped to `[0, 1]` and rounded to the 256 greys of a file."""
    return np.rint(np.clip(image, 0, 1) * 255) / np.float32(255)


def _pressure(depth: Array, damage: float, how: ImpressionStyle, draw: _Draws) -> Array:
    usual = draw.within(how.pressure)
    excess = draw.within(how.damaged_pressure)
    uneven = draw.within(how.damaged_unevenness) * draw.field(draw.within(how.unevenness_size))
    relief = draw.within(how.rim_relief)
    near_rim = np.exp(-np.maximum(depth, 0) / draw.within(how.rim_width))
    return usual + damage * (excess + uneven) - relief * near_rim


def _roughness(damage: float, how: ImpressionStyle, draw: _Draws) -> Array:
    amount = how.roughness + damage * draw.within(how.damaged_roughness)
    patchy = np.exp(how.damaged_patchiness * damage * draw.field(how.patchiness_size))
    bumps = draw.field(draw.within(how.roughness_size)) + how.grain * draw.field(how.grain_size)
    return amount * patchy * bumps


def _spoil(ink: Array, pressure: Array, damage: float, how: ImpressionStyle, draw: _Draws) -> None:
    """Change `ink` in place."""
    creases = how.damaged_least_creases + how.damaged_extra_creases * draw.share(power=2)
    ink *= 1 - crease_map(ink.shape, damage * creases, draw.rng)

    dry_spots = blotch_map(ink.shape, damage * draw.share(), draw.rng)
    ink *= 1 - dry_spots

    wet_ink = draw.within(how.wet_spot_ink)
    wet_spots = blotch_map(ink.shape, damage * draw.share(power=2), draw.rng)
    ink += (1 - ink) * wet_ink * wet_spots

    smudges = damage * draw.within(how.damaged_smudges) * (pressure + draw.field(how.smudge_size))
    ink += (1 - ink) * np.clip(smudges, 0, how.most_smudge_ink)


def _density(damage: float, how: ImpressionStyle, draw: _Draws) -> Array:
    variation = how.density_variation + how.damaged_density_variation * damage
    density = how.density + variation * draw.field(draw.within(how.density_size))
    density += how.speckle * draw.field(how.speckle_size)
    return np.clip(density, how.least_density, 1)


def _scan(ink: Array, damage: float, how: ImpressionStyle, draw: _Draws) -> Array:
    greyness = damage * draw.within(how.damaged_greyness)
    paper = 1 - greyness * (1 + how.greyness_variation * draw.field(how.greyness_size))
    contrast = draw.within((1 - how.damaged_contrast_loss * damage, 1))
    least_blur, most_blur = how.blur
    sigma = draw.within((least_blur, most_blur + how.damaged_blur * damage))
    image = blur(paper * (1 - contrast * ink), sigma)
    noise = damage * how.damaged_noise * draw.share(power=3)
    return image + noise * draw.field(draw.within(how.noise_size))
