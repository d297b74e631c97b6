"""Painting classes on the Images page."""

from functools import partial
from itertools import count, groupby

import streamlit as st

from lsp.imaging.labels import ERASER, ClassStroke
from lsp.imaging.segmenter import MAX_CLASSES
from lsp.plots.images import class_colours
from lsp.plots.style import GREY
from lsp.ui.images import controls, state
from lsp.ui.images.scene import Labels, name_of
from lsp.ui.widgets.charts import Point

_KEY = "brush-class"
_FEWEST_OFFERED = 2


def offered_classes(labels: Labels) -> list[int]:
    """The classes in use, and at least one that is not yet, while there is room for it."""
    named = range(1, len(state.shipped().class_names) + 1)
    classes = sorted({*labels.classes, *named})
    unused = (label for label in count(1) if label not in classes)
    n_new = max(_FEWEST_OFFERED - len(classes), len(classes) < MAX_CLASSES)
    return [*classes, *(next(unused) for _ in range(n_new))]


def colours(labels: Labels) -> dict[int, str]:
    """The colour of each class that can be painted."""
    return class_colours(offered_classes(labels))


def swatch(label: int, colour: str) -> str:
    """Markdown for a class's name behind a dot of its colour."""
    return f':color[●]{{foreground="{colour}"}} {name_of(label)}'


def chosen_class(labels: Labels) -> int:
    """The class that the brush holds, or the `ERASER`."""
    offered, wanted = offered_classes(labels), state.current().brush
    return wanted if wanted in (*offered, ERASER) else offered[0]


def look(labels: Labels) -> dict[str, object]:
    """How the chart should sketch a stroke while it is drawn."""
    colour = colours(labels).get(chosen_class(labels), GREY)
    return {"colour": colour, "width": controls.BRUSH_WIDTH.value}


def paint(name: str, label: int, points: list[Point]) -> None:
    """Add a stroke to the image of this name."""
    pixels = [(round(x), round(y)) for x, y in points]
    without_repeats = tuple(pixel for pixel, _ in groupby(pixels))
    stroke = ClassStroke(label=label, width=controls.BRUSH_WIDTH.value, points=without_repeats)
    if name in state.chosen_files().images:
        state.set_strokes(name, [*state.strokes_on(name), stroke])


def _take_class() -> None:
    state.current().brush = st.session_state[_KEY]


def toolbar(labels: Labels) -> None:
    """The classes to paint with, the eraser, and the ways back."""
    name, colour_of = state.shown_name(), colours(labels)
    strokes = state.strokes_on(name)
    titles = {label: swatch(label, colour_of[label]) for label in offered_classes(labels)}
    titles[ERASER] = "Eraser"
    st.session_state[_KEY] = chosen_class(labels)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills(
            "Paint with",
            list(titles),
            format_func=titles.__getitem__,
            key=_KEY,
            required=True,
            on_change=_take_class,
            label_visibility="collapsed",
        )
        for label, help, kept in (
            ("Undo", "Take back the last stroke on this image.", strokes[:-1]),
            ("Clear", "Remove all the strokes on this image.", []),
        ):
            restore = partial(state.set_strokes, name, kept)
            st.button(label, help=help, on_click=restore, disabled=not strokes, type="tertiary")
