"""What spoils a print: creases, blotches and noise. It applies to real and generated ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from lsp.core.arrays import Array
from lsp.errors import InputError, check_float
from lsp.fingerprint.generator.patterns import Span
from lsp.imaging.filters import blur, smooth_noise
from lsp.io.pixels import as_image


@dataclass(frozen=True)
class Creases:
    """Folds of the skin, which come alone or in parallel bundles. Lengths are in pixels."""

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
    """Spots where a smooth random field is above a level. Lengths are in pixels."""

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
