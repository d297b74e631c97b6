"""The linear filter that comes nearest to a regressor's targets. The kernel learns the rest.

A Gaussian kernel's answer fades to 0 away from its training patches. What fades is then only a
correction, and the filter's answer remains.
"""

from collections.abc import Iterator

import numpy as np

from lsp.core.arrays import Array
from lsp.imaging.filters import blur

_BLURS = (1.0, 2.0, 4.0, 8.0)
_RIDGE = 1e-7  # As a share of the terms' mean variance.


def terms(planes: Array) -> Iterator[Array]:
    """The `(H, W)` images that the filter weighs: each plane's 3×3 neighbours, and its blurs."""
    _, height, width = planes.shape
    for plane in planes:
        padded = np.pad(plane, 1, "edge")
        for down, across in np.ndindex(3, 3):
            yield padded[down : down + height, across : across + width]
        for sigma in _BLURS:
            yield blur(plane, sigma)


def fit_trend(inputs: Array, targets: Array) -> Array:
    """`(1 + d, c)` a constant and the weights that take terms `(n, d)` to `targets (n, c)`."""
    mean = inputs.mean(axis=0, dtype=np.float64)
    centred = inputs - mean
    gram = centred.T @ centred
    ridge = _RIDGE * gram.diagonal().mean() + np.finfo(np.float32).tiny
    weights = np.linalg.solve(gram + ridge * np.eye(len(gram)), centred.T @ targets)
    return np.vstack([targets.mean(axis=0, dtype=np.float64) - mean @ weights, weights])


def apply_trend(planes: Array, trend: Array) -> Array:
    """`(H, W, c)` float32, the filter's answer."""
    constant, *weights = trend.astype(np.float32)[:, :, None, None]
    total = np.zeros((trend.shape[1], *planes.shape[1:]), np.float32) + constant
    for weight, term in zip(weights, terms(planes), strict=True):
        total += weight * term
    return np.moveaxis(total, 0, 2)
