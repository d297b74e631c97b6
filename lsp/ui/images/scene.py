"""From the Images page's controls and strokes to a fitted model and its answer."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsp.core import Decoded
from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.imaging.labels import ClassStroke, class_name, painted
from lsp.imaging.model import ImageModel
from lsp.imaging.reading import MODELS, REGRESS, SEGMENT, Example, Matched, fit_to, match
from lsp.imaging.results import Answer
from lsp.ui.images import controls, state
from lsp.ui.runtime.feedback import Prompt
from lsp.ui.runtime.session import Shelf

_BYTES_PER_PIXEL = 250  # About what fitting and predicting take, for the largest image.

Strokes = dict[str, tuple[ClassStroke, ...]]


@dataclass(frozen=True, kw_only=True)
class Labels:
    """The chosen images, with their label files and the strokes over those.

    Attributes:
        key: names all of it.
        is_shipped: whether it is an example just as it comes, which all tabs can share.
    """

    task: str
    examples: dict[str, Example]
    strokes: Strokes
    key: Hashable
    is_shipped: bool

    @cached_property
    def classes(self) -> list[int]:
        """Those that are labelled anywhere."""
        if self.task == REGRESS:
            return []
        found = [np.unique(example.label[example.known]) for example in self.examples.values()]
        return np.unique(np.concatenate(found)).tolist()


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A fitted model, and its answer for the image that is shown.

    Attributes:
        training: the examples as the model has seen them, which is without a held-out label.
        key: names the model.
    """

    labels: Labels
    training: dict[str, Example]
    held_out: str | None
    model: ImageModel
    key: Hashable
    answer: Answer

    @property
    def truth(self) -> Array | None:
        """What the answer is scored against: an example's exact answer, or else the labels."""
        name, example = self.answer.name, self.answer.example
        return state.shipped().truth.get(name, example.label if example.known.any() else None)

    @property
    def trained_on_shown(self) -> bool:
        return bool(self.training[self.answer.name].known.any())

    @property
    def title(self) -> str:
        """Names the image and the settings on a downloaded figure."""
        model = self.model
        return (
            f"{self.answer.name}\npatch {model.patch_size}, stride {model.stride}, "
            f"λ = {model.lam:g}, σ = {model.bandwidth:g}"
        )


MATCHED: Shelf[Matched] = Shelf(name="matched labels", doing="Reading the labels", keep=2)
LABELS: Shelf[Labels] = Shelf(name="painted labels", doing="Painting", keep=2)
FITS: Shelf[ImageModel] = Shelf(name="image models", doing="Learning", keep=4)
ANSWERS: Shelf[Decoded] = Shelf(name="image answers", doing="Predicting", keep=4)


def _files_key() -> Hashable:
    return state.chosen_files().key, controls.task(), controls.BLACK.value


def matched() -> Matched:
    """The chosen images with their label files."""
    files, task = state.chosen_files(), controls.task()
    black = controls.BLACK.value
    return MATCHED.get(_files_key(), lambda _: match(files, task=task, black=black))


def current_labels() -> Labels:
    """The labels that the files and the strokes make."""
    examples, task = matched().examples, controls.task()
    if not examples:
        raise Prompt("Add an image of your own, or choose an example in the sidebar.")
    drawn = {name: tuple(state.strokes_on(name)) for name in examples if task == SEGMENT}
    strokes = {name: own for name, own in drawn.items() if own}
    key = _files_key(), tuple(strokes.items())
    is_shipped = controls.SET.value != controls.UPLOADS and strokes == state.shipped().strokes

    def paint(_: Progress) -> Labels:
        changed = {
            name: examples[name]._replace(label=painted(examples[name].label, own))
            for name, own in strokes.items()
        }
        return Labels(
            task=task, examples=examples | changed, strokes=strokes, key=key, is_shipped=is_shipped
        )

    return LABELS.get(key, paint)


def _training(labels: Labels, held_out: str | None) -> dict[str, Example]:
    training = dict(labels.examples)
    if held_out:
        training[held_out] = Example.unlabelled(training[held_out].image, labels.task)
        if not any(example.known.any() for example in training.values()):
            raise Prompt("No other image has labels. Label another, or do not hold this one out.")
    if labels.task == SEGMENT and len(labels.classes) < 2:
        raise Prompt("Paint at least two classes, or add a label image. A stroke for each will do.")
    if not any(example.known.any() for example in training.values()):
        raise Prompt("Add a target for at least one image: the picture that it should become.")
    return training


def current_scene(labels: Labels) -> Scene:
    """The scene that the controls ask for, redoing only what has changed."""
    name = state.shown_name()
    example = labels.examples[name]
    held_out = name if controls.HOLD_OUT.value and example.known.any() else None
    training = _training(labels, held_out)
    wanted = MODELS[labels.task](**controls.model_settings())
    unfitted = replace(wanted, lam=MODELS[labels.task].lam, stride=1)
    fit_key = labels.key, held_out, repr(unfitted)
    n_bytes = _BYTES_PER_PIXEL * max(math.prod(item.image.shape[:2]) for item in training.values())
    fitted = FITS.get(
        fit_key,
        lambda progress: fit_to(unfitted, training.values(), progress),
        shared=labels.is_shipped,
        n_bytes=n_bytes,
    )
    model = fitted.with_lam(wanted.lam).with_stride(wanted.stride)
    key = fit_key, wanted.lam, wanted.stride
    decoded = ANSWERS.get(
        (key, name),
        lambda progress: model.decode(example.image, progress=progress),
        shared=labels.is_shipped,
        n_bytes=n_bytes,
    )
    return Scene(
        labels=labels,
        training=training,
        held_out=held_out,
        model=model,
        key=key,
        answer=Answer(name=name, example=example, decoded=decoded),
    )


def name_of(label: int) -> str:
    """What the page calls a class."""
    names = state.shipped().class_names
    return names[label - 1] if label <= len(names) else class_name(label)
