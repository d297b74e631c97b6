"""How much each cue should count in the kernel, judged by how well it tells classes apart.

A Gaussian kernel counts all its features alike, so a hundred cues of texture would drown the three
of colour where only colour matters.
"""

import numpy as np

from lsp.core.arrays import Array

_LEAST_SPREAD = 1e-5  # A cue that varies by less than this share of its size is constant.
_LEAST_VARIANCE = 0.03  # Within a class, as a share of the cue's whole variance.
_SHARPNESS = 1.5
_LEAST_RELEVANCE = 0.02  # A cue that is useless alone may be of use with others.
_SCALE_PENALTY = 1.5


def cue_weights(cues: Array, classes: Array, scales: Array) -> Array:
    """`(d,)` the factors that give `cues (n, d)` a total variance of 1, shared by relevance.

    Each of the `classes (n,)` counts equally in that variance, however rare it is. Each pair of
    them has an equal say, so that an easy pair does not hide a hard one. A cue that is averaged
    over a large scale (`scales (d,)`, in pixels) counts for less: a stroke holds few independent
    values of it, and it blurs outlines.
    """
    by_class = [cues[classes == label] for label in np.unique(classes)]
    means = np.array([own.mean(axis=0, dtype=np.float64) for own in by_class])
    variances = np.array([own.var(axis=0, dtype=np.float64) for own in by_class])
    spread = np.sqrt(variances.mean(axis=0) + means.var(axis=0))
    varies = spread > _LEAST_SPREAD * np.abs(cues).max()
    if not varies.any() or len(by_class) < 2:
        return np.zeros(cues.shape[1], np.float32)
    separation = _separation(
        means=means[:, varies] / spread[varies],
        variances=variances[:, varies] / spread[varies] ** 2 + _LEAST_VARIANCE,
    )
    relative = separation / np.maximum(separation.max(axis=1, keepdims=True), np.finfo(float).tiny)
    relevance = (relative**_SHARPNESS + _LEAST_RELEVANCE) / scales[varies] ** _SCALE_PENALTY
    shares = np.mean(relevance / relevance.sum(axis=1, keepdims=True), axis=0)
    weights = np.zeros(cues.shape[1], np.float32)
    weights[varies] = np.sqrt(shares) / spread[varies]
    return weights


def _separation(means: Array, variances: Array) -> Array:
    """`(pairs, d)` Bhattacharyya's distance between two classes, each taken to be Gaussian."""
    a, b = np.triu_indices(len(means), k=1)
    total = variances[a] + variances[b]
    by_mean = (means[a] - means[b]) ** 2 / (4 * total)
    by_spread = np.log(total / (2 * np.sqrt(variances[a] * variances[b]))) / 2
    return by_mean + np.maximum(by_spread, 0)
