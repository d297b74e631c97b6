"""The held-out and the training error along each of the four controls, and what they say."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

CONTROLS = ("patch_size", "stride", "lam", "bandwidth")
WITH_TRAINING_ERROR = ("lam", "bandwidth")
FIRST_SHAPE = 3
"""So many points give a curve its first shape."""

_SHARES_OF_RANGE = (6, 12, 1, 0, 9, 3, 2, 4, 5, 7, 8, 10, 11)  # In twelfths, from coarse to fine.
_NEAR_BEST = 1.1  # An error within this factor of the least is as good.

OVERFITS, UNDERFITS, BALANCED = "overfits", "underfits", "balanced"


class Point(NamedTuple):
    """Two errors, and the processor time of one prediction. What is not known is NaN."""

    held_out: float = math.nan
    training: float = math.nan
    seconds: float = math.nan


class Tunable(Protocol):
    """A model that has the four controls."""

    patch_size: int
    stride: int
    lam: float
    bandwidth: float

    def with_lam(self, lam: float) -> Self: ...
    def with_stride(self, stride: int) -> Self: ...


Model = TypeVar("Model", bound=Tunable)


@dataclass(kw_only=True)
class Trial(ABC, Generic[Model]):
    """A `model` with examples to fit it to, and others to score it on."""

    model: Model
    _fitted: Model | None = field(default=None, init=False)

    @abstractmethod
    def fit(self, model: Model) -> Model:
        """Fit a model of these settings to the training examples."""

    @abstractmethod
    def held_out_errors(self, model: Model) -> list[float]:
        """One for each example that is held out."""

    @abstractmethod
    def training_error(self, model: Model) -> float:
        """Against the labels that it was given, right or wrong."""

    def measure(self, *, patch_size: int, stride: int, lam: float, bandwidth: float) -> Point:
        """The model's errors at these settings. Call it in `serial()`, for the time to count."""
        if (patch_size, bandwidth) == (self.model.patch_size, self.model.bandwidth):
            fitted = self._fitted = self._fitted or self.fit(self.model)
        else:
            changed: Any = self.model
            fitted = self.fit(
                replace(changed, patch_size=patch_size, bandwidth=bandwidth, stride=1)
            )
        tuned = fitted.with_lam(lam).with_stride(min(stride, patch_size))
        start = time.thread_time()
        errors = self.held_out_errors(tuned)
        seconds = (time.thread_time() - start) / len(errors)
        return Point(sum(errors) / len(errors), self.training_error(tuned), seconds)


def coarse_to_fine(stops: Sequence[Any]) -> list[Any]:
    """Some of a slider's stops, in an order in which the first few already span its range."""
    last, parts = len(stops) - 1, max(_SHARES_OF_RANGE)
    return list(dict.fromkeys(stops[round(last * share / parts)] for share in _SHARES_OF_RANGE))


def best_of(curve: Mapping[Any, Point]) -> Any:
    """The value with the least held-out error; of those that look equally good, the greatest."""
    known = [value for value, point in curve.items() if math.isfinite(point.held_out)]
    return min(known, key=lambda x: (float(f"{curve[x].held_out:.3g}"), -x), default=None)


def diagnose(present: Point, others: Sequence[Point]) -> str:
    """Whether the `present` settings overfit or underfit, beside those of other λ and σ.

    They do one of the two if another setting has a clearly smaller held-out error. If that setting
    fits the training examples worse, they overfit.
    """
    known = [point for point in others if math.isfinite(point.held_out)]
    best = min(known, key=lambda point: point.held_out, default=present)
    if present.held_out <= _NEAR_BEST * best.held_out:
        return BALANCED
    return OVERFITS if present.training < best.training else UNDERFITS
