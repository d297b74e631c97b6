"""The scenes that the page's controls ask for."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from lsp.fingerprint.model import RECIPE, OrientationModel
from lsp.fingerprint.predictions import Damage
from lsp.fingerprint.prints import Print
from lsp.ui.orientation import controls, saved
from lsp.ui.orientation.lessons import learned
from lsp.ui.orientation.scene import Scene, Training, build_scene
from lsp.ui.prints import library
from lsp.ui.runtime.feedback import Prompt, inform
from lsp.ui.widgets.settings import values


def _training(tuned: Mapping[str, Any], shown: Print) -> Training:
    kind = tuned[controls.TRAIN_ON.key]
    if kind == "generated":
        return Training(kind)
    prints = library.chosen_prints(
        kind, tuned["patch_size"], labels=tuned[library.UPLOAD_LABELS.key], need_print=True
    )
    if not tuned[controls.HOLD_OUT.key]:
        return Training(kind, prints)
    others = [other for other in prints if other.image_digest != shown.image_digest]
    if not others:
        inform("The shown print is the only one to train on, so it is not held out.")
    return Training(kind, others or prints)


def scene_for(tuned: Mapping[str, Any], item: Print) -> Scene:
    """The scene of `item` for these values of the `TUNED` controls, by their keys."""
    settings = {name: tuned[setting.key] for name, setting in controls.MODEL.items()}
    if tuned[controls.TRAIN_ON.key] == "saved":
        file = saved.model_file()
        if file.model is None:
            raise Prompt("Add a model file to see its prediction, or choose prints to train on.")
        training = Training("saved", file=file.digest)
        stride = min(settings["stride"], file.model.patch_size)
        model = file.model.with_lam(settings["lam"]).with_stride(stride)
    else:
        training = _training(tuned, item)
        settings["stride"] = min(settings["stride"], settings["patch_size"])
        on_own_prints = any(other.label_source != "exact" for other in training.listed)
        period = None if on_own_prints else RECIPE.period
        model = OrientationModel(**settings, period=period)
    return build_scene(
        model,
        training,
        item,
        damage=Damage(*(setting.value for setting in controls.DAMAGE)),
        period=None if controls.PERIOD.value == controls.MEASURED else controls.PERIOD.value,
        may_draft=True,
        lessons=learned(),
    )


def current_scenes(item: Print) -> tuple[Scene, Scene | None]:
    """The scene of `item` that the controls ask for, and the pinned one if there is a pin."""
    kept = controls.PIN.tuned
    return scene_for(values(controls.TUNED), item), scene_for(kept, item) if kept else None


def refine(drafts: Sequence[Scene]) -> None:
    """Fit in full what was drafted, and draw the page again."""
    for scene in drafts:
        assert scene.fit_in_full is not None
        scene.fit_in_full()
    st.rerun()
