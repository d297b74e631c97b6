"""A model with its examples, in the one form that all the experiments work on.

Each kind of model has a subclass of `Learner`, which its method `learner` makes. The subclass for
a core estimator is here.
"""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import EntrywiseLoss, HammingLoss, LocalizedEstimator, Loss, WindowLoss
from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.threads import Progress, map_blocks, silent, single_blas
from lsp.errors import InputError
from lsp.evaluation.splits import Split, group_by_keys
from lsp.io.pixels import digest
from lsp.runs.jobs import Outcome

Groups = Iterable[Hashable] | Mapping[str, Hashable]

METRICS = {
    "sin2": "mean sin²",
    "rmsd": "RMSD in degrees",
    "mse": "mean squared error",
    "wrong_letters": "share of wrong letters",
    "wrong_windows": "share of wrong windows",
    "wrong_pixels": "share of wrong pixels",
}
"""What a figure calls the errors that tables have under these names."""

_AROUND = (0.25, 0.5, 1, 2, 4)
_SCALES = np.geomspace(1e-2, 1e2, 41)
_PARTS_COMPARED = 60
_ENTRIES_AVERAGED = 20_000


class Places(NamedTuple):
    """Some parts of one example: their `ids (k,)`, and `(k, axes)` where they lie."""

    ids: Array
    coordinates: Array


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """A model that can be fitted to some of its examples and scored on others.

    An output has *entries*, which are its pixels or its positions. Examples go by their numbers.

    Attributes:
        xs, ys: the inputs, and the outputs as arrays whose first axes run over the entries.
        loss: whose `mean_loss` is the error.
        groups: `(n,)` a number for each example; those that share one are held out together.
        bandwidths: the grid to try when the caller gives none.
    """

    model: Any
    xs: Sequence[Any]
    ys: Sequence[Array]
    loss: Loss
    groups: Array
    bandwidths: Sequence[float]

    noun: ClassVar[str] = "example"
    radii: ClassVar[tuple[int, ...]] = (0, 1, 2, 3, 4, 6, 8, 10)
    """Where between-locality is measured by default."""
    quick_tests: ClassVar[int] = 40
    """So many test examples give a rough error."""
    keeps_unlabelled: ClassVar[bool] = False
    weighs_features: ClassVar[bool] = False
    """Whether the features of `surroundings` are of many kinds, and must be weighed by use."""

    @abstractmethod
    def fit(
        self, training: Array, *, among: Sequence[Array] | None = None, progress: Progress = silent
    ) -> Any:
        """The model fitted to these examples, or only to the parts `among` their `places`."""

    @abstractmethod
    def answers(self, fitted: Any, tested: Sequence[int]) -> list[Array]:
        """The prediction for each example, in the form of `ys`."""

    @abstractmethod
    def places(self, example: int) -> Places:
        """The parts on the model's grid that could be trained on."""

    @abstractmethod
    def surroundings(self, example: int, entries: Array, radius: int) -> Array:
        """`(k, d)` features of the input within `radius` of `entries (k, axes)`, and no farther."""

    @abstractmethod
    def whole_inputs(self) -> Array:
        """`(n, d)` each input as one part."""

    @property
    @abstractmethod
    def kernel(self) -> Kernel:
        """It compares `surroundings`, and `whole_inputs`."""

    @property
    def entry_loss(self) -> Loss:
        """The loss by which single entries, and whole outputs, are learned."""
        return self.loss

    @property
    def settings(self) -> dict[str, Any]:
        """The model's, as a journal can store them."""
        return {"model": type(self.model).__name__} | self.model.settings

    def digests(self) -> list[str]:
        """A name for the contents of each example."""
        return [digest(np.asarray(x), y) for x, y in zip(self.xs, self.ys, strict=True)]

    @property
    def identity(self) -> str:
        """A short name for the settings, the examples and their groups together."""
        described = repr((self.settings, self.digests(), self.groups.tolist()))
        return hashlib.sha256(described.encode()).hexdigest()[:20]

    def known(self, example: int) -> Array:
        """Which entries have a label."""
        return np.ones(self.ys[example].shape, bool)

    def varied(self, **settings: Any) -> Self:
        """The same examples, for a model with other settings."""
        return replace(self, model=replace(self.model, **settings))

    def subset(self, numbers: Array) -> Self:
        """These examples alone."""
        xs, ys = ([side[number] for number in numbers] for side in (self.xs, self.ys))
        return replace(self, xs=xs, ys=ys, groups=self.groups[numbers])

    def rough(self) -> Self:
        """One whose `test` may look at only some of each output, to save time."""
        return self

    def labelled(self, numbers: Iterable[int]) -> list[int]:
        """Those of the examples that have anything to predict."""
        return [int(number) for number in numbers if self.known(number).any()]

    def scores(self, answers: Iterable[Array], tested: Sequence[int]) -> Outcome:
        """The error of the `answers`, averaged over the examples, under the name of its metric."""
        errors = []
        for answer, example in zip(answers, tested, strict=True):
            known = self.known(example)
            errors.append(self.loss.mean_loss(answer[known], self.ys[example][known]))
        return {self.loss.metric: float(np.mean(errors))}

    def test(self, fitted: Any, tested: Sequence[int]) -> Outcome:
        """The `scores` of a fitted model."""
        return self.scores(self.answers(fitted, tested), tested)

    def errors(
        self, split: Split, bandwidth: float, lams: Sequence[float], progress: Progress
    ) -> ArrayLike:
        """Fit once to the split's training examples, and score each λ on its test examples."""
        tested = self.labelled(split.test)
        if not tested:
            return np.full(len(lams), np.nan)
        with single_blas():
            fitted = self.varied(bandwidth=bandwidth).fit(split.training, progress=progress)
            return self.under_each_lam(fitted, lams, tested, lambda _, text: progress(1, text))

    def under_each_lam(
        self, fitted: Any, lams: Sequence[float], tested: list[int], progress: Progress
    ) -> ArrayLike:
        def error(lam: float) -> float:
            return float(self.test(fitted.with_lam(lam), tested)[self.loss.metric])

        return list(map_blocks(error, lams, progress, "Scoring"))

    def constant_answers(self, training: Array, tested: Sequence[int]) -> list[Array]:
        """At every entry, the one value that is best for the training examples."""
        step = sum(self.ys[example].size for example in training) // _ENTRIES_AVERAGED + 1
        outputs = [self.ys[example][self.known(example)][::step] for example in training]
        value = best_constant(self.entry_loss, np.concatenate(outputs))
        return [np.broadcast_to(value, self.ys[example].shape) for example in tested]


