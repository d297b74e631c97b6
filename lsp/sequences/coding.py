"""Sequences of any kind as arrays: strings, lists of words or tags, and series of numbers."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from lsp.core import GaussianKernel, IndexCover, SymbolKernel, WindowParts
from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.errors import InputError

MAX_LETTERS = 5_000_000
STRINGS, WORDS, SERIES = "strings", "lists of words or tags", "series of numbers"
_UNSEEN = -2  # Beyond a sequence's ends it is −1.


def checked(sequences: Iterable[Any], what: str) -> list[Any]:
    """A list of strings, of lists of words or, unless they are "outputs", of `(T, d)` arrays."""
    wanted = f"Give the {what} as a list of strings, of lists of words or tags"
    wanted += "." if what == "outputs" else ", or of arrays of numbers."
    if isinstance(sequences, str | bytes | Mapping) or not isinstance(sequences, Iterable):
        raise InputError(wanted)
    items = []
    for item in sequences:
        if isinstance(item, bytes | Mapping) or not isinstance(item, Iterable):
            raise InputError(wanted)
        items.append(item if isinstance(item, str) else _words_or_numbers(item, what, wanted))
    if len({kind_of([item]) for item in items if len(item)}) > 1:
        raise InputError(f"The {what} are of several kinds. {wanted}")
    if sum(map(len, items)) > MAX_LETTERS:
        raise InputError(f"The {what} have more than {MAX_LETTERS:,} letters. Give fewer.")
    return items


def _words_or_numbers(item: Iterable[Any], what: str, wanted: str) -> list[Any] | Array:
    entries = item if hasattr(item, "__array__") else list(item)
    try:
        values = np.asarray(entries, object if isinstance(entries, list) else None)
        if values.ndim == 1 and all(isinstance(word, str) for word in values):
            return [str(word) for word in values]
        if values.dtype.kind not in "biuf" and any(isinstance(x, str) for x in values.flat):
            raise TypeError
        numbers = values.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(wanted) from None
    if not np.isfinite(numbers).all():
        raise InputError(f"The {what} have missing or infinite values. Fill them in.")
    if what == "outputs":
        if numbers.ndim != 1 or (numbers != np.rint(numbers)).any():
            raise InputError(
                "An output must have one tag for each position: a word or a whole number."
            )
        return [int(tag) for tag in numbers]
    if numbers.ndim not in (1, 2) or 0 in numbers.shape[1:]:
        raise InputError(f"A series must have the shape (T,) or (T, d), not {numbers.shape}.")
    return numbers if numbers.ndim == 2 else numbers[:, None]


def kind_of(sequences: Sequence[Any]) -> str:
    """That of some `checked` sequences."""
    first = next((item for item in sequences if len(item)), sequences[0] if sequences else "")
    return STRINGS if isinstance(first, str) else WORDS if isinstance(first, list) else SERIES


def check_lengths(sources: Sequence[Any], targets: Sequence[Any]) -> None:
    if len(sources) != len(targets):
        raise InputError(
            f"There are {len(sources)} inputs but {len(targets)} outputs; give one each."
        )
    for number, (source, target) in enumerate(zip(sources, targets, strict=True), 1):
        if len(source) != len(target):
            entry = "letter" if isinstance(source, str) else "position"
            raise InputError(
                f"Pair {number} has {len(source)} input {entry}s but {len(target)} output "
                f"{entry}s. Give one output {entry} for each input {entry}."
            )


def codes(text: str) -> Array:
    """The code point of each letter."""
    return np.array([ord(letter) for letter in text], np.int64)


@dataclass(frozen=True)
class _SeriesParts(WindowParts):
    """Windows of `(T, d)` standardised numbers. Beyond the ends they read the mean, which is 0."""

    def cover(self, x: Array) -> IndexCover:
        return super().cover(x[:, 0])

    def inputs(self, x: Array, ids: Array) -> Array:
        at = ids[:, None] - self.context + np.arange(self.length + 2 * self.context)
        inside = (at >= 0) & (at < len(x))
        return (x.take(at, axis=0, mode="clip") * inside[..., None]).reshape(len(ids), -1)

    def outputs(self, x: Array, y: Array, ids: Array) -> Array:
        return super().outputs(x[:, 0], y, ids)


@dataclass(frozen=True)
class Coding:
    """How sequences of one `kind` become arrays.

    Attributes:
        words: in the order of their numbers. A letter's number is its code point.
        scale: `(2, d)` the mean and the spread of a series' channels.
    """

    kind: str = STRINGS
    words: Sequence[Any] = ()
    scale: Array | None = None

    @classmethod
    def of(cls, sequences: Sequence[Any]) -> "Coding":
        """One that suits these `checked` sequences."""
        kind = kind_of(sequences)
        if kind != SERIES:
            return cls(
                kind, words=() if kind == STRINGS else list(dict.fromkeys(chain(*sequences)))
            )
        filled = [series for series in sequences if len(series)] or [np.zeros((1, 1))]
        if len({series.shape[1] for series in filled}) > 1:
            raise InputError("Some series have more channels than others. Make them all alike.")
        values = np.concatenate(filled)
        spread = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
        # Two random positions then lie as far apart as two different letters do.
        return cls(kind, scale=np.array([values.mean(axis=0), spread * math.sqrt(values.shape[1])]))

    @classmethod
    def stored_in(cls, arrays: Mapping[str, Array], side: str) -> "Coding":
        if f"{side}_words" in arrays:
            return cls(WORDS, words=json.loads(arrays[f"{side}_words"].tobytes()))
        return cls(SERIES, scale=arrays[key]) if (key := f"{side}_scale") in arrays else cls()

    def stored(self, side: str) -> dict[str, Array]:
        """The arrays that a model file keeps of it, for its "input" or its "output"."""
        if self.kind == WORDS:
            return {f"{side}_words": np.frombuffer(json.dumps(self.words).encode(), np.uint8)}
        return {} if self.scale is None else {f"{side}_scale": self.scale}

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {word: number for number, word in enumerate(self.words)}

    def encode(self, sequence: Any) -> Array:
        """`(T,)` whole numbers, or for a series `(T, d)` standardised ones."""
        if len(sequence) and (kind := kind_of([sequence])) != self.kind:
            raise InputError(f"The model was fitted to {self.kind}, and these are {kind}.")
        if self.kind == STRINGS:
            return codes(sequence)
        if self.scale is None:
            return np.array([self._numbers.get(word, _UNSEEN) for word in sequence], np.int64)
        mean, spread = self.scale
        if len(sequence) and sequence.shape[1] != mean.size:
            raise InputError(
                f"The model was fitted to series of shape (T, {mean.size}), not {sequence.shape}."
            )
        return np.asarray((np.reshape(sequence, (-1, mean.size)) - mean) / spread)

    def decode(self, numbers: Array) -> Any:
        """The string, or the list of tags, that has these numbers."""
        if self.kind == STRINGS:
            return "".join(map(chr, numbers.tolist()))
        return [self.words[number] for number in numbers.tolist()]

    def example(self, length: int) -> Any:
        """Some sequence of this kind."""
        if self.scale is not None:
            return np.tile(self.scale[0], (length, 1))
        return " " * length if self.kind == STRINGS else [" "] * length

    def parts(self, *, length: int, context: int) -> WindowParts:
        return (_SeriesParts if self.kind == SERIES else WindowParts)(length, context)

    def kernel(self, bandwidth: float) -> Kernel:
        return GaussianKernel(bandwidth) if self.kind == SERIES else SymbolKernel(bandwidth)
