"""The scenes that the finder learns from: generated prints among generated clutter.

Prints, marks and surfaces are slow to draw, so a `Stock` of them is drawn once. A scene turns,
stretches and tones a few of them, and then passes through a camera.
"""

import io
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.fingerprint.finder.impressions import PERIOD, Impression, draw_impression, draw_stripes
from lsp.fingerprint.finder.marks import MARKS, SIDE, log_uniform
from lsp.fingerprint.finder.surfaces import SURFACES
from lsp.imaging.filters import blur, resize, smooth_noise

_SHAPE = (480, 480)
_PRINT_STREAM, _MARK_STREAM, _SURFACE_STREAM, _SCENE_STREAM = range(4)


class Scene(NamedTuple):
    """A picture, the mask and the period of its subject, and whether that is mere stripes."""

    pixels: Array
    mask: Array
    period: float
    striped: bool


@dataclass(frozen=True)
class Stock:
    """The pieces of which scenes are made."""

    impressions: list[Impression]
    marks: list[Array]
    surfaces: list[Array]

    @classmethod
    def draw(cls, count: int, progress: Progress = silent) -> "Stock":
        """`count` pieces of each kind."""

        def impression(i: int) -> Impression:
            return draw_impression(np.random.default_rng([_PRINT_STREAM, i]))

        def mark(i: int) -> Array:
            return MARKS[i % len(MARKS)](np.random.default_rng([_MARK_STREAM, i]))

        def surface(i: int) -> Array:
            drawn = SURFACES[i % len(SURFACES)](np.random.default_rng([_SURFACE_STREAM, i]))
            return ((drawn - drawn.mean()) / drawn.std()).astype(np.float32)

        numbers = range(count)
        return cls(
            list(map_blocks(impression, numbers, portion(progress, 0, 0.5), "Drawing prints")),
            list(map_blocks(mark, numbers, portion(progress, 0.5, 0.7), "Drawing text")),
            list(map_blocks(surface, numbers, portion(progress, 0.7, 1), "Drawing surfaces")),
        )


def draw_scene(stock: Stock, number: int) -> Scene:
    """The scene of this `number`. A fifth have no print, and a few have stripes in its place."""
    rng = np.random.default_rng([_SCENE_STREAM, number])
    kind = rng.choice(
        ["empty", "stripes", "plain", "latent", "finger"], p=[0.2, 0.04, 0.2, 0.4, 0.16]
    )
    if kind == "empty":
        ink, mask = np.zeros(_SHAPE, np.float32), np.zeros(_SHAPE, bool)
    elif kind == "stripes":
        ink, mask = draw_stripes(_SHAPE, rng)
    else:
        ink, mask = _place(stock.impressions[rng.integers(len(stock.impressions))], rng)
    if kind in ("plain", "stripes"):
        pixels = _press(ink, _sensor(rng), log_uniform(0.2, 1.3, rng), rng)
    elif kind == "finger":
        pixels = _hold_up(ink, mask, _clutter(stock, rng), rng)
    else:
        pixels = _press(ink, _clutter(stock, rng), log_uniform(0.15, 0.9, rng), rng)
    if mask.any() and rng.random() < (0.6 if kind in ("plain", "stripes") else 0.1):
        pixels, mask = _crop_closely(pixels, mask, rng)
    zoom = rng.choice([log_uniform(0.28, 0.8, rng), 1, rng.uniform(1, 2)], p=[0.25, 0.69, 0.06])
    pixels = _photograph(pixels, zoom, quiet=kind == "finger", rng=rng)
    return Scene(pixels, resize(mask, pixels.shape) > 0.5, PERIOD * zoom, kind == "stripes")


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


