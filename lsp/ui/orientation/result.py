"""The prediction of the shown print, from which all on the page follows."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import single_blas
from lsp.fingerprint.exports import export_field
from lsp.fingerprint.field import OrientationField, SingularPoint
from lsp.fingerprint.locating import period_of, sobel_of
from lsp.fingerprint.model import RECIPE, OrientationModel
from lsp.fingerprint.predictions import UNDAMAGED, Damage, Prediction
from lsp.fingerprint.prints import DEFAULT_MODEL, SOBEL, Print
from lsp.fingerprint.singularities import singular_points
from lsp.fingerprint.sobel import sobel_orientation
from lsp.imaging.features import FEATURE_KINDS
from lsp.plots.orientation import mark_as_draft, put_field_readout
from lsp.plots.pictures import data_uri, faded
from lsp.plots.style import Figure, ask_of_page
from lsp.ui.orientation import controls
from lsp.ui.orientation.models import ModelChoice
from lsp.ui.orientation.saved import model_files
from lsp.ui.prints.sources import given_print, is_sample
from lsp.ui.runtime.calls import Call, Given, cached
from lsp.ui.runtime.feedback import inform
from lsp.ui.widgets.meaning import put_meaning
from lsp.ui.widgets.settings import values

predict = cached("Predicting", keep=4)(Prediction.of)
follow_strokes = cached("Following the strokes")(Prediction.with_strokes_of)
encode = cached("Drawing the print")(data_uri)
_fade = cached("Drawing the print")(faded)
_find_points = cached("Finding the cores")(singular_points)
_filter = cached("Sobel filtering", keep=1)(sobel_orientation)


@dataclass(frozen=True, kw_only=True)
class PrintResult:
    """A print, with the calls that predict it and their values.

    Attributes:
        choice: as it predicts this print, which it may have held out.
        conditions: the damage and the period, as far as they are set.
    """

    choice: ModelChoice
    conditions: dict[str, Any]
    call: Call[Prediction]
    model: OrientationModel
    prediction: Prediction

    @classmethod
    def of(cls, choice: ModelChoice, item: Print, **conditions: Any) -> "PrintResult":
        model, shown = choice.model(), given_print(item)
        if item.corrections.strokes:  # A new stroke only adds its vote to the field before it.
            plain = Call(predict, model, _without_strokes(item), **conditions)
            call = Call(follow_strokes, plain, shown).named("prediction")
        else:
            call = Call(predict, model, shown, **conditions).named("prediction")
        fitted = model.value
        with single_blas():  # Setting this limit for each step would take as long as the steps.
            prediction = call.value
        return cls(
            choice=choice, conditions=conditions, call=call, model=fitted, prediction=prediction
        )

    @property
    def damage(self) -> Damage:
        return self.conditions.get("damage", UNDAMAGED)

    @property
    def shown(self) -> Call[Print]:
        return given_print(self.prediction.item)

    @property
    def field(self) -> Call[OrientationField]:
        return self.call.attribute("field").named("field")

    @property
    def is_default(self) -> bool:
        """Whether the fit is the default model's, at any λ and stride."""
        return self.choice.has_default_fit and not self.choice.lessons

    @property
    def is_own_reference(self) -> bool:
        """Whether the field is the very one that it would be scored against."""
        untouched = (self.model.lam, self.model.stride) == (RECIPE.lam, RECIPE.stride)
        by_default = self.prediction.item.label_source == DEFAULT_MODEL
        return by_default and self.is_default and untouched and not self.conditions

    def headline(self) -> list[Call[Any]]:
        """The numbers beside the figure."""
        names = ["quality"] if self.prediction.item.given is None else ["quality", "score"]
        return [self.call.attribute(name) for name in names]

    def field_table(self) -> Call[bytes]:
        return Call(export_field, self.field, self.call.attribute("image"), "csv")

    def _image(self) -> Call[Array]:
        """The pixels as they are shown, which no model changes."""
        item, image = self.prediction.item, self.prediction.image
        return Given(lambda: image, key=(item.image_digest, self.damage), is_public=is_sample(item))

    def backdrop(self) -> str:
        return _fade(self._image())

    def original(self) -> str:
        return encode(self._image())

    def points(self) -> list[SingularPoint]:
        return _find_points(self.field)

    def sobel(self) -> Call[Array] | None:
        """Sobel's field of the image shown, unless that is the label itself."""
        item = self.prediction.item
        if not any(self.damage):
            return None if item.label_source == SOBEL else Call(sobel_of, self.shown)
        call = Call(_filter, self.call.attribute("image"), period=Call(period_of, self.shown))
        return call.made_by(lambda: _filter(self._image(), period=period_of(item)))

    def finish(self, fig: Figure, *, readout: bool = True) -> Figure:
        """What all pictures of the print share. A zoom outlasts a setting, but not the print."""
        if readout:
            put_field_readout(fig, self.prediction.field)
        if self.choice.is_draft:
            mark_as_draft(fig)
        put_meaning(
            fig,
            self.model,
            sliders=controls.FOUR,
            shape=self.prediction.image.shape,
            reach=FEATURE_KINDS[self.model.features].reach(self.model.patch_size),
            scale=self.prediction.field.scale,
            wrap=self.model.edges == "wrap",
        )
        return ask_of_page(fig, zoom=self.prediction.item.image_digest)

    def describe(self) -> str:
        """The data and the settings, in two lines for a figure's title."""
        choice, model = self.choice, self.choice.wanted
        data = self.prediction.item.name
        if any(self.damage):
            amounts = self.damage._asdict().items()
            data += " with " + ", ".join(f"{kind} {amount:g}" for kind, amount in amounts if amount)
        if self.prediction.item.corrections:
            data += ", corrected"
        source = controls.TRAIN_ON.title_of(choice.source)
        origin = f"from {choice.file.name}" if choice.file else f"trained on {source}"
        if choice.label_noise:
            origin += f" with {choice.label_noise}° of label noise"
        if choice.lessons:
            origin += f" and adapted to {choice.lessons.describe()}"
        return (
            f"{data}, {origin}{' (a draft)' if choice.is_draft else ''}\n"
            f"{model.features} features, {model.loss} loss, patch size {model.patch_size}, stride "
            f"{model.stride}, λ = {model.lam:g}, σ = {model.bandwidth:g}, m = {model.n_samples:,}, "
            f"M = {model.n_centers:,}"
        )


