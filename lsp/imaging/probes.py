"""Predictions for many λ at once, decoded at a sample of an image's pixels."""

from dataclasses import dataclass

import numpy as np

from lsp.core import EntrywiseLoss, LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.threads import blocks
from lsp.imaging.features import Picture
from lsp.imaging.parts import PatchParts
from lsp.imaging.patches import grid_starts, hann_window

_BLOCK_ROWS = 512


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
