"""The scenes that the finder learns from: generated prints among generated clutter.

Drawing a print or a sheet of clutter is slow, so all scenes pick from the same `ScenePieces`. A
scene turns, stretches and tones a few of them, and then passes through a camera.
"""

import io
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage

from lsp.core.arrays import Array
from lsp.fingerprint.synthetic.clutter import MARKS, SIDE, SURFACES, log_uniform, page
from lsp.fingerprint.synthetic.patterns import PATTERNS
from lsp.fingerprint.synthetic.synthesis import generate_print
from lsp.imaging.filters import blur, resize, smooth_noise
from lsp.imaging.foreground import foreground_mask

PERIOD = 10.0
"""The pixels from ridge to ridge, before the camera zooms."""
_MARGIN = 16  # Of blank paper around a print, in pixels.


class InkedPrint(NamedTuple):
    """The `ink` of a print from 0 to 1, with ridges `PERIOD` pixels apart, and its `mask`."""

    ink: Array
    mask: Array


def _draw_inked_print(rng: Generator) -> InkedPrint:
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
    return InkedPrint(ink, inked & np.pad(blur(made.mask, sigma=6) > 0.02, _MARGIN))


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


def _draw_stripes(shape: tuple[int, int], rng: Generator) -> InkedPrint:
    """A test pattern: clean and even waves, straight or in rings."""
    rows, columns = np.indices(shape, np.float32, sparse=True)
    centre = log_uniform(30, 3e5, rng) * np.exp(1j * rng.uniform(0, 2 * np.pi))
    distance = np.abs(columns + 1j * rows.astype(float) - complex(*shape) / 2 - centre)
    wave = np.cos(2 * np.pi * distance / PERIOD).astype(np.float32)
    sharpness = log_uniform(0.1, 5, rng)
    ink = 0.5 + 0.5 * np.tanh(sharpness * wave) / float(np.tanh(sharpness))
    mask = np.broadcast_to(columns < shape[1] * rng.uniform(0.5, 1.6), shape)
    return InkedPrint(ink * mask, mask)


_PRINT_STREAM, _MARK_STREAM, _SURFACE_STREAM, _SCENE_STREAM, _PAGE_STREAM = range(5)

Piece = TypeVar("Piece")


class PiecePool(Generic[Piece]):
    """`count` pieces of one kind. Each is drawn when it is first picked, from its own seed."""

    def __init__(self, draw: Callable[[int, Generator], Piece], stream: int, count: int) -> None:
        self._draw, self._stream, self._count = draw, stream, count
        self._drawn: dict[int, Piece] = {}

    def pick(self, rng: Generator) -> Piece:
        """Any one of them. It must not be changed."""
        number = int(rng.integers(self._count))
        if number not in self._drawn:  # Two threads that race here draw the same piece.
            self._drawn[number] = self._draw(number, np.random.default_rng([self._stream, number]))
        return self._drawn[number]


class ScenePieces:
    """`count` each of prints, sheets of marks, pages of text and surfaces."""

    def __init__(self, count: int) -> None:
        self.prints = PiecePool(lambda _, rng: _draw_inked_print(rng), _PRINT_STREAM, count)
        self.marks = PiecePool(_mark, _MARK_STREAM, count)
        self.pages = PiecePool(lambda _, rng: page(rng), _PAGE_STREAM, count)
        self.surfaces = PiecePool(_surface, _SURFACE_STREAM, count)


def _mark(number: int, rng: Generator) -> Array:
    return MARKS[number % len(MARKS)](rng)


def _surface(number: int, rng: Generator) -> Array:
    drawn = SURFACES[number % len(SURFACES)](rng)
    return ((drawn - drawn.mean()) / drawn.std()).astype(np.float32)


_SHAPE = (480, 480)
_KINDS = {
    "latent": 0.36,  # A print pressed on clutter.
    "plain": 0.18,  # A print on a sensor.
    "finger": 0.14,  # A finger in front of clutter.
    "stripes": 0.03,
    "empty": 0.17,  # Clutter alone.
    "page": 0.12,  # Closely set text alone.
}


class TrainingScene(NamedTuple):
    """A picture, the mask and the period of its subject, and whether that is mere stripes."""

    pixels: Array
    mask: Array
    period: float
    striped: bool


