"""The enhanced print: each pixel is filtered along its predicted ridge, at the local period.

The filter is an even Gabor function. Where the field is right it brings out the ridges, and where
the field runs across them it finds little, so that the print turns grey.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from lsp.core import Decoded, machine
from lsp.core.arrays import Array, jit_sums
from lsp.core.threads import blocks, map_blocks
from lsp.fingerprint.field import OrientationField, checked_field, resize_field
from lsp.fingerprint.finder.finding import with_period
from lsp.fingerprint.finder.period import USUAL_PERIOD
from lsp.fingerprint.periods import even_contrast, periods_in_cells
from lsp.imaging.filters import resize
from lsp.imaging.tensors import bounding_box
from lsp.io.pixels import as_image, in_full_contrast, like_image

# Lengths are in ridge periods.
_ENVELOPE_ACROSS, _ENVELOPE_ALONG = 0.36, 0.45  # The standard deviations of the filter's bell.
_RIM = (0.2, 2.4)  # Between these depths the ridges fade in. A hard rim makes false minutiae.

_CONTRAST = 2.5  # Clean ridges give a response of about ±1.4, which this takes to black and white.
_N_DIRECTIONS = 60
_TAPS = 32  # Along each side of a filter.
_MEAN_PERIODS = (6.5, 10.5)  # In pixels. A print is resized into this range, which the taps suit.
_PERIODS = np.geomspace(5, 14, 16)  # Those of the filters.
_BYTES_PER_PIXEL = 36
_ROWS_PER_BLOCK = 64


def enhance(image: ArrayLike, field: OrientationField) -> Array:
    """Filter a print along the ridges of its field, which closes their gaps and removes noise.

    Where the field is wrong the result is grey, or its ridges do not join those around it.

    Args:
        image: the image that the field was predicted from, with dark ridges.
        field: its field. If that has no `period`, the period is measured.

    Returns:
        `(H, W)` float32 in `[0, 1]`, with dark ridges that fade to white at the rim of the mask.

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
    for piece in with_period(field.finding, pixels).by_scale():
        if piece.mask.any():
            _, crop = bounding_box(piece.mask)
            with machine.reserve(_BYTES_PER_PIXEL * pixels[crop].size):
                period, mask = piece.period or USUAL_PERIOD, piece.mask[crop]
                own = _enhanced(np.ascontiguousarray(pixels[crop]), field.angle[crop], mask, period)
                np.copyto(enhanced[crop], own, where=mask)
    return enhanced


def _enhanced(pixels: Array, angle: Array, mask: Array, period: float) -> Array:
    suited = float(np.clip(period, *_MEAN_PERIODS))
    shape = tuple(max(1, round(side * suited / period)) for side in pixels.shape)
    full_shape = pixels.shape
    if shape != full_shape:
        pixels = resize(pixels, shape, sharp=True)
        angle = resize_field(Decoded(angle, mask.astype(np.float32)), shape).value
        mask = resize(mask, shape) > 0
    response, fade = _response(pixels, angle, mask, suited), _fade(mask, suited)
    if shape != full_shape:
        response, fade = resize(response, full_shape, sharp=True), resize(fade, full_shape)
    return 1 - fade * (0.5 - 0.5 * np.tanh(_CONTRAST * response))


def _fade(mask: Array, period: float) -> Array:
    """`(H, W)` 0 at the rim of the mask and of the picture, and 1 well inside."""
    step = 2  # The depth is smooth, and takes far longer to find at every pixel.
    depth = step * ndimage.distance_transform_edt(np.pad(mask[::step, ::step], 1))[1:-1, 1:-1]
    start, end = np.multiply(_RIM, period)
    return resize(np.clip((depth - start) / (end - start), 0, 1).astype(np.float32), mask.shape)


def _response(pixels: Array, angle: Array, mask: Array, period: float) -> Array:
    """`(H, W)` the filters' output, which is negative on ridges."""
    padded = np.pad(even_contrast(pixels, mask, period), _TAPS // 2)
    local = np.interp(periods_in_cells(pixels, angle, mask, period), _PERIODS, range(len(_PERIODS)))
    directions = np.rint(angle * (_N_DIRECTIONS / np.pi)).astype(np.int32) % _N_DIRECTIONS
    filters = _N_DIRECTIONS * np.rint(resize(local, mask.shape)).astype(np.int32) + directions
    filters[~mask] = -1
    bank = _whole_bank()

    def filter_rows(rows: slice) -> Array:
        return filter_each_pixel(padded[rows.start : rows.stop + _TAPS], filters[rows], bank)

    return np.concatenate(list(map_blocks(filter_rows, blocks(len(mask), _ROWS_PER_BLOCK))))


@cache
def _whole_bank() -> Array:
    return np.concatenate([gabor_bank(period) for period in _PERIODS])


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
