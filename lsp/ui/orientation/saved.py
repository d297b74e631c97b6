"""Models from files, in place of one fitted on the page."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from lsp.errors import InputError
from lsp.fingerprint.model import OrientationModel
from lsp.io.files import read_bytes
from lsp.ui.orientation import controls
from lsp.ui.runtime import internals, memory, session
from lsp.ui.runtime.feedback import as_text
from lsp.ui.widgets.binding import show_widget
from lsp.ui.widgets.files import name_of, remove_button
from lsp.ui.widgets.settings import tag_of

_PROBLEM, _UPLOADS = "_model_problem", "_model_uploads"


class ModelFile(NamedTuple):
    """A loaded model. Its `tag` names the file's content."""

    model: OrientationModel
    name: str
    tag: str


def model_files() -> dict[str, ModelFile]:
    """What the tab has loaded, by their tags."""
    return session.own("model files", dict)


def in_use() -> ModelFile | None:
    """The loaded model that the page is set to use, if any."""
    is_wanted = controls.TRAIN_ON.value == "saved"
    return model_files().get(controls.MODEL_FILE.value) if is_wanted else None


def _use(tag: str) -> None:
    """A model starts at its own λ and stride, unless the address has settings for this very one."""
    if tag != controls.MODEL_FILE.value:
        controls.MODEL_FILE.set(tag)
        controls.LAM.set(model_files()[tag].model.lam)
        controls.STRIDE.set(model_files()[tag].model.stride)


def _load(key: str) -> None:
    if (file := st.session_state[key]) is None:
        return
    try:
        data = read_bytes(file)
        memory.admit(len(data))
        loaded = ModelFile(model=OrientationModel.load(data), name=name_of(file), tag=tag_of(data))
        model_files()[loaded.tag] = loaded
        _use(loaded.tag)
    except InputError as error:
        st.session_state[_PROBLEM] = f"{name_of(file)}: {error}"
    internals.release_uploads([file])
    st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1


def _remove(tag: str) -> None:
    model_files().pop(tag, None)
    controls.MODEL_FILE.set("")
    session.tab().forget_uploads()


def show() -> None:
    """The loaded models, and a box for another."""
    if controls.TRAIN_ON.value != "saved":
        return
    loaded, used = model_files(), in_use()
    names = {tag: file.name for tag, file in loaded.items()}
    if len(loaded) > bool(used):
        show_widget(
            st.selectbox,
            "Loaded models",
            list(loaded),
            key="loaded-model",
            value=used and used.tag,
            choose=_use,
            format_func=lambda tag: f"{names[tag]} ({tag})",
            help="Choose the model to predict with. The code in brackets names its content.",
        )
    if used:
        st.caption(
            f"The model in use is **{as_text(used.name)}**. Only its λ and stride can be changed."
        )
        remove_button("Remove this model", what=used.name, remove=partial(_remove, used.tag))
    key = f"model-file-{st.session_state.get(_UPLOADS, 0)}"
    st.file_uploader(
        "Saved model",
        key=key,
        on_change=_load,
        args=(key,),
        help="Add a file from this page's Export section, or from `lsp train`.",
    )
    if problem := st.session_state.pop(_PROBLEM, None):
        st.error(as_text(problem))
