"""The column beside the figure: the choice of print, the scores and what to know about them."""

import streamlit as st

from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.data.samples import sample_prints
from lsp.fingerprint.metrics import Score, score
from lsp.fingerprint.model.advice import bandwidth_hint
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.io.files import read_bytes
from lsp.ui import library, session
from lsp.ui.feedback import guarded, warn
from lsp.ui.orientation import controls
from lsp.ui.orientation.scene import Scene
from lsp.ui.settings import Setting, bind_to_url

SAMPLE = Setting(
    "sample", "Print", "whorl", [name.removeprefix("sample:") for name in sample_prints()], ""
)
"""The last sample chosen. Only a sample's name, never an upload's, goes into the URL."""
_AGAINST = {"exact": "the exact label", "file": "your label file", "Sobel": "Sobel's field"}


def show_print(name: str) -> None:
    st.session_state["_shown"] = name
    for setting in controls.POINT:
        setting.set(-1)
    if name in sample_prints():
        SAMPLE.set(name.removeprefix("sample:"))


def follow_url() -> None:
    """Bind the page's settings to the URL. A link to another sample shows it, not an upload."""
    before = SAMPLE.value
    bind_to_url((*controls.ALL, SAMPLE))
    if SAMPLE.value not in (before, SAMPLE.default):
        st.session_state.pop("_shown", None)


def shown_print() -> Print:
    """The upload that was chosen last, if it is still there, or else the sample."""
    uploads = library.library().uploads
    return (
        uploads.get(st.session_state.get("_shown", "")) or sample_prints()[f"sample:{SAMPLE.value}"]
    )


def choose_print() -> Print:
    item = shown_print()
    st.session_state["print"] = item.name
    st.selectbox(
        "Print",
        list(library.library().prints),
        key="print",
        help="The input $x$ to predict: an upload or a generated sample.",
        on_change=lambda: show_print(st.session_state["print"]),
    )
    return item


def _load_model() -> None:
    file = st.session_state["model-file"]
    st.session_state.pop("_saved_model", None)
    session.forget(but=["Simulating", "Comparing"])
    if file is not None:
        with guarded():
            model = st.session_state["_saved_model"] = OrientationModel.load(read_bytes(file))
            for name in ("patch_size", "stride", "lam"):
                controls.MODEL[name].set(controls.MODEL[name].nearest(getattr(model, name)))


def model_uploader() -> None:
    if controls.TRAIN_ON.value == "saved":
        st.file_uploader(
            "Saved model",
            key="model-file",
            on_change=_load_model,
            help="A fitted $f$, from the Export section or `lsp train`.",
        )
        st.caption("Of the settings, only λ and the stride apply to a saved model.")


def scores(scene: Scene, before: Score | None) -> None:
    """The errors, with their change from `before`."""
    prediction, now = scene.prediction, scene.prediction.score
    if scene.scored.any():
        change = Score(now.sin2 - before.sin2, now.rmsd - before.rmsd) if before else None
        left, right = st.columns(2)
        since = "The arrow is the change since the last setting."
        left.metric(
            "sin²",
            f"{now.sin2:.4f}",
            change and f"{change.sin2:+.4f}",
            "inverse",
            help=f"The paper's loss, averaged over the foreground. {since}",
        )
        right.metric(
            "RMSD",
            f"{now.rmsd:.2f}°",
            change and f"{change.rmsd:+.2f}°",
            "inverse",
            help=f"The root mean square difference of the angles. {since}",
        )
        text = f"Against {_AGAINST[prediction.item.label_source]}"
        text += " of the clean print." if any(scene.damage) else "."
        if (sobel := scene.sobel()) is not None:
            theirs = score(sobel, prediction.item.label, scene.scored)
            text += f" Sobel filtering gets {theirs.rmsd:.2f}°."
        else:
            text += " That is agreement with another estimate, not the truth."
        st.caption(text)
    if scene.trained_on_shown:
        st.info("This print was also trained on, so its error flatters the model.")
    hint = bandwidth_hint(scene.model)
    warn([*prediction.notes, *scene.model.notes, *([hint] if hint else [])])


def damage_controls() -> None:
    with st.expander(
        "Damage this print",
        any(setting.value for setting in controls.DAMAGE) or "_damaged" in st.session_state,
    ):
        st.caption("The Best preset has learned from damage. Compare it with Sobel side by side.")
        for setting in controls.DAMAGE:
            if setting.show():
                st.session_state["_damaged"] = True  # Keeps the box open on the way back to 0.
