"""Training pairs that are cut from the images once, so that no image's features need be kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from lsp.core import IndexCover, LocalizedEstimator, Parts
from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.threads import Progress, map_blocks, silent

_DRAW_STREAM = 7933


class Labelled(NamedTuple):
    """An image `(channels, H, W)`, its label `(H, W, ...)`, and `(H, W)` where that is `known`."""

    planes: Array
    label: Array
    known: Array

    def filled(self, values: Array) -> Array:
        """`values (H, W, ...)` with the nearest known one at each unlabelled pixel.

        A patch is drawn around a labelled pixel, and needs an output throughout.
        """
        if self.known.all():
            return values
        nearest = ndimage.distance_transform_edt(
            ~self.known, return_distances=False, return_indices=True
        )
        return values[tuple(nearest)]


class Pairs(NamedTuple):
    """The input parts χ `(m, d)` and the output parts η `(m, ...)`."""

    inputs: Array
    outputs: Array

    def fit(self, estimator: LocalizedEstimator[Any], progress: Progress = silent) -> Fit[Any]:
        """What `estimator` learns from each of the pairs once."""
        on_rows = replace(estimator, parts=_Rows(), n_samples=None)
        fit = on_rows.fit([self.inputs], [self.outputs], progress).fitted
        return replace(fit, auxiliary=None)


@dataclass(frozen=True)
class _Rows(Parts[Array]):
    """The rows of a table as its parts."""

    def cover(self, x: Array) -> IndexCover:
        return IndexCover.of((len(x),), np.arange(len(x))[:, None])

    def inputs(self, x: Array, ids: Array) -> Array:
        return x[ids]

    def outputs(self, x: Array, y: Array, ids: Array) -> Array:
        return y[ids]


def cut_pairs(
    examples: Sequence[Labelled],
    cut: Callable[[Labelled, int, np.random.Generator], Pairs],
    *,
    n_samples: int,
    seed: int,
    progress: Progress = silent,
) -> Pairs:
    """Up to `n_samples` pairs, for which `cut(example, count, rng)` is asked equally of each."""
    count = max(n_samples // len(examples), 1)

    def from_example(number: int) -> Pairs:
        return cut(examples[number], count, np.random.default_rng([seed, _DRAW_STREAM, number]))

    pieces = map_blocks(from_example, range(len(examples)), progress, "Reading the images")
    inputs, outputs = zip(*pieces, strict=True)
    return Pairs(np.concatenate(inputs), np.concatenate(outputs))


def some_of(pixels: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` different `pixels` in order, or all of them if there are no more."""
    return pixels if count >= pixels.size else np.sort(rng.choice(pixels, count, replace=False))
