"""A model from a file, in place of one fitted on the page."""

import hashlib
from dataclasses import dataclass

import streamlit as st

from lsp.errors import InputError
from lsp.fingerprint.model import OrientationModel
from lsp.io.files import read_bytes
from lsp.ui.orientation import controls
from lsp.ui.runtime import internals, session
from lsp.ui.runtime.feedback import as_text


@dataclass(kw_only=True)
class ModelFile:
    """What the tab has loaded, if anything, or why its last file was refused."""

    model: OrientationModel | None = None
    name: str = ""
    digest: str = ""
    problem: str = ""


def model_file() -> ModelFile:
    return session.own("model_file", ModelFile)


def in_use() -> OrientationModel | None:
    """The loaded model, if the page is set to use it."""
    return model_file().model if controls.TRAIN_ON.value == "saved" else None


def _unload() -> None:
    own = model_file()
    own.model, own.problem = None, ""
    session.forget()


def _load() -> None:
    _unload()
    own, file = model_file(), st.session_state["model-file"]
    if file is None:
        return
    try:
        data = read_bytes(file)
        own.model = OrientationModel.load(data)
    except InputError as error:
        own.problem = f"{file.name}: {error}"
        return
    internals.release_uploads([file])
    own.name, own.digest = file.name, hashlib.sha256(data).hexdigest()
    controls.LAM.set(own.model.lam)
    controls.MODEL["stride"].set(own.model.stride)


def show() -> None:
    """The box for the file or, once that is loaded, its name."""
    if controls.TRAIN_ON.value != "saved":
        return
    own = model_file()
    if own.model is None:
        st.file_uploader(
            "Saved model",
            key="model-file",
            on_change=_load,
            help="Add a file from this page's Export section, or from `lsp train`.",
        )
        if own.problem:
            st.error(as_text(own.problem))
    else:
        st.caption(
            f"The model in use is **{as_text(own.name)}**. Only its λ and stride can be changed."
        )
        st.button("Remove this model", help="Make room for another file.", on_click=_unload)
