"""What people put on paper: text, handwriting, rules, rulers and ornaments.

Each function draws on a square of side `SIDE`, and returns the ink's cover from 0 to 1.
"""

import numpy as np
from numpy.random import Generator
from PIL import Image

from lsp.core.arrays import Array
from lsp.fingerprint.finder.canvas import SIDE, blank_sheet, log_uniform
from lsp.fingerprint.finder.lettering import page, text
from lsp.imaging.filters import blur, smooth_noise


def _ink(sheet: Image.Image) -> Array:
    return blur(np.asarray(sheet), sigma=0.6) / 255


def handwriting(rng: Generator) -> Array:
    """Strokes of a pen that loops as it moves along."""
    sheet, pen = blank_sheet()
    width = int(rng.integers(2, 9))
    for _ in range(rng.integers(2, 14)):
        wiggle = smooth_noise((2, 300), 0.5, rng)
        across, down = (blur(row[None], sigma=4)[0] * rng.uniform(30, 150) for row in wiggle)
        x = rng.uniform(-100, SIDE) + np.arange(300) * rng.uniform(0.3, 2) + across
        y = rng.uniform(0, SIDE) + down
        pen.line(list(zip(x.tolist(), y.tolist(), strict=True)), 255, width)
    return _ink(sheet)


def rules(rng: Generator) -> Array:
    """Ruled or squared paper, or the boxes of a form."""
    sheet, pen = blank_sheet()
    pitch = log_uniform(7, 300, rng)
    width = max(1, round(min(pitch * rng.uniform(0.05, 0.25), rng.uniform(2, 9))))
    squared = rng.random() < 0.5
    for at in np.arange(rng.uniform(0, pitch), SIDE, pitch):
        pen.line([(0, at), (SIDE, at)], 255, width)
        if squared:
            pen.line([(at, 0), (at, SIDE)], 255, width)
    return _ink(sheet)


def rulers(rng: Generator) -> Array:
    """Rows of even ticks, and bar codes."""
    sheet, pen = blank_sheet()
    for top in rng.uniform(0, SIDE, rng.integers(1, 5)):
        pitch, length = log_uniform(6, 24, rng), rng.uniform(20, 90)
        bar_code = rng.random() < 0.3
        thickness = rng.uniform(0.15, 0.5)
        for number, x in enumerate(np.arange(0, SIDE, pitch)):
            width = pitch * (rng.uniform(0.1, 0.9) if bar_code else thickness)
            longer = 1.5 if bar_code or number % 5 == 0 else 1
            pen.rectangle([x, top, x + max(width - 1, 0), top + length * longer], 255)
        pen.line([(0, top), (SIDE, top)], 255, width=2)
    return _ink(sheet)


def guilloche(rng: Generator) -> Array:
    """The fine wavy lines of a cheque or a banknote."""
    sheet, pen = blank_sheet()
    x = np.arange(0, SIDE + 4, 4)
    pitch, wavelength = log_uniform(7, 40, rng), rng.uniform(30, 160)
    for phase in rng.uniform(0, 2 * np.pi, rng.integers(1, 4)):
        wave = wavelength * rng.uniform(0.05, 0.25) * np.sin(2 * np.pi * x / wavelength + phase)
        for top in np.arange(-40, SIDE + 40, pitch):
            pen.line(list(zip(x.tolist(), (top + wave).tolist(), strict=True)), 255, width=1)
    return _ink(sheet)


def rims(rng: Generator) -> Array:
    """A few rings inside one another, as on a stamp, a plate or a wheel."""
    sheet, pen = blank_sheet()
    for x, y in rng.uniform(0, SIDE, (rng.integers(1, 5), 2)):
        radius, flatness = rng.uniform(30, 350), rng.uniform(0.5, 1)
        for _ in range(rng.integers(2, 7)):
            box = [x - radius, y - flatness * radius, x + radius, y + flatness * radius]
            pen.ellipse(box, outline=int(rng.uniform(80, 255)), width=int(rng.integers(2, 9)))
            radius += log_uniform(6, 40, rng)
    return _ink(sheet)


def struts(rng: Generator) -> Array:
    """Bundles of straight lines that cross, as in masts, railings and machines."""
    sheet, pen = blank_sheet()
    most_lines = rng.choice([2, 4, 12])
    for _ in range(int(log_uniform(30, 500, rng) / most_lines)):
        start = complex(*rng.uniform(0, SIDE, 2))
        heading = np.exp(2j * np.pi * rng.random())
        length, gap = log_uniform(40, 500, rng), log_uniform(6, 16, rng)
        tone, width = int(rng.uniform(90, 255)), round(gap * rng.uniform(0.2, 0.55))
        for _ in range(rng.integers(1, most_lines + 1)):
            end = start + length * heading
            pen.line([(start.real, start.imag), (end.real, end.imag)], tone, width)
            start += 1j * gap * heading * rng.uniform(0.9, 1.1)
    return _ink(sheet)


MARKS = (*[text] * 3, page, handwriting, rules, rules, rulers, guilloche, rims, struts, struts)
"""Each is listed as often as it should be drawn."""
