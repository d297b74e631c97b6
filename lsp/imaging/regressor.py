"""`ImageRegressor`: a linear filter, and the estimator under the squared loss on what that leaves.

The linear filter that comes nearest to a regressor's targets. The kernel learns the rest.

A Gaussian kernel's answer fades to 0 away from its training patches. What fades is then only a
correction, and the filter's answer remains.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import Decoded, EntrywiseLoss, GaussianKernel, LocalizedEstimator, SquaredLoss
from lsp.core.arrays import Array
from lsp.core.model import Learned
from lsp.core.parameters import SEED
from lsp.core.threads import Progress, portion
from lsp.errors import InputError
from lsp.evaluation.global_method import filled
from lsp.imaging.channels import numbers
from lsp.imaging.features import Picture
from lsp.imaging.filters import blur
from lsp.imaging.model import ImageModel
from lsp.imaging.parts import PatchParts
from lsp.imaging.patches import gather
from lsp.imaging.training import Labelled, Pairs, Piece, Scaled, some_of

MAX_CHANNELS = 4
_LEVEL_SHARE = 0.2  # Of the features' variance, that goes to a patch's mean colour.
_COMPRESSION = 0.25
_FILTERING, _CUTTING = 0.1, 0.25  # Where these steps end on a fit's progress bar.

_BLURS = (1.0, 2.0, 4.0, 8.0)
_RIDGE = 1e-7  # As a share of the terms' mean variance.


@dataclass(frozen=True, kw_only=True)
class _Planes(Picture):
    planes: Array

    @classmethod
    def of(cls, planes: Array) -> "_Planes":
        return cls(planes[0], np.ones(planes.shape[1:], bool), planes=planes)


@dataclass(frozen=True, kw_only=True)
class _PixelParts(PatchParts):
    """The kernel sees a patch's mean colour and its pixels less that, `_scaled` once fitted."""

    origin: Array | None = None
    weights: Array | None = None

    def inputs(self, x: _Planes, ids: Array) -> Array:
        patches = [gather(plane, ids, self.size) for plane in x.planes]
        levels = [patch.mean(axis=1, keepdims=True) for patch in patches]
        details = [patch - level for patch, level in zip(patches, levels, strict=True)]
        features = np.hstack([*levels, *details])
        if self.origin is None or self.weights is None:
            return features
        return _scaled(features, self.origin, self.weights)


@dataclass(frozen=True)
class _SquaredLossWithMoments(EntrywiseLoss):
    """`‖ζ − η‖²` on pixels of `c` numbers, with `φ(η) = (η, ‖η‖², 1)`, so `channels = c + 2`.

    The answer is `Σαη`. The other two sums give the loss that the estimator expects of it, and
    `Σα`, which is near 1 among the training patches and near 0 far from them. For targets of unit
    variance, the confidence is `Σα` times one minus the root of that loss.
    """

    channels: int

    def embed(self, parts: Array) -> Array:
        squares = np.square(parts).mean(axis=1, keepdims=True)
        return np.concatenate([parts, squares, np.ones_like(squares)], axis=1)

    def choose(self, mean: Array) -> Decoded:
        answer, square, weight = mean[:-2], mean[-2], mean[-1]
        expected_loss = np.maximum(square - np.square(answer).mean(axis=0), 0)
        confidence = np.clip(weight, 0, 1) * np.maximum(1 - np.sqrt(expected_loss), 0)
        return Decoded(np.moveaxis(answer, 0, 2), confidence)


