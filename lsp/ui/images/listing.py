"""What was read from the uploads: each image with its label, and each class. All can be changed."""

import html
from functools import partial

import streamlit as st

from lsp.imaging.labels import class_colours, class_name
from lsp.imaging.reading import SEGMENT, ImageSet
from lsp.io.catalogue import IMAGE
from lsp.ui.images import controls, state
from lsp.ui.images.numbers import swatch
from lsp.ui.images.result import Labels, matched
from lsp.ui.runtime.feedback import as_text
from lsp.ui.widgets.binding import show_widget

_LONGEST_NAME = 40
_MOST_ROWS = 8


def show(labels: Labels | None) -> None:
    files = state.current().files
    if controls.SET.value != controls.UPLOADS or not (files.images or files.labels):
        return
    with st.expander("Images, labels and classes", expanded=bool(files.labels)):
        pairs, classes = st.columns([2, 3], gap="medium")
        with pairs:
            _pairs(files)
        if labels and labels.task == SEGMENT:
            with classes:
                _classes(labels)
                if files.labels:
                    controls.BLACK.show()
                    controls.VALUES.show()


def _pairs(files: ImageSet) -> None:
    own, label_of = state.current(), matched().label_of
    if files.images:
        rows = [{"Image": name, "Label": label_of.get(name, "")} for name in files.images]
        st.dataframe(rows, hide_index=True, height="auto" if len(rows) < _MOST_ROWS else 300)
        shown = state.shown_name()
        others = [name for name in (*files.labels, *files.images) if name != shown]
        show_widget(
            st.selectbox,
            f"The label of {as_text(shown)}",
            ["", *others],
            key=f"label-of-{state.digest_of(shown)}",
            value=label_of.get(shown, ""),
            choose=partial(_pair, shown),
            format_func=lambda name: name or "none",
            help="Choose any file as the label of the image that is shown.",
        )
    if spare := [name for name in files.labels if name not in label_of.values()]:
        show_widget(
            st.selectbox,
            "Take an unused label as an image",
            spare,
            key="declare-image",
            value=None,
            choose=lambda name: own.edit(lambda files: _declare(files, name)),
            help="A file with a word such as “label” in its name is taken for a label.",
        )


def _pair(image: str, label: str) -> None:
    def change(files: ImageSet) -> None:
        if image in files.images and (not label or label in files.catalogue):
            files.pair(image, label or None)

    state.current().edit(change)


def _declare(files: ImageSet, name: str | None) -> None:
    if name in files.labels:
        files.declare(name, IMAGE)


def _classes(labels: Labels) -> None:
    own, total = state.current(), sum(labels.as_read.values())
    colours = class_colours(labels.as_read)

    for label, pixels in labels.as_read.items():
        old = class_name(label)
        new = own.classes.get(old, old)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(f"{swatch(colours[label])}{html.escape(old)}: {pixels / total:.1%}", width=130)
            show_widget(
                st.text_input,
                f"The name of class {old}",
                key=f"class-name-{label}",
                value=new or old,
                choose=partial(_rename, old),
                max_chars=_LONGEST_NAME,
                label_visibility="collapsed",
                disabled=new is None,
            )
            show_widget(
                st.checkbox,
                "Ignore",
                key=f"class-ignored-{label}",
                value=new is None,
                choose=partial(_ignore, old),
            )
    if labels.as_read:
        st.caption("These are the shares of the labelled pixels. Classes with one name are merged.")


def _rename(old: str, new: str) -> None:
    changes = state.current().classes
    changes.pop(old, None)
    if new.strip() not in ("", old):
        changes[old] = new.strip()


def _ignore(old: str, is_ignored: bool) -> None:
    _rename(old, old)
    if is_ignored:
        state.current().classes[old] = None