def best_constant(loss: Loss, outputs: Array) -> Array:
    """The value that does best against the entries `outputs (k,)` or `(k, channels)`."""
    rows = outputs.reshape(len(outputs), -1)
    if isinstance(loss, EntrywiseLoss):
        best = loss.choose(loss.embed(rows).mean(axis=0)[:, None]).value[0]
    else:
        candidates = np.quantile(rows, np.linspace(0, 1, 101), axis=0, method="nearest")
        best = min(candidates, key=lambda x: loss.mean_loss(np.broadcast_to(x, rows.shape), rows))
    return best.reshape(outputs.shape[1:])


@dataclass(frozen=True, kw_only=True)
class EstimatorLearner(Learner):
    """A core estimator with its inputs and outputs."""

    @property
    def estimator(self) -> LocalizedEstimator[Any]:
        estimator: LocalizedEstimator[Any] = self.model
        return estimator

    @property
    def kernel(self) -> Kernel:
        return self.estimator.kernel

    @property
    def entry_loss(self) -> Loss:
        loss = self.estimator.loss
        if isinstance(loss, WindowLoss):
            return HammingLoss(channels=1 + max(int(y.max(initial=0)) for y in self.ys))
        return loss

    @property
    def settings(self) -> dict[str, Any]:
        def described(value: Any) -> str:
            own = getattr(value, "__dict__", {})
            numbers = {name: x for name, x in own.items() if isinstance(x, int | float | str)}
            return f"{type(value).__name__}{numbers}" if hasattr(value, "__dict__") else str(value)

        return {name: described(x) for name, x in vars(self.model).items() if name != "state"}

    def digests(self) -> list[str]:
        return list(map(digest, self.whole_inputs(), self.ys))

    def varied(self, **settings: Any) -> Self:
        if isinstance(self.model, LocalizedEstimator) and "bandwidth" in settings:
            settings["kernel"] = with_bandwidth(self.kernel, settings.pop("bandwidth"))
        return super().varied(**settings)

    def fit(
        self, training: Array, *, among: Sequence[Array] | None = None, progress: Progress = silent
    ) -> LocalizedEstimator[Any]:
        estimator, own = self.estimator, self.subset(training)
        if among and sum(map(len, among)) <= (estimator.n_samples or 0):
            estimator = replace(estimator, n_samples=None)
        return estimator.fit(own.xs, own.ys, progress, among=among)

    def answers(self, fitted: Any, tested: Sequence[int]) -> list[Array]:
        return [fitted.predict(self.xs[i]).value.reshape(self.ys[i].shape) for i in tested]

    def places(self, example: int) -> Places:
        cover = self.estimator.parts.cover(self.xs[example])
        firsts = [np.zeros(0, int)]
        firsts += [cover.entries(slice(k, k + 1024))[:, 0] for k in range(0, cover.ids.size, 1024)]
        coordinates = np.transpose(np.unravel_index(np.concatenate(firsts), cover.shape))
        return Places(cover.ids[cover.weights > 0], coordinates[cover.weights > 0])

    def surroundings(self, example: int, entries: Array, radius: int) -> Array:
        x, y = self.xs[example], self.ys[example]
        if not isinstance(x, np.ndarray) or x.shape[: y.ndim] != y.shape:
            raise InputError(
                "A radius means something only if each entry of an output has its place in the "
                f"input. Give input arrays whose shape begins with their output's, {y.shape}."
            )
        return windows(x, entries, radius).reshape(len(entries), -1).astype(np.float64)

    def whole_inputs(self) -> Array:
        parts = self.estimator.parts
        arrays = [
            x if isinstance(x, np.ndarray) else parts.inputs(x, parts.cover(x).ids) for x in self.xs
        ]
        frame = np.max([x.shape for x in arrays], axis=0)
        padded = [np.pad(x, [(0, gap) for gap in frame - x.shape]).ravel() for x in arrays]
        return np.array(padded, np.float64)


