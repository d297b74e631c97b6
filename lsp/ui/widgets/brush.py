"""One brush for prints and images, and the history of what it has drawn. See web/brush.js."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from lsp.ui.runtime import internals, session
from lsp.ui.runtime.mailbox import Action
from lsp.ui.widgets.settings import Setting, as_word

Mark = TypeVar("Mark")
Step = Literal["undo", "redo", "clear"]

_UNDO_STEPS = 200  # For each image.


@dataclass(frozen=True)
class Change(Generic[Mark]):
    """An image's marks before and after. Its `author` is the name of a connection, if any."""

    before: tuple[Mark, ...]
    after: tuple[Mark, ...]
    author: str | None = None

    def reversed_in(self, marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
        """The `marks` without this change. What a duplicated tab has drawn since then stays."""
        if marks == self.after:
            return self.before
        removed_since = [mark for mark in self.after if mark not in marks]
        added_since = [mark for mark in marks if mark not in self.after]
        kept = [mark for mark in self.before if mark not in removed_since]
        return *kept, *(mark for mark in added_since if mark not in kept)


@dataclass
class MarkHistory(Generic[Mark]):
    """The marks on each image, by the digest of its pixels, with undo and redo.

    Attributes:
        done, undone: the changes that Undo and Redo would reverse, the next one last.
        check: raises an `InputError` for marks that do not go together.
    """

    current: dict[str, tuple[Mark, ...]] = field(default_factory=dict)
    done: dict[str, list[Change[Mark]]] = field(default_factory=dict)
    undone: dict[str, list[Change[Mark]]] = field(default_factory=dict)
    check: Callable[[tuple[Mark, ...]], object] = tuple

    def change(self, image: str, marks: Sequence[Mark]) -> None:
        if tuple(marks) != self.current.get(image, ()):
            self._put(image, tuple(marks), record=self.done)
            self.undone[image] = [old for old in self.undone.get(image, []) if not _is_mine(old)]

    def can(self, step: Step, image: str) -> bool:
        if step == "clear":
            return bool(self.current.get(image))
        return any(map(_is_mine, (self.done if step == "undo" else self.undone).get(image, [])))

    def take(self, step: Step, image: str) -> None:
        if step == "clear":
            self.change(image, ())
        elif self.can(step, image):
            source, record = (self.done, self.undone)[:: 1 if step == "undo" else -1]
            last = max(place for place, change in enumerate(source[image]) if _is_mine(change))
            self._put(image, source[image][last].reversed_in(self.current[image]), record=record)
            del source[image][last]

    def forget(self, image: str) -> None:
        for notes in (self.current, self.done, self.undone):
            notes.pop(image, None)

    def earlier(self) -> dict[str, list[tuple[Mark, ...]]]:
        """Each image's marks before each change, as a workspace stores them."""
        return {image: [change.before for change in own] for image, own in self.done.items()}

    def restore(self, image: str, *states: tuple[Mark, ...]) -> None:
        """Take an image's `earlier` marks and, last, its current ones."""
        for marks in states:
            self.check(marks)
        self.current[image], self.done[image] = states[-1], list(map(Change, states, states[1:]))

    def _put(
        self, image: str, marks: tuple[Mark, ...], *, record: dict[str, list[Change[Mark]]]
    ) -> None:
        self.check(marks)
        change = Change(self.current.get(image, ()), marks, author=session.connection().name)
        record[image] = [*record.get(image, []), change][-_UNDO_STEPS:]
        self.current[image] = marks


def _is_mine(change: Change[Any]) -> bool:
    """It is, unless it was made in a duplicate of this tab that is still open."""
    author = change.author
    return author in (None, session.connection().name) or not internals.is_connected(author)


class Pen(NamedTuple):
    """One thing that the brush can draw.

    Attributes:
        value: of the setting that chooses the pen.
        width: in the image's pixels, if the user does not choose it.
    """

    value: Any
    label: str
    colour: str
    tool: Literal["stroke", "box"] = "stroke"
    width: float | None = None


@dataclass(frozen=True, kw_only=True)
class Brush:
    """The bar over a chart that can be drawn on.

    The browser holds the chosen pen and width, and sends them with each gesture, so that a page
    that is still busy cannot mix them up.

    Attributes:
        pen, width: the settings that choose those.
        unit: how many of the image's pixels make a `width` of 1.
        draw: gets a gesture's `kind` and `points`, the `pen` as a word, and its `width` in pixels.
        take: gets a `step` for the `history` of this `image`.
    """

    pens: Sequence[Pen]
    pen: Setting
    width: Setting
    unit: float = 1
    draw: Action
    take: Action
    history: MarkHistory[Any]
    image: str

    def data(self) -> dict[str, Any]:
        steps: tuple[Step, ...] = ("undo", "redo", "clear")
        widths = [
            {"word": as_word(stop), "label": self.width.title_of(stop), "width": stop * self.unit}
            for stop in self.width.options
        ]
        pens = [pen._asdict() | {"word": as_word(pen.value)} for pen in self.pens]
        return {
            "pen": {"options": pens, "word": as_word(self.pen.value), "choose": self.pen.action},
            "width": {
                "options": widths,
                "word": as_word(self.width.value),
                "choose": self.width.action,
            },
            "steps": {step: self.history.can(step, self.image) for step in steps},
            "draw": self.draw,
            "take": self.take,
        }
