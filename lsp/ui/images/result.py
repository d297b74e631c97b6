"""From the Images page's controls and strokes to a fitted model and its answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.imaging.examples import PREFIX, example
from lsp.imaging.labels import ClassStroke, class_name, painted
from lsp.imaging.model import ImageModel
from lsp.imaging.reading import (
    MODELS,
    REGRESS,
    SEGMENT,
    Example,
    ImageSet,
    Matched,
    fit_to,
    match,
    renamed,
    without_label,
)
from lsp.imaging.results import Answer
from lsp.imaging.segmenter import Segmenter, classes_of
from lsp.io.archives import zip_bytes
from lsp.io.files import npy_bytes
from lsp.io.images import exact_image_file
from lsp.ui.images import controls, state
from lsp.ui.runtime.calls import Call, Given, cached
from lsp.ui.runtime.feedback import Prompt
from lsp.ui.widgets.reproduce import needs_file, written
from lsp.ui.widgets.settings import tag_of

IMAGES_ZIP, LABELS_ZIP = "page-images.zip", "page-labels.zip"

Strokes = dict[str, tuple[ClassStroke, ...]]

_match = cached("Reading the labels")(match)
fit = cached("Learning", keep=4)(fit_to)
decode = cached("Predicting", keep=4)(ImageModel.decode)


@dataclass(frozen=True, kw_only=True)
class Labels:
    """The chosen images, with their label files and the strokes over those.

    Attributes:
        changes: the user's new names for classes, which the `examples` follow.
        names: what the classes that are labelled anywhere are called then.
        as_read: the labelled pixels of each class, before any was merged or ignored.
    """

    task: str
    examples: dict[str, Example]
    strokes: Strokes
    changes: dict[str, str | None]
    names: dict[int, str]
    as_read: dict[int, int]

    @property
    def classes(self) -> list[int]:
        """Those that are labelled anywhere, or that a saved model knows."""
        saved = state.saved_model()
        known = (
            saved.model.classes_.tolist() if saved and isinstance(saved.model, Segmenter) else []
        )
        return sorted({*self.names, *known})

    def name_of(self, label: int) -> str:
        """What the page calls a class."""
        shipped = state.shipped().class_names
        return (
            shipped[label - 1]
            if label <= len(shipped)
            else self.names.get(label, class_name(label))
        )

    @property
    def named_classes(self) -> dict[int, str]:
        return {label: self.name_of(label) for label in self.classes}

    @property
    def is_shipped(self) -> bool:
        """Whether it is an example just as it comes, which all tabs can share."""
        shipped = {name: tuple(own) for name, own in state.shipped().strokes.items()}
        return controls.SET.value != controls.UPLOADS and self.strokes == shipped

    def given(self) -> Call[dict[str, Example]]:
        key = _matching().key, tuple(self.strokes.items()), tuple(self.changes.items())
        return Given(
            lambda: self.examples, key=key, is_public=self.is_shipped, write=self._python
        ).named("examples")

    def files(self, held_out: str | None = None) -> tuple[list[str], list[str], dict[str, Any]]:
        """The paths of the images and of the labels that a script reads, and how it reads them."""
        own, reading = state.current(), _reading()
        if self.is_shipped and not held_out:
            paths, labels = [PREFIX + controls.SET.value], []
        elif controls.SET.value == controls.UPLOADS and not (
            own.edited or self.strokes or self.changes or held_out
        ):
            origins = [*own.files.catalogue.images.values(), *own.files.catalogue.labels.values()]
            paths = list(dict.fromkeys(origin.given for origin in origins if not origin.declared))
            labels = list(dict.fromkeys(origin.given for origin in origins if origin.declared))
        else:
            images = {name: item.image for name, item in self.examples.items()}
            examples = self.examples
            if held_out:
                examples = without_label(examples, held_out, self.task)
            file = "training-labels.zip" if held_out else LABELS_ZIP
            needs_file(IMAGES_ZIP, partial(images_zip, images))
            needs_file(file, partial(labels_zip, examples, _numbered(images)))
            paths, labels = [IMAGES_ZIP], [file]
            reading = {"black": "unlabelled", "values": "classes"}
        is_read = self.task == SEGMENT and not self.is_shipped
        return paths, labels, {name: x for name, x in reading.items() if is_read and x != "auto"}

    def _python(self, variable: str) -> str:
        paths, labels, reading = self.files()
        reading = ({"labels": labels} if labels else {}) | {"task": self.task} | reading
        lines = [f"{variable} = {written('lsp.read_examples', *map(repr, paths), **reading)}"]
        if paths == [IMAGES_ZIP]:
            lines.append(f"{variable} = dict(zip({list(self.examples)}, {variable}.values()))")
        return "\n".join(lines)


def _numbered(names: Mapping[str, object]) -> dict[str, str]:
    """File names that keep the images in their order, and that no reader takes for a label's."""
    return {name: f"image-{number:05}" for number, name in enumerate(names, 1)}


