"""Labelled images as a model takes them, and the pairs of parts that are cut from them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.parts import RowParts
from lsp.core.threads import Progress, silent
from lsp.errors import InputError
from lsp.imaging.channels import (
    UNKNOWN_LEVEL,
    Exposure,
    as_planes,
    check_planes,
    gains,
    levels_of,
    numbers,
    with_channels,
)
from lsp.imaging.tiles import LARGEST_WHOLE, Window
from lsp.io.pixels import white_level, without_no_data


class Scaled(NamedTuple):
    """An image's numbers, which become planes of so many `channels` a window at a time.

    They are divided by `white`, and multiplied by the `factor` that suits a model's white, and
    by the `gain` of each brightness that suits its exposure.
    """

    values: Array
    white: float
    channels: int
    exposure: Exposure
    factor: float = 1.0
    gain: Array | None = None

    @classmethod
    def of(cls, image: ArrayLike) -> "Scaled":
        values = without_no_data(numbers(image, "image"))
        check_planes(values)
        white = white_level(values[..., :3] if values.shape[2:] == (4,) else values)
        step = math.ceil(math.sqrt(math.prod(values.shape[:2]) / LARGEST_WHOLE))
        planes = as_planes(values[::step, ::step], white)
        return cls(values, white, channels=len(planes), exposure=Exposure.of(values, planes))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[:2]

    def planes(self, window: Window) -> Array:
        planes = as_planes(self.values[window], self.white) * self.factor
        planes = with_channels(planes, self.channels)
        return planes if self.gain is None else planes * self.gain[:, None, None]

    def levels(self) -> Array:
        step = math.ceil(math.sqrt(math.prod(self.shape) / LARGEST_WHOLE))
        return levels_of(self.planes(np.s_[::step, ::step]))

    def exposed_like(self, levels: Array) -> "Scaled":
        return self._replace(gain=gains(self.levels(), levels))


def check_channels(image: Scaled, channels: int) -> None:
    """Grey and colour can stand for each other, but separate channels for nothing else."""
    if image.channels != channels and not {image.channels, channels} <= {1, 3}:
        raise InputError(
            f"An image has {image.channels} channel(s), where the training images have {channels}. "
            "Save all of them with the same channels."
        )


def at_one_exposure(images: Sequence[Scaled]) -> tuple[list[Scaled], Array]:
    """The images at the exposure of the middle one, and their usual levels then."""
    levels = np.ma.masked_invalid([image.levels() for image in images])
    middle = levels[np.argsort(levels.mean(axis=(1, 2)).filled(0))[len(images) // 2]].filled(np.nan)
    factors = np.array([gains(own, middle) for own in levels.filled(np.nan)])
    exposed = [image._replace(gain=gain) for image, gain in zip(images, factors, strict=True)]
    return exposed, np.ma.median(levels + np.log(factors)[..., None], axis=0).filled(UNKNOWN_LEVEL)


def on_one_scale(images: Sequence[Scaled]) -> tuple[list[Scaled], Exposure]:
    """The images with equally many channels, at the exposure that they share."""
    channels = max(image.channels for image in images)
    for image in images:
        check_channels(image, channels)
    exposure = Exposure.of_set([image.exposure for image in images])
    scaled = [x._replace(channels=channels, factor=x.exposure.factor_to(exposure)) for x in images]
    return scaled, exposure


class Labelled(NamedTuple):
    """An image, its label `(H, W, ...)`, and `(H, W)` where that is `known`.

    Training patches are centred on known pixels, or only on the `centres` if there are any.
    """

    image: Scaled
    label: Array
    known: Array
    centres: Array | None = None


class Piece(NamedTuple):
    """A padded tile of a `Labelled` image, with its planes `(channels, H, W)`."""

    planes: Array
    label: Array
    known: Array
    centres: Array


class Pairs(NamedTuple):
    """The input parts χ `(m, d)` and the output parts η `(m, ...)`."""

    inputs: Array
    outputs: Array

    def fit(self, estimator: LocalizedEstimator[Any], progress: Progress = silent) -> Fit[Any]:
        """What `estimator` learns from each of the pairs once."""
        on_rows = replace(estimator, parts=RowParts(), n_samples=None)
        fit = on_rows.fit([self.inputs], [self.outputs], progress).fitted
        return replace(fit, auxiliary=None)


def some_of(pixels: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` different `pixels` in order, or all of them if there are no more."""
    return pixels if count >= pixels.size else np.sort(rng.choice(pixels, count, replace=False))
