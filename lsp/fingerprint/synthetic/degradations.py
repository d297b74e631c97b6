"""What spoils a print, from creases, blotches and noise to lost regions and writing over it.

`damage_print` adds creases, blotches and noise by amounts. The degradations from `LostRegions` on
make a whole print hard to read. Each of those is called with a print `(H, W)` with dark ridges, and
returns a spoiled one, which may leave `[0, 1]`.

Lengths are in pixels, and a `size` is the length over which a random field is smooth.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from lsp.core.arrays import Array
from lsp.errors import InputError, check_float
from lsp.fingerprint.synthetic.patterns import Span
from lsp.imaging.filters import blur, correlate, gaussian_taps, smooth_noise
from lsp.io.pixels import as_image


@dataclass(frozen=True)
class Creases:
    """Folds of the skin, which come alone or in parallel bundles."""

    area_per_bundle: float = 2400  # At the amount 1.
    share_alone: float = 0.6
    bundle_size: tuple[int, int] = (2, 7)
    spacing: Span = (7, 24)
    stagger: float = 15  # Standard deviations, of the shift along the bundle,
    turn: float = 0.12  # of the angle to it,
    curvature: float = 0.12  # and of the bend.
    length: Span = (30, 200)
    vertices: int = 7
    width_shape: float = 2  # The width is 1 more than a draw from a gamma distribution.
    width_scale: float = 1.2
    depth: Span = (150, 255)
    full_depth: float = 220  # From this depth on, a crease wipes the ridges out.
    softness: float = 0.9
    raggedness: float = 0.3
    raggedness_size: float = 2.5


@dataclass(frozen=True)
class Blotches:
    """Spots where a smooth random field is above a level."""

    size: Span = (4, 11)
    raggedness: float = 0.35
    raggedness_size: float = 2
    level: float = 2.6  # In standard deviations, at the amount 0.
    level_drop: float = 1.8  # At the amount 1.
    sharpness: float = 2


_CREASES = Creases()
_BLOTCHES = Blotches()
_INK_PERCENTILE = 1
_PAPER_PERCENTILE = 90
_FULL_NOISE = 0.5  # Its standard deviation at the amount 1, as a share of the print's contrast.
_NOISE_SIZE = 0.8


def damage_print(
    image: ArrayLike, noise: float = 0, blotches: float = 0, creases: float = 0, seed: int = 0
) -> Array:
    """Spoil a print, to see how a model copes.

    Each kind of damage has its own random draws, so changing one leaves the others in place.

    Args:
        image: `(H, W)` grey or `(H, W, 3)` colour pixels, with dark ridges on a light ground.
        noise: the amount of fine grain, from 0 to 1.
        blotches: the amount of dark and light spots, from 0 to 1.
        creases: the amount of light lines across the ridges, from 0 to 1.
        seed: fixes where the damage falls.

    Returns:
        `(H, W)` float32 in `[0, 1]`, a new array.

    Raises:
        InputError: if `image` is not an image, or an amount or the seed is out of its range.

    >>> import lsp
    >>> clean = lsp.generate_print("arch").image
    >>> creased = lsp.damage_print(clean, creases=0.5)
    >>> creased.shape, bool(creased.mean() > clean.mean())
    ((400, 320), True)
    """
    pixels = as_image(image).copy()
    for name, amount in (("noise", noise), ("blotches", blotches), ("creases", creases)):
        check_float(f"The amount of {name}", amount, 0, 1)
    try:
        crease_rng, dark_rng, light_rng, noise_rng = np.random.default_rng(seed).spawn(4)
    except (TypeError, ValueError):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.") from None
    ink, paper = np.percentile(pixels, [_INK_PERCENTILE, _PAPER_PERCENTILE]).astype(np.float32)
    if creases:
        pixels += crease_map(pixels.shape, creases, crease_rng) * (paper - pixels)
    if blotches:
        pixels += blotch_map(pixels.shape, blotches, dark_rng) * (ink - pixels)
        pixels += blotch_map(pixels.shape, blotches, light_rng) * (paper - pixels)
    if noise:
        deviation = np.float32(_FULL_NOISE * noise) * (paper - ink)
        pixels += deviation * smooth_noise(pixels.shape, _NOISE_SIZE, noise_rng)
    return np.clip(pixels, 0, 1)


def crease_map(shape: tuple[int, ...], amount: float, rng: np.random.Generator) -> Array:
    """`(H, W)` in `[0, 1]`: how much of the ridges the folds of the skin wipe out."""
    height, width = shape
    canvas = Image.new("L", (width, height))
    pen = ImageDraw.Draw(canvas)
    for _ in range(rng.poisson(amount * height * width / _CREASES.area_per_bundle)):
        centre = complex(rng.uniform(0, width), rng.uniform(0, height))
        _draw_bundle(pen, centre, rng)
    depth = blur(np.asarray(canvas), _CREASES.softness) / _CREASES.full_depth
    ragged = 1 + _CREASES.raggedness * smooth_noise(shape, _CREASES.raggedness_size, rng)
    return np.clip(depth * ragged, 0, 1)


def _draw_bundle(pen: ImageDraw.ImageDraw, centre: complex, rng: np.random.Generator) -> None:
    heading = rng.uniform(0, np.pi)
    alone = rng.random() < _CREASES.share_alone
    count = 1 if alone else rng.integers(*_CREASES.bundle_size, endpoint=True)
    along = np.linspace(-0.5, 0.5, _CREASES.vertices)
    for _ in range(count):
        direction = np.exp(1j * (heading + rng.normal(0, _CREASES.turn)))
        length = rng.uniform(*_CREASES.length)
        parabola = along + 1j * rng.normal(0, _CREASES.curvature) * along**2
        vertices = centre + direction * length * parabola
        width = 1 + int(rng.gamma(_CREASES.width_shape, _CREASES.width_scale))
        depth = int(rng.uniform(*_CREASES.depth))
        pen.line([(vertex.real, vertex.imag) for vertex in vertices], fill=depth, width=width)
        to_next = complex(rng.normal(0, _CREASES.stagger), rng.uniform(*_CREASES.spacing))
        centre += direction * to_next


def blotch_map(shape: tuple[int, ...], amount: float, rng: np.random.Generator) -> Array:
    """`(H, W)` in `[0, 1]`: irregular spots that cover up to about a sixth of the image."""
    field = smooth_noise(shape, rng.uniform(*_BLOTCHES.size), rng)
    field += _BLOTCHES.raggedness * smooth_noise(shape, _BLOTCHES.raggedness_size, rng)
    above_level = field - _BLOTCHES.level + _BLOTCHES.level_drop * amount
    return np.clip(_BLOTCHES.sharpness * above_level, 0, 1) * (amount > 0)


@dataclass(frozen=True)
class LostRegions:
    """Large regions where the ridges give way to ink, paper or mottle."""

    size: Span = (14, 32)
    level: Span = (0.5, 1.3)  # A random field is above this in the regions.
    sharpness: Span = (2, 6)
    tone: Span = (0.05, 1)
    mottle: Span = (0, 0.2)
    mottle_size: Span = (1, 4)

    def __call__(self, image: Array, rng: np.random.Generator) -> Array:
        field = smooth_noise(image.shape, rng.uniform(*self.size), rng) - rng.uniform(*self.level)
        lost = np.clip(0.5 + rng.uniform(*self.sharpness) * field, 0, 1)
        mottle = smooth_noise(image.shape, rng.uniform(*self.mottle_size), rng)
        filling = rng.uniform(*self.tone) + rng.uniform(*self.mottle) * mottle
        return image + lost * (filling - image)


@dataclass(frozen=True)
class Wrinkles:
    """Worn skin, where dense and nearly parallel wrinkles can be stronger than the ridges."""

    region_size: float = 45
    length: Span = (8, 25)
    width: Span = (1, 2.2)
    level: Span = (0, 0.8)  # A field of streaks is above this in the wrinkles.

    def __call__(self, image: Array, rng: np.random.Generator) -> Array:
        streaks = _streaks(image.shape, rng.uniform(*self.length), rng.uniform(*self.width), rng)
        wrinkles = np.clip(streaks - rng.uniform(*self.level), 0, 1)
        worn = np.clip(0.5 + smooth_noise(image.shape, self.region_size, rng), 0, 1)
        return image + worn * wrinkles * (image.max() - image)


@dataclass(frozen=True)
class Writing:
    """Lines of made-up letters at any angle, which may stand on rules."""

    print_contrast: Span = (0.35, 1)
    letter_height: Span = (9, 26)
    letter_width: Span = (0.55, 0.9)  # These four are in letter heights.
    letter_gap: float = 0.3
    stroke: Span = (0.12, 0.22)
    line_spacing: Span = (2.5, 5)
    share_of_spaces: float = 0.15
    share_ruled: float = 0.6
    softness: float = 0.7
    darkness: Span = (0.6, 1)

    def __call__(self, image: Array, rng: np.random.Generator) -> Array:
        side = int(math.hypot(*image.shape))
        page = Image.new("L", (side, side))
        self._write(ImageDraw.Draw(page), side, rng)
        ink = blur(_turned(np.asarray(page) / 255, image.shape, rng), self.softness)
        faded = 1 - rng.uniform(*self.print_contrast) * (1 - image)
        return faded * (1 - rng.uniform(*self.darkness) * ink)

    def _write(self, pen: ImageDraw.ImageDraw, side: int, rng: np.random.Generator) -> None:
        height = rng.uniform(*self.letter_height)
        stroke = round(height * rng.uniform(*self.stroke))
        gap = self.letter_gap * height
        ruled = rng.random() < self.share_ruled
        for base in np.arange(height, side, height * rng.uniform(*self.line_spacing)):
            if ruled:
                pen.line([(0, base + gap), (side, base + gap)], fill=255, width=stroke)
            left = 0.0
            while left < side:
                right = left + height * rng.uniform(*self.letter_width)
                if rng.random() > self.share_of_spaces:
                    _draw_letter(pen, (left, base - height, right, base), stroke, rng)
                left = right + gap


def _draw_letter(
    pen: ImageDraw.ImageDraw,
    box: tuple[float, float, float, float],
    stroke: int,
    rng: np.random.Generator,
) -> None:
    """Two strokes, out of stems, a diagonal, a bar and a bowl."""
    left, top, right, base = box
    middle = (top + base) / 2
    straight = (
        [(left, top), (left, base)],
        [(right, top), (right, base)],
        [(left, top), (right, base)],
        [(left, middle), (right, middle)],
    )
    for choice in rng.choice(len(straight) + 1, size=2, replace=False):
        if choice < len(straight):
            pen.line(straight[choice], fill=255, width=stroke)
        else:
            pen.ellipse(box, outline=255, width=stroke)


@dataclass(frozen=True)
class Surface:
    """A faint print on something rough: pebbles with sharp outlines, and a grain."""

    print_contrast: Span = (0.15, 0.55)
    pebble_size: Span = (3, 10)
    pebble_sharpness: Span = (2, 8)
    pebble_layers: int = 3
    pebble_contrast: Span = (0.04, 0.12)
    grain_length: Span = (1, 8)
    grain_width: Span = (0.7, 2)
    grain_contrast: Span = (0.01, 0.07)
    brightness: float = 0.7

    def __call__(self, image: Array, rng: np.random.Generator) -> Array:
        size = rng.uniform(*self.pebble_size)
        sharpness = rng.uniform(*self.pebble_sharpness)
        pebbles = sum(
            np.tanh(sharpness * smooth_noise(image.shape, size, rng))
            for _ in range(self.pebble_layers)
        )
        length, width = rng.uniform(*self.grain_length), rng.uniform(*self.grain_width)
        grain = rng.uniform(*self.grain_contrast) * _streaks(image.shape, length, width, rng)
        surface = self.brightness * (1 + rng.uniform(*self.pebble_contrast) * pebbles + grain)
        return surface * (1 - rng.uniform(*self.print_contrast) * (1 - image))


@dataclass(frozen=True)
class CapacitiveSensor:
    """A dark and blurred image, with noise in each pixel and a bias in each column."""

    blur: Span = (0.6, 1.4)
    brightness: Span = (0.2, 0.5)
    contrast: Span = (0.12, 0.3)
    noise: Span = (0.1, 0.5)  # These three are shares of the contrast.
    mottle: Span = (0, 0.2)
    column_bias: Span = (0, 0.08)
    noise_size: Span = (0.3, 0.8)
    mottle_size: Span = (1.2, 3)

    def __call__(self, image: Array, rng: np.random.Generator) -> Array:
        signal = blur(image - image.mean(), rng.uniform(*self.blur))
        for amount, size in ((self.noise, self.noise_size), (self.mottle, self.mottle_size)):
            signal += rng.uniform(*amount) * smooth_noise(image.shape, rng.uniform(*size), rng)
        signal += rng.uniform(*self.column_bias) * rng.standard_normal(image.shape[1], np.float32)
        return rng.uniform(*self.brightness) + rng.uniform(*self.contrast) * signal


def _streaks(
    shape: tuple[int, ...], length: float, width: float, rng: np.random.Generator
) -> Array:
    """A random field of about unit variance, drawn out along a random direction."""
    side = int(math.hypot(*shape))
    along, across = (taps / np.linalg.norm(taps) for taps in map(gaussian_taps, (length, width)))
    field = correlate(rng.standard_normal((side, side), np.float32), along, across)
    return _turned(field, shape, rng)


def _turned(square: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """The middle of a larger `square`, once that is turned by a random angle."""
    height, width = shape
    picture = Image.fromarray(square.astype(np.float32))
    turned = np.asarray(picture.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR))
    top, left = (len(square) - height) // 2, (len(square) - width) // 2
    return turned[top : top + height, left : left + width]
