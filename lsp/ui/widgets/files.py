"""Files in and out: downloads, what is said of uploads, and asking before they are removed."""

import json
from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.typing import UploadedFile

from lsp.ui.runtime import session, web_files
from lsp.ui.runtime.feedback import as_text

_PROBLEMS_SHOWN = 3


def offer(name: str, make: Callable[[], bytes]) -> None:
    """Let this tab, and no other, fetch a file while the page shows it. See web/download.js."""
    session.connection().files[name] = make


def download(label: str, name: str, make: Callable[[], bytes], help: str = "") -> None:
    """A button whose file is made only when it is clicked."""
    offer(name, make)
    data = json.dumps({"label": label, "name": name, "help": help})
    web_files.component("download")(key=f"download {label}", data=data.encode(), width="content")


def name_of(upload: UploadedFile) -> str:
    """Browsers send a quotation mark in a file's name as %22."""
    return upload.name.replace("%22", '"')


def reading_messages(problems: Sequence[str], notes: Sequence[str], dismissed: set[str]) -> None:
    """Name the files that could not be used, and say what was assumed, until it is `dismissed`."""
    problems = [line for line in problems if line not in dismissed]
    notes = [line for line in notes if line not in dismissed]
    for problem in problems[:_PROBLEMS_SHOWN]:
        st.error(as_text(problem))
    if rest := problems[_PROBLEMS_SHOWN:]:
        st.expander(f"{len(rest)} more files were skipped").text("\n".join(rest))
    for note in notes:
        st.info(as_text(note))
    if shown := problems + notes:
        help = "Hide these messages. The files stay."
        st.button("Dismiss", help=help, on_click=dismissed.update, args=(shown,))


def remove_button(
    label: str, *, what: str, remove: Callable[[], None], key: str = "", disabled: bool = False
) -> None:
    """A button that asks before it removes `what` for good."""
    key = key or label

    def close(then: Callable[[], None] = lambda: None) -> None:
        st.session_state[key] = False
        then()

    with st.popover(label, key=key, on_change="rerun", disabled=disabled):
        st.markdown(f"Remove {as_text(what)}? This cannot be undone.")
        with st.container(horizontal=True):
            st.button(
                "Yes, remove", key=f"{key} yes", on_click=close, args=(remove,), type="primary"
            )
            st.button("Cancel", key=f"{key} no", on_click=close)
