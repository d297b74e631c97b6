"""The column beside the Images page's figure: the choice of image, and the uploads."""

import math
from functools import partial

import streamlit as st

from lsp.imaging.reading import REGRESS, SEGMENT
from lsp.imaging.segmenter import classes_of
from lsp.ui.images import controls, state
from lsp.ui.images.result import matched
from lsp.ui.runtime import internals, session
from lsp.ui.runtime.feedback import as_text, counted, working
from lsp.ui.widgets.binding import show_widget
from lsp.ui.widgets.files import name_of, reading_messages, remove_button

_BRUSH_SHARE = 0.02  # Of an image's side.


def take_uploads() -> None:
    """Read what has arrived in the two boxes. Call this before any control is drawn."""
    own, tab, connection = state.current(), session.tab(), session.connection()
    boxes = {as_label: st.session_state.get(_box(as_label)) for as_label in (False, True)}
    for as_label, files in boxes.items():
        if files:
            # Nothing in here touches Streamlit, so a rerun cannot split a batch.
            with working("Reading the files"), session.acting_for(tab, connection):
                labels_before, saved_before = len(own.files.labels), own.saved
                added = own.take(
                    [(name_of(file), file.getvalue) for file in files], as_label=as_label
                )
                internals.release_uploads(files)
                if own.files.images or own.files.labels:
                    controls.SET.set(controls.UPLOADS)
                if added:
                    state.show_image(added[0])
                    _suit_the_brush_to(own.files.images[added[0]].values.shape[:2])
                if own.saved and own.saved is not saved_before:
                    _use(own.saved)
                elif len(own.files.labels) > labels_before and not own.saved:
                    _follow_the_labels()


def _suit_the_brush_to(shape: tuple[int, ...]) -> None:
    wanted = _BRUSH_SHARE * math.sqrt(math.prod(shape))
    widths = controls.BRUSH_WIDTH.options
    controls.BRUSH_WIDTH.set(min(widths, key=lambda width: abs(math.log(width / wanted))))


def _use(saved: state.SavedModel) -> None:
    controls.SET.set(controls.UPLOADS)
    controls.TASK.set(saved.task)
    for name, value in saved.model.settings.items():
        controls.MODEL[saved.task][name].set(value)


def _follow_the_labels() -> None:
    """Labels that can only be targets choose their task, and masks put a class on the brush."""
    as_classes = matched(SEGMENT)
    if as_classes.label_of:
        labels = [as_classes.examples[name].label for name in as_classes.label_of]
        classes = classes_of(labels).tolist()
        if classes and controls.CLASS.value not in classes:
            controls.CLASS.set(classes[0])
    elif matched(REGRESS).label_of:
        controls.TASK.set(REGRESS)


def _box(as_label: bool) -> str:
    return f"{'label' if as_label else 'image'}-upload-{state.current().batch}"


def choose_image() -> None:
    """The list of the chosen images, if there are several."""
    names = list(state.chosen_files().images)
    if len(names) < 2:
        return
    show_widget(
        st.selectbox,
        "Image",
        names,
        key="shown-image",
        value=state.shown_name(),
        choose=state.show_image,
        help="One model learns from the labels on all the images, and predicts each of them.",
    )


def choose_channels() -> None:
    """The channels to show, if the image has separate ones."""
    if not state.chosen_files().images or not (channels := state.channels_of(state.shown_name())):
        return
    setting = controls.HIDDEN_CHANNELS
    show_widget(
        st.pills,
        setting.label,
        list(channels),
        key="shown-channels",
        value=state.shown_channels(state.shown_name()),
        choose=lambda shown: setting.set(sum(1 << own for own in channels if own not in shown)),
        format_func=lambda channel: str(channel + 1),
        selection_mode="multi",
        help=setting.help,
    )


def uploaders() -> None:
    """A box for images and, once there are some, a box for their labels."""
    st.file_uploader(
        "Add your own images",
        accept_multiple_files=True,
        key=_box(as_label=False),
        help="Add grey or colour images of any usual kind, or a ZIP of them. A file named like "
        "`cells_mask.png`, `cells_clean.png` or `masks/cells.png` is the label of `cells.png`. "
        "A model that you have exported goes here too. They stay in memory, for this tab alone.",
    )
    if controls.SET.value != controls.UPLOADS:
        return
    segmenting = controls.task() == SEGMENT
    st.file_uploader(
        "Add label images" if segmenting else "Add targets",
        accept_multiple_files=True,
        key=_box(as_label=True),
        help="Each is named like its image, and has its size. A label image has one flat colour "
        "for each class. A target is the picture to predict, or a `.npy` array of any numbers.",
    )


def messages() -> None:
    """Name the files that could not be used, and say what was assumed."""
    own, found = state.current(), matched()
    on_uploads = controls.SET.value == controls.UPLOADS
    problems = [*own.files.problems, *(found.problems if on_uploads else ())]
    notes = [*(own.files.notes if on_uploads else ()), *found.notes]
    reading_messages(problems, notes, own.dismissed)
    if saved := state.saved_model():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"The model {as_text(saved.name)} predicts, and labels only score it.")
            st.button("Learn anew", help="Forget the saved model.", on_click=_forget_model)


def _forget_model() -> None:
    state.current().saved = None


def actions() -> None:
    """The buttons that remove uploads."""
    own = state.current()
    if controls.SET.value == controls.UPLOADS:
        with st.container(horizontal=True):
            if own.files.images:
                name = state.shown_name()
                what = f"{name}, with its label and its strokes"
                remove_button("Remove this image", what=what, remove=partial(own.remove, name))
            if unusable := matched().unusable:
                what = f"the {counted(len(unusable), 'label')} that cannot be used"
                remove = partial(own.remove, *unusable)
                remove_button("Remove unusable labels", what=what, remove=remove)
            if everything := [*own.files.images, *own.files.labels]:
                what = "every upload of this page, with all its strokes"
                remove_button("Remove all", what=what, remove=partial(own.remove, *everything))
