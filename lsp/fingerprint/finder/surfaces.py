"""What a print may lie on or in front of: grain, cloth, stones, walls and scenery.

Each function returns a square of side `SIDE`, at any brightness and contrast.
"""

import numpy as np
from numpy.random import Generator

from lsp.core.arrays import Array
from lsp.fingerprint.finder.canvas import SIDE, blank_sheet, log_uniform
from lsp.imaging.filters import blur, resize, smooth_noise

_SHAPE = (SIDE, SIDE)


def clouds(rng: Generator, shape: tuple[int, int] = _SHAPE) -> Array:
    """Noise over several octaves."""
    slope, finest = rng.uniform(-0.3, 0.9), log_uniform(0.6, 3, rng)
    octaves = [2 ** (slope * k) * smooth_noise(shape, finest * 2**k, rng) for k in range(5)]
    total = np.sum(octaves, axis=0, dtype=np.float32)
    return total / total.std()


def speckle(rng: Generator) -> Array:
    """Noise of one size, as in plaster, leather or dust."""
    size = log_uniform(0.8, 5, rng)
    noise = smooth_noise(_SHAPE, size, rng)
    noise -= rng.uniform(0, 1) * blur(noise, 1.5 * size)
    return np.tanh(noise / noise.std() * rng.uniform(0.2, 2) + rng.uniform(-2, 2))


def grain(rng: Generator) -> Array:
    """Noise drawn out along a direction that wanders, as in wood, hair or brushed metal."""
    squeezed = clouds(rng, (SIDE, int(SIDE / log_uniform(3, 40, rng))))
    most_bend = 35
    if rng.random() < 0.4:  # Lines of about one spacing, which only their straightness gives away.
        size = log_uniform(1.2, 3, rng)
        squeezed = blur(squeezed, size) - blur(squeezed, 1.5 * size)
        most_bend = 5
    stretched = resize(squeezed, _SHAPE, sharp=True)
    rows, columns = np.indices(_SHAPE, np.float32, sparse=True)
    bent = rows + rng.uniform(0, most_bend) * smooth_noise(_SHAPE, rng.uniform(50, 150), rng)
    above, share = np.divmod(bent, 1)
    at = above.astype(int) % (SIDE - 1), columns.astype(int)
    return stretched[at] * (1 - share) + stretched[1:][at] * share


def fur(rng: Generator) -> Array:
    """Short hairs that follow a flow, as ridges do, but at no fixed distance from one another."""
    canvas, pen = blank_sheet(tone=128)
    flow = rng.uniform(0.3, 1.2) * smooth_noise(_SHAPE, rng.uniform(50, 130), rng)
    width = int(rng.integers(2, 6))
    length = width * log_uniform(5, 20, rng)
    count = int(1.2 * SIDE**2 / (width * length))
    x, y = rng.integers(0, SIDE, (2, count))
    half = length / 2 * np.exp(1j * (flow[y, x] + rng.normal(0, 0.15, count)))
    ends = np.column_stack([x - half.real, y - half.imag, x + half.real, y + half.imag])
    for hair, tone in zip(ends.tolist(), rng.integers(0, 255, count).tolist(), strict=True):
        pen.line(hair, tone, width)
    return blur(np.asarray(canvas), sigma=0.35 * width) + rng.uniform(0, 30) * clouds(rng)


def weave(rng: Generator) -> Array:
    """Cloth, mesh or the dots of a halftone."""
    rows, columns = np.indices(_SHAPE, np.float32, sparse=True)
    frequency = 2 * np.pi / log_uniform(5, 20, rng)
    slack = rng.uniform(0, 1.5) * smooth_noise(_SHAPE, 40, rng)
    warp = np.cos(frequency * rows + slack)
    weft = np.cos(frequency * rng.uniform(0.7, 1.4) * columns + slack.T)
    threads = warp * weft if rng.random() < 0.4 else warp + rng.uniform(0.6, 1) * weft
    return np.tanh(threads + rng.uniform(0, 0.7) * clouds(rng))


def _heap(sizes: Array, elongation: float, rng: Generator) -> Array:
    """Polygons of these `sizes` dropped on one another."""
    canvas, pen = blank_sheet(tone=100)
    count, corners = len(sizes), int(rng.choice([4, 6, 9, 24]))
    around = np.exp(2j * np.pi * np.arange(corners) / corners)
    outlines = around * (1 + rng.normal(0, 1 / corners, (count, corners)))
    outlines = outlines.real * np.sqrt(elongation) + 1j * outlines.imag / np.sqrt(elongation)
    headings = np.exp(1j * rng.normal(0, log_uniform(0.3, 6, rng), count))
    places = rng.uniform(0, SIDE, count) + 1j * rng.uniform(0, SIDE, count)
    points = outlines * (sizes * headings)[:, None] + places[:, None]
    shadow = 20 if rng.random() < 0.5 else None
    for polygon, tone in zip(points.view(float), rng.integers(60, 255, count), strict=True):
        pen.polygon(polygon.tolist(), fill=int(tone), outline=shadow)
    drawn = blur(np.asarray(canvas), log_uniform(0.6, 2.5, rng))
    return drawn + log_uniform(1, 25, rng) * clouds(rng)


def stones(rng: Generator) -> Array:
    """Pieces of about one size."""
    size = log_uniform(6, 30, rng)
    count = int(0.7 * (SIDE / size) ** 2)
    return _heap(size * rng.lognormal(0, 0.35, count), rng.uniform(1, 2.5), rng)


def straw(rng: Generator) -> Array:
    """Long thin pieces, such as grass and twigs."""
    size = log_uniform(6, 20, rng)
    count = int(rng.uniform(0.1, 0.6) * (SIDE / size) ** 2)
    return _heap(size * rng.lognormal(0, 0.35, count), rng.uniform(6, 40), rng)


def scenery(rng: Generator) -> Array:
    """Pieces of all sizes, which has the edges and the spectrum of a photograph."""
    sizes = np.minimum(8 * (1 + rng.pareto(1.2, int(log_uniform(40, 1500, rng)))), 250)
    return _heap(np.sort(sizes)[::-1], log_uniform(1, 10, rng), rng)


def wall(rng: Generator) -> Array:
    """Bricks or tiles."""
    canvas, pen = blank_sheet(tone=int(rng.choice([30, 230])))
    height = log_uniform(9, 80, rng)
    length, joint = height * rng.uniform(1, 4), 1 + height * rng.uniform(0.05, 0.2)
    for course, top in enumerate(np.arange(0, SIDE, height)):
        for left in np.arange(-length * (course % 2) / 2, SIDE, length):
            brick = [left, top, left + length - joint, top + height - joint]
            pen.rectangle(brick, int(rng.uniform(105, 150)))
    return blur(np.asarray(canvas), rng.uniform(0.6, 1.8)) + rng.uniform(2, 18) * clouds(rng)


SURFACES = (clouds, speckle, fur, weave, straw, wall, *[grain, stones, scenery] * 2, grain)
"""Each is listed as often as it should be drawn."""
