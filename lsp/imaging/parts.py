"""Square patches as the parts of an image: their settings, and predictions at sampled pixels."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from lsp.core import EntrywiseLoss, LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.parts import Parts, check_output
from lsp.core.threads import blocks
from lsp.errors import InputError
from lsp.imaging.channels import as_planes
from lsp.imaging.features import FEATURE_KINDS, FeatureKind, Picture
from lsp.imaging.patches import GridCover, gather, grid_starts, hann_window
from lsp.io.pixels import check_patch_fits, like_image

MAX_PATCH_SIZE = 128

PATCH_SIZE = Parameter(
    name="patch_size",
    title="Patch size",
    default=20,
    help="Each part is a square patch of the image, with a side of this many pixels.",
    limits=(2, MAX_PATCH_SIZE),
    offered=range(4, 65),
)
STRIDE = Parameter(
    name="stride",
    title="Stride",
    default=5,
    help="Neighbouring patches start this many pixels apart. A smaller stride gives more parts.",
    limits=(1, MAX_PATCH_SIZE),
    offered=range(1, 33),
)
FEATURES = Parameter(
    name="features",
    title="Features",
    default="normalized",
    help="This is what the kernel sees of a patch. "
    + " ".join(kind.help for kind in FEATURE_KINDS.values()),
    choices=tuple(FEATURE_KINDS),
)
EDGES = Parameter(
    name="edges",
    title="Edges",
    default="reflect",
    help="With reflect, patches stay inside the image. With wrap, they run over its border and "
    "come back on the other side, as in the paper.",
    choices=("reflect", "wrap"),
)
WEIGHTING = Parameter(
    name="weighting",
    title="Patch weighting",
    default="uniform",
    help="With uniform, a patch's vote counts the same at all its pixels, as in the paper. With "
    "hann, it counts most at the patch's centre.",
    choices=("uniform", "hann"),
)

_BLOCK_ROWS = 512
_MOST_PLACES = 4000


def check_patches(patch_size: int, stride: int) -> None:
    """Refuse a patch size past the limit, or a stride that would leave gaps."""
    PATCH_SIZE.check(patch_size)
    STRIDE.check(stride)
    if stride > patch_size:
        raise InputError(
            f"A stride of {stride} would leave gaps between patches of size {patch_size}. "
            "Use a stride of at most the patch size."
        )


@dataclass(frozen=True)
class PatchParts(Parts[Any]):
    """Square patches, for a `core.LocalizedEstimator` from images to `(H, W)` arrays.

    An input is a grey or colour array, or a `Picture` whose features are prepared. Training draws
    patches at any pixel, so the stride matters only to predict.

    Args:
        size: the side of a patch, in pixels.
        stride: the step between the patches of a prediction, at most `size`.
        features: what the kernel sees of a patch: "raw", "normalized", "cells", "gradient" or
            "ridges", or a `FeatureKind` of your own.
        wrap: let patches run over the border and come back on the other side.
        taper: weight each patch's vote by a Hann window.

    Raises:
        InputError: if a setting is out of its range.

    >>> import lsp, numpy as np
    >>> from lsp.core import GaussianKernel, LocalizedEstimator, SquaredLoss
    >>> image, other = np.random.default_rng(0).random((2, 40, 40))
    >>> estimator = LocalizedEstimator(
    ...     lsp.PatchParts(size=2, stride=1), GaussianKernel(0.5), SquaredLoss(), n_samples=300
    ... )
    >>> squares = estimator.fit([image], [image**2]).predict(other).value
    >>> bool(np.abs(squares - other**2).mean() < 0.01)
    True
    """

    size: int = PATCH_SIZE.default
    stride: int = STRIDE.default
    _: KW_ONLY
    features: FeatureKind = FEATURE_KINDS["raw"]
    wrap: bool = False
    taper: bool = False

    def __post_init__(self) -> None:
        check_patches(self.size, self.stride)
        if not isinstance(self.features, FeatureKind):
            object.__setattr__(self, "features", FEATURE_KINDS[FEATURES.check(self.features)])
        if self.size < self.features.least_size:
            raise InputError(
                f"These features need a patch size of at least {self.features.least_size}."
            )

    def _mask(self, x: Any) -> Array:
        if isinstance(x, Picture):
            return x.mask
        shape = as_planes(x).shape[1:]
        check_patch_fits(shape, self.size)
        return np.ones(shape, bool)

    def cover(self, x: Any) -> GridCover:
        return GridCover.of(self._mask(x), self.size, self.stride, wrap=self.wrap, taper=self.taper)

    def inputs(self, x: Any, ids: Array) -> Array:
        if isinstance(x, Picture):
            return self.features.describe(x, ids, self.size)
        everywhere = self._mask(x)
        pictures = [self.features.picture(plane, everywhere) for plane in as_planes(x)]
        by_channel = [self.features.describe(picture, ids, self.size) for picture in pictures]
        return np.hstack(by_channel) / math.sqrt(len(pictures))

    def outputs(self, x: Any, y: Array, ids: Array) -> Array:
        shape = self._mask(x).shape
        check_output(y, shape)
        if not isinstance(x, Picture):
            y = np.ascontiguousarray(like_image(y, shape, "output"), np.float32)
        return gather(y, ids, self.size)

    def distribution(self, x: Any) -> tuple[Array, Array | None]:
        """The patches whose centre is foreground: evenly, unless the features emphasise some."""
        mask = self._mask(x)
        height, width = mask.shape
        half = self.size // 2
        centred = np.roll(mask, shift=(-half, -half), axis=(0, 1))
        if not self.wrap:
            centred[height - self.size + 1 :] = False
            centred[:, width - self.size + 1 :] = False
        ids = np.flatnonzero(centred)
        return ids, self.features.emphasis(x, ids, self.size) if isinstance(x, Picture) else None


@dataclass(frozen=True, kw_only=True)
class Places:
    """What the kernel sees of the patches on a coarse grid.

    Attributes:
        rows, columns: where their centres lie, in the image's own pixels.
        features: `(rows, columns, d)`.
    """

    rows: Array
    columns: Array
    features: Array

    @classmethod
    def of(cls, x: Picture, parts: PatchParts, *, scale: float = 1, margin: int = 0) -> "Places":
        """`x` is an image that was resized by `scale`, or padded by a `margin`."""
        height, width = x.mask.shape
        step = math.ceil(math.sqrt(height * width / _MOST_PLACES))
        tops, lefts = (np.arange(0, side - parts.size + 1, step) for side in (height, width))
        features = parts.inputs(x, (tops[:, None] * width + lefts).ravel())
        middle = (parts.size - 1) / 2 - margin
        return cls(
            rows=(tops + middle) / scale,
            columns=(lefts + middle) / scale,
            features=features.reshape(tops.size, lefts.size, -1),
        )

    def squared_distances(self, *, x: float, y: float) -> Array:
        """`(rows, columns)` from the patch that is nearest to a point."""
        own = self.features[np.abs(self.rows - y).argmin(), np.abs(self.columns - x).argmin()]
        return np.square(self.features - own).sum(axis=2)


@dataclass(frozen=True, kw_only=True)
class Probe:
    """`S` foreground pixels of a picture, each with up to `K` patches that cover it.

    Attributes:
        pixels: `(S,)` their flat positions.
        ids: the patches needed.
        rows, entries, weights: `(S, K)` which of `ids`, where in it, and with what share.
    """

    picture: Picture
    pixels: Array
    ids: Array
    rows: Array
    entries: Array
    weights: Array

    @classmethod
    def of(cls, picture: Picture, parts: PatchParts, count: int) -> "Probe":
        """Draw `count` foreground pixels, or all of them if there are fewer."""
        size = parts.size
        height, width = picture.mask.shape
        inside = np.flatnonzero(picture.mask)
        pixels = np.random.default_rng(0).choice(inside, min(count, inside.size), replace=False)
        top, down = _starts_before(pixels // width, height, parts)
        left, across = _starts_before(pixels % width, width, parts)

        # Each pairing of a start above with a start to the left is a patch that may cover a pixel.
        covers = ((down < size)[:, :, None] & (across < size)[:, None]).reshape(pixels.size, -1)
        most = covers.sum(axis=1).max()
        covering_first = np.argsort(~covers, axis=1, stable=True)[:, :most]

        def kept(table: Array) -> Array:
            return np.take_along_axis(table.reshape(pixels.size, -1), covering_first, axis=1)

        covers = kept(covers)
        corners = kept(top[:, :, None] * width + left[:, None])
        entries = kept(down[:, :, None] * size + across[:, None]) * covers
        ids, rows = np.unique(np.where(covers, corners, corners[:, :1]), return_inverse=True)
        weights = covers * (hann_window(size)[entries] if parts.taper else 1.0)
        shares = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        return cls(
            picture=picture, pixels=pixels, ids=ids, rows=rows, entries=entries, weights=shares
        )

    def answers(self, estimator: LocalizedEstimator[Picture], coefficients: Array) -> Array:
        """`(L, S)` the predictions for `coefficients (M, L, outputs)`, one set for each λ."""
        assert isinstance(estimator.loss, EntrywiseLoss)
        n_centers, n_lams, _ = coefficients.shape
        channels = estimator.fitted.channels
        every_lam = coefficients.reshape(n_centers, -1)
        regressed = [
            estimator.similarities(self.picture, self.ids[block]) @ every_lam
            for block in blocks(self.ids.size, _BLOCK_ROWS)
        ]
        codes = np.concatenate(regressed).reshape(self.ids.size, n_lams * channels, -1)
        if estimator.basis is None:
            votes = codes[self.rows, :, self.entries]
        else:
            votes = (codes[self.rows] @ estimator.basis[self.entries][..., None])[..., 0]
        mean = np.einsum("sk,skv->sv", self.weights, votes).reshape(-1, n_lams, channels)
        return estimator.loss.choose(mean.transpose(2, 1, 0)).value


def _starts_before(positions: Array, length: int, parts: PatchParts) -> tuple[Array, Array]:
    """Along one axis: the last few patch starts up to each position, and their distances to it."""
    starts = grid_starts(length, parts.size, parts.stride, wrap=parts.wrap)
    steps_back = np.arange(1, min(parts.size // parts.stride + 2, starts.size) + 1)
    following = np.searchsorted(starts, positions, side="right")
    near = starts[(following[:, None] - steps_back) % starts.size]
    return near, (positions[:, None] - near) % length