def windows(values: Array, entries: Array, radius: int) -> Array:
    """`(k, side, ...)` the window, or the square, around each of the `entries (k, axes)`.

    Beyond the border it repeats the last value.
    """
    offsets = np.ix_(*[np.arange(-radius, radius + 1)] * entries.shape[1])
    at = [
        np.clip(np.add.outer(centres, offset), 0, side - 1)
        for centres, offset, side in zip(entries.T, offsets, values.shape, strict=False)
    ]
    return values[tuple(at)]


def with_bandwidth(kernel: Any, bandwidth: float) -> Kernel:
    """A kernel that has no bandwidth stays as it is."""
    changed: Kernel = replace(kernel, bandwidth=bandwidth) if has_bandwidth(kernel) else kernel
    return changed


def has_bandwidth(kernel: Kernel) -> bool:
    return hasattr(kernel, "bandwidth")


def bandwidths_around(bandwidth: float) -> tuple[float, ...]:
    """A grid for a model that has no usual one."""
    return tuple(bandwidth * factor for factor in _AROUND)


def bandwidths_for(kernel: Kernel, parts: Array, likeness: Sequence[float]) -> list[float]:
    """The bandwidths at which two different `parts` have about these mean kernel values."""
    some = np.unique(parts[:: math.ceil(len(parts) / _PARTS_COMPARED)], axis=0).astype(np.float64)
    if len(some) < 2 or not has_bandwidth(kernel):
        return [1.0] * len(likeness)
    spreads = (
        math.sqrt(some.var(axis=0).sum()),
        math.sqrt(some.shape[1]),
    )  # For numbers, or symbols.
    candidates = np.clip(np.outer(spreads, _SCALES).ravel(), 1e-9, 1e9).tolist()
    others = ~np.eye(len(some), dtype=bool)
    means = np.array([with_bandwidth(kernel, x)(some, some)[others].mean() for x in candidates])
    return [float(f"{candidates[np.abs(means - x).argmin()]:.2g}") for x in likeness]


