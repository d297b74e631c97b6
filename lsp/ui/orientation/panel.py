"""The column beside the figure: the choice of print, and its damage."""

from collections.abc import Mapping

import streamlit as st

from lsp.fingerprint.prints import Print, without_box
from lsp.fingerprint.samples import sample_prints
from lsp.ui.orientation import controls
from lsp.ui.prints import library
from lsp.ui.runtime import session
from lsp.ui.widgets.links import bind_to_url
from lsp.ui.widgets.settings import Setting

SAMPLE = Setting(
    key="sample",
    label="Print",
    default="whorl",
    options=[name.removeprefix("sample:") for name in sample_prints()],
    help="",
)
"""The sample shown. Only a sample's name, never an upload's, goes into the URL."""

SHOWN = session.declare_setting("_shown")
_HAS_SHOWN_UPLOAD = session.declare_setting("_has_shown_upload")


def show_print(name: str) -> None:
    """Make this upload, sample or crop the one that is shown."""
    st.session_state[SHOWN] = name
    SAMPLE.set(name.removeprefix("sample:") if name in sample_prints() else SAMPLE.default)
    for setting in controls.POINT:
        setting.set(controls.UNCHOSEN)


def return_to_print(name: str) -> None:
    """Show this print at the settings that it had, as when a workspace is opened."""
    st.session_state[SHOWN] = name
    st.session_state[_HAS_SHOWN_UPLOAD] = without_box(name) not in sample_prints()


def shown_print() -> Print:
    """The print that was chosen last, if it is still there, or else the sample."""
    prints, chosen = library.library().prints, st.session_state.get(SHOWN, "")
    if chosen not in sample_prints() and (item := _named(chosen, prints)):
        return item
    sample = f"sample:{SAMPLE.value}"
    return _named(sample, prints) or sample_prints()[sample]


def _named(name: str, prints: Mapping[str, Print]) -> Print | None:
    """If the print has given way to crops, or the crop is gone, what is left of that image."""
    image = name, without_box(name)
    return prints.get(name) or next((p for p in prints.values() if p.whole_name in image), None)


def follow_url() -> None:
    """Bind the page's settings to the URL. A link that names a sample shows it, not an upload."""
    bound = (*controls.ALL, SAMPLE)
    followed = bind_to_url(bound)
    if followed and SAMPLE.key in followed:
        st.session_state.pop(SHOWN, None)
    if _start_first_upload_with_best():
        bind_to_url(bound)


def _start_first_upload_with_best() -> bool:
    """Whoever uploads without touching a setting wants the best field, not the quickest."""
    if _HAS_SHOWN_UPLOAD in st.session_state or shown_print().whole_name in sample_prints():
        return False
    st.session_state[_HAS_SHOWN_UPLOAD] = True
    if any(setting.value != setting.default for setting in controls.TUNED):
        return False
    for setting in controls.TUNED:
        setting.set(controls.BEST.get(setting.key, setting.default))
    return True


def choose_print() -> Print:
    item = shown_print()
    st.session_state["print"] = item.name
    st.selectbox(
        "Print",
        list(library.library().prints),
        key="print",
        help="This is the input $x$ to predict: one of your uploads, or a generated sample.",
        on_change=lambda: show_print(st.session_state["print"]),
    )
    return item


def damage_controls() -> None:
    if any(setting.value for setting in controls.DAMAGE):
        st.session_state["_damaged"] = True  # This keeps the box open on the way back to 0.
    with st.expander("Damage this print", expanded="_damaged" in st.session_state):
        st.caption("The Best preset has learned from damage. Compare it with Sobel side by side.")
        for setting in controls.DAMAGE:
            setting.show()
