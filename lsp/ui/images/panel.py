"""The column beside the Images page's figure: the choice of image, and the uploads."""

from collections.abc import Sequence

import streamlit as st

from lsp.imaging.reading import SEGMENT
from lsp.paths import APP_ROOT
from lsp.ui.images import controls, state
from lsp.ui.images.scene import matched
from lsp.ui.runtime import internals
from lsp.ui.runtime.feedback import as_text, working

LOCALITY_IMAGES = "images-page"
"""What the Locality page calls the images that are chosen here."""

_PROBLEMS_SHOWN = 3
_SHOWN = "shown-image"


def take_uploads() -> None:
    """Read what has arrived in the two boxes. Call this before any control is drawn."""
    own = state.current()
    boxes = {as_label: st.session_state.get(_box(as_label)) for as_label in (False, True)}
    for as_label, files in boxes.items():
        if files:
            with working("Reading the files"):  # No update, so a rerun cannot split a batch.
                own.take([(file.name, file.getvalue) for file in files], as_label=as_label)
                internals.release_uploads(files)
            if own.files.images or own.files.labels:
                controls.SET.set(controls.UPLOADS)


def _box(as_label: bool) -> str:
    return f"{'label' if as_label else 'image'}-upload-{state.current().batch}"


def choose_image() -> None:
    """The list of the chosen images, if there are several."""
    names = list(state.chosen_files().images)
    if len(names) < 2:
        return

    def chosen() -> None:
        state.current().shown = st.session_state[_SHOWN]

    st.session_state[_SHOWN] = state.shown_name()
    st.selectbox(
        "Image",
        names,
        key=_SHOWN,
        on_change=chosen,
        help="One model learns from the labels on all the images, and predicts each of them.",
    )


def uploaders() -> None:
    """A box for images and, once there are some, a box for their labels."""
    st.file_uploader(
        "Add your own images",
        accept_multiple_files=True,
        key=_box(as_label=False),
        help="Add grey or colour images of any usual kind, or a ZIP of them. A file named like "
        "`cells_mask.png`, `cells_clean.png` or `masks/cells.png` is the label of `cells.png`. "
        "They stay in memory, for this tab alone.",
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
    if segmenting and state.current().files.labels:
        controls.BLACK.show()


def messages() -> None:
    """Name the files that could not be used, and say what was assumed."""
    own = state.current()
    problems = list(own.files.problems)
    if controls.SET.value == controls.UPLOADS:
        problems += matched().problems
    for problem in problems[:_PROBLEMS_SHOWN]:
        st.error(as_text(problem))
    if rest := problems[_PROBLEMS_SHOWN:]:
        st.expander(f"{len(rest)} more files were skipped").text("\n".join(rest))
    if problems:
        unusable = list(matched().unusable) if controls.SET.value == controls.UPLOADS else []
        help = "Forget the files that could not be used."
        st.button("Dismiss", help=help, on_click=_dismiss, args=(unusable,))
    uploaded = own.files.notes if controls.SET.value == controls.UPLOADS else []
    for note in (*uploaded, *matched().notes):
        st.info(as_text(note))


def _dismiss(labels: Sequence[str]) -> None:
    state.current().files.problems.clear()
    if labels:
        state.current().remove(*labels)


def _remove(*names: str) -> None:
    state.current().remove(*names)


def _remove_all() -> None:
    own = state.current()
    own.remove(*own.files.images, *own.files.labels)


def actions() -> None:
    """Going on to Locality, and removing uploads."""
    if not state.chosen_files().images:
        return
    if controls.SET.value == controls.UPLOADS:
        name = state.shown_name()
        with st.container(horizontal=True):
            st.button(
                "Remove this image",
                help="Forget it, with its label and its strokes.",
                on_click=_remove,
                args=(name,),
            )
            st.button("Remove all", help="Forget every upload of this page.", on_click=_remove_all)
    st.page_link(
        APP_ROOT / "pages" / "locality.py",
        label="Measure these images' locality",
        icon=":material/arrow_forward:",
        query_params={"images": LOCALITY_IMAGES},
    )
