"""The array type of the annotations, and how loops over arrays are compiled.

Shapes and dtypes are given in the docstrings.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

F = TypeVar("F", bound=Callable[..., Any])


def _compile(function: F, fastmath: set[str]) -> F:
    # `parallel=True` would abort the process when two browser tabs call a kernel at once, so
    # kernels release the GIL and `threads.map_blocks` spreads them over the cores.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No writable folder for the cache: compile in every process.
        return cast(F, numba.njit(**options)(function))


def jit(function: F) -> F:
    """Compile without the GIL, cached on disk.

    The cache misses edits to a callee in another file, so a kernel calls only its own module's.
    """
    return _compile(function, {"contract"})


def jit_sums(function: F) -> F:
    """Like `jit`, and sums may be reordered, which lets reductions use vector instructions."""
    return _compile(function, {"contract", "reassoc", "nsz"})