def _without_strokes(item: Print) -> Call[Print]:
    shown, unstroked = given_print(item), item.unstroked
    call = shown.attribute("unstroked")
    call.key = given_print(unstroked).key  # It is the same whatever the strokes are.
    return call


def current_conditions() -> dict[str, Any]:
    damage = Damage(*(setting.value for setting in controls.DAMAGE))
    conditions: dict[str, Any] = {"damage": damage} if any(damage) else {}
    if controls.PERIOD.value != controls.MEASURED:
        conditions["period"] = controls.PERIOD.value
    return conditions


def result_of(choice: ModelChoice, item: Print) -> PrintResult:
    own = choice.for_print(item)
    if own.holds_out and own.trains_on(item):
        inform("The shown print is the only one to train on, so it is not held out.")
    return PrintResult.of(own.drafted_if_slow(), item, **current_conditions())


def current_choice() -> ModelChoice:
    return ModelChoice.of(values(controls.TUNED))


def pinned_result(item: Print) -> PrintResult | None:
    kept = controls.PIN.tuned
    if kept is None:
        return None
    is_saved = kept[controls.TRAIN_ON.key] == "saved"
    if is_saved and kept[controls.MODEL_FILE.key] not in model_files():
        inform("The pinned model is not loaded in this tab. Add its file again, or unpin it.")
        return None
    return result_of(ModelChoice.of(kept), item)


def refine(drafts: list[PrintResult]) -> None:
    """Fit in full what was drafted, and draw the page again."""
    for draft in drafts:
        replace(draft.choice, is_draft=False).untaught_fit().make()
    st.rerun()
