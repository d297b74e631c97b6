"""The one error type that bad input raises, and the checks on numbers that raise it."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """A file, array or setting cannot be used. The message names the cause and the remedy.

    It is the one error that the library raises for bad input, and it is a `ValueError`.

    >>> import lsp
    >>> try:
    ...     lsp.OrientationModel(patch_size=1)
    ... except lsp.InputError as error:
    ...     print(error)
    The setting patch_size must be a whole number from 2 to 128, not 1.
    """


def check_int(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, if it is a whole number in `[low, high]`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def check_float(name: str, value: object, low: float, high: float = math.inf) -> float:
    """Return `value` as a float, if it is a finite number in `[low, high]`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and low <= number <= high:
            return number
    span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
    raise InputError(f"{name} must be a finite number {span}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value`, if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value
