"""What cross-validation needs of a model: to be fitted to some examples and scored on others."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, ClassVar, Generic, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import LocalizedEstimator, Loss
from lsp.core.arrays import Array
from lsp.core.parts import X
from lsp.core.threads import Progress, map_blocks, portion, single_blas
from lsp.errors import InputError
from lsp.evaluation.splits import Split, group_by_keys
from lsp.io.pixels import digest

_AROUND = (0.25, 0.5, 1, 2, 4)

_FITTING = 0.3  # Its share of one fold's progress.


def bandwidths_around(bandwidth: float) -> tuple[float, ...]:
    """A grid for a model that has no usual one."""
    return tuple(bandwidth * factor for factor in _AROUND)


@dataclass(frozen=True, kw_only=True)
class Validation(ABC):
    """A model with its examples.

    Attributes:
        loss: whose `mean_loss` is the error.
        groups: `(n,)` a number for each example; those that share one are held out together.
        bandwidths: the grid to try when the caller gives none.
        seed: fixes the folds.
    """

    loss: Loss
    groups: Array
    bandwidths: Sequence[float]
    seed: int

    @abstractmethod
    def errors(
        self, split: Split, bandwidth: float, lams: Sequence[float], progress: Progress
    ) -> ArrayLike:
        """Fit once to the split's training examples, and score each λ on its test examples."""


@dataclass(frozen=True, kw_only=True)
class EstimatorValidation(Validation, Generic[X]):
    """A core estimator with its inputs and outputs."""

    estimator: LocalizedEstimator[X]
    xs: Sequence[X]
    ys: Sequence[Array]

    def errors(
        self, split: Split, bandwidth: float, lams: Sequence[float], progress: Progress
    ) -> ArrayLike:
        tested = [int(example) for example in split.test if self.can_score(example)]
        if not tested:
            return np.full(len(lams), np.nan)
        estimator = self.estimator
        kernel: Any = estimator.kernel
        with single_blas():
            fitted = replace(estimator, kernel=replace(kernel, bandwidth=bandwidth)).fit(
                xs=[self.xs[example] for example in split.training],
                ys=[self.ys[example] for example in split.training],
                progress=progress,
            )
            by_example = self.score(
                fitted, lams, tested, progress=lambda _, text: progress(1, text)
            )
        return np.mean(by_example, axis=0)

    def can_score(self, example: int) -> bool:
        """Whether the example has anything to predict."""
        return bool(np.size(self.ys[example]))

    def score(
        self,
        fitted: LocalizedEstimator[X],
        lams: Sequence[float],
        tested: list[int],
        progress: Progress,
    ) -> list[list[float]]:
        """For each tested example, its error under each λ."""
        estimators = list(map_blocks(fitted.with_lam, lams))

        def under_each_lam(example: int) -> list[float]:
            return [self.error(estimator, example) for estimator in estimators]

        return list(map_blocks(under_each_lam, tested, progress, "Scoring"))

    def error(self, estimator: LocalizedEstimator[X], example: int) -> float:
        """The mean loss of one prediction."""
        answer = estimator.predict(self.xs[example]).value
        return self.loss.mean_loss(answer, np.reshape(self.ys[example], answer.shape))


def estimator_validation(
    estimator: LocalizedEstimator[X], pairs: Iterable[tuple[X, Array]]
) -> Validation:
    """Set up a core estimator with its `(x, y)` pairs. Equal input arrays stay on one side."""
    bandwidth = getattr(estimator.kernel, "bandwidth", None)
    if bandwidth is None:
        raise InputError(
            f"{type(estimator.kernel).__name__} has no bandwidth to vary. Use a kernel that is a "
            "dataclass with a field of that name, such as GaussianKernel."
        )
    xs, ys = unzip_pairs(pairs)
    keys = [[digest(x)] if isinstance(x, np.ndarray) else [] for x in xs]
    return EstimatorValidation(
        loss=estimator.loss,
        groups=group_by_keys(keys),
        bandwidths=bandwidths_around(bandwidth),
        seed=estimator.seed,
        estimator=estimator,
        xs=xs,
        ys=ys,
    )


def unzip_pairs(pairs: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """The inputs and the outputs of one or more pairs."""
    listed = list(pairs)
    if not listed or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in listed):
        raise InputError("Give the examples as a list of (input, output) pairs.")
    return [x for x, _ in listed], [y for _, y in listed]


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