def draw_scene(pieces: ScenePieces, number: int) -> TrainingScene:
    """The scene of this `number`."""
    rng = np.random.default_rng([_SCENE_STREAM, number])
    kind = rng.choice(list(_KINDS), p=list(_KINDS.values()))
    if kind in ("empty", "page"):
        ink, mask = np.zeros(_SHAPE, np.float32), np.zeros(_SHAPE, bool)
    elif kind == "stripes":
        ink, mask = _draw_stripes(_SHAPE, rng)
    else:
        ink, mask = _place(pieces.prints.pick(rng), rng)

    plain = kind in ("plain", "stripes")
    if plain:
        pixels = _press(ink, _sensor(rng), log_uniform(0.2, 1.3, rng), rng)
    elif kind == "page":
        pixels = _press(_lay_out(pieces.pages, rng), _sensor(rng), rng.uniform(0.5, 1.3), rng)
    elif kind == "finger":
        pixels = _hold_up(ink, mask, _clutter(pieces, rng), rng)
    else:
        pixels = _press(ink, _clutter(pieces, rng), log_uniform(0.15, 0.9, rng), rng)
    if mask.any() and rng.random() < (0.6 if plain else 0.1):
        pixels, mask = _crop_closely(pixels, mask, rng)

    zoom = rng.choice([log_uniform(0.28, 0.8, rng), 1, rng.uniform(1, 2)], p=[0.28, 0.66, 0.06])
    most_noise = 0.2 if plain else 0.012 if kind == "finger" else 0.05
    pixels = _photograph(pixels, zoom, most_noise=most_noise, rng=rng)
    return TrainingScene(pixels, resize(mask, pixels.shape) > 0.5, PERIOD * zoom, kind == "stripes")


def _view(source: Array, matrix: Array, centre: Array, tilt: Array | None = None) -> Array:
    """`source` around its point `centre`, through a linear map and a `tilt` in perspective."""
    middle = np.array(_SHAPE) / 2
    to_source = np.eye(3)
    to_source[:2, :2] = matrix
    to_source[2, :2] = 0 if tilt is None else tilt
    to_source[:, 2] -= to_source[:, :2] @ middle
    to_source[:2] += np.outer(centre, to_source[2])
    numbers = (to_source / to_source[2, 2]).ravel()[:8].tolist()
    image = Image.fromarray(source)
    return np.array(
        image.transform(_SHAPE, Image.Transform.PERSPECTIVE, numbers, Image.Resampling.BILINEAR)
    )


