"""What spoils a print: creases, blotches and noise. It applies to real and generated ones."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from lsp.core.arrays import Array
from lsp.errors import check_float
from lsp.imaging.filters import blur, smooth_noise
from lsp.io.pixels import as_image


def crease_map(shape: tuple[int, ...], amount: float, rng: np.random.Generator) -> Array:
    """`(H, W)` in `[0, 1]`: folds of the skin, some alone and some in parallel bundles."""
    canvas = Image.new("L", (shape[1], shape[0]))
    pen = ImageDraw.Draw(canvas)
    steps = np.linspace(-0.5, 0.5, 7)
    for _ in range(rng.poisson(amount * shape[0] * shape[1] / 2400)):
        centre = complex(rng.uniform(0, shape[1]), rng.uniform(0, shape[0]))
        heading = rng.uniform(0, np.pi)
        for _ in range(1 if rng.random() < 0.6 else rng.integers(2, 8)):
            direction = np.exp(1j * (heading + rng.normal(0, 0.12)))
            line = centre + direction * rng.uniform(30, 200) * (
                steps + 1j * rng.normal(0, 0.12) * steps**2
            )
            width = 1 + int(rng.gamma(2, 1.2))
            pen.line([(p.real, p.imag) for p in line], int(rng.uniform(150, 255)), width)
            centre += direction * complex(rng.normal(0, 15), rng.uniform(7, 24))
    ragged = 1 + 0.3 * smooth_noise(shape, 2.5, rng)
    return np.clip(blur(np.asarray(canvas), 0.9) / 220 * ragged, 0, 1)


def blotch_map(shape: tuple[int, ...], amount: float, rng: np.random.Generator) -> Array:
    """`(H, W)` in `[0, 1]`: irregular spots that cover up to about a sixth of the image."""
    field = smooth_noise(shape, rng.uniform(4, 11), rng) + 0.35 * smooth_noise(shape, 2, rng)
    return np.clip(2 * (field - 2.6 + 1.8 * amount), 0, 1) * (amount > 0)


def damage_print(
    image: ArrayLike, noise: float = 0, blotches: float = 0, creases: float = 0, seed: int = 0
) -> Array:
    """A spoiled copy of `image`. Each kind of damage runs from 0 to 1, and has its own draws."""
    pixels = as_image(image).copy()
    for name, amount in (("noise", noise), ("blotches", blotches), ("creases", creases)):
        check_float(f"The amount of {name}", amount, 0, 1)
    ink, paper = np.percentile(pixels, [1, 90]).astype(np.float32)
    rngs = np.random.default_rng(seed).spawn(4)
    if creases:
        pixels += crease_map(pixels.shape, creases, rngs[0]) * (paper - pixels)
    if blotches:
        for tone, rng in ((ink, rngs[1]), (paper, rngs[2])):
            pixels += blotch_map(pixels.shape, blotches, rng) * (tone - pixels)
    if noise:
        pixels += np.float32(0.5 * noise) * (paper - ink) * smooth_noise(pixels.shape, 0.8, rngs[3])
    return np.clip(pixels, 0, 1)
