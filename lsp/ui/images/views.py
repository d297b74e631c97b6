"""The Images page's figure, in each of its views."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.imaging.labels import painted
from lsp.imaging.reading import SEGMENT, Example
from lsp.imaging.results import answers, viewable
from lsp.io.tables import Row, csv_bytes
from lsp.plots import images as plots
from lsp.plots.style import Figure, ask_of_page
from lsp.ui.images import brush, controls, numbers, state
from lsp.ui.images.scene import Labels, Scene, current_labels, current_scene, matched
from lsp.ui.runtime.preview import Preview
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import chart, illustration

CHART = "image"
_MOST_THUMBNAILS = 12
_SPARSE = 0.2  # Labels on less than this share of an image are drawn like strokes.
_ERROR_PERCENTILE = 99


class Overview(NamedTuple):
    """A row for every image, and a figure of the first few."""

    rows: list[Row]
    figure: Figure


PHOTOS: Shelf[str] = Shelf(name="photos", doing="Drawing")
OVERVIEWS: Shelf[Overview] = Shelf(name="overviews", doing="Predicting every image", keep=1)


def _photo(name: str) -> str:
    image = matched().examples[name].image
    key = state.chosen_files().key, name
    return PHOTOS.get(key, lambda _: plots.photo_uri(image))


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
            _photo(name), example.label, _solid(labels, name), brush.colours(labels)
        )
        return fig, "These are the labels of this image. Drag or click to paint more."
    photos = {"Input": _photo(name)}
    if not example.known.any():
        return plots.side_by_side(photos, example.image.shape), "This image has no target."
    photos["Target"] = plots.photo_uri(example.label)
    return plots.side_by_side(photos, example.image.shape), "The model learns from this pair."


def _result_figure(scene: Scene) -> tuple[Figure, str]:
    labels, name, value = scene.labels, scene.answer.name, scene.answer.decoded.value
    if labels.task == SEGMENT:
        fig = plots.classes_over(_photo(name), value, _solid(labels, name), brush.colours(labels))
        return fig, "Choose a class, and paint with **Stroke** where the tint is wrong."
    prediction = plots.photo_uri(viewable(value, like=scene.truth))
    fig = plots.side_by_side({"Input": _photo(name), "Prediction": prediction}, value.shape)
    return fig, "Drag a box to zoom in on both."


def _error_figure(scene: Scene, truth: Array) -> tuple[Figure, str]:
    photo, loss = _photo(scene.answer.name), scene.answer.error_map(truth)
    if scene.labels.task == SEGMENT:
        wrong = np.where(loss == 1, truth, 0)
        colours = plots.class_colours(np.unique(truth[truth != 0]).tolist())
        fig = plots.classes_over(photo, np.zeros_like(wrong), wrong, colours)
        return fig, "Each pixel that is wrong has the colour of the class that it should have."
    error = np.sqrt(loss)
    high = float(np.nanpercentile(error, _ERROR_PERCENTILE)) or 1.0
    fig = plots.map_over(photo, error, high=high, scale="Inferno", title="error")
    return fig, "This is the distance from the target at each pixel."


def _figure(labels: Labels, scene: Scene | None, view: str) -> tuple[Figure, str]:
    name = state.shown_name()
    if scene is None or view == "labels":
        fig, caption = _labels_figure(labels, name)
    elif view == "confidence":
        confidence = scene.answer.decoded.confidence
        fig = plots.map_over(_photo(name), confidence, high=1, scale="Viridis", title="confidence")
        caption = "Errors gather where the confidence is low, so more labels help most there."
    elif view == "error" and (truth := scene.truth) is not None:
        fig, caption = _error_figure(scene, truth)
    else:
        fig, caption = _result_figure(scene)
        if view == "error":
            caption = "This image has no labels to compare with, so the result is shown."
    ask_of_page(fig, zoom=state.digest_of(name))
    if labels.task == SEGMENT:
        ask_of_page(fig, tool="stroke", brush=brush.look(labels))
    return fig, caption


def _overview(scene: Scene, progress: Progress) -> Overview:
    examples, colours = scene.labels.examples, brush.colours(scene.labels)
    rows: list[Row] = []
    thumbnails: list[list[str]] = []
    for answer in answers(scene.model, examples, progress):
        exact = state.shipped().truth.get(answer.name)
        rows.append(answer.row(trained_on=answer.name != scene.held_out, truth=exact))
        if len(thumbnails) < _MOST_THUMBNAILS:
            thumbnails.append(plots.thumbnail(answer.example.image, answer.decoded.value, colours))
    names = list(examples)[:_MOST_THUMBNAILS]
    shapes = [examples[name].image.shape for name in names]
    return Overview(rows=rows, figure=plots.gallery(names, shapes, thumbnails))


def _show_all(scene: Scene) -> None:
    rows, figure = OVERVIEWS.get(scene.key, partial(_overview, scene))
    caption = "One model gives all of these. **Export** has their files."
    if len(rows) > _MOST_THUMBNAILS:
        caption = f"These are the first {_MOST_THUMBNAILS} images. **Export** has all the files."
    illustration(figure, "all-images", caption)
    titled = [{key.replace("_", " "): value for key, value in row.items()} for row in rows]
    st.dataframe(titled, hide_index=True)


def _table(example: Example, scene: Scene | None) -> Callable[[], bytes]:
    if scene is None:
        return lambda: csv_bytes([{"labelled_pixels": int(example.known.sum())}])
    return partial(csv_bytes, numbers.rows(scene))


def show(labels: Labels, scene: Scene | None) -> None:
    """Draw the chosen view. Without a scene there are only the labels to show."""
    view, name = controls.VIEW.value, state.shown_name()
    if scene and view == "all":
        _show_all(scene)
        return
    fig, caption = _figure(labels, scene, view)
    table, title = _table(labels.examples[name], scene), scene.title if scene else name
    if labels.task != SEGMENT:
        chart(fig, f"{CHART}-{labels.task}", caption, table, title=title)
        return
    paint = partial(brush.paint, name, brush.chosen_class(labels))
    chart(
        fig,
        f"{CHART}-{labels.task}",
        caption,
        table,
        title=title,
        clicked=lambda x, y: paint([(x, y)]),
        stroked=paint,
    )


def preview() -> Preview | None:
    """The figure and the numbers for a slider that is still moving."""
    if controls.VIEW.value == "all":
        return None
    labels = current_labels()
    scene = current_scene(labels)
    fig, _ = _figure(labels, scene, controls.VIEW.value)
    metrics = {metric.label: metric.text for metric in numbers.metrics(scene)}
    return Preview(figures={f"{CHART}-{labels.task}": fig}, metrics=metrics)