def _turn(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _place(inked: InkedPrint, rng: Generator) -> InkedPrint:
    """Put a print anywhere in the scene, turned and a little distorted. Some are partial."""
    stretch = np.exp(rng.normal(0, 0.08))
    matrix = np.diag([stretch, 1 / stretch]) @ _turn(rng.uniform(0, 2 * np.pi))
    centre = np.array(inked.ink.shape[::-1]) / 2 + rng.normal(0, 50, 2)
    tilt = rng.normal(0, 3e-4, 2)
    ink = _view(inked.ink, matrix, centre, tilt)
    mask = _view(inked.mask.astype(np.float32), matrix, centre, tilt) > 0.5
    if rng.random() < 0.3:
        rows, columns = np.indices(_SHAPE, np.float32, sparse=True)
        down, across = _turn(rng.uniform(0, 2 * np.pi))[0].tolist()
        depth = down * (rows - _SHAPE[0] / 2) + across * (columns - _SHAPE[1] / 2)
        depth += rng.uniform(-40, 80) + rng.choice([0, 30]) * smooth_noise(_SHAPE, 35, rng)
        ink *= np.clip(depth / log_uniform(1, 30, rng), 0, 1)
        mask &= depth > 0
    return InkedPrint(ink, mask)


def _any_view(pool: PiecePool[Array], rng: Generator) -> Array:
    """A piece from the `pool` at any size, as often upright as turned."""
    upright = rng.random() < 0.4
    angle = np.pi / 2 * rng.integers(4) if upright else rng.uniform(0, 2 * np.pi)
    matrix = _turn(angle) * log_uniform(0.5, 1.3 if upright else 0.94, rng)
    tilt = rng.normal(0, 2e-4, 2) * (rng.random() < 0.3)
    return _view(pool.pick(rng), matrix, np.full(2, SIDE / 2), tilt)


def _lay_out(pages: PiecePool[Array], rng: Generator) -> Array:
    """One of the `pages`, perhaps curled like an open book, and perhaps with margins."""
    ink = _any_view(pages, rng)
    if rng.random() < 0.3:
        rows, columns = np.indices(_SHAPE, np.float32)
        curl = rng.uniform(5, 30) * np.sin(columns / rng.uniform(80, 200) + rng.uniform(0, 7))
        ink = ndimage.map_coordinates(ink, [rows + curl, columns], order=1)
    if rng.random() < 0.5:
        block = np.ones(rng.integers(120, 480, 2), np.float32)
        middle = np.array(block.shape[::-1]) / 2
        ink *= _view(block, _turn(rng.choice([0, rng.uniform(0, np.pi)])), middle)
    return ink


def _sensor(rng: Generator) -> Array:
    """A plain background, white or grey and unevenly lit."""
    if rng.random() < 0.5:
        return np.full(_SHAPE, rng.uniform(0.9, 1), np.float32)
    grey = rng.uniform(0.4, 0.9) * (1 + rng.uniform(0, 0.12) * smooth_noise(_SHAPE, 90, rng))
    if rng.random() < 0.3:  # The sensor's window does not fill the picture.
        rows, columns = np.indices(_SHAPE, sparse=True)
        half_width = rng.uniform(90, 200) + rng.normal(0, 0.1) * (rows - _SHAPE[0] / 2)
        grey[np.abs(columns - _SHAPE[1] / 2) > half_width] = 1
    return grey


def _clutter(pieces: ScenePieces, rng: Generator) -> Array:
    """Paper with marks on it, or one or two surfaces, or both."""
    pixels = _sensor(rng)
    textured = rng.random() < 0.6
    if textured:
        surface = _any_view(pieces.surfaces, rng)
        if rng.random() < 0.3:
            elsewhere = smooth_noise(_SHAPE, 80, rng) > 0
            other = rng.uniform(0, 1.5) * _any_view(pieces.surfaces, rng) + rng.normal()
            surface = np.where(elsewhere, other, surface)
        pixels = rng.uniform(0.35, 0.8) + log_uniform(0.025, 0.2, rng) * surface
    for _ in range(rng.choice(3, p=[0.75, 0.2, 0.05] if textured else [0, 0.75, 0.25])):
        pixels *= 1 - rng.uniform(0.4, 1) * _any_view(pieces.marks, rng)
    return np.clip(pixels, 0, 1)


def _press(ink: Array, background: Array, strength: float, rng: Generator) -> Array:
    """Leave a print on a background: in dark ink, or in light powder on a dark one."""
    pixels = background * (1 - min(strength, 1) * ink)
    return 1 - pixels if rng.random() < 0.2 else pixels


def _hold_up(ink: Array, mask: Array, background: Array, rng: Generator) -> Array:
    """A finger in front of a background. Its ridges are faint, and end short of its outline."""
    nearness = resize(blur(resize(mask, (60, 60)), rng.uniform(1, 4)), _SHAPE)
    cover = np.clip((nearness - log_uniform(0.02, 0.4, rng)) * 40, 0, 1)
    skin = rng.uniform(0.3, 0.75) + rng.uniform(0, 0.15) * (nearness - 1)
    skin += rng.uniform(0, 0.05) * smooth_noise(_SHAPE, rng.uniform(25, 80), rng)
    contrast = log_uniform(0.012, 0.15, rng)
    focus = np.exp(rng.uniform(0, 0.5) * smooth_noise(_SHAPE, 60, rng))
    relief = ink - rng.uniform(0, 1) * blur(ink, sigma=6)
    skin += float(rng.choice([-1, 1])) * contrast * focus * relief
    skin += (
        min(contrast, 0.05) * rng.uniform(0, 0.35) * smooth_noise(_SHAPE, rng.uniform(1, 5), rng)
    )
    behind = blur(background, log_uniform(0.4, 4, rng))
    return behind + cover * (skin - behind)


def _crop_closely(pixels: Array, mask: Array, rng: Generator) -> tuple[Array, Array]:
    """Cut out a piece that is mostly print. Half of these get a dark frame."""
    margin = rng.uniform(-0.42, 0.15)

    def span(occupied: Array) -> slice:
        first, last = np.flatnonzero(occupied)[[0, -1]]
        half = max((last - first) * (0.5 + margin + rng.normal(0, 0.04)), 28)
        return slice(max(int((first + last) / 2 - half), 0), int((first + last) / 2 + half))

    piece = span(mask.sum(axis=1)), span(mask.sum(axis=0))
    if rng.random() < 0.5:
        return pixels[piece], mask[piece]
    frame = rng.integers(3, 15, (2, 2))
    tones = rng.uniform(0, 0.6, (2, 2))
    return np.pad(pixels[piece], frame, constant_values=tones), np.pad(mask[piece], frame)


def _photograph(pixels: Array, zoom: float, *, most_noise: float, rng: Generator) -> Array:
    """Resample by `zoom`, add a sensor's noise and round to 8 bits. Sharpen or compress some."""
    if zoom != 1:
        shape = tuple(round(zoom * side) for side in pixels.shape)
        pixels = resize(pixels, shape, sharp=rng.random() < 0.6)
    if rng.random() < 0.7:
        noise = log_uniform(0.001, most_noise, rng)
        pixels = pixels + noise * rng.standard_normal(pixels.shape, np.float32)
    if rng.random() < 0.25:
        pixels = pixels + rng.uniform(0.5, 2) * (pixels - blur(pixels, rng.uniform(0.8, 2.5)))
    image = Image.fromarray(np.rint(np.clip(pixels, 0, 1) * 255).astype(np.uint8))
    if rng.random() < 0.4:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=int(rng.integers(50, 95)))
        image = Image.open(file)
    return np.asarray(image) / np.float32(255)
