"""What makes a whole print hard to read: lost regions, wrinkles, writing, a surface, a sensor.

Each function takes a print `(H, W)` with dark ridges and returns a spoiled one, which may leave
`[0, 1]`. Lengths are in pixels, and a `size` is the length over which a random field is smooth.
"""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from lsp.core.arrays import Array
from lsp.fingerprint.generator.patterns import Span
from lsp.imaging.filters import blur, correlate, gaussian_taps, smooth_noise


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
