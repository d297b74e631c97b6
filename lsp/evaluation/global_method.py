"""The global method: the same estimator, with each whole example as its only part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import ndimage

from lsp.core import EntrywiseLoss, LocalizedEstimator, Loss
from lsp.core.arrays import Array
from lsp.core.parts import WholeParts
from lsp.errors import InputError
from lsp.evaluation.learners import EstimatorLearner, Learner

INPUT_VALUES = 1e8
"""Over all the images, the pixels of the inputs are pooled to about this many."""

_OUTPUT_VALUES = 8e6  # And those of the outputs are thinned to this many, for two channels of φ.
_TUNING_NODES = 3000  # Of one output, while λ and the bandwidth are chosen.
_MOST_CENTRES = 1000


@dataclass(frozen=True, kw_only=True)
class GlobalLearner(EstimatorLearner):
    """Outputs in one frame, the size of the largest: images at its centre, sequences at its start.

    Attributes:
        ys, masks: at nodes `step` entries apart. An unlabelled node takes the nearest label.
        corners: `(n, axes)` where each output starts in the frame.
    """

    masks: Array
    corners: Array
    step: int

    @classmethod
    def of(cls, local: Learner) -> "GlobalLearner":
        known = [local.known(example) for example in range(len(local.ys))]
        if len({own.ndim for own in known}) > 1:
            raise InputError("Some outputs have more axes than others. Make them all alike.")
        shapes = np.array([own.shape for own in known])
        frame, n_axes = shapes.max(axis=0), shapes.shape[1]
        corners = (frame - shapes) // 2 * (n_axes > 1)
        channels = getattr(local.entry_loss, "channels", 1)
        n_values = len(shapes) * frame.prod() * max(channels / 2, 1)
        step = math.ceil((n_values / _OUTPUT_VALUES) ** (1 / n_axes))

        def at_nodes(values: Array, corner: Array) -> Array:
            gaps = list(zip(corner, frame - corner - values.shape[:n_axes], strict=True))
            framed = np.pad(values, gaps + [(0, 0)] * (values.ndim - n_axes))
            return framed[(np.s_[::step],) * n_axes].copy()

        masks = np.stack(list(map(at_nodes, known, corners)))
        ys = list(map(filled, map(at_nodes, local.ys, corners), masks))
        estimator = LocalizedEstimator(
            parts=WholeParts(ys[0].shape),
            kernel=local.kernel,
            loss=local.entry_loss,
            n_centers=_MOST_CENTRES,
            seed=local.model.seed,
        )
        return cls(
            model=estimator,
            xs=list(local.whole_inputs()),
            ys=ys,
            loss=local.loss,
            groups=local.groups,
            bandwidths=(),
            masks=masks,
            corners=corners,
            step=step,
        )

    def known(self, example: int) -> Array:
        return np.asarray(self.masks[example])

    def subset(self, numbers: Array) -> Self:
        own = super().subset(numbers)
        return replace(own, masks=self.masks[numbers], corners=self.corners[numbers])

    def rough(self) -> Self:
        """The outputs on a coarser lattice."""
        n_axes = self.masks.ndim - 1
        every = math.ceil((self.masks[0].size / _TUNING_NODES) ** (1 / n_axes))
        lattice = (np.s_[::every],) * n_axes
        ys = [y[lattice] for y in self.ys]
        coarse = replace(self, ys=ys, masks=self.masks[:, *lattice], step=self.step * every)
        return coarse.varied(parts=WholeParts(ys[0].shape))

    def answers(self, fitted: Any, tested: Sequence[int]) -> list[Array]:
        loss: Loss = fitted.loss
        if not isinstance(loss, EntrywiseLoss):
            return super().answers(fitted, tested)
        votes = (fitted.regress(self.xs[i], np.arange(1))[0] for i in tested)  # One part's.
        return [loss.choose(own).value.reshape(self.ys[0].shape) for own in votes]

    def in_full(self, nodes: Array, example: int, shape: tuple[int, ...]) -> Array:
        """An answer at each entry of the example's own `shape`, from the nearest of the `nodes`."""
        nearest = [
            np.minimum((np.arange(side) + corner + self.step // 2) // self.step, count - 1)
            for side, corner, count in zip(shape, self.corners[example], nodes.shape, strict=False)
        ]
        return nodes[np.ix_(*nearest)]


def filled(values: Array, known: Array) -> Array:
    """`values` with the nearest `known` one at every other entry; 0 if none is known."""
    if known.all() or not known.any():
        return values if known.any() else np.zeros_like(values)
    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return values[tuple(nearest)]


def coordinates(rows: Array) -> Array:
    """`(n, n)` numbers with the distances of `rows (n, d)`, so that a kernel need not see all d."""
    rows -= rows.mean(axis=0)
    values, vectors = np.linalg.eigh((rows @ rows.T).astype(np.float64))
    return vectors * np.sqrt(np.maximum(values, 0))