@dataclass(eq=False)
class ImageRegressor(ImageModel):
    """Maps an image to another of its size, for denoising, deblurring and the like.

    A linear filter is fitted first, and the patches that cover a pixel vote on what that leaves.
    A target is `(H, W)` or `(H, W, channels)` in any units, with NaN for "unlabelled". The
    confidence is one minus the error that the model expects, as a share of the targets' standard
    deviation. It follows scikit-learn's conventions, with an image for a sample.

    Args:
        patch_size: the side of a part, from 2 to 32 pixels.
        stride: the step between the parts of a prediction, at most `patch_size`.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel, on features whose total variance is 1.
        n_samples: `m`, the most training patches to draw.
        n_centers: `M`, the number of Nyström centres. From `m` on, the solver is exact.
        seed: fixes which patches and centres are drawn.

    Raises:
        InputError: if a setting is out of its range.

    >>> import lsp, numpy as np
    >>> clean = lsp.example_images("natural")[:3]
    >>> noisy = clean + np.random.default_rng(0).normal(0, 0.1, (3, 180, 180))
    >>> denoised = lsp.ImageRegressor().fit(noisy[:2], clean[:2]).predict(noisy[2])
    >>> bool(np.std(denoised - clean[2]) < 0.05)
    True
    """

    patch_size: int = 5
    stride: int = 2
    lam: float = 1e-6
    bandwidth: float = 1.0
    n_samples: int = 20_000
    n_centers: int = 500
    seed: int = SEED.default

    kind = "image regressor"
    loss = SquaredLoss()

    def _parts(self, **scaling: Any) -> PatchParts:
        return _PixelParts(self.patch_size, self.stride, taper=True, **scaling)

    _picture = staticmethod(_Planes.of)

    def _plain_weights(self, features: Array, channels: int) -> Array:
        return _feature_weights(features, n_levels=channels)

    def _estimator(self, channels: int) -> LocalizedEstimator[Any]:
        return LocalizedEstimator(
            parts=self._parts(),
            kernel=GaussianKernel(self.bandwidth),
            loss=_SquaredLossWithMoments(channels + 2),
            lam=self.lam,
            n_centers=self.n_centers,
            seed=self.seed,
        )

    def _labelled(self, image: Scaled, label: ArrayLike) -> Labelled:
        target = numbers(label, "target").astype(np.float32, copy=False)
        if target.shape[:2] != image.shape or target.ndim > 3:
            raise InputError(
                f"The target has the shape {target.shape} but its image {image.shape}. "
                "Give it the image's height and width."
            )
        if target.ndim == 3 and not 1 <= target.shape[2] <= MAX_CHANNELS:
            raise InputError(f"A target has 1 to {MAX_CHANNELS} channels, not {target.shape[2]}.")
        if np.isinf(target).any():
            raise InputError("The target has infinite values. Use NaN where it is not known.")
        return Labelled(image, target, known=known_in_target(target))

    def _learn(self, examples: Sequence[Labelled], progress: Progress) -> Learned:
        shapes = {example.label.shape[2:] for example in examples}
        if len(shapes) > 1:
            raise InputError("Some targets have more channels than others. Make them all alike.")
        examples = [item._replace(label=np.atleast_3d(item.label)) for item in examples]
        trend, spread = self._fit_trend(examples, portion(progress, 0, _FILTERING))
        estimator = self._estimator(trend.shape[1])

        def cut(example: Piece, count: int, rng: np.random.Generator) -> Pairs:
            width = example.known.shape[1]
            centres = some_of(np.flatnonzero(example.centres), count, rng)
            ids = centres - self.patch_size // 2 * (width + 1)
            rest = filled(
                (example.label - apply_trend(example.planes, trend)) / spread, example.known
            )
            by_channel = np.ascontiguousarray(np.moveaxis(rest, 2, 0))
            outputs = [gather(plane, ids, self.patch_size) for plane in by_channel]
            inputs = estimator.parts.inputs(_Planes.of(example.planes), ids)
            return Pairs(inputs, np.stack(outputs, axis=1))

        cutting = portion(progress, _FILTERING, _CUTTING)
        pairs = self._cut_pairs(examples, cut, cutting)
        origin = pairs.inputs.mean(axis=0)
        weights = _feature_weights(pairs.inputs, n_levels=examples[0].image.channels)
        weighted = pairs._replace(inputs=_scaled(pairs.inputs, origin, weights))
        return Learned(
            fit=weighted.fit(estimator, portion(progress, _CUTTING, 1)),
            arrays={
                "origin": origin,
                "weights": weights,
                "trend": trend,
                "spread": np.array(spread, np.float32),
                "pixel_shape": np.array(shapes.pop(), int),
            },
        )

    def _fit_trend(self, examples: Sequence[Labelled], progress: Progress) -> tuple[Array, float]:
        """The linear filter, and the standard deviation of the targets."""

        def cut(example: Piece, count: int, rng: np.random.Generator) -> Pairs:
            pixels = some_of(np.flatnonzero(example.centres), count, rng)
            at = np.unravel_index(pixels, example.known.shape)
            inputs = np.column_stack([term[at] for term in terms(example.planes)])
            return Pairs(inputs, example.label[at])

        pairs = self._cut_pairs(examples, cut, progress)
        spread = math.sqrt(pairs.outputs.var(axis=0, dtype=np.float64).mean())
        return fit_trend(*pairs), spread or 1.0

    def _decode(self, planes: Array, progress: Progress) -> Decoded:
        fit, arrays = self.learned
        unfitted = self._estimator(channels=arrays["trend"].shape[1])
        estimator = replace(unfitted, parts=self._fitted_parts, state=fit)
        rest = estimator.predict(_Planes.of(planes), progress)
        answer = apply_trend(planes, arrays["trend"]) + arrays["spread"] * rest.value
        return replace(rest, value=answer.reshape(*planes.shape[1:], *arrays["pixel_shape"]))

    def _score(self, answers: Array, truth: Array) -> float:
        variance = truth.var(axis=0, dtype=np.float64).mean()
        if not variance:
            raise InputError("The targets are constant, so they have no R². Score other ones.")
        return float(1 - np.mean(np.square(answers - truth), dtype=np.float64) / variance)


def known_in_target(target: Array) -> Array:
    """`(H, W)` the pixels at which no channel is NaN."""
    return np.asarray(~np.isnan(np.atleast_3d(target)).any(axis=2))


def _feature_weights(features: Array, n_levels: int) -> Array:
    """Factors for a total variance of 1: one for the first `n_levels`, and one for the others."""
    variances = features.var(axis=0, dtype=np.float64)
    weights = np.zeros(len(variances), np.float32)
    for group, share in ((np.s_[:n_levels], _LEVEL_SHARE), (np.s_[n_levels:], 1 - _LEVEL_SHARE)):
        if variances[group].any():
            weights[group] = math.sqrt(share / variances[group].sum())
    return weights


def _scaled(features: Array, origin: Array, weights: Array) -> Array:
    """Long vectors are shortened, or the few patches with strong edges would be far from all."""
    scaled = (features - origin) * weights
    scaled /= (1 + np.einsum("ij,ij->i", scaled, scaled)[:, None]) ** _COMPRESSION
    return scaled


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
