"""The subjects of the finder's scenes: generated prints in many styles, and even stripes."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lsp.core.arrays import Array
from lsp.fingerprint.finder.canvas import log_uniform
from lsp.fingerprint.generator.patterns import PATTERNS
from lsp.fingerprint.generator.synthesis import generate_print
from lsp.imaging.filters import blur, smooth_noise
from lsp.imaging.foreground import foreground_mask

PERIOD = 10.0
_MARGIN = 16


class Impression(NamedTuple):
    """The `ink` of a print from 0 to 1, with ridges `PERIOD` pixels apart, and its `mask`."""

    ink: Array
    mask: Array


def draw_impression(rng: Generator) -> Impression:
    """A print of any class, size and style. Its mask is where it has gradients or solid ink."""
    height = int(rng.uniform(260, 460))
    made = generate_print(
        pattern=PATTERNS[rng.integers(len(PATTERNS))],
        shape=(height, int(height * rng.uniform(0.65, 0.9))),
        damage=rng.uniform(0, 0.65),
        seed=int(rng.integers(2**31)),
        period=PERIOD,
    )
    darkest, paper = np.percentile(made.image, 1), np.median(made.image[~made.mask])
    ink = np.clip((paper - made.image) / (paper - darkest), 0, 1).astype(np.float32)
    ink = np.pad(ink * np.minimum(4 * blur(made.mask, sigma=3), 1), _MARGIN)
    style = (_as_it_is, _as_it_is, _dry, _dry, _wet, _flooded, _thin, _soft)[rng.integers(8)]
    ink = style(ink, rng)
    inked = foreground_mask(ink) | (blur(ink, sigma=4) > 0.5)
    return Impression(ink, inked & np.pad(blur(made.mask, sigma=6) > 0.02, _MARGIN))


def _as_it_is(ink: Array, rng: Generator) -> Array:
    return ink


def _dry(ink: Array, rng: Generator) -> Array:
    """Ridges that break up into dots and dashes."""
    contact = smooth_noise(ink.shape, rng.uniform(1.5, 3.5), rng) + rng.uniform(-0.2, 0.9)
    contact += rng.uniform(0, 0.6) * smooth_noise(ink.shape, 35, rng)
    return np.clip(3 * (blur(ink, sigma=1.3) * np.clip(0.65 + 0.45 * contact, 0, 1.1) - 0.3), 0, 1)


def _wet(ink: Array, rng: Generator) -> Array:
    """Ridges that run together, leaving thin and broken valleys."""
    flood = rng.uniform(1.5, 3) * np.exp(0.3 * smooth_noise(ink.shape, 40, rng))
    flood *= np.exp(0.2 * smooth_noise(ink.shape, 3, rng))
    return np.tanh((blur(ink, rng.uniform(1.3, 2.2)) * flood) ** 2)


def _flooded(ink: Array, rng: Generator) -> Array:
    """Solid ink with slits where the valleys are deepest, and without any in places."""
    solid = np.clip(12 * (blur(ink, sigma=5) - 0.12), 0, 1)
    depth = -_waves(ink) + rng.uniform(0.15, 0.4) * smooth_noise(ink.shape, 3, rng)
    depth += rng.uniform(0.1, 0.3) * smooth_noise(ink.shape, 30, rng)
    return solid * (1 - np.clip(3 * (depth - rng.uniform(0.5, 0.95)), 0, 1))


def _waves(ink: Array) -> Array:
    """The ridges as a smooth wave whose RMS is about 1."""
    wave = blur(ink, sigma=1.5) - blur(ink, sigma=5)
    return wave / (np.sqrt(blur(wave * wave, sigma=6)) + 0.02)


def _thin(ink: Array, rng: Generator) -> Array:
    """Only the crests, or only the valleys' floors, as light picks them out on a finger."""
    lines = np.clip(float(rng.choice([-1, 1])) * _waves(ink) - rng.uniform(0.3, 0.8), 0, 1)
    glints = 0.8 + rng.uniform(0.1, 0.4) * smooth_noise(ink.shape, 2.5, rng)
    return np.clip(1.5 * lines * glints, 0, 1)


def _soft(ink: Array, rng: Generator) -> Array:
    """Out of focus or smeared, and grainy like powder."""
    powder = 1 + rng.uniform(0, 0.5) * smooth_noise(ink.shape, rng.uniform(0.7, 1.5), rng)
    return np.clip(blur(ink, rng.uniform(1.2, 2.4)) * powder, 0, 1)


def draw_stripes(shape: tuple[int, int], rng: Generator) -> Impression:
    """A test pattern: clean and even waves, straight or in rings."""
    rows, columns = np.indices(shape, np.float32, sparse=True)
    centre = log_uniform(30, 3e5, rng) * np.exp(1j * rng.uniform(0, 2 * np.pi))
    distance = np.abs(columns + 1j * rows.astype(float) - complex(*shape) / 2 - centre)
    wave = np.cos(2 * np.pi * distance / PERIOD).astype(np.float32)
    sharpness = log_uniform(0.1, 5, rng)
    ink = 0.5 + 0.5 * np.tanh(sharpness * wave) / float(np.tanh(sharpness))
    mask = np.broadcast_to(columns < shape[1] * rng.uniform(0.5, 1.6), shape)
    return Impression(ink * mask, mask)
