"""What people put on paper: text, handwriting, rules, rulers and ornaments.

Each function draws on a square of side `SIDE`, and returns the ink's cover from 0 to 1.
"""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from lsp.core.arrays import Array
from lsp.imaging.filters import blur, smooth_noise

SIDE = 640
_ALPHABETS = (
    string.ascii_lowercase + "aeinorstumnl" * 2,
    string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits,
    string.ascii_uppercase,
    string.digits + ".,-/",
)


def log_uniform(low: float, high: float, rng: Generator) -> float:
    """A number between `low` and `high` whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _sheet() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    sheet = Image.new("L", (SIDE, SIDE))
    return sheet, ImageDraw.Draw(sheet)


def _ink(sheet: Image.Image) -> Array:
    return blur(np.asarray(sheet), sigma=0.6) / 255


def text(rng: Generator) -> Array:
    """Lines of random words, from small print to headlines, some of them underlined."""
    size = log_uniform(7, 64, rng)
    font = ImageFont.load_default(size)
    letters = list(_ALPHABETS[rng.integers(len(_ALPHABETS))])
    words = ["".join(rng.choice(letters, rng.integers(2, 10))) for _ in range(int(1000 / size))]
    line = Image.new("L", (3 * SIDE, int(1.5 * size)))
    bold = int(size > 24 and rng.random() < 0.3)
    ImageDraw.Draw(line).text((0, 0), " ".join(words), 255, font, stroke_width=bold)
    sheet, pen = _sheet()
    pitch = size * (rng.uniform(1.0, 1.7) if rng.random() < 0.55 else rng.uniform(1.7, 5))
    underlined = rng.random() < 0.35
    for top in np.arange(0, SIDE, pitch):
        sheet.paste(255, (-int(rng.integers(2 * SIDE)), round(top)), mask=line)
        if underlined:
            pen.line([(0, top + 1.2 * size), (SIDE, top + 1.2 * size)], 255, width=2)
    return np.asarray(sheet) / np.float32(255)


def handwriting(rng: Generator) -> Array:
    """Strokes of a pen that loops as it moves along."""
    sheet, pen = _sheet()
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
    sheet, pen = _sheet()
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
    sheet, pen = _sheet()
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
    sheet, pen = _sheet()
    x = np.arange(0, SIDE + 4, 4)
    pitch, wavelength = log_uniform(7, 40, rng), rng.uniform(30, 160)
    for phase in rng.uniform(0, 2 * np.pi, rng.integers(1, 4)):
        wave = wavelength * rng.uniform(0.05, 0.25) * np.sin(2 * np.pi * x / wavelength + phase)
        for top in np.arange(-40, SIDE + 40, pitch):
            pen.line(list(zip(x.tolist(), (top + wave).tolist(), strict=True)), 255, width=1)
    return _ink(sheet)


def rims(rng: Generator) -> Array:
    """A few rings inside one another, as on a stamp, a plate or a wheel."""
    sheet, pen = _sheet()
    for x, y in rng.uniform(0, SIDE, (rng.integers(1, 5), 2)):
        radius, flatness = rng.uniform(30, 350), rng.uniform(0.5, 1)
        for _ in range(rng.integers(2, 7)):
            box = [x - radius, y - flatness * radius, x + radius, y + flatness * radius]
            pen.ellipse(box, outline=int(rng.uniform(80, 255)), width=int(rng.integers(2, 9)))
            radius += log_uniform(6, 40, rng)
    return _ink(sheet)


def struts(rng: Generator) -> Array:
    """Bundles of straight lines that cross, as in masts, railings and machines."""
    sheet, pen = _sheet()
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


MARKS = (*[text] * 4, handwriting, rules, rules, rulers, guilloche, rims, struts, struts)
"""Each is listed as often as it should be drawn."""
