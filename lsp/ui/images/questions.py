"""What the browser asks of the Images page: the sliders' curves, and similar places."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from lsp.evaluation.curves import CONTROLS
from lsp.imaging.model import ImageModel
from lsp.imaging.reading import MODELS, SEGMENT, Example, without_label
from lsp.imaging.tuning import ImageTrial, halves
from lsp.ui.images import controls, state
from lsp.ui.images.result import ImageResult, others_suffice
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.widgets import meaning
from lsp.ui.widgets.curves import MOST_PIXELS, Curves

NO_CURVES = "The sliders show their errors only while learning from images of up to 2 megapixels."

_places = cached("Describing the patches", keep=1)(ImageModel.places)


def curves_of(result: ImageResult) -> Curves | None:
    """On the shown image if there is a truth for it, and otherwise on one that is labelled."""
    if state.saved_model():
        return None
    labels, shown = result.labels, result.answer.name
    examples, task, exact = labels.examples, labels.task, result.exact.value
    labelled = [name for name, item in examples.items() if item.known.any()]
    name = shown if result.truth else labelled[-1]
    if any(examples[own].known.size > MOST_PIXELS for own in (name, *labelled)):
        return None
    is_whole = name not in labelled or others_suffice(labels, name)
    where = "this image" if name == shown else "a held-out training image"
    if not is_whole:
        where = "this image" if name == shown else "a training image"
        part = "the unlabelled pixels" if name in exact else "a held-out half of the labels"
        where = f"{part} of {where}"
    settings = controls.model_settings()

    def make() -> ImageTrial:
        training, held_out = examples, examples[name]
        if name in exact:
            held_out = Example(held_out.image, exact[name].copy())
        if is_whole:
            training = without_label(examples, name, task)
        elif name in exact:
            held_out.label[examples[name].known] = 0 if task == SEGMENT else math.nan
        else:
            kept, held_out = halves(held_out)
            training = examples | {name: kept}
        return ImageTrial(model=MODELS[task](**settings), training=training, held_out=held_out)

    others = tuple(value for own, value in settings.items() if own not in CONTROLS)
    return Curves(
        make,
        key=(labels.given().key, name, others),
        is_public=labels.is_shipped,
        present={own: settings[own] for own in CONTROLS},
        sliders={own: controls.MODEL[task][own] for own in CONTROLS},
        form="{:.1%}" if task == SEGMENT else "{:.3g}",
        caveat="" if name == shown else " That is on another image.",
        source=f"They are measured on {where}.",
    )


def answers(result: ImageResult, curves: Curves | None) -> dict[str, Callable[..., Any]]:
    found: dict[str, Callable[..., Any]] = {"curves": curves.answer} if curves else {}
    if result.answer.example.known.size <= MOST_PIXELS:
        image = result.labels.given().item(result.answer.name).attribute("image")
        found["similar"] = partial(meaning.distances, Call(_places, result.model, image))
    return found
