"""Multi-task regression as a problem by parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parts import IndexCover, Parts
from lsp.errors import InputError, check_float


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
