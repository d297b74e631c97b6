"""Windows of a sequence as parts, and a kernel on windows of symbols."""

from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit
from lsp.core.parameters import BANDWIDTH
from lsp.core.parts import IndexCover, Parts, check_output
from lsp.errors import InputError

_HIGHEST_EXPONENT = 80  # Smaller kernel values would be denormal in float32.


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
class SymbolKernel:
    """The Gaussian kernel on one-hot symbols, `exp(−mismatches / σ²)`, without forming them."""

    bandwidth: float

    def __post_init__(self) -> None:
        BANDWIDTH.check(self.bandwidth)

    def __call__(self, a: Array, b: Array) -> Array:
        mismatches = np.arange(a.shape[1] + 1)
        levels = np.exp(-np.minimum(mismatches / self.bandwidth**2, _HIGHEST_EXPONENT))
        return _by_mismatches(a, np.ascontiguousarray(b.T), levels.astype(a.dtype))


@jit
def _by_mismatches(a: Array, columns: Array, levels: Array) -> Array:
    out = np.empty((a.shape[0], columns.shape[1]), levels.dtype)
    count = np.empty(columns.shape[1], np.uint64)
    for i in range(a.shape[0]):
        count[:] = 0
        for k in range(a.shape[1]):
            symbol, column = a[i, k], columns[k]
            for j in range(count.size):
                count[j] += column[j] != symbol
        for j in range(count.size):
            out[i, j] = levels[count[j]]
    return out