def unzip_pairs(pairs: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """The inputs and the outputs of one or more pairs."""
    listed = list(pairs)
    if not listed or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in listed):
        raise InputError("Give the examples as a list of (input, output) pairs.")
    return [x for x, _ in listed], [y for _, y in listed]


def _estimator_learner(estimator: LocalizedEstimator[Any], pairs: Iterable[Any]) -> Learner:
    xs, ys = unzip_pairs(pairs)
    bandwidth = getattr(estimator.kernel, "bandwidth", None)
    return EstimatorLearner(
        model=estimator,
        xs=xs,
        ys=[np.atleast_1d(y) for y in ys],
        loss=estimator.loss,
        groups=group_by_keys([[digest(x)] if isinstance(x, np.ndarray) else [] for x in xs]),
        bandwidths=bandwidths_around(bandwidth) if bandwidth else (1.0,),
    )


def learner_of(
    model: Any,
    examples: Iterable[Any],
    *,
    groups: Groups | None = None,
    by_finger: bool = False,
    progress: Progress = silent,
) -> Learner:
    """Any model with its examples. Equal inputs share a group, as do those with equal `groups`."""
    if isinstance(examples, str | bytes) or not isinstance(examples, Iterable):
        raise InputError("Give the examples as a list, or as one of the readers returns them.")
    if isinstance(examples, Mapping):
        groups = [groups.get(name) for name in examples] if isinstance(groups, Mapping) else groups
        examples = list(examples.values())
    if isinstance(model, LocalizedEstimator):
        learner = _estimator_learner(model, examples)
    elif hasattr(model, "learner") and not isinstance(model, type):
        learner = model.learner(examples, progress=progress)
    else:
        raise InputError(f"The model must be one such as lsp.Segmenter(), not {model!r:.40}.")
    if by_finger:
        if not hasattr(learner, "fingers"):
            raise InputError("Only prints have fingers. Leave by_finger out for this model.")
        learner = _regrouped(learner, learner.fingers())
    if groups is not None:
        learner = _regrouped(learner, list(groups))
    labelled = np.array(learner.labelled(range(len(learner.ys))))
    if not labelled.size:
        raise InputError("Nothing is labelled, so there is nothing to learn. Label some.")
    if learner.keeps_unlabelled:
        return learner
    kept = learner.subset(labelled)
    return replace(kept, groups=np.unique(kept.groups, return_inverse=True)[1])


def _regrouped(learner: Learner, names: Sequence[Any]) -> Learner:
    if len(names) != len(learner.groups):
        raise InputError(
            f"There are {len(learner.groups)} examples but {len(names)} groups. Give one for each."
        )
    if not all(isinstance(name, Hashable) and name == name for name in names):
        raise InputError("Each group must be a name or a number, and none may be NaN.")
    keys = [
        [("own", own), ("given", name)] if name is not None else [("own", own)]
        for own, name in zip(learner.groups.tolist(), names, strict=True)
    ]
    return replace(learner, groups=group_by_keys(keys))
