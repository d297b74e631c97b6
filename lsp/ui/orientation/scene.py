"""A fitted model and its prediction of one print, redoing only what has changed."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from lsp.core import priority
from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion, silent, single_blas
from lsp.errors import InputError
from lsp.fingerprint.exports import export_field
from lsp.fingerprint.locating import period_of, sobel_of
from lsp.fingerprint.model import RECIPE, OrientationModel
from lsp.fingerprint.predictions import UNDAMAGED, Damage, Prediction
from lsp.fingerprint.prints import DEFAULT_MODEL, SOBEL, Print
from lsp.fingerprint.samples import generated_prints
from lsp.fingerprint.sobel import sobel_orientation
from lsp.fingerprint.synthetic.training_set import N_PRINTS
from lsp.runs.sharing import SharedCache
from lsp.ui.orientation import controls
from lsp.ui.orientation.lessons import NO_LESSONS, Lessons
from lsp.ui.prints.ours import is_sample
from lsp.ui.runtime.session import Shelf

# A fit beyond this m · M, or to the generated prints, is first drafted at these sizes.
_QUICK_FIT = 20_000_000
_DRAFT_PRINTS, _DRAFT_SAMPLES, _DRAFT_CENTERS = 24, 6000, 300
_GENERATING = 0.5  # Its share of the progress bar.
_BYTES_PER_PAIR_OF_CENTRES = 64  # A fit holds some eight M × M matrices.

_GENERATED: SharedCache[dict[str, Print]] = SharedCache(keep=2)


def _generated(count: int, progress: Progress) -> list[Print]:
    made = _GENERATED.get(count, partial(generated_prints, count=count), progress)
    return list(made.values())


@dataclass(frozen=True)
class Training:
    """What a model is fitted to.

    Attributes:
        kind: the choice under "Train on".
        listed: the prints; none for a saved model, or for the generated set until it is needed.
        file: the digest of a saved model.
    """

    kind: str
    listed: Sequence[Print] = ()
    file: str = ""

    @property
    def key(self) -> Hashable:
        return self.kind, self.file, *((item.name, item.digest) for item in self.listed)

    @property
    def is_ours(self) -> bool:
        """Whether it holds nothing of a user's, so that all tabs may share a fit to it."""
        return self.kind != "saved" and all(map(is_sample, self.listed))

    def prints(self, progress: Progress) -> list[Print]:
        if self.kind == "saved":
            raise InputError("A saved model comes without its training prints. Train one here.")
        return list(self.listed or _generated(N_PRINTS, progress))


@dataclass(frozen=True, kw_only=True)
class Scene:
    """Everything on the page follows from this.

    Attributes:
        fit_key, key: name the fit and the prediction.
        wanted: the settings that were asked for, which a draft's `model` falls short of.
        fit_in_full: if the prediction comes from a draft of the fit, this makes the full one.
        lessons: the corrections that the `model` has learned from.
        untaught: makes the `model` as it would be without them.
    """

    model: OrientationModel
    training: Training
    prediction: Prediction
    damage: Damage
    period: float | None
    fit_key: Hashable
    key: Hashable
    wanted: OrientationModel
    fit_in_full: Callable[[], object] | None
    lessons: Lessons
    untaught: Callable[[], OrientationModel]

    @property
    def is_draft(self) -> bool:
        return self.fit_in_full is not None

    @property
    def trained_on_shown(self) -> bool:
        shown = self.prediction.item.image_digest
        return any(item.image_digest == shown for item in self.training.listed)

    @property
    def is_default(self) -> bool:
        """Whether the fit is the default model's, at any λ and stride."""
        return _is_default(self.model, self.training) and not self.lessons

    @property
    def is_own_reference(self) -> bool:
        """Whether the field is the very one that it would be scored against."""
        untouched = (self.model.lam, self.model.stride) == (RECIPE.lam, RECIPE.stride)
        as_labelled = not any(self.damage) and self.period is None
        by_default = self.prediction.item.label_source == DEFAULT_MODEL
        return by_default and self.is_default and untouched and as_labelled

    def field_csv(self) -> bytes:
        return export_field(self.prediction.field, self.prediction.image, "csv")

    def sobel(self) -> Array | None:
        """Sobel's field of the image shown, unless that is the label itself."""
        item, image = self.prediction.item, self.prediction.image
        if not any(self.damage):
            return None if item.label_source == SOBEL else sobel_of(item)
        key = item.digest, self.damage
        return _SOBEL.get(key, lambda _: sobel_orientation(image, period=period_of(item)))

    def describe(self) -> str:
        """The data and the settings, in two lines for a figure's title."""
        model, training = self.wanted, self.training
        data = self.prediction.item.name
        if any(self.damage):
            amounts = self.damage._asdict().items()
            data += " with " + ", ".join(f"{kind} {amount:g}" for kind, amount in amounts if amount)
        if self.prediction.item.corrections:
            data += ", corrected"
        source = controls.TRAIN_ON.title_of(training.kind)
        origin = f"from {source}" if training.kind == "saved" else f"trained on {source}"
        if self.lessons:
            origin += f" and adapted to {self.lessons.describe()}"
        return (
            f"{data}, {origin}{' (a draft)' if self.is_draft else ''}\n"
            f"{model.features} features, {model.loss} loss, patch size {model.patch_size}, stride "
            f"{model.stride}, λ = {model.lam:g}, σ = {model.bandwidth:g}, m = {model.n_samples:,}, "
            f"M = {model.n_centers:,}"
        )


