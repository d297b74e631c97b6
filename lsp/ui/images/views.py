"""The Images page's figure, in each of its views."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.imaging.labels import class_colours, painted
from lsp.imaging.model import ImageModel
from lsp.imaging.reading import SEGMENT, Example
from lsp.imaging.results import answers, composite, score_rows, viewable
from lsp.io.tables import Row
from lsp.plots import images as plots
from lsp.plots.style import Figure, ask_of_page
from lsp.ui.images import controls, numbers, painting, state
from lsp.ui.images.result import (
    ImageResult,
    Labels,
    chosen_files,
    current_labels,
    current_result,
    matched,
)
from lsp.ui.runtime.calls import Call, Given, cached, value_of
from lsp.ui.runtime.preview import Preview
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.meaning import put_meaning

CHART = "image"
_MOST_THUMBNAILS = 12
_SPARSE = 0.2  # Labels on less than this share of an image are drawn like strokes.
_ERROR_PERCENTILE = 99


class Overview(NamedTuple):
    """A row for every image, and a figure of the first few."""

    rows: list[Row]
    figure: Figure


_encode = cached("Drawing", keep=3)(plots.photo_uri)


def _photo(name: str) -> str:
    image = matched().examples[name].image
    channels = state.shown_channels(name)
    key = chosen_files().key, name, tuple(channels)
    return _encode(Given(lambda: composite(image, channels) if channels else image, key=key))


def _solid(labels: Labels, name: str) -> Array:
    """The labels to draw over the result: all, or only the strokes if all would hide it."""
    example = labels.examples[name]
    if example.known.mean() < _SPARSE:
        return example.label
    return painted(np.zeros_like(example.label), labels.strokes.get(name, ()))


def _labels_figure(labels: Labels, name: str) -> tuple[Figure, str]:
    example = labels.examples[name]
    if labels.task == SEGMENT:
        fig = plots.classes_over(
            _photo(name), example.label, _solid(labels, name), painting.colours(labels)
        )
        return fig, "These are the labels of this image. Drag or click to paint more."
    photos = {"Input": _photo(name)}
    if not example.known.any():
        return plots.side_by_side(photos, example.image.shape), "This image has no target."
    photos["Target"] = plots.photo_uri(example.label)
    return plots.side_by_side(photos, example.image.shape), "The model learns from this pair."


def _result_figure(result: ImageResult) -> tuple[Figure, str]:
    labels, name, value = result.labels, result.answer.name, result.answer.decoded.value
    if labels.task == SEGMENT:
        fig = plots.classes_over(
            _photo(name), value, _solid(labels, name), painting.colours(labels)
        )
        return fig, "Choose a class, and paint with **Stroke** where the tint is wrong."
    prediction = plots.photo_uri(viewable(value, like=value_of(result.truth)))
    fig = plots.side_by_side({"Input": _photo(name), "Prediction": prediction}, value.shape)
    return fig, "Drag a box to zoom in on both."


def _error_figure(result: ImageResult, truth: Array) -> tuple[Figure, str]:
    photo, loss = _photo(result.answer.name), result.answer.error_map(truth)
    if result.labels.task == SEGMENT:
        wrong = np.where(loss == 1, truth, 0)
        colours = class_colours(np.unique(truth[truth != 0]).tolist())
        fig = plots.classes_over(photo, np.zeros_like(wrong), wrong, colours)
        return fig, "Each pixel that is wrong has the colour of the class that it should have."
    error = np.sqrt(loss)
    high = float(np.nanpercentile(error, _ERROR_PERCENTILE)) or 1.0
    fig = plots.map_over(photo, error, high=high, scale="Inferno", title="error")
    return fig, "This is the distance from the target at each pixel."


def _figure(labels: Labels, result: ImageResult | None, view: str) -> tuple[Figure, str]:
    name = state.shown_name()
    if result is None or view == "labels":
        fig, caption = _labels_figure(labels, name)
    elif view == "confidence":
        confidence = result.answer.decoded.confidence
        fig = plots.map_over(_photo(name), confidence, high=1, scale="Viridis", title="confidence")
        caption = "Errors gather where the confidence is low, so more labels help most there."
    elif view == "error" and result.truth:
        fig, caption = _error_figure(result, result.truth.value)
    else:
        fig, caption = _result_figure(result)
        if view == "error":
            caption = "This image has no labels to compare with, so the result is shown."
    if result:
        model = result.model.value
        put_meaning(
            fig,
            model,
            sliders=controls.MODEL[labels.task],
            shape=labels.examples[name].image.shape,
            reach=model.reach,
            margin=model.patch_size // 2,
        )
    return ask_of_page(fig, zoom=state.digest_of(name)), caption


@cached("Predicting every image", keep=1)
def _overview(
    model: ImageModel,
    examples: dict[str, Example],
    *,
    held_out: str | None,
    truth: dict[str, Array],
    classes: dict[int, str],
    colours: dict[int, str],
    progress: Progress,
) -> Overview:
    rows: list[Row] = []
    thumbnails: list[list[str]] = []
    for answer in answers(model, examples, progress):
        rows += score_rows([answer], held_out=held_out, truth=truth, classes=classes)
        if len(thumbnails) < _MOST_THUMBNAILS:
            thumbnails.append(plots.thumbnail(answer.example.image, answer.decoded.value, colours))
    names = list(examples)[:_MOST_THUMBNAILS]
    shapes = [examples[name].image.shape for name in names]
    return Overview(rows=rows, figure=plots.gallery(names, shapes, thumbnails))


def _show_all(result: ImageResult) -> None:
    inputs = result.model, result.labels.given()
    scoring = {
        "held_out": result.held_out,
        "truth": result.exact,
        "classes": result.labels.named_classes,
    }
    rows, figure = _overview(*inputs, **scoring, colours=painting.colours(result.labels))
    caption = "One model gives all of these. **Export** has their files."
    if len(rows) > _MOST_THUMBNAILS:
        caption = f"These are the first {_MOST_THUMBNAILS} images. **Export** has all the files."
    table = Call(score_rows, Call(answers, *inputs), **scoring).made_by(lambda: rows)
    Chart(figure, "all-images", caption, table=table, title=result.title.partition("\n")[2]).show()
    if state.saved_model():
        rows = [{key: x for key, x in row.items() if key != "trained_on"} for row in rows]
    titled = [{key.replace("_", " "): value for key, value in row.items()} for row in rows]
    st.dataframe(titled, hide_index=True)


def show(labels: Labels, result: ImageResult | None) -> None:
    """Draw the chosen view. Without a result there are only the labels to show."""
    view, name = controls.VIEW.value, state.shown_name()
    if result and view == "all":
        _show_all(result)
        return
    fig, caption = _figure(labels, result, view)
    Chart(
        fig,
        f"{CHART}-{labels.task}",
        caption,
        table=result.table() if result else None,
        title=result.title if result else name,
        brush=painting.brush(labels, name) if labels.task == SEGMENT else None,
    ).show()


def preview() -> Preview | None:
    """The figure and the numbers for a slider that is still moving."""
    if controls.VIEW.value == "all":
        return None
    labels = current_labels()
    result = current_result(labels)
    fig, _ = _figure(labels, result, controls.VIEW.value)
    metrics = {metric.label: metric.text for metric in numbers.metrics(result)}
    return Preview(figures={f"{CHART}-{labels.task}": fig}, metrics=metrics)
