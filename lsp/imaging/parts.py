"""Square patches as the parts of an image."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parts import Parts, check_output
from lsp.imaging.channels import as_planes
from lsp.imaging.features import FEATURE_KINDS, FeatureKind, Picture
from lsp.imaging.parameters import FEATURES, PATCH_SIZE, STRIDE, check_patches
from lsp.imaging.patches import GridCover, gather
from lsp.io.pixels import check_patch_fits, like_image


@dataclass(frozen=True)
class PatchParts(Parts[Any]):
    """Square patches, for a `core.LocalizedEstimator` from images to `(H, W)` arrays.

    An input is a grey or colour array, or a `Picture` whose features are prepared. Training draws
    patches at any pixel, so the stride matters only to predict.

    Args:
        size: the side of a patch, in pixels.
        stride: the step between the patches of a prediction, at most `size`.
        features: what the kernel sees of a patch: "raw", "normalized", "gradient" or "ridges",
            or a `FeatureKind` of your own.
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
