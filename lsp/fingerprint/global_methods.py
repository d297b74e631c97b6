"""The global baselines: the same estimator, with each whole image as its only part."""

import math
from dataclasses import dataclass

import numpy as np

from lsp.core import AngularLoss, EntrywiseLoss, GaussianKernel, LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.parts import WholeParts
from lsp.evaluation.validation import EstimatorValidation
from lsp.fingerprint.training import Examples, fill_label
from lsp.imaging.features import FeatureKind, Picture
from lsp.imaging.filters import pad_evenly

# Over all the images, the pixels are thinned to about this many values.
_INPUT_VALUES = 1e8
_OUTPUT_VALUES = 8e6
_TUNING_NODES = 3000  # Of one label, while λ and the bandwidth are chosen.


@dataclass(frozen=True, kw_only=True)
class WholeImages:
    """Prints centred in one frame, the size of the largest.

    Attributes:
        points: `(n, n)` coordinates with the same distances as the images' features.
        labels, masks: `(n, h, w)` at nodes `step` pixels apart. Background takes the nearest label.
        shapes, corners: `(n, 2)` each image's size, and where it starts in the frame.
    """

    points: Array
    labels: Array
    masks: Array
    shapes: Array
    corners: Array
    step: int

    @classmethod
    def of(cls, examples: Examples, features: FeatureKind) -> "WholeImages":
        shapes = np.array([label.shape for label in examples.labels])
        height, width = shapes.max(axis=0).tolist()
        frame = height, width
        pixels = len(shapes) * height * width
        step = math.ceil(math.sqrt(pixels / _OUTPUT_VALUES))
        cell = math.ceil(math.sqrt(pixels / _INPUT_VALUES))

        def at_nodes(picture: Picture, label: Array) -> Array:
            framed = pad_evenly(np.where(picture.mask, label, np.nan), frame, fill=np.nan)
            return framed[::step, ::step].copy()

        known = np.stack(list(map(at_nodes, examples.pictures, examples.labels)))
        return cls(
            points=_coordinates(examples.pictures, features, frame, cell),
            labels=np.stack([fill_label(label) for label in known]),
            masks=~np.isnan(known),
            shapes=shapes,
            corners=(frame - shapes) // 2,
            step=step,
        )

    def fit(
        self, training: Array, *, loss: EntrywiseLoss, bandwidth: float, lam: float
    ) -> LocalizedEstimator[Array]:
        """Fit to the images of these numbers."""
        estimator = LocalizedEstimator(
            parts=WholeParts(self.labels.shape[1:]),
            kernel=GaussianKernel(bandwidth),
            loss=loss,
            lam=lam,
        )
        return estimator.fit(list(self.points[training]), list(self.labels[training]))

    def validation(
        self, training: Array, *, loss: EntrywiseLoss, groups: Array, seed: int
    ) -> "WholeValidation":
        """The images of these numbers, with their labels on a coarser lattice."""
        every = math.ceil(math.sqrt(self.labels[0].size / _TUNING_NODES))
        labels = self.labels[training, ::every, ::every]
        estimator = LocalizedEstimator(
            parts=WholeParts(labels.shape[1:]), kernel=GaussianKernel(1.0), loss=loss
        )
        return WholeValidation(
            loss=AngularLoss(),
            groups=groups,
            bandwidths=(),
            seed=seed,
            estimator=estimator,
            xs=list(self.points[training]),
            ys=list(labels),
            masks=self.masks[training, ::every, ::every],
        )

    def predict(self, estimator: LocalizedEstimator[Array], image: int) -> Array:
        """The angle at each pixel of the image of this number, from the nearest node."""
        nodes = np.mod(estimator.predict(self.points[image]).value, np.pi)

        def nearest_nodes(axis: int) -> Array:
            in_frame = np.arange(self.shapes[image, axis]) + self.corners[image, axis]
            return np.minimum((in_frame + self.step // 2) // self.step, nodes.shape[axis] - 1)

        return nodes[np.ix_(nearest_nodes(axis=0), nearest_nodes(axis=1))]


@dataclass(frozen=True, kw_only=True)
class WholeValidation(EstimatorValidation[Array]):
    """Scores the foreground nodes of held-out images."""

    masks: Array

    def can_score(self, example: int) -> bool:
        return bool(self.masks[example].any())

    def error(self, estimator: LocalizedEstimator[Array], example: int) -> float:
        assert isinstance(estimator.loss, EntrywiseLoss)
        inside = self.masks[example].ravel()
        (votes,) = estimator.regress(self.xs[example], np.arange(1))  # One part needs no average.
        angle = estimator.loss.choose(votes[:, inside]).value
        return self.loss.mean_loss(angle, self.ys[example].ravel()[inside])


def _coordinates(
    pictures: list[Picture], features: FeatureKind, frame: tuple[int, int], cell: int
) -> Array:
    """A few numbers per image that keep all distances, so the kernel need not see every pixel."""
    length = features.describe_whole(pictures[0], frame, cell).size
    rows = np.empty((len(pictures), length), np.float32)
    for row, picture in zip(rows, pictures, strict=True):
        row[:] = features.describe_whole(picture, frame, cell)
    rows -= rows.mean(axis=0)
    values, vectors = np.linalg.eigh((rows @ rows.T).astype(np.float64))
    return vectors * np.sqrt(np.maximum(values, 0))
