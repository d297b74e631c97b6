"""The Orientation page's sidebar."""

import streamlit as st

from lsp.ui.orientation import controls, saved, tuning
from lsp.ui.prints.library import UPLOAD_LABELS
from lsp.ui.widgets import patches
from lsp.ui.widgets.settings import Setting, preset_buttons, values

_ADVANCED = (
    controls.N_SAMPLES,
    controls.N_CENTERS,
    controls.SEED,
    controls.EDGE,
    controls.WEIGHTING,
    controls.BORROW,
    controls.SMOOTH,
    controls.PERIOD,
)


def _presets() -> None:
    on_uploads = controls.TRAIN_ON.value == "uploads"
    training = {controls.TRAIN_ON.key: "uploads" if on_uploads else "samples"}
    preset_buttons(
        {"Quick": training, "Paper": training | controls.PAPER, "Best": controls.BEST},
        controls.TUNED,
        help="Quick answers at once. Paper has the paper's kernel, sizes and labels. Best is our "
        "default model.",
    )


def _pin() -> None:
    tuned = values(controls.TUNED)
    for setting in (controls.LAM, patches.STRIDE):  # A saved model's own may lie between the stops.
        tuned[setting.key] = setting.nearest(setting.value)
    controls.PIN.keep(tuned)
    controls.VIEW.set("side-by-side")


def _actions(can_tune: bool) -> None:
    with st.container(horizontal=True, wrap=False):
        st.button(
            "Auto-tune",
            help="Try a grid of λ and σ, and score each pair on prints that it was not fitted to. "
            "Those are your uploads, if there are any.",
            on_click=tuning.ask,
            disabled=not can_tune,
            icon=":material/tune:",
            width="stretch",
        )
        if controls.PIN.value:
            label, help, action = (
                "Unpin",
                "Forget the pinned settings.",
                lambda: controls.PIN.set(""),
            )
        else:
            label, help, action = "Pin", "Keep these settings, to see beside the next ones.", _pin
        st.button(label, key="pin", help=help, on_click=action, icon=":material/push_pin:")


def show() -> None:
    loaded = saved.in_use()
    fixed = {}
    if loaded:
        fixed = {setting.key: getattr(loaded, name) for name, setting in controls.MODEL.items()}
        del fixed[controls.LAM.key], fixed[patches.STRIDE.key]

    def control(setting: Setting) -> None:
        if setting.key in fixed:
            setting.show_fixed(fixed[setting.key])
        else:
            setting.show()

    with st.sidebar:
        _presets()
        for setting in (patches.PATCH_SIZE, patches.STRIDE, controls.LAM, patches.BANDWIDTH):
            control(setting)
        patch_size = loaded.patch_size if loaded else patches.PATCH_SIZE.value
        with st.container():  # It keeps the controls below in their places.
            if patches.STRIDE.value > patch_size:
                patches.warn_of_gaps(patch_size)
            _actions(can_tune=controls.TRAIN_ON.value != "saved")
        for setting in (patches.FEATURE_KIND, controls.LOSS, controls.TRAIN_ON):
            control(setting)
        if controls.TRAIN_ON.value == "uploads":
            UPLOAD_LABELS.show()
        controls.HOLD_OUT.show(disabled=controls.TRAIN_ON.value not in ("samples", "uploads"))
        controls.GRID.show()
        with st.expander("Advanced"):
            for setting in _ADVANCED:
                control(setting)
