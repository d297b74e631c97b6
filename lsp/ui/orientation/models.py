"""From the page's settings to the calls that fit its model."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from lsp.core import priority
from lsp.fingerprint.model import RECIPE, OrientationModel
from lsp.fingerprint.parameters import MODEL_PARAMETERS
from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import generated_prints
from lsp.fingerprint.tuning import with_label_noise
from lsp.io.models import model_bytes
from lsp.io.pixels import digest
from lsp.ui.orientation import controls
from lsp.ui.orientation.lessons import NO_LESSONS, Lessons, learned
from lsp.ui.orientation.saved import ModelFile, model_files
from lsp.ui.prints import library
from lsp.ui.prints.sources import given_prints
from lsp.ui.runtime.calls import Call, Given, cached
from lsp.ui.runtime.feedback import Prompt, off_the_page
from lsp.ui.widgets.reproduce import needs_file

# A fit beyond this m · M, or to the generated prints, is first drafted at these sizes.
_QUICK_FIT = 20_000_000
_DRAFT_PRINTS, _DRAFT_SAMPLES, _DRAFT_CENTERS = 24, 6000, 300
_BYTES_PER_PAIR_OF_CENTRES = 64  # A fit holds some eight M × M matrices.

_generate = cached("Generating prints")(generated_prints)
_load_default = cached("Loading the model", keep=1)(OrientationModel.default)
fit = cached("Fitting", keep=5)(OrientationModel.fit_prints)
_spoil = cached("Spoiling the labels")(with_label_noise)
_teach = cached("Learning")(Lessons.teach)
_with_lam = cached("Solving", keep=4)(OrientationModel.with_lam)


def settings_of(model: OrientationModel) -> dict[str, Any]:
    return {parameter.name: model.settings[parameter.name] for parameter in MODEL_PARAMETERS}


def unfitted(model: OrientationModel, **changes: Any) -> Call[OrientationModel]:
    return Call(OrientationModel, **settings_of(model) | changes).named("settings")


def _as_fitted(model: OrientationModel, **changes: Any) -> Call[OrientationModel]:
    """The settings that a fit depends on, with the others at fixed values."""
    return unfitted(model, lam=RECIPE.lam, stride=1, **changes)


def adapted_file(model: OrientationModel) -> str:
    """Offer it for a script. The name follows the fit, so no earlier download is taken for it."""
    name = f"adapted-{digest(model.estimator.fitted.coefficients)[:6]}.npz"
    needs_file(name, partial(model_bytes, model))
    return name


def _loading(variable: str, file: str) -> str:
    return f"{variable} = lsp.OrientationModel.load({file!r})"


@dataclass(frozen=True)
class ModelChoice:
    """Some settings, and what they are fitted to.

    Attributes:
        source: the choice under "Train on".
        prints: none for a saved model, or for the generated set.
        holds_out: whether a print is predicted by a fit to the other prints.
        label_noise: in degrees.
        lessons: the corrections that the fit is then adapted to.
        is_draft: whether a small fit stands in for the full one.
    """

    wanted: OrientationModel
    source: str
    prints: Sequence[Print] = ()
    file: ModelFile | None = None
    holds_out: bool = False
    label_noise: int = 0
    lessons: Lessons = NO_LESSONS
    is_draft: bool = False

    @classmethod
    def of(cls, tuned: Mapping[str, Any]) -> "ModelChoice":
        """The choice for these values of the `TUNED` controls, by their keys."""
        settings = {name: tuned[setting.key] for name, setting in controls.MODEL.items()}
        source = tuned[controls.TRAIN_ON.key]
        if source == "saved":
            file = model_files().get(tuned[controls.MODEL_FILE.key])
            if file is None:
                raise Prompt(
                    "Add a model file to see its prediction, or choose prints to train on."
                )
            stride = min(settings["stride"], file.model.patch_size)
            wanted = replace(file.model, lam=settings["lam"], stride=stride)
            return cls(wanted, source, file=file, lessons=learned())
        prints: Sequence[Print] = ()
        if source != "generated":
            labels = tuned[library.UPLOAD_LABELS.key]
            prints = library.chosen_prints(
                source, settings["patch_size"], labels=labels, need_print=True
            )
        settings["stride"] = min(settings["stride"], settings["patch_size"])
        on_own_prints = any(item.label_source != "exact" for item in prints)
        wanted = OrientationModel(**settings, period=None if on_own_prints else RECIPE.period)
        return cls(
            wanted,
            source,
            prints,
            holds_out=tuned[controls.HOLD_OUT.key],
            label_noise=tuned[controls.LABEL_NOISE.key],
            lessons=learned(),
        )

    def trains_on(self, item: Print) -> bool:
        return any(other.image_digest == item.image_digest for other in self.prints)

    def for_print(self, item: Print) -> "ModelChoice":
        """The choice that predicts `item`. The only print to train on is not held out."""
        others = [other for other in self.prints if other.image_digest != item.image_digest]
        return replace(self, prints=others) if self.holds_out and others else self

    @property
    def is_slow(self) -> bool:
        """Whether a new fit of these settings would take seconds."""
        model = self.wanted
        is_large = model.n_samples * min(model.n_centers, model.n_samples) > _QUICK_FIT
        return not self.file and (is_large or self.source == "generated")

    def drafted_if_slow(self) -> "ModelChoice":
        is_slow = self.is_slow and not self.has_default_fit
        return replace(self, is_draft=is_slow and not self.untaught_fit().is_ready)

    @property
    def sizes(self) -> dict[str, Any]:
        """`m` and `M`, which a draft has fewer of."""
        n_samples, n_centers = self.wanted.n_samples, self.wanted.n_centers
        if self.is_draft:
            n_samples, n_centers = min(n_samples, _DRAFT_SAMPLES), min(n_centers, _DRAFT_CENTERS)
        return {"n_samples": n_samples, "n_centers": n_centers}

    @property
    def has_default_fit(self) -> bool:
        """Whether the fit is the default model's, at any λ and stride, before any lessons."""
        has_its_prints = self.source == "generated" and not self.label_noise
        return has_its_prints and _as_fitted(self.wanted).key == _as_fitted(RECIPE).key

    def training(self) -> Call[dict[str, Print]]:
        if not self.label_noise:
            return self.clean_training()
        clean = self.clean_training().named("clean")
        return Call(_spoil, clean, self.label_noise).named("training")

    def clean_training(self) -> Call[dict[str, Print]]:
        if self.file:
            raise Prompt("A saved model comes without its training prints. Train one here.")
        if self.prints:
            return given_prints(self.prints, "training")
        few = {"count": _DRAFT_PRINTS} if self.is_draft else {}
        return Call(_generate, **few).named("training")

    def untaught_fit(self) -> Call[OrientationModel]:
        if file := self.file:
            write = partial(_loading, file=file.name)
            return Given(lambda: file.model, key=file.tag, write=write).named("fitted")
        if self.has_default_fit:
            return Call(_load_default).named("fitted")
        sizes = self.sizes
        fitting = Call(fit, _as_fitted(self.wanted, **sizes), self.training())
        return fitting.needing(_BYTES_PER_PAIR_OF_CENTRES * min(sizes.values()) ** 2).named(
            "fitted"
        )

    def fitted(self) -> Call[OrientationModel]:
        """A script loads an adapted model from a file, as its strokes may have been undone."""
        if not self.lessons:
            return self.untaught_fit()
        lessons = Given(lambda: self.lessons, key=self.lessons.key)
        taught = Call(_teach, lessons, self.untaught_fit())
        return Given(
            taught.make,
            key=taught.key,
            write=lambda variable: _loading(variable, adapted_file(taught.value)),
        ).named("adapted")

    def tuned(self, fitted: Call[OrientationModel]) -> Call[OrientationModel]:
        """A fit at the wanted λ and stride, which need no new fit."""
        with_lam = Call(_with_lam, fitted, self.wanted.lam)
        return Call(OrientationModel.with_stride, with_lam, self.wanted.stride).named("model")

    def model(self) -> Call[OrientationModel]:
        return self.tuned(self.fitted())


@cache
def prepare_drafting() -> None:
    """Generate a draft's prints in the background, so that the first draft is as quick as any."""

    def work() -> None:
        other = replace(RECIPE, seed=RECIPE.seed + 1)
        with priority.background(), off_the_page(math.inf):
            ModelChoice(other, "generated", is_draft=True).fitted().make_in_passing()

    threading.Thread(target=work, name="lsp-drafting").start()
