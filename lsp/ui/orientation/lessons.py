"""The strokes that the model has been asked to learn from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.adaptation import adapt
from lsp.fingerprint.corrections import Corrections
from lsp.fingerprint.model import OrientationModel
from lsp.ui.prints.corrections import correction_history, key_of
from lsp.ui.prints.library import library
from lsp.ui.runtime.feedback import counted


@dataclass(frozen=True)
class Lesson:
    """One print's pixels and corrections. `is_whole` says that all of it counts as foreground."""

    image: Array
    corrections: Corrections
    is_whole: bool


@dataclass(frozen=True)
class Lessons:
    """The prints to learn from, under a `key` that names them. With none it is false."""

    prints: tuple[Lesson, ...] = ()
    key: Hashable = ()

    def __bool__(self) -> bool:
        return bool(self.prints)

    def describe(self) -> str:
        n_strokes = sum(len(lesson.corrections.strokes) for lesson in self.prints)
        return f"{counted(n_strokes, 'stroke')} on {counted(len(self.prints), 'print')}"

    def teach(self, model: OrientationModel, progress: Progress) -> OrientationModel:
        return adapt(
            model,
            images=[lesson.image for lesson in self.prints],
            labels=[lesson.corrections for lesson in self.prints],
            masks=[np.ones_like(item.image) if item.is_whole else None for item in self.prints],
            progress=progress,
        )


NO_LESSONS = Lessons()


def _lessons_in(by_image: Mapping[str, Corrections]) -> Lessons:
    if not by_image:
        return NO_LESSONS
    prints, keys = [], []
    for key, item in {key_of(item): item for item in library().prints.values()}.items():
        if (marks := by_image.get(key)) and marks.strokes:
            image, is_whole = (item.whole or item).image, item.masks == "whole"
            crops = [Lesson(image[box.pixels], marks.within(box), is_whole) for box in marks.boxes]
            pieces = crops or [Lesson(image, marks, is_whole)]
            prints += [piece for piece in pieces if piece.corrections.strokes]
            keys.append((key, marks.digest, is_whole))
    return Lessons(tuple(prints), key=tuple(keys)) if prints else NO_LESSONS


def _current() -> dict[str, Corrections]:
    return {image: Corrections(marks) for image, marks in correction_history().current.items()}


def learned() -> Lessons:
    """The corrections as they were when the user last asked the model to learn."""
    return _lessons_in(correction_history().lessons)


def available() -> Lessons:
    """The corrections as they are now."""
    return _lessons_in(_current())


def learn() -> None:
    correction_history().lessons = _current()


def forget() -> None:
    correction_history().lessons = {}
