"""Cross-validating a model that is fitted to images of which any pixels may be labelled."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import Loss
from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion
from lsp.errors import InputError
from lsp.evaluation.splits import Split, group_by_keys
from lsp.evaluation.validation import Validation, bandwidths_around, unzip_pairs
from lsp.io.pixels import digest

_FITTING = 0.3  # Its share of one fold's progress.


@runtime_checkable
class LabelledImageModel(Protocol):
    """What is needed of a `Segmenter` or an `ImageRegressor`."""

    loss: ClassVar[Loss]

    def get_params(self) -> dict[str, Any]: ...
    def set_params(self, **settings: Any) -> Self: ...
    def fit(self, images: Any, labels: Any, *, progress: Progress) -> Self: ...
    def with_lam(self, lam: float) -> Self: ...
    def has_labels(self, images: Any, labels: Any) -> list[bool]: ...
    def answers_and_truth(self, images: Any, labels: Any) -> tuple[Array, Array]: ...


@dataclass(frozen=True, kw_only=True)
class _ImageValidation(Validation):
    """Scores the labelled pixels of the held-out images."""

    model: LabelledImageModel
    pairs: Sequence[tuple[Array, Array]]

    def errors(
        self, split: Split, bandwidth: float, lams: Sequence[float], progress: Progress
    ) -> ArrayLike:
        training, test = (unzip_pairs(self.pairs[i] for i in side) for side in split)
        model = copy(self.model).set_params(bandwidth=bandwidth)
        model.fit(*training, progress=portion(progress, 0, _FITTING))
        scoring, errors = portion(progress, _FITTING, 1), []
        for done, lam in enumerate(lams):
            scoring(done / len(lams), "Scoring")
            errors.append(self.loss.mean_loss(*model.with_lam(lam).answers_and_truth(*test)))
        return errors


def image_validation(model: LabelledImageModel, examples: Iterable[Any]) -> Validation:
    """Set up a model with its `(image, label)` pairs. Those without a label are left out."""
    images, labels = unzip_pairs(examples.values() if isinstance(examples, Mapping) else examples)
    pairs = list(compress(zip(images, labels, strict=True), model.has_labels(images, labels)))
    if not pairs:
        raise InputError("No pixel is labelled, so there is nothing to learn. Label some.")
    settings = model.get_params()
    return _ImageValidation(
        loss=model.loss,
        groups=group_by_keys([[digest(np.asarray(image))] for image, _ in pairs]),
        bandwidths=bandwidths_around(settings["bandwidth"]),
        seed=settings["seed"],
        model=model,
        pairs=pairs,
    )
