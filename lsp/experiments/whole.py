"""The global baselines: the same estimator, with each whole image as its only part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lsp.core import GaussianKernel, LocalizedEstimator, Loss
from lsp.core.arrays import Array
from lsp.core.parts import WholeParts
from lsp.experiments.tuning import Search
from lsp.fingerprint.features import Picture
from lsp.fingerprint.filters import pool
from lsp.fingerprint.metrics import decode_angles
from lsp.fingerprint.training import fill_label

_INPUT_VALUES = 1e8
_OUTPUT_VALUES = 8e6
_TUNING_NODES = 3000


@dataclass(frozen=True)
class WholeImages:
    """Prints centred in one frame, the size of the largest.

    Attributes:
        points: `(n, n)` coordinates with the same distances as the images' features.
        labels, masks: `(n, h, w)` every `step` pixels. Background takes the nearest label.
        corners: `(n, 2)` where each image starts in the frame.
    """

    points: Array
    labels: Array
    masks: Array
    corners: Array
    step: int

    @classmethod
    def of(cls, examples: Sequence[tuple[Picture, Array]], features: str) -> "WholeImages":
        shapes = np.array([y.shape for _, y in examples])
        frame = shapes.max(axis=0)
        values = len(examples) * int(frame.prod())
        step = math.ceil(math.sqrt(values / _OUTPUT_VALUES))
        known = np.stack(
            [
                _framed(np.where(x.mask, y, np.nan), frame, np.nan)[::step, ::step].copy()
                for x, y in examples
            ]
        )
        points = _coordinates(
            [x for x, _ in examples], features, math.ceil(math.sqrt(values / _INPUT_VALUES))
        )
        labels = np.stack([fill_label(label) for label in known])
        return cls(points, labels, ~np.isnan(known), (frame - shapes) // 2, step)

    def fit(
        self, loss: Loss, rows: Array, bandwidth: float, lam: float, every: int = 1
    ) -> LocalizedEstimator[Array]:
        """Fit to the images `rows`, on every `every`-th node of their labels."""
        labels = self.labels[rows, ::every, ::every]
        estimator = LocalizedEstimator(
            WholeParts(labels.shape[1:]), GaussianKernel(bandwidth), loss, lam
        )
        return estimator.fit(list(self.points[rows]), list(labels))

    def search(self, loss: Loss, rows: Array, folds: Sequence[Array], search: Search) -> Search:
        """Fill in `search.errors` by cross-validation among the images `rows`."""
        every = math.ceil(math.sqrt(self.labels[0].size / _TUNING_NODES))
        for k, held in enumerate(folds):
            shown = [i for i in rows[held] if self.masks[i, ::every, ::every].any()]
            for b, bandwidth in enumerate(search.bandwidths if shown else ()):
                fitted = self.fit(loss, rows[~held], bandwidth, search.lams[0], every)
                for j, lam in enumerate(search.lams):
                    estimator = fitted.with_lam(lam)
                    search.errors[b, j, k] = np.mean(
                        [self._error(estimator, i, every) for i in shown]
                    )
        return search

    def _error(self, estimator: LocalizedEstimator[Array], i: int, every: int) -> float:
        label, mask = (array[i, ::every, ::every].ravel() for array in (self.labels, self.masks))
        votes = estimator.regress(self.points[i], np.arange(1))[0]  # One part: nothing to average.
        return float(np.mean(np.sin(decode_angles(votes[:, mask]) - label[mask]) ** 2))

    def predict(
        self, estimator: LocalizedEstimator[Array], i: int, shape: tuple[int, ...]
    ) -> Array:
        """The angle at each pixel of image `i`, from the nearest node."""
        nodes = estimator.predict(self.points[i]).value
        lines = (
            np.minimum((np.arange(side) + corner + self.step // 2) // self.step, count - 1)
            for side, corner, count in zip(shape, self.corners[i], nodes.shape, strict=True)
        )
        return np.mod(nodes, np.pi)[np.ix_(*lines)]


def _framed(values: Array, frame: Array, fill: float) -> Array:
    spare = frame - values.shape
    return np.pad(values, [(gap // 2, gap - gap // 2) for gap in spare], constant_values=fill)


def _coordinates(pictures: Sequence[Picture], features: str, cell: int) -> Array:
    """A few numbers per image that keep all distances, so the kernel need not see every pixel."""
    planes = [pool(p.pixels, cell) if p.field is None else p.field for p in pictures]
    frame = np.max([plane.shape for plane in planes], axis=0)
    rows = np.empty((len(planes), frame.prod()), np.float32)
    for row, plane in zip(rows, planes, strict=True):
        row[:] = _framed(plane, frame, 0 if features == "gradient" else np.median(plane[0])).ravel()
        if features == "normalized":
            row -= row.mean()
        row /= math.sqrt(row.size) if features == "raw" else max(float(np.linalg.norm(row)), 1e-6)
    rows -= rows.mean(axis=0)
    values, vectors = np.linalg.eigh((rows @ rows.T).astype(np.float64))
    return vectors * np.sqrt(np.maximum(values, 0))
