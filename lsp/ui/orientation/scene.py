"""From the controls to a fitted model and its prediction, redoing only what has changed."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion
from lsp.errors import InputError
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.data.samples import generated_prints
from lsp.fingerprint.exports import export_field
from lsp.fingerprint.model.fitting import RECIPE, fit_to_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.predictions import Damage, Prediction
from lsp.fingerprint.sobel import sobel_orientation
from lsp.ui import session
from lsp.ui.library import chosen_prints
from lsp.ui.orientation import controls
from lsp.ui.patches import usable_stride


@dataclass(frozen=True)
class Training:
    """What a model is fitted to. The generated set is made only when it is needed."""

    kind: str
    listed: Sequence[Print] = ()

    @property
    def key(self) -> Hashable:
        return self.kind, *(item.digest for item in self.listed)

    def prints(self, progress: Progress) -> list[Print]:
        if self.kind == "saved":
            raise InputError("A saved model comes without its training prints. Train one here.")
        return list(self.listed or generated_prints(progress).values())


@dataclass(frozen=True)
class Scene:
    """Everything on the page follows from this. `fit_key` names the fit, `key` the prediction."""

    model: OrientationModel
    training: Training
    prediction: Prediction
    damage: Damage
    period: float | None
    fit_key: Hashable
    key: Hashable

    @property
    def trained_on_shown(self) -> bool:
        shown = self.prediction.item.image_digest
        return any(item.image_digest == shown for item in self.training.listed)

    @property
    def is_default(self) -> bool:
        return _is_default(self.model, self.training)

    @property
    def scored(self) -> Array:
        """The pixels that the scores are taken on."""
        return self.prediction.item.mask & self.prediction.field.mask

    def field_csv(self) -> bytes:
        return export_field(self.prediction.field, self.prediction.image, "csv")

    def sobel(self) -> Array | None:
        """Sobel's field of the image shown, unless that is the label itself."""
        item, image = self.prediction.item, self.prediction.image
        if item.label_source == "Sobel" and not any(self.damage):
            return None
        return session.remember(
            "Sobel filtering", (item.digest, self.damage), lambda _: sobel_orientation(image), 1
        )


def _base(model: OrientationModel) -> OrientationModel:
    """The settings that a fit depends on."""
    return replace(model, lam=RECIPE.lam, stride=1)


def _is_default(model: OrientationModel, training: Training) -> bool:
    return training.kind == "generated" and _base(model).settings == _base(RECIPE).settings


def build_scene(
    model: OrientationModel,
    training: Training,
    item: Print,
    damage: Damage = (0, 0, 0),
    period: float | None = None,
) -> Scene:
    """Fit `model`, unless it is a saved one, and predict `item`."""

    def fit(progress: Progress) -> OrientationModel:
        if _is_default(model, training):
            return OrientationModel.default(progress=progress)
        made = 0 if training.listed else 0.5
        prints = training.prints(portion(progress, 0, made))
        return fit_to_prints(_base(model), prints, portion(progress, made, 1))

    fit_key = tuple(_base(model).settings.items()), training.key
    fitted = model if training.kind == "saved" else session.remember("Fitting", fit_key, fit)
    key = fit_key, model.lam, model.stride, item.name, item.digest, damage, period

    def predict(progress: Progress) -> Scene:
        tuned = fitted.with_lam(model.lam).with_stride(model.stride)
        prediction = Prediction.of(tuned, item, damage, period, progress)
        return Scene(tuned, training, prediction, damage, period, fit_key, key)

    return session.remember("Predicting", key, predict, 2)


def current_scene(item: Print) -> Scene:
    """The scene that the controls ask for."""
    kind, damage = controls.TRAIN_ON.value, tuple(setting.value for setting in controls.DAMAGE)
    settings = {name: setting.value for name, setting in controls.MODEL.items()}
    settings["stride"], training = usable_stride(), Training(kind)
    if kind == "saved":
        saved = st.session_state.get("_saved_model")
        if saved is None:
            raise InputError("Add a model file on the right, or choose prints to train on.")
        model = saved.with_lam(settings["lam"]).with_stride(
            min(settings["stride"], saved.patch_size)
        )
    else:
        if kind != "generated":
            prints = chosen_prints(kind, settings["patch_size"])
            others = [other for other in prints if other.image_digest != item.image_digest]
            if controls.HOLD_OUT.value and not others:
                st.info("The shown print is the only one to train on, so it is not held out.")
            training = Training(kind, others if controls.HOLD_OUT.value and others else prints)
        own = kind == "uploads" and training.listed[0].label_source != "exact"
        model = OrientationModel(**settings, period=None if own else RECIPE.period)
    return build_scene(model, training, item, damage, controls.PERIOD.value or None)