def images_zip(images: Mapping[str, Array]) -> bytes:
    """The images, as files that give their pixels back exactly."""
    files = zip(_numbered(images).values(), map(exact_image_file, images.values()), strict=True)
    return zip_bytes((stem + extension, data) for stem, (extension, data) in files)


def labels_zip(examples: Mapping[str, Example], stem_of: Mapping[str, str]) -> bytes:
    labelled = {name: item.label for name, item in examples.items() if item.known.any()}
    return zip_bytes((f"{stem_of[name]}.npy", npy_bytes(label)) for name, label in labelled.items())


@dataclass(frozen=True, kw_only=True)
class ImageResult:
    """The calls that fit a model and answer for the image that is shown.

    Attributes:
        exact: an example's exact answers, by the names of their images.
        truth: what the answer is scored against: the exact one, or else the labels, if any.
    """

    labels: Labels
    held_out: str | None
    model: Call[ImageModel]
    call: Call[Answer]
    exact: Call[Mapping[str, Array]]
    truth: Call[Array] | None

    @property
    def answer(self) -> Answer:
        return self.call.value

    @property
    def trained_on_shown(self) -> bool:
        return not (self.held_out or state.saved_model()) and bool(self.answer.example.known.any())

    def headline(self) -> list[Call[Any]]:
        return [Call(Answer.score, self.call, self.truth)] if self.truth else []

    def table(self) -> Call[Any]:
        classes, trained_on = self.labels.named_classes, self.trained_on_shown
        return Call(
            Answer.rows, self.call, trained_on=trained_on, truth=self.truth, classes=classes
        )

    @property
    def title(self) -> str:
        """Names the image and the settings on a downloaded figure."""
        model = self.model.value
        return (
            f"{self.answer.name}\npatch {model.patch_size}, stride {model.stride}, "
            f"λ = {model.lam:g}, σ = {model.bandwidth:g}"
        )


def chosen_files() -> Call[ImageSet]:
    files = state.chosen_files()
    return Given(lambda: files, key=files.key, is_public=files is not state.current().files)


def _reading() -> dict[str, str]:
    return {"black": controls.BLACK.value, "values": controls.VALUES.value}


def _matching(task: str = "") -> Call[Matched]:
    return Call(_match, chosen_files(), task=task or controls.task(), **_reading())


def matched(task: str = "") -> Matched:
    """The chosen images with their label files, for the page's task unless another is given."""
    return _matching(task).value


@cached("Painting")
def _paint(found: Matched, strokes: Strokes, changes: dict[str, str | None], task: str) -> Labels:
    examples = dict(found.examples)
    for name, own in strokes.items():
        examples[name] = examples[name]._replace(label=painted(examples[name].label, own))
    labels = [item.label for item in examples.values() if task == SEGMENT]
    as_read = {
        label: sum(int(np.count_nonzero(own == label)) for own in labels)
        for label in (classes_of(labels).tolist() if labels else ())
    }
    examples, names = renamed(examples, changes, strict=False)
    return Labels(
        task=task, examples=examples, strokes=strokes, changes=changes, names=names, as_read=as_read
    )


