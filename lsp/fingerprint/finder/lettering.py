"""Text in many typefaces, all made from the one font that comes with Pillow.

Text is the clutter most like ridges, and at two scales: its upright strokes and its lines.
"""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from lsp.core.arrays import Array
from lsp.fingerprint.finder.canvas import SIDE, blank_sheet, log_uniform

_SIZE = 40  # A line is set at this size in pixels, and then resized.
_HEIGHT, _BASELINE, _X_HEIGHT = 56, 40, 21
_N_LETTERS = 260
_PROSE = string.ascii_lowercase + "aeinorstumnlhid" * 3
_ALPHABETS = (
    _PROSE,
    _PROSE,
    _PROSE * 3 + string.ascii_uppercase + string.digits + ".,()-",
    string.ascii_uppercase,
    string.digits + ".,-/",
)


def _set_line(rng: Generator) -> Array:
    """A long line of random words, at the letters' own widths or at one width for all."""
    font = ImageFont.load_default(_SIZE)
    letters = rng.choice(list(_ALPHABETS[rng.integers(len(_ALPHABETS))]), _N_LETTERS)
    letters[rng.random(_N_LETTERS) < 0.15] = " "
    monospaced, tracking = rng.random() < 0.2, rng.uniform(0, 3)
    widths = [0.6 * _SIZE if monospaced else font.getlength(letter) for letter in letters]
    ends = np.cumsum(np.add(widths, tracking))
    line = Image.new("L", (int(ends[-1]), _HEIGHT))
    pen = ImageDraw.Draw(line)
    for letter, width, end in zip(letters, widths, ends, strict=True):
        pen.text((end - width / 2, _BASELINE), letter, fill=255, font=font, anchor="ms")
    return np.array(line)


def _restyle(line: Array, rng: Generator) -> Image.Image:
    """Make a line bold, give it serifs, or slant it."""
    if rng.random() < 0.35:
        for top in (_BASELINE - 2, _BASELINE - _X_HEIGHT):
            serifs = slice(top, top + 2)
            line[serifs] = ndimage.maximum_filter1d(line[serifs], size=7, axis=1)
    stems = int(rng.choice([1, 1, 2, 3, 4, 5]))
    styled = Image.fromarray(ndimage.maximum_filter(line, (rng.integers(1, stems + 1), stems)))
    slant = rng.choice([0, 0.22], p=[0.7, 0.3])
    shear = (1, slant, 0, 0, 1, 0)
    return styled.transform(styled.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)


def _write(size: float, spacing: float, *, underlined: bool, rng: Generator) -> Array:
    """A sheet of lines `spacing` times their `size` apart. Each is a piece of one long line."""
    line = _restyle(_set_line(rng), rng)
    zoom, widening = size / _SIZE, log_uniform(0.75, 1.3, rng)
    width = max(round(line.width * zoom * widening), SIDE + 1)
    line = line.resize((width, round(line.height * zoom)), Image.Resampling.LANCZOS)
    sheet, pen = blank_sheet()
    for top in np.arange(0, SIDE, size * spacing):
        sheet.paste(255, (-int(rng.integers(width - SIDE)), round(top)), mask=line)
        if underlined:
            pen.line([(0, top + 1.2 * size), (SIDE, top + 1.2 * size)], fill=255, width=2)
    return np.asarray(sheet) / np.float32(255)


def text(rng: Generator) -> Array:
    """Lines as on a form or a cheque, from small print to headlines. Some are underlined."""
    spacing = log_uniform(1.3, 5, rng)
    return _write(log_uniform(10, 64, rng), spacing, underlined=rng.random() < 0.4, rng=rng)


def page(rng: Generator) -> Array:
    """Closely set text, whose lines or whose strokes are about as far apart as ridges."""
    size = log_uniform(7, 12, rng) if rng.random() < 0.4 else log_uniform(14, 45, rng)
    return _write(size, spacing=rng.uniform(1.0, 1.6), underlined=False, rng=rng)
