"""How an input and its output are cut into parts.

`Parts` cuts them, and its `Cover` says where each part lands in the output. The ways that suit any
data are here: whole, by task, and in windows of a sequence.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.errors import InputError, check_float

X = TypeVar("X")


def check_output(y: Array, shape: tuple[int, ...]) -> None:
    """Refuse a training output that does not have one value for each entry of `shape`."""
    if np.size(y) != math.prod(shape):
        raise InputError(
            f"An output has the shape {np.shape(y)}, but the parts of its input predict the shape "
            f"{shape}. Give one value per entry; for several channels, fit an estimator to each."
        )


@dataclass(frozen=True)
class Cover(ABC):
    """The parts `P` that predict one output, and where each lands in it.

    Attributes:
        shape: of the whole output.
        ids: `(P,)` the number by which `Parts` knows each part.
        weights: `(P,)` π(p|x), up to a factor.
        window: `(l,)` the weight of each entry inside a part's loss.
    """

    shape: tuple[int, ...]
    ids: Array
    weights: Array
    window: Array

    @abstractmethod
    def entries(self, rows: slice) -> Array:
        """`(n, l)` flat positions in the output of the parts `ids[rows]`; −1 for none."""

    def add(self, total: Array, mass: Array, rows: slice, values: Array) -> None:
        """Add the weighted `values (n, c, l)` to `total (c, size)`, and the weights to `mass`."""
        entries = self.entries(rows)
        inside = entries >= 0
        weight = (self.weights[rows, None] * self.window)[inside]
        np.add.at(mass, entries[inside], weight)
        np.add.at(total.T, entries[inside], weight[:, None] * values.transpose(0, 2, 1)[inside])

    def average(self, votes: Iterable[tuple[slice, Array]], channels: int) -> Array:
        """`(channels, *shape)` weighted mean of the votes on each entry; 0 where there is none."""
        size = int(np.prod(self.shape))
        total = np.zeros((channels, size), self.window.dtype)
        mass = np.zeros(size, self.window.dtype)
        for rows, values in votes:
            self.add(total, mass, rows, values)
        total /= np.maximum(mass, np.finfo(mass.dtype).tiny, out=mass)
        return total.reshape(channels, *self.shape)


@dataclass(frozen=True)
class IndexCover(Cover):
    """A cover given by a table `(P, l)` of flat positions in the output, −1 for none."""

    table: Array

    @classmethod
    def of(cls, shape: tuple[int, ...], table: Array, weights: Array | None = None) -> "IndexCover":
        """Number the parts from 0; without `weights`, π is uniform."""
        count, length = table.shape
        weights = np.ones(count) if weights is None else np.asarray(weights, float)
        return cls(
            shape, ids=np.arange(count), weights=weights, window=np.ones(length), table=table
        )

    def entries(self, rows: slice) -> Array:
        return self.table[rows]


class Parts(ABC, Generic[X]):
    """A way to cut inputs of type `X`, and their outputs, into parts."""

    @abstractmethod
    def cover(self, x: X) -> Cover:
        """The parts that predict the output of `x`."""

    @abstractmethod
    def inputs(self, x: X, ids: Array) -> Array:
        """`(n, d)` the input parts `x_p` as the kernel sees them.

        float32 takes the fast path, and float64 is computed in float64 throughout.
        """

    def outputs(self, x: X, y: Array, ids: Array) -> Array:
        """`(n, l)` the output parts `y_p`. This default needs a cover numbered from 0."""
        cover = self.cover(x)
        check_output(y, cover.shape)
        return np.ravel(y)[cover.entries(slice(None))[ids]]

    def distribution(self, x: X) -> tuple[Array, Array | None]:
        """The parts to train on, and their weights π(p|x) up to a factor; `None` is uniform."""
        cover = self.cover(x)
        used = cover.weights > 0
        return cover.ids[used], cover.weights[used]


@dataclass(frozen=True)
class WholeParts(Parts[Array]):
    """One part: all of the input, and all of an output of this `shape`. It is the global method."""

    shape: tuple[int, ...]

    def cover(self, x: Array) -> IndexCover:
        return IndexCover.of(self.shape, np.arange(np.prod(self.shape))[None])

    def inputs(self, x: Array, ids: Array) -> Array:
        return np.tile(np.ravel(x), (len(ids), 1))


@dataclass(frozen=True)
class TaskParts(Parts[Array]):
    """Part `p` is task `p`: all of the input with the task's name, and entry `p` of the output.

    Attributes:
        weights: π over the tasks, up to a factor. Training draws tasks in these proportions.
        distance: between any two tasks, as the kernel sees it. At 0 all tasks share one function;
            far beyond the bandwidth each is learned alone.
    """

    weights: Sequence[float]
    distance: float = 1.0

    def __post_init__(self) -> None:
        check_float("The distance between tasks", self.distance, 0)
        if not len(self.weights):
            raise InputError("There are no tasks. Give a weight for each.")
        for weight in self.weights:
            check_float("A task's weight", weight, 1e-12)

    def cover(self, x: Array) -> IndexCover:
        count = len(self.weights)
        return IndexCover.of((count,), np.arange(count)[:, None], np.asarray(self.weights))

    def inputs(self, x: Array, ids: Array) -> Array:
        names = np.eye(len(self.weights))[ids] * (self.distance / np.sqrt(2))
        return np.hstack([np.tile(np.ravel(x), (len(ids), 1)), names])


@dataclass(frozen=True)
class WindowParts(Parts[Array]):
    """Every run of `length` entries. The input part sees `context` more on each side.

    Beyond the ends, inputs and outputs read `pad`. A shorter sequence has one window.
    """

    length: int
    context: int = 0
    pad: float = -1

    def cover(self, x: Array) -> IndexCover:
        if x.size != len(x):
            raise InputError(
                f"A sequence must have one value per position, not the shape {x.shape}."
            )
        count = max(len(x) - self.length + 1, 1) if len(x) else 0
        table = np.arange(count)[:, None] + np.arange(self.length)
        return IndexCover.of(x.shape, np.where(table < len(x), table, -1))

    def inputs(self, x: Array, ids: Array) -> Array:
        return self._cut(x.astype(np.float64), ids - self.context, self.length + 2 * self.context)

    def outputs(self, x: Array, y: Array, ids: Array) -> Array:
        check_output(y, x.shape)
        return self._cut(y, ids, self.length)

    def _cut(self, values: Array, starts: Array, length: int) -> Array:
        at = starts[:, None] + np.arange(length)
        return np.where((at >= 0) & (at < len(values)), values.take(at, mode="clip"), self.pad)


@dataclass(frozen=True)
class RowParts(Parts[Array]):
    """The rows of a table, for pairs of parts that are cut already."""

    def cover(self, x: Array) -> IndexCover:
        return IndexCover.of((len(x),), np.arange(len(x))[:, None])

    def inputs(self, x: Array, ids: Array) -> Array:
        return x[ids]

    def outputs(self, x: Array, y: Array, ids: Array) -> Array:
        return y[ids]


@dataclass(frozen=True, kw_only=True)
class PartKernel:
    """How a model cuts an input into square patches, or windows, and compares two of them.

    Attributes:
        parts: knows each by the flat position of its first entry.
        size, stride: the side of a part, and the step between two.
        features: a word for what the kernel sees.
        prepare: turns an input array into what `parts` takes.
        note: what is to be said about a model that is not fitted.
    """

    parts: Parts[Any]
    kernel: Kernel
    size: int
    stride: int
    features: str
    prepare: Callable[[Array], Any] = np.asarray
    note: str = ""

    @property
    def is_window(self) -> bool:
        return isinstance(self.parts, WindowParts)
