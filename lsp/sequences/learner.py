"""A sequence model with its pairs, in the form that the experiments work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from lsp.core import HammingLoss, Loss, WindowLoss
from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.threads import Progress, silent
from lsp.evaluation.learners import Learner, Places, bandwidths_around
from lsp.evaluation.splits import group_by_keys
from lsp.io.pixels import digest
from lsp.sequences.coding import WORDS, Coding


@dataclass(frozen=True, kw_only=True)
class SequenceLearner(Learner):
    """Each fit knows only the letters and the windows of its own training pairs.

    Attributes:
        xs: the inputs as they were given.
        coding, tags: of all the inputs, and of all the outputs, whose numbers are the `ys`.
    """

    coding: Coding
    tags: Coding

    noun = "sequence"

    @classmethod
    def of(cls, model: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> "SequenceLearner":
        coding, tags = Coding.of(inputs), Coding(WORDS, list(dict.fromkeys(chain(*outputs))))
        by_windows = WindowLoss(np.zeros((1, model.window), int), n_letters=1)
        return cls(
            model=model,
            xs=inputs,
            ys=[tags.encode(list(output)) for output in outputs],
            loss=by_windows if model.loss == "window" else HammingLoss(channels=1),
            groups=group_by_keys([[digest(coding.encode(source))] for source in inputs]),
            bandwidths=bandwidths_around(model.bandwidth),
            coding=coding,
            tags=tags,
        )

    @property
    def kernel(self) -> Kernel:
        return self.coding.kernel(self.model.bandwidth)

    @property
    def entry_loss(self) -> Loss:
        return HammingLoss(channels=len(self.tags.words))

    def fit(
        self, training: Array, *, among: Sequence[Array] | None = None, progress: Progress = silent
    ) -> Any:
        own = self.subset(training)
        targets = [y.tolist() for y in own.ys]
        return replace(self.model).fit_windows(own.xs, targets, among=among, progress=progress)

    def answers(self, fitted: Any, tested: Sequence[int]) -> list[Array]:
        return [np.array(tags) for tags in fitted.predict([self.xs[k] for k in tested])]

    def places(self, example: int) -> Places:
        starts = np.arange(max(len(self.xs[example]) - self.model.window + 1, 1))
        return Places(starts, starts[:, None])

    def surroundings(self, example: int, entries: Array, radius: int) -> Array:
        parts = self.coding.parts(length=1, context=radius)
        return parts.inputs(self.coding.encode(self.xs[example]), entries[:, 0]).astype(np.float32)

    def whole_inputs(self) -> Array:
        parts = self.coding.parts(length=max(map(len, self.xs)), context=0)
        return np.concatenate([parts.inputs(self.coding.encode(x), np.arange(1)) for x in self.xs])