def current_labels() -> Labels:
    """The labels that the files and the strokes make."""
    examples, task = matched().examples, controls.task()
    if not examples:
        raise Prompt("Add an image of your own, or choose an example in the sidebar.")
    drawn = {name: state.strokes_on(name) for name in examples if task == SEGMENT}
    strokes = {name: own for name, own in drawn.items() if own}
    changes = dict(state.class_changes())
    return _paint(
        _matching(),
        Given(lambda: strokes, key=tuple(strokes.items())),
        Given(lambda: changes, key=tuple(changes.items())),
        task,
    )


def others_suffice(labels: Labels, name: str) -> bool:
    """Whether the labels of the other images teach all that this one's do."""
    others = [item for own, item in labels.examples.items() if own != name and item.known.any()]
    if not others or labels.task == REGRESS:
        return bool(others)
    return classes_of(item.label for item in others).tolist() == labels.classes


def _check_training(labels: Labels) -> None:
    has_labels = any(item.known.any() for item in labels.examples.values())
    if labels.task == SEGMENT and len(labels.classes) < 2:
        raise Prompt("Paint at least two classes, or add a label image. A stroke for each will do.")
    if not has_labels:
        raise Prompt("Add a target for at least one image: the picture that it should become.")


def _fitted(labels: Labels, name: str) -> tuple[Call[ImageModel], str | None]:
    """The model before its λ and stride are set, and the image that it has not seen, if any."""
    kind = MODELS[labels.task]
    if saved := state.saved_model():

        def write(variable: str) -> str:
            return f"{variable} = lsp.{kind.__name__}.load({saved.name!r})"

        return Given(lambda: saved.model, key=tag_of(saved.file), write=write).named("fitted"), None
    _check_training(labels)
    # A stroke corrects the picture, which it could not do if it were held out.
    is_painted = labels.strokes.get(name, ()) != tuple(state.shipped().strokes.get(name, ()))
    is_labelled = labels.examples[name].known.any()
    can_hold_out = is_labelled and not is_painted and others_suffice(labels, name)
    held_out = name if controls.HOLD_OUT.value and can_hold_out else None
    examples = labels.given()
    training = Call(without_label, examples, name, labels.task) if held_out else examples
    settings = controls.model_settings() | {"lam": kind.lam, "stride": 1}
    return Call(fit, Call(kind, **settings).named("settings"), training).named("fitted"), held_out


def current_result(labels: Labels) -> ImageResult:
    """The result that the controls ask for, redoing only what has changed."""
    name, examples, kind = state.shown_name(), labels.given(), MODELS[labels.task]
    is_labelled = bool(labels.examples[name].known.any())
    (fitted, held_out), settings = _fitted(labels, name), controls.model_settings()
    if saved := state.saved_model():
        settings["stride"] = min(settings["stride"], saved.model.patch_size)
    with_lam = Call(kind.with_lam, fitted, settings["lam"])
    model = Call(kind.with_stride, with_lam, settings["stride"]).named("model")
    shown = examples.item(name).named("shown")
    decoded = Call(decode, model, shown.attribute("image")).named("result")
    call = Call(Answer, name=name, example=shown, decoded=decoded).named("answer")
    call.make()

    exact: Call[Any] = Call(dict)
    truth = shown.attribute("label") if is_labelled else None
    if state.shipped().truth:
        exact = Call(example, controls.SET.value).attribute("truth")
        truth = exact.item(name) if name in exact.value else truth
    return ImageResult(
        labels=labels, held_out=held_out, model=model, call=call, exact=exact, truth=truth
    )
