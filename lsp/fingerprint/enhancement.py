"""The enhanced print: each pixel is filtered along its predicted ridge, at the ridges' period.

The filter is an even Gabor function. Where the field is right it brings out the ridges, and where
the field runs across them it finds little, so that the print turns grey.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import Decoded, machine
from lsp.core.arrays import Array, jit_sums
from lsp.core.threads import blocks, map_blocks
from lsp.fingerprint.field import OrientationField, checked_field, resize_field
from lsp.fingerprint.finder.finding import find_period
from lsp.fingerprint.finder.period import USUAL_PERIOD
from lsp.imaging.filters import blur, resize
from lsp.imaging.tensors import bounding_box
from lsp.io.pixels import as_image, in_full_contrast, like_image

# Lengths are in ridge periods.
_SHADING_SIGMA = 0.6  # What survives this much blur is shading, not ridges.
_AMPLITUDE_SIGMA = 0.9
_ENVELOPE_ACROSS, _ENVELOPE_ALONG = 0.42, 0.6  # The standard deviations of the filter's bell.

_FAINT_POWER = 0.02  # Ridges under this share of the print's mean power stay faint.
_CONTRAST = 2.5  # Clean ridges give a response of about ±1.4, which this takes to black and white.
_N_DIRECTIONS = 60
_TAPS = 32  # Along each side of a filter.
_PERIODS = (6.0, 11.0)  # In pixels. A print is resized into this range, which the taps suit.
_BYTES_PER_PIXEL = 36
_ROWS_PER_BLOCK = 64


def enhance(image: ArrayLike, field: OrientationField) -> Array:
    """Filter a print along the ridges of its field, which closes their gaps and removes noise.

    Where the field is wrong the result is grey, or its ridges do not join those around it.

    Args:
        image: the image that the field was predicted from, with dark ridges.
        field: its field. If that has no `period`, the period is measured.

    Returns:
        `(H, W)` float32 in `[0, 1]`, with dark ridges, and white off the field's mask.

    Raises:
        InputError: if `field` is no `OrientationField` of the image's shape.

    >>> import lsp
    >>> image = lsp.generate_print("whorl", damage=0.5).image
    >>> enhanced = lsp.enhance(image, lsp.OrientationModel.default().predict(image))
    >>> enhanced.shape, float(enhanced[0, 0]), bool(enhanced.min() < 0.01)
    ((400, 320), 1.0, True)
    """
    pixels, field = in_full_contrast(as_image(image)), checked_field(field)
    like_image(field.angle, pixels.shape, "field")
    enhanced = np.ones(pixels.shape, np.float32)
    if not field.mask.any():
        return enhanced
    period = field.period or find_period(pixels, field.mask) or USUAL_PERIOD
    _, crop = bounding_box(field.mask)
    with machine.reserve(_BYTES_PER_PIXEL * pixels[crop].size):
        response = _response(pixels[crop], field.angle[crop], field.mask[crop], period)
        enhanced[crop] = np.where(field.mask[crop], 0.5 + 0.5 * np.tanh(_CONTRAST * response), 1)
    return enhanced


def _response(pixels: Array, angle: Array, mask: Array, period: float) -> Array:
    """`(H, W)` the filters' output, which is negative on ridges."""
    suited = float(np.clip(period, *_PERIODS))
    if suited != period:
        shape = tuple(max(1, round(side * suited / period)) for side in pixels.shape)
        resized = _response(
            resize(pixels, shape, sharp=True),
            resize_field(Decoded(angle, mask.astype(np.float32)), shape).value,
            resize(mask, shape) > 0,
            suited,
        )
        return resize(resized, pixels.shape, sharp=True)
    padded = np.pad(_even_contrast(pixels, mask, period), _TAPS // 2)
    directions = np.rint(angle * (_N_DIRECTIONS / np.pi)).astype(np.int32) % _N_DIRECTIONS
    directions[~mask] = -1
    bank = gabor_bank(round(period, 1))

    def filter_rows(rows: slice) -> Array:
        return filter_each_pixel(padded[rows.start : rows.stop + _TAPS], directions[rows], bank)

    return np.concatenate(list(map_blocks(filter_rows, blocks(len(mask), _ROWS_PER_BLOCK))))


def _even_contrast(pixels: Array, mask: Array, period: float) -> Array:
    """The ridges without their shading, at a mean power of 1, and 0 off the mask."""
    inside = mask.astype(np.float32)

    def local_mean(values: Array, sigma: float) -> Array:
        return blur(values * inside, sigma * period) / (blur(inside, sigma * period) + 1e-6)

    ridges = (pixels - local_mean(pixels, _SHADING_SIGMA)) * inside
    power = ridges * ridges
    floor = np.float32(_FAINT_POWER * power[mask].mean() + 1e-6)
    return ridges / np.sqrt(local_mean(power, _AMPLITUDE_SIGMA) + floor)


@cache
def gabor_bank(period: float) -> Array:
    """`(directions, taps, taps)` filters that ignore brightness and keep their own wave."""
    y, x = np.indices((_TAPS, _TAPS)) - _TAPS // 2
    angle = np.arange(_N_DIRECTIONS)[:, None, None] * np.pi / _N_DIRECTIONS
    across = (x * np.sin(angle) + y * np.cos(angle)) / period
    along = (x * np.cos(angle) - y * np.sin(angle)) / period
    bell = np.exp(-0.5 * ((across / _ENVELOPE_ACROSS) ** 2 + (along / _ENVELOPE_ALONG) ** 2))
    wave = np.cos(2 * np.pi * across)

    def total(values: Array) -> Array:
        return values.sum(axis=(1, 2), keepdims=True)

    filters = bell * (wave - total(bell * wave) / total(bell))
    return (filters / total(filters * wave)).astype(np.float32)


@jit_sums
def filter_each_pixel(padded: Array, directions: Array, bank: Array) -> Array:
    """Correlate each pixel's window of `padded` with the filter it names; −1 names none."""
    out = np.zeros(directions.shape, np.float32)
    filters = bank.reshape(len(bank), _TAPS * _TAPS)
    for j in range(directions.shape[1]):
        strip = padded[:, j : j + _TAPS].copy().ravel()  # In it, each window is in one piece.
        for i in range(directions.shape[0]):
            if directions[i, j] >= 0:
                window, weights = strip[i * _TAPS :], filters[directions[i, j]]
                total = np.float32(0)
                for k in range(weights.size):
                    total += window[k] * weights[k]
                out[i, j] = total
    return out
