"""The Orientation page's controls: those of the model, and beside the figure those of the print."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lsp.fingerprint.prints import Print
from lsp.ui.orientation import controls, saved
from lsp.ui.prints import choice
from lsp.ui.prints.library import UPLOAD_LABELS, library
from lsp.ui.widgets import patches
from lsp.ui.widgets.binding import show_widget
from lsp.ui.widgets.settings import Setting, more, preset_buttons

_MORE = (controls.FEATURE_KIND, controls.LOSS, controls.TRAIN_ON)
_ADVANCED = (
    controls.N_SAMPLES,
    controls.N_CENTERS,
    controls.SEED,
    controls.EDGE,
    controls.WEIGHTING,
    controls.SMOOTH,
    controls.PERIOD,
)


def _presets() -> None:
    on_uploads = controls.TRAIN_ON.value == "uploads"
    training = {controls.TRAIN_ON.key: "uploads" if on_uploads else "samples"}
    preset_buttons(
        {
            "Quick": training,
            "Paper": training | controls.PAPER,
            "Best": controls.BEST,
            "Overfit": training | controls.OVERFIT,
        },
        controls.TUNED,
        help="Quick answers at once. Paper has the paper's kernel, sizes and labels. Best is our "
        "default model. Overfit learns wrong labels by heart, until you raise λ.",
    )


def show() -> DeltaGenerator:
    """Returns the place for the curves' legend."""
    loaded = saved.in_use()
    fixed = {}
    if loaded:
        fixed = {item.key: getattr(loaded.model, name) for name, item in controls.MODEL.items()}
        del fixed[controls.LAM.key], fixed[controls.STRIDE.key]

    def control(setting: Setting) -> None:
        if setting.key in fixed:
            setting.show_fixed(fixed[setting.key])
        else:
            setting.show()

    with st.sidebar:
        _presets()
        for setting in controls.FOUR.values():
            control(setting)
        patch_size = loaded.model.patch_size if loaded else controls.PATCH_SIZE.value
        with (notes := st.container()):  # It keeps the controls below in their places.
            if controls.STRIDE.value > patch_size:
                patches.warn_of_gaps(patch_size)
        noticed = [controls.LOSS, controls.HOLD_OUT, controls.GRID]
        if controls.TRAIN_ON.value != "generated":  # Otherwise Best has changed these.
            noticed += _MORE
        with more(noticed):
            for setting in _MORE:
                control(setting)
            if controls.TRAIN_ON.value == "uploads":
                UPLOAD_LABELS.show()
            controls.HOLD_OUT.show(disabled=controls.TRAIN_ON.value not in ("samples", "uploads"))
            controls.GRID.show()
        with st.expander("Advanced"):
            for setting in _ADVANCED:
                control(setting)
    return notes


def _show_named(name: str) -> None:
    if item := library().prints.get(name):
        choice.show_print(item)


def choose_print() -> Print:
    item = choice.shown_print()
    show_widget(
        st.selectbox,
        "Print",
        list(library().prints),
        key="print",
        value=item.name,
        choose=_show_named,
        help="This is the input $x$ to predict: one of your uploads, or a generated sample.",
    )
    return item


def damage_controls() -> None:
    with more([*controls.DAMAGE, controls.LABEL_NOISE], "Damage and label noise"):
        st.caption("The Best preset has learned from damage. Compare it with Sobel side by side.")
        for setting in controls.DAMAGE:
            setting.show()
        controls.LABEL_NOISE.show(disabled=controls.TRAIN_ON.value == "saved")