def _place(impression: Impression, rng: Generator) -> Impression:
    """Put a print anywhere in the scene, turned and a little distorted. Some are partial."""
    stretch = np.exp(rng.normal(0, 0.08))
    matrix = np.diag([stretch, 1 / stretch]) @ _turn(rng.uniform(0, 2 * np.pi))
    centre = np.array(impression.ink.shape[::-1]) / 2 + rng.normal(0, 50, 2)
    tilt = rng.normal(0, 3e-4, 2)
    ink = _view(impression.ink, matrix, centre, tilt)
    mask = _view(impression.mask.astype(np.float32), matrix, centre, tilt) > 0.5
    if rng.random() < 0.3:
        rows, columns = np.indices(_SHAPE, np.float32, sparse=True)
        down, across = _turn(rng.uniform(0, 2 * np.pi))[0].tolist()
        depth = down * (rows - _SHAPE[0] / 2) + across * (columns - _SHAPE[1] / 2)
        depth += rng.uniform(-40, 80) + rng.choice([0, 30]) * smooth_noise(_SHAPE, 35, rng)
        ink *= np.clip(depth / log_uniform(1, 30, rng), 0, 1)
        mask &= depth > 0
    return Impression(ink, mask)


def _any_view(pieces: list[Array], rng: Generator) -> Array:
    """One of the `pieces` at any size, as often upright as turned."""
    upright = rng.random() < 0.4
    angle = np.pi / 2 * rng.integers(4) if upright else rng.uniform(0, 2 * np.pi)
    matrix = _turn(angle) * log_uniform(0.5, 1.3 if upright else 0.94, rng)
    tilt = rng.normal(0, 2e-4, 2) * (rng.random() < 0.3)
    return _view(pieces[rng.integers(len(pieces))], matrix, np.full(2, SIDE / 2), tilt)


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


def _clutter(stock: Stock, rng: Generator) -> Array:
    """Paper with marks on it, or one or two surfaces, or both."""
    pixels = _sensor(rng)
    textured = rng.random() < 0.6
    if textured:
        surface = _any_view(stock.surfaces, rng)
        if rng.random() < 0.3:
            elsewhere = smooth_noise(_SHAPE, 80, rng) > 0
            other = rng.uniform(0, 1.5) * _any_view(stock.surfaces, rng) + rng.normal()
            surface = np.where(elsewhere, other, surface)
        pixels = rng.uniform(0.35, 0.8) + log_uniform(0.025, 0.2, rng) * surface
    for _ in range(rng.choice(3, p=[0.75, 0.2, 0.05] if textured else [0, 0.75, 0.25])):
        pixels *= 1 - rng.uniform(0.4, 1) * _any_view(stock.marks, rng)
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
    margin = rng.uniform(-0.25, 0.15)

    def span(occupied: Array) -> slice:
        first, last = np.flatnonzero(occupied)[[0, -1]]
        half = max((last - first) * (0.5 + margin + rng.normal(0, 0.04)), 40)
        return slice(max(int((first + last) / 2 - half), 0), int((first + last) / 2 + half))

    piece = span(mask.sum(axis=1)), span(mask.sum(axis=0))
    if rng.random() < 0.5:
        return pixels[piece], mask[piece]
    frame = rng.integers(3, 15, (2, 2))
    tones = rng.uniform(0, 0.6, (2, 2))
    return np.pad(pixels[piece], frame, constant_values=tones), np.pad(mask[piece], frame)


def _photograph(pixels: Array, zoom: float, *, quiet: bool, rng: Generator) -> Array:
    """Resample by `zoom`, add a sensor's noise and round to 8 bits. Sharpen or compress some."""
    if zoom != 1:
        shape = tuple(round(zoom * side) for side in pixels.shape)
        pixels = resize(pixels, shape, sharp=rng.random() < 0.6)
    if rng.random() < 0.7:
        noise = log_uniform(0.001, 0.012 if quiet else 0.05, rng)
        pixels = pixels + noise * rng.standard_normal(pixels.shape, np.float32)
    if rng.random() < 0.25:
        pixels = pixels + rng.uniform(0.5, 2) * (pixels - blur(pixels, rng.uniform(0.8, 2.5)))
    image = Image.fromarray(np.rint(np.clip(pixels, 0, 1) * 255).astype(np.uint8))
    if rng.random() < 0.4:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=int(rng.integers(70 if quiet else 35, 95)))
        image = Image.open(file)
    return np.asarray(image) / np.float32(255)
