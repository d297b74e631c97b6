"""Images of any channels as stacks of planes, on the scale that a model was fitted at.

A file of 16 bits does not say how many of them its camera filled, so its white is judged by its
brightest pixel. Two pictures of one exposure can then be read 16 times apart, if only one of them
passes 4095. `Exposure` undoes that. `gains` undoes a true change of exposure.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.pixels import (
    LUMA,
    MOST_CHANNELS,
    WHITE_LEVELS,
    as_channels,
    as_numbers,
    check_size,
    white_level,
)

_OPPONENTS = np.array([LUMA, (0.5, -0.5, 0), (0.25, 0.25, -0.5)], np.float32)
_SAMPLED_SIDE = 64
_ROUNDING = 0.01  # Of one count: float32 keeps a 16-bit count within this.


def numbers(values: ArrayLike, what: str) -> Array:
    """`values` as an array of real numbers."""
    return as_numbers(values, what, wanted="an array", reader="lsp.read_examples")


def check_planes(values: Array) -> None:
    """Refuse numbers that have no image's shape."""
    if values.ndim not in (2, 3) or not 1 <= np.atleast_3d(values).shape[2] <= MOST_CHANNELS:
        raise InputError(
            "An image must have the shape (height, width) or (height, width, channels), with up to "
            f"{MOST_CHANNELS} channels, not {values.shape}."
        )
    check_size(*values.shape[:2])


def as_planes(image: ArrayLike, white: float | None = None) -> Array:
    """`(planes, H, W)` float32: the brightness, and for colour red − green and yellow − blue.

    Channels that are no colours are the planes as they are.
    """
    values = numbers(image, "image")
    check_planes(values)
    if has_separate_channels(values):
        return np.moveaxis(values, 2, 0).astype(np.float32, order="C") / np.float32(
            white or white_level(values)
        )
    planes = np.moveaxis(as_channels(values, white), 2, 0)
    if (planes[1:] == planes[0]).all():
        return planes[:1].copy()
    return np.einsum("oc,chw->ohw", _OPPONENTS, np.ascontiguousarray(planes))


def has_separate_channels(values: Array) -> bool:
    """Whether an image is neither grey, RGB nor RGBA, as one of two fluorescent dyes is."""
    return values.shape[2:] not in ((), (1,), (3,), (4,))


def brightnesses(planes: Array) -> list[Array]:
    """The stacks of planes that each have a brightness of their own, which comes first."""
    return [planes] if len(planes) in (1, 3) else list(planes[:, None])


def with_channels(planes: Array, count: int) -> Array:
    """`planes` for a model of `count` channels: without their colour, or with a neutral one."""
    if len(planes) >= count:
        return planes[:count]
    return np.concatenate([planes, np.zeros((count - len(planes), *planes.shape[1:]), np.float32)])


def read_white(pixels: Array) -> int:
    """The white that floats were divided by, if they are whole counts of one; or else 1."""
    sample = pixels[tuple(np.s_[:: side // _SAMPLED_SIDE + 1] for side in pixels.shape[:2])]
    sample = sample[np.isfinite(sample)].astype(np.float64)
    for white in WHITE_LEVELS if pixels.dtype.kind == "f" else ():
        if np.allclose(sample * white, np.rint(sample * white), rtol=0, atol=_ROUNDING):
            return white
    return 1


class Exposure(NamedTuple):
    """The `white` that some images' counts were divided by, and their mean `brightness` then."""

    white: float
    brightness: float

    @classmethod
    def of(cls, image: ArrayLike, planes: Array) -> "Exposure":
        """That of one image, which `as_planes` has made into `planes`."""
        values = np.asarray(image)
        white = white_level(values)
        return cls(white if white > 1 else read_white(values), float(planes[0].mean()))

    @classmethod
    def of_set(cls, exposures: Sequence["Exposure"]) -> "Exposure":
        """That of the images with the highest white."""
        white = max(exposure.white for exposure in exposures)
        return cls(
            white, float(np.mean([one.brightness for one in exposures if one.white == white]))
        )

    def factor_to(self, training: "Exposure") -> float:
        """What to multiply this image by, for a model whose images had the `training` exposure.

        Its counts are divided by the training images' white in place of its own, if that makes it
        more nearly as bright as they were.
        """
        if min(self.white, training.white) == 1 or min(self.brightness, training.brightness) <= 0:
            return 1.0
        ratio = self.brightness / training.brightness
        return min(
            1.0, self.white / training.white, key=lambda factor: abs(math.log(factor * ratio))
        )


_QUANTILES = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 0.998)
_BLACK = 0.002  # Of the brightest pixel. Black and white say nothing of the exposure.
_WHITE = 0.985
UNKNOWN_LEVEL = -1000.0  # It stands for NaN in a model, whose file holds finite numbers alone.
_WIDEST_DISAGREEMENT = 3.0  # Between the ratios of two levels.
_BEYOND_THE_LEAST = 3.0


def levels_of(planes: Array) -> Array:
    """`(brightnesses, quantiles)` the logarithms of an image's levels, NaN where it is clipped."""
    step = max(planes.shape[1:]) // (4 * _SAMPLED_SIDE) + 1
    sample = np.stack([own[0, ::step, ::step].ravel() for own in brightnesses(planes)])
    levels = np.quantile(sample, _QUANTILES, axis=1).T
    top = sample.max(axis=1, keepdims=True)
    is_saturated = (levels == top) & (top > _WHITE)
    return np.log(np.where((levels > _BLACK * np.abs(top)) & ~is_saturated, levels, np.nan))


def gains(levels: Array, training: Array) -> Array:
    """For each brightness, the factor that gives an image the exposure of the `training` levels.

    Another exposure moves the dark and the bright levels alike. Other contents leave some where
    they were: an image of background alone is not brightened until its noise looks like objects.
    """
    factors = []
    for ratios in np.where(training == UNKNOWN_LEVEL, np.nan, training) - levels:
        ratios = ratios[np.isfinite(ratios)]
        agree = ratios.size > 2 and ratios.min() * ratios.max() > 0
        if not agree or np.ptp(ratios) > math.log(_WIDEST_DISAGREEMENT):
            factors.append(1.0)
            continue
        most = _BEYOND_THE_LEAST * np.abs(ratios).min()
        factors.append(math.exp(np.clip(np.median(ratios), -most, most)))
    return np.array(factors, np.float32)