FITS: Shelf[OrientationModel] = Shelf(name="fits", doing="Fitting", keep=4)
SCENES: Shelf[Scene] = Shelf(name="scenes", doing="Predicting", keep=4)
_DRAFTS: Shelf[OrientationModel] = Shelf(name="drafts", doing="Drafting", keep=2)
_ADAPTED: Shelf[OrientationModel] = Shelf(name="adapted", doing="Learning", keep=2)
_SOBEL: Shelf[Array] = Shelf(name="sobel", doing="Sobel filtering", keep=1)


def _as_fitted(model: OrientationModel) -> OrientationModel:
    """The settings that a fit depends on, with the others at fixed values."""
    return replace(model, lam=RECIPE.lam, stride=1)


def _is_default(model: OrientationModel, training: Training) -> bool:
    same_fit = _as_fitted(model).settings == _as_fitted(RECIPE).settings
    return training.kind == "generated" and same_fit


def _fit(model: OrientationModel, training: Training, progress: Progress) -> OrientationModel:
    if _is_default(model, training):
        return OrientationModel.default(progress=progress)
    generating = 0 if training.listed else _GENERATING
    prints = training.prints(portion(progress, 0, generating))
    return _as_fitted(model).fit_prints(prints, portion(progress, generating, 1))


def _is_slow(model: OrientationModel, training: Training) -> bool:
    large = model.n_samples * min(model.n_centers, model.n_samples) > _QUICK_FIT
    return (large or training.kind == "generated") and not _is_default(model, training)


def _draft(model: OrientationModel, training: Training, progress: Progress) -> OrientationModel:
    """A small fit that looks much like the full one."""
    small = replace(
        _as_fitted(model),
        n_samples=min(model.n_samples, _DRAFT_SAMPLES),
        n_centers=min(model.n_centers, _DRAFT_CENTERS),
    )
    prints = training.listed or _generated(_DRAFT_PRINTS, progress)
    return small.fit_prints(list(prints), progress)


def build_scene(
    model: OrientationModel,
    training: Training,
    item: Print,
    damage: Damage = UNDAMAGED,
    period: float | None = None,
    *,
    may_draft: bool = False,
    lessons: Lessons = NO_LESSONS,
) -> Scene:
    """Fit `model`, unless it is a saved one, adapt it to any `lessons`, and predict `item`."""
    if item.corrections.strokes:
        plain = build_scene(
            model, training, item.unstroked, damage, period, may_draft=may_draft, lessons=lessons
        )
        return _with_strokes(plain, item)
    fit_key = tuple(_as_fitted(model).settings.items()), training.key
    shared = training.is_ours

    def fit_in_full() -> OrientationModel:
        n_bytes = _BYTES_PER_PAIR_OF_CENTRES * min(model.n_centers, model.n_samples) ** 2
        return FITS.get(fit_key, partial(_fit, model, training), shared=shared, n_bytes=n_bytes)

    drafted = False
    if training.kind == "saved":
        fitted = model
    elif may_draft and _is_slow(model, training) and FITS.peek(fit_key, shared=shared) is None:
        fitted = _DRAFTS.get(fit_key, partial(_draft, model, training), shared=shared)
        drafted = True
    else:
        fitted = fit_in_full()
    taught_key, taught = (fit_key, drafted, lessons.key), fitted
    if lessons:
        taught = _ADAPTED.get(taught_key, partial(lessons.teach, fitted))
    key = taught_key, model.lam, model.stride, item.name, item.digest, damage, period

    def tune(some_fit: OrientationModel) -> OrientationModel:
        return some_fit.with_lam(model.lam).with_stride(model.stride)

    def predict(progress: Progress) -> Scene:
        with single_blas():  # Setting this limit for each step would take as long as the steps.
            tuned = tune(taught)
            prediction = Prediction.of(tuned, item, damage=damage, period=period, progress=progress)
        return Scene(
            model=tuned,
            training=training,
            prediction=prediction,
            damage=damage,
            period=period,
            fit_key=taught_key,
            key=key,
            wanted=model,
            fit_in_full=fit_in_full if drafted else None,
            lessons=lessons,
            untaught=cache(partial(tune, fitted)),
        )

    return SCENES.get(key, predict, shared=shared and is_sample(item) and not lessons)


def _with_strokes(plain: Scene, item: Print) -> Scene:
    """A new stroke adds its vote to the field that is on the shelf."""
    key = plain.key, item.digest
    return SCENES.get(
        key, lambda _: replace(plain, prediction=plain.prediction.with_strokes_of(item), key=key)
    )


@cache
def prepare_drafting() -> None:
    """Generate a draft's prints in the background, so that the first draft is as quick as any."""

    def work() -> None:
        with priority.background():
            _draft(RECIPE, Training("generated"), silent)

    threading.Thread(target=work, name="lsp-drafting").start()
