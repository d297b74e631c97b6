"""The Workspace page's sections."""

import streamlit as st

from lsp.errors import InputError
from lsp.io.workspaces import SUFFIX
from lsp.ui.images import state
from lsp.ui.locality.pins import pins
from lsp.ui.orientation.saved import model_files
from lsp.ui.prints.corrections import correction_history
from lsp.ui.prints.library import library
from lsp.ui.runtime import internals
from lsp.ui.runtime.feedback import as_text
from lsp.ui.sequences import own_pairs
from lsp.ui.widgets import live
from lsp.ui.widgets.files import download, name_of
from lsp.ui.workspace import actions

_UPLOADS, _OUTCOME = "_workspace_uploads", "_workspace_outcome"


def holdings() -> list[str]:
    """A phrase for each kind of work that the tab has."""
    collection, files = library().files, state.current().files
    counts = {
        ("uploaded print", "uploaded prints"): len(collection.images),
        ("label file", "label files"): len(collection.labels),
        ("corrected print", "corrected prints"): sum(
            map(bool, correction_history().current.values())
        ),
        ("file for Images", "files for Images"): len(files.images) + len(files.labels),
        ("painted image", "painted images"): state.n_painted(),
        ("loaded model", "loaded models"): len(model_files()),
        ("pinned curve", "pinned curves"): len(pins()),
        ("list of sequence pairs", ""): int(bool(own_pairs.current().data)),
        ("experiment's results", "experiments' results"): sum(
            bool(store.done) for stores in live.all_stores().values() for store in stores.values()
        ),
    }
    return [f"{count:,} {nouns[count > 1]}" for nouns, count in counts.items() if count]


def summary() -> None:
    if outcome := st.session_state.pop(_OUTCOME, None):
        has_worked, text = outcome
        (st.success if has_worked else st.error)(as_text(text))
    if held := holdings():
        st.markdown("Besides its settings, this tab holds:\n\n" + "\n".join(f"- {x}" for x in held))
    else:
        st.write("This tab holds nothing but its settings.")
    st.caption(
        "A tab's work outlasts a reload or a lost connection for half an hour. It stays in the "
        "server's memory, and no link gives it to anyone else."
    )


def saving() -> None:
    st.subheader("Save", anchor=False)
    st.write("One file takes all of this, with every page's settings. It holds your images.")
    download("Save the workspace", f"workspace{SUFFIX}", actions.workspace_file)


def _uploader_key() -> str:
    return f"workspace-file-{st.session_state.get(_UPLOADS, 0)}"


def _open() -> None:
    file = st.session_state[_uploader_key()]
    if file is None:
        return
    try:
        refused = actions.open_workspace(file.getvalue())
        text = f"{name_of(file)} is open. The top bar leads to each page as it was saved."
        if refused:
            text += f" These are not offered, and are at their defaults: {', '.join(refused)}."
        st.session_state[_OUTCOME] = True, text
    except InputError as error:
        st.session_state[_OUTCOME] = False, f"{name_of(file)}: {error} Nothing has changed."
    internals.release_uploads([file])
    st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1


def opening() -> None:
    """A file is opened at once, unless it would take the place of some work."""
    st.subheader("Open", anchor=False)
    has_work = bool(holdings())
    file = st.file_uploader(
        "A saved workspace",
        key=_uploader_key(),
        on_change=None if has_work else _open,
        help="Add a file that was saved on this page. It takes the place of this tab's work.",
    )
    if file and has_work:
        st.button(
            "Replace this tab's work with it",
            help="Save the workspace first, if you want to keep what the tab has now.",
            on_click=_open,
            type="primary",
        )


def _forget() -> None:
    actions.forget_everything()
    st.session_state[_OUTCOME] = True, "The server has forgotten all of this tab's work."


def forgetting() -> None:
    st.subheader("Forget", anchor=False)
    st.write("This frees your images and all that was made from them. It cannot be undone.")
    st.button(
        "Forget my data",
        help="Free this tab's uploads, corrections, models, pins and runs at once.",
        on_click=_forget,
        icon=":material/delete:",
    )
