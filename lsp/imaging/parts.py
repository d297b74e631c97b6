"""Square patches as the parts of an image."""

from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parts import Parts, check_output
from lsp.imaging.features import FeatureKind, Picture
from lsp.imaging.patches import GridCover, gather


@dataclass(frozen=True, kw_only=True)
class PatchParts(Parts[Picture]):
    """Square patches. Training draws them at any pixel, so the stride matters only to predict.

    Attributes:
        wrap: let patches run over the border and come back on the other side.
        taper: weight each patch's vote by a Hann window.
    """

    size: int
    stride: int
    features: FeatureKind
    wrap: bool = False
    taper: bool = False

    def cover(self, x: Picture) -> GridCover:
        return GridCover.of(x.mask, self.size, self.stride, wrap=self.wrap, taper=self.taper)

    def inputs(self, x: Picture, ids: Array) -> Array:
        return self.features.describe(x, ids, self.size)

    def outputs(self, x: Picture, y: Array, ids: Array) -> Array:
        check_output(y, x.mask.shape)
        return gather(y, ids, self.size)

    def distribution(self, x: Picture) -> tuple[Array, Array | None]:
        """The patches whose centre is foreground: evenly, unless the features emphasise some."""
        height, width = x.mask.shape
        half = self.size // 2
        centred = np.roll(x.mask, shift=(-half, -half), axis=(0, 1))
        if not self.wrap:
            centred[height - self.size + 1 :] = False
            centred[:, width - self.size + 1 :] = False
        ids = np.flatnonzero(centred)
        return ids, self.features.emphasis(x, ids, self.size)
