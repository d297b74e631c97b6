"""What a print may lie among: marks on paper, and surfaces.

Each of the `MARKS` and `SURFACES` draws on a square of side `SIDE`.

- Marks are text, handwriting, rules, rulers and ornaments. They return the ink's cover from 0 to 1.
  Text is the clutter most like ridges, and at two scales: its upright strokes and its lines. Its
  many typefaces are all made from the one font that comes with Pillow.
- Surfaces are what a print may lie on or in front of: grain, cloth, stones, walls and scenery.
  They come at any brightness and contrast.
"""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from lsp.core.arrays import Array
from lsp.imaging.filters import blur, resize, smooth_noise

SIDE = 640
"""Clutter is drawn on a square of this many pixels a side."""
_SHAPE = (SIDE, SIDE)


def _blank_sheet(tone: int = 0) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """A square of one `tone` from 0 to 255, and a pen that draws on it."""
    sheet = Image.new("L", (SIDE, SIDE), tone)
    return sheet, ImageDraw.Draw(sheet)


def log_uniform(low: float, high: float, rng: Generator) -> float:
    """A number between `low` and `high` whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


_FONT_SIZE = 40  # A line is set at this size in pixels, and then resized.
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
    font = ImageFont.load_default(_FONT_SIZE)
    letters = rng.choice(list(_ALPHABETS[rng.integers(len(_ALPHABETS))]), _N_LETTERS)
    letters[rng.random(_N_LETTERS) < 0.15] = " "
    monospaced, tracking = rng.random() < 0.2, rng.uniform(0, 3)
    widths = [0.6 * _FONT_SIZE if monospaced else font.getlength(letter) for letter in letters]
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
    zoom, widening = size / _FONT_SIZE, log_uniform(0.75, 1.3, rng)
    width = max(round(line.width * zoom * widening), SIDE + 1)
    line = line.resize((width, round(line.height * zoom)), Image.Resampling.LANCZOS)
    sheet, pen = _blank_sheet()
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


def _ink(sheet: Image.Image) -> Array:
    return blur(np.asarray(sheet), sigma=0.6) / 255


def handwriting(rng: Generator) -> Array:
    """Strokes of a pen that loops as it moves along."""
    sheet, pen = _blank_sheet()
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
    sheet, pen = _blank_sheet()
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
    sheet, pen = _blank_sheet()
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
    sheet, pen = _blank_sheet()
    x = np.arange(0, SIDE + 4, 4)
    pitch, wavelength = log_uniform(7, 40, rng), rng.uniform(30, 160)
    for phase in rng.uniform(0, 2 * np.pi, rng.integers(1, 4)):
        wave = wavelength * rng.uniform(0.05, 0.25) * np.sin(2 * np.pi * x / wavelength + phase)
        for top in np.arange(-40, SIDE + 40, pitch):
            pen.line(list(zip(x.tolist(), (top + wave).tolist(), strict=True)), 255, width=1)
    return _ink(sheet)


def rims(rng: Generator) -> Array:
    """A few rings inside one another, as on a stamp, a plate or a wheel."""
    sheet, pen = _blank_sheet()
    for x, y in rng.uniform(0, SIDE, (rng.integers(1, 5), 2)):
        radius, flatness = rng.uniform(30, 350), rng.uniform(0.5, 1)
        for _ in range(rng.integers(2, 7)):
            box = [x - radius, y - flatness * radius, x + radius, y + flatness * radius]
            pen.ellipse(box, outline=int(rng.uniform(80, 255)), width=int(rng.integers(2, 9)))
            radius += log_uniform(6, 40, rng)
    return _ink(sheet)


def struts(rng: Generator) -> Array:
    """Bundles of straight lines that cross, as in masts, railings and machines."""
    sheet, pen = _blank_sheet()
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
    canvas, pen = _blank_sheet(tone=128)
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
    canvas, pen = _blank_sheet(tone=100)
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
    canvas, pen = _blank_sheet(tone=int(rng.choice([30, 230])))
    height = log_uniform(9, 80, rng)
    length, joint = height * rng.uniform(1, 4), 1 + height * rng.uniform(0.05, 0.2)
    for course, top in enumerate(np.arange(0, SIDE, height)):
        for left in np.arange(-length * (course % 2) / 2, SIDE, length):
            brick = [left, top, left + length - joint, top + height - joint]
            pen.rectangle(brick, int(rng.uniform(105, 150)))
    return blur(np.asarray(canvas), rng.uniform(0.6, 1.8)) + rng.uniform(2, 18) * clouds(rng)


SURFACES = (clouds, speckle, fur, weave, straw, wall, *[grain, stones, scenery] * 2, grain)
"""Each is listed as often as it should be drawn."""
