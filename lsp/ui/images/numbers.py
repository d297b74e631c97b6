"""The numbers beside the Images page's figure, and what to know about them."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from lsp.imaging.model import doubts
from lsp.imaging.reading import SEGMENT
from lsp.io.tables import Row
from lsp.ui.images import brush, state
from lsp.ui.images.scene import Scene, name_of
from lsp.ui.runtime.feedback import warn


class Metric(NamedTuple):
    label: str
    text: str
    help: str


def metrics(scene: Scene) -> list[Metric]:
    """The score, if there is anything to score against, and the confidence."""
    found, truth = [], scene.truth
    if scene.labels.task == SEGMENT:
        meaning = "the winning class's share of the patches' votes"
        if truth is not None:
            help = "This share of the pixels has the right class. The Hamming loss is the rest."
            is_a_test = scene.answer.name in state.shipped().truth or not scene.trained_on_shown
            label = "Accuracy" if is_a_test else "Fit to labels"
            found.append(Metric(label, f"{scene.answer.score(truth):.1%}", help))
    else:
        meaning = "one minus the error that the model expects, as a share of the targets' spread"
        if truth is not None:
            help = "This is the root of the squared loss. In an image file, white is 1."
            found.append(Metric("RMS error", f"{scene.answer.score(truth):.3g}", help))
    confidence = f"{scene.answer.decoded.confidence.mean():.2f}"
    return [
        *found,
        Metric("Confidence", confidence, f"This is {meaning}, averaged over the image."),
    ]


def _areas(scene: Scene) -> dict[int, int]:
    value = scene.answer.decoded.value
    return {label: int(np.count_nonzero(value == label)) for label in scene.labels.classes}


def rows(scene: Scene) -> list[Row]:
    """The area of each class or, for a regressor, the image's scores."""
    if scene.labels.task != SEGMENT:
        return [scene.answer.row(trained_on=scene.trained_on_shown)]
    size = scene.answer.decoded.value.size
    return [
        {"class": name_of(label), "pixels": pixels, "share": pixels / size}
        for label, pixels in _areas(scene).items()
    ]


def _reference(scene: Scene) -> str:
    answer, truth = scene.answer, scene.truth
    if truth is None:
        return "This image has no labels to score against."
    if answer.name in state.shipped().truth:
        text = "The score is against the exact answer, over the whole image."
    elif answer.example.known.all():
        text = "The score is against this image's label."
    else:
        text = f"The score is on the {answer.example.known.mean():.1%} of pixels that are labelled."
    if scene.trained_on_shown:
        text += " The model has learned from this image, which flatters it."
    if scene.labels.task != SEGMENT and answer.example.image.shape == truth.shape:
        before = np.sqrt(np.nanmean(np.square(answer.example.image - truth)))
        text += f" The input's own error is {before:.3g}."
    return text


def show(scene: Scene) -> None:
    with st.container(horizontal=True, wrap=False):
        for metric in metrics(scene):
            st.metric(metric.label, metric.text, help=metric.help)
    st.caption(_reference(scene))
    colours, size = brush.colours(scene.labels), scene.answer.decoded.value.size
    if areas := _areas(scene):
        shares = [f"{brush.swatch(c, colours[c])}: {area / size:.1%}" for c, area in areas.items()]
        st.markdown(" &ensp; ".join(share.replace(" ", "&nbsp;") for share in shares))
    warn(doubts(scene.answer.decoded))
