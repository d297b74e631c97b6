"""The numbers beside the Images page's figure, and what to know about them."""

import html
import math
from typing import NamedTuple

import numpy as np
import streamlit as st

from lsp.imaging.model import doubts
from lsp.imaging.reading import SEGMENT
from lsp.ui.images import painting, state
from lsp.ui.images.result import ImageResult
from lsp.ui.runtime.calls import value_of
from lsp.ui.runtime.feedback import warn
from lsp.ui.widgets.curves import show_verdict

_SHARES = "These are the classes' shares of the result."
_SHARES_AND_IOU = f"{_SHARES} IoU is a class's overlap with the truth, over their union."


class Metric(NamedTuple):
    label: str
    text: str
    help: str


def metrics(result: ImageResult) -> list[Metric]:
    """The score, if there is anything to score against, and the confidence."""
    found, truth = [], value_of(result.truth)
    if result.labels.task == SEGMENT:
        meaning = "the winning class's share of the patches' votes"
        if truth is not None:
            help = "This share of the pixels has the right class. The Hamming loss is the rest."
            is_a_test = result.answer.name in state.shipped().truth or not result.trained_on_shown
            label = "Accuracy" if is_a_test else "Fit to labels"
            found.append(Metric(label, f"{result.answer.score(truth):.1%}", help))
    else:
        meaning = "one minus the error that the model expects, as a share of the targets' spread"
        if truth is not None:
            help = "This is the root of the squared loss. In an image file, white is 1."
            found.append(Metric("RMS error", f"{result.answer.score(truth):.3g}", help))
    confidence = f"{result.answer.decoded.confidence.mean():.2f}"
    return [
        *found,
        Metric("Confidence", confidence, f"This is {meaning}, averaged over the image."),
    ]


def _reference(result: ImageResult) -> str:
    answer, truth = result.answer, value_of(result.truth)
    if truth is None:
        return "This image has no labels to score against."
    if answer.name in state.shipped().truth:
        text = "The score is against the exact answer, over the whole image."
    elif answer.example.known.all():
        text = "The score is against this image's label."
    else:
        text = f"The score is on the {answer.example.known.mean():.1%} of pixels that are labelled."
    if result.trained_on_shown:
        text += " The model has learned from this image, which flatters it."
    if result.labels.task != SEGMENT and answer.example.image.shape == truth.shape:
        before = np.sqrt(np.nanmean(np.square(answer.example.image - truth)))
        text += f" The input's own error is {before:.3g}."
    return text


def swatch(colour: str) -> str:
    """The HTML of a dot in a class's colour."""
    return f'<span class="lsp-swatch" style="--pen: {colour}"></span>'


def show(result: ImageResult) -> None:
    with st.container(horizontal=True, wrap=False):
        for metric in metrics(result):
            st.metric(metric.label, metric.text, help=metric.help)
    st.caption(_reference(result))
    show_verdict()
    colours = painting.colours(result.labels)
    lines = [
        f"<div>{swatch(colours[label])}{html.escape(row['class'])}: {row['share']:.1%}"
        + ("</div>" if math.isnan(row["iou"]) else f", IoU {row['iou']:.2f}</div>")
        for label, row in zip(result.labels.classes, result.table().value, strict=False)
    ]
    if lines:
        st.html("".join(lines))
        st.caption(_SHARES_AND_IOU if result.truth else _SHARES)
    warn(doubts(result.answer.decoded))
