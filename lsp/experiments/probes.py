"""A held-out print's error for many λ at once, decoded at a sample of its pixels."""

from dataclasses import dataclass

import numpy as np

from lsp.core import LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.patches import grid_starts, hann_window
from lsp.core.threads import blocks
from lsp.fingerprint.features import Picture
from lsp.fingerprint.metrics import decode_angles
from lsp.fingerprint.model import OrientationModel


@dataclass(frozen=True)
class Probe:
    """`S` foreground pixels of a picture, each with up to `K` patches that cover it.

    Attributes:
        pixels: `(S,)` their flat positions.
        ids: the patches needed.
        rows, entries, weights: `(S, K)` which of `ids`, where in it, and with what share.
    """

    picture: Picture
    pixels: Array
    label: Array
    ids: Array
    rows: Array
    entries: Array
    weights: Array

    @classmethod
    def of(cls, picture: Picture, label: Array, model: OrientationModel, count: int) -> "Probe":
        size, shape = model.patch_size, picture.mask.shape
        inside = np.flatnonzero(picture.mask)
        pixels = np.random.default_rng(0).choice(inside, min(count, inside.size), replace=False)

        def along(at: Array, side: int) -> tuple[Array, Array]:
            starts = grid_starts(side, size, model.stride, model.edges == "wrap")
            back = np.arange(1, min(size // model.stride + 2, starts.size) + 1)
            near = starts[(np.searchsorted(starts, at, "right")[:, None] - back) % starts.size]
            return near, (at[:, None] - near) % side

        (top, down), (left, across) = map(along, np.divmod(pixels, shape[1]), shape)
        covers = ((down < size)[:, :, None] & (across < size)[:, None]).reshape(pixels.size, -1)
        used = np.argsort(~covers, axis=1, stable=True)[:, : covers.sum(axis=1).max()]
        covers, corners, entries = (
            np.take_along_axis(array.reshape(pixels.size, -1), used, axis=1)
            for array in (
                covers,
                top[:, :, None] * shape[1] + left[:, None],
                down[:, :, None] * size + across[:, None],
            )
        )
        ids, rows = np.unique(np.where(covers, corners, corners[:, :1]), return_inverse=True)
        entries *= covers
        weights = covers * (hann_window(size)[entries] if model.weighting == "hann" else 1.0)
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        return cls(picture, pixels, label.ravel()[pixels], ids, rows, entries, weights)

    def angles(self, estimator: LocalizedEstimator[Picture], coefficients: Array) -> Array:
        """`(S, L)` the predictions for `coefficients (M, L, outputs)`, one set for each λ."""
        centers, lams, _ = coefficients.shape
        channels, basis = estimator.fitted.channels, estimator.basis
        flat = coefficients.reshape(centers, -1)
        codes = np.concatenate(
            [
                estimator.similarities(self.picture, self.ids[b]) @ flat
                for b in blocks(self.ids.size, 512)
            ]
        ).reshape(self.ids.size, lams * channels, -1)
        if basis is None:
            votes = codes[self.rows, :, self.entries]
        else:
            votes = (codes[self.rows] @ basis[self.entries][..., None])[..., 0]
        mean = np.einsum("sk,skv->sv", self.weights, votes).reshape(-1, lams, channels)
        return decode_angles(mean.transpose(2, 0, 1))
