"""Painting classes on the Images page."""

from collections.abc import Sequence
from itertools import count, groupby

from lsp.errors import InputError
from lsp.imaging.labels import ERASER, ClassStroke, class_colours
from lsp.imaging.segmenter import MAX_CLASSES
from lsp.plots.style import GREY
from lsp.ui.images import controls, state
from lsp.ui.images.result import Labels
from lsp.ui.runtime import mailbox
from lsp.ui.widgets.brush import Brush, Pen, Step

_FEWEST_OFFERED = 2


def _offered_classes(labels: Labels) -> list[int]:
    """The classes in use, and at least one that is not yet, while there is room for it."""
    named = range(1, len(state.shipped().class_names) + 1)
    classes = sorted({*labels.classes, *named})
    unused = (label for label in count(1) if label not in classes and label not in labels.as_read)
    n_new = max(_FEWEST_OFFERED - len(classes), len(classes) < MAX_CLASSES)
    return [*classes, *(next(unused) for _ in range(n_new))]


def colours(labels: Labels) -> dict[int, str]:
    """The colour of each class that can be painted."""
    return class_colours(_offered_classes(labels))


def brush(labels: Labels, name: str) -> Brush:
    image, colour_of = state.digest_of(name), colours(labels)
    pens = [
        Pen(label, labels.name_of(label), colour_of[label]) for label in _offered_classes(labels)
    ]
    return Brush(
        pens=[*pens, Pen(ERASER, "Eraser", GREY)],
        pen=controls.CLASS,
        width=controls.BRUSH_WIDTH,
        draw=mailbox.action(paint, image=image),
        take=mailbox.action(take_step, image=image),
        history=state.current().strokes,
        image=image,
    )


@mailbox.handler
def paint(
    *, image: str, kind: str, points: Sequence[Sequence[float]], pen: str, width: int
) -> None:
    """Add a stroke, or for a click a dot."""
    if not state.holds(image):
        raise InputError("That image has been removed, so nothing can be drawn on it.")
    pixels = [(round(x), round(y)) for x, y in points]
    without_repeats = tuple(pixel for pixel, _ in groupby(pixels))
    stroke = ClassStroke(label=int(pen), width=int(width), points=without_repeats)
    history = state.current().strokes
    history.change(image, [*history.current.get(image, ()), stroke])


@mailbox.handler
def take_step(*, image: str, step: Step) -> None:
    state.current().strokes.take(step, image)
