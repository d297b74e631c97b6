"""The pieces of which scenes are made. They are slow to draw, so many scenes share each."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator

from lsp.core.arrays import Array
from lsp.fingerprint.finder.impressions import draw_impression
from lsp.fingerprint.finder.lettering import page
from lsp.fingerprint.finder.marks import MARKS
from lsp.fingerprint.finder.surfaces import SURFACES

_PRINT_STREAM, _MARK_STREAM, _SURFACE_STREAM, SCENE_STREAM, _PAGE_STREAM = range(5)

Piece = TypeVar("Piece")


class Pieces(Generic[Piece]):
    """`count` pieces of one kind. Each is drawn when it is first picked, from its own seed."""

    def __init__(self, draw: Callable[[int, Generator], Piece], stream: int, count: int) -> None:
        self._draw, self._stream, self._count = draw, stream, count
        self._drawn: dict[int, Piece] = {}

    def pick(self, rng: Generator) -> Piece:
        """Any one of them. It must not be changed."""
        number = int(rng.integers(self._count))
        if number not in self._drawn:  # Two threads that race here draw the same piece.
            self._drawn[number] = self._draw(number, np.random.default_rng([self._stream, number]))
        return self._drawn[number]


class Stock:
    """`count` each of prints, sheets of marks, pages of text and surfaces."""

    def __init__(self, count: int) -> None:
        self.impressions = Pieces(lambda _, rng: draw_impression(rng), _PRINT_STREAM, count)
        self.marks = Pieces(_mark, _MARK_STREAM, count)
        self.pages = Pieces(lambda _, rng: page(rng), _PAGE_STREAM, count)
        self.surfaces = Pieces(_surface, _SURFACE_STREAM, count)


def _mark(number: int, rng: Generator) -> Array:
    return MARKS[number % len(MARKS)](rng)


def _surface(number: int, rng: Generator) -> Array:
    drawn = SURFACES[number % len(SURFACES)](rng)
    return ((drawn - drawn.mean()) / drawn.std()).astype(np.float32)
