"""Telling one image from several, for the methods that take either."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lsp.errors import InputError
from lsp.io.pixels import as_list

_CHANNEL_COUNTS = (1, 3, 4)


def is_one_image(value: Any) -> bool:
    """Whether this is `(H, W)` or `(H, W, channels)`, rather than a list or a stack of those.

    What is neither counts as one image, and is refused as such.
    """
    if not isinstance(value, list | tuple | np.ndarray):
        return True
    if getattr(value, "ndim", 1) == 0 or len(value) == 0:
        return True
    first = value[0]
    if not isinstance(first, np.ndarray):
        return True
    is_row_of_pixels = first.ndim < 2 or (first.ndim == 2 and first.shape[1] in _CHANNEL_COUNTS)
    return is_row_of_pixels


def one_or_more(arrays: Iterable[Any], what: str) -> list[Any]:
    """The items of a list or a stack. A lone array, grey or in colour, is a list of one."""
    if isinstance(arrays, np.ndarray) and arrays.ndim > 1 and is_one_image(arrays):
        return [arrays]
    return as_list(arrays, what)


def one_per_image(arrays: Iterable[Any] | None, count: int, what: str) -> list[Any]:
    """As many items as there are images, or as many times `None`."""
    items = [None] * count if arrays is None else one_or_more(arrays, what)
    if len(items) != count:
        raise InputError(f"There are {count} images but {len(items)} {what}. Give one per image.")
    return items
