"""Taking the Images page's results away: files, the model, and the command that makes them."""

from collections.abc import Iterator, Mapping
from functools import partial

import streamlit as st

from lsp.imaging import results
from lsp.imaging.reading import SEGMENT
from lsp.io.archives import zip_bytes
from lsp.io.files import output_stem
from lsp.io.models import model_bytes
from lsp.io.records import with_record
from lsp.io.tables import csv_bytes
from lsp.ui.images import state
from lsp.ui.images.result import ImageResult, labels_zip
from lsp.ui.widgets.files import download
from lsp.ui.widgets.reproduce import command

_TITLES = {
    "-classes.png": "Classes (PNG)",
    "-prediction.png": "Prediction (PNG)",
    "-prediction.npy": "Prediction (NPY)",
    "-confidence.png": "Confidence (PNG)",
}


def every_result(
    result: ImageResult,
    *,
    classes: Mapping[int, str],
    dpis: Mapping[str, float | None],
    is_fitted_here: bool,
) -> Iterator[tuple[str, bytes]]:
    """The files of the ZIP that holds the answers for all the images."""
    stem_of, rows = results.stems(result.labels.examples), []
    for answer in results.answers(result.model.value, result.labels.examples):
        for ending in results.ENDINGS[result.labels.task]:
            yield stem_of[answer.name] + ending, answer.file(ending, dpis[answer.name])
        rows.append(
            answer.row(
                trained_on=is_fitted_here and answer.name != result.held_out, classes=classes
            )
        )
    yield results.SCORES, csv_bytes(rows)


def show(result: ImageResult) -> None:
    box = st.expander("Export", key="export", on_change="rerun")
    if not box.open:
        return
    examples, stem = result.labels.examples, output_stem(result.answer.name, taken=set())
    dpis = {name: raster.dpi for name, raster in state.chosen_files().images.items()}
    files = partial(
        every_result,
        result,
        classes=result.labels.named_classes,
        dpis=dpis,
        is_fitted_here=not state.saved_model(),
    )
    with box:
        with st.container(horizontal=True):
            for ending in results.ENDINGS[result.labels.task]:
                download(
                    _TITLES[ending],
                    stem + ending,
                    partial(result.answer.file, ending, dpis[result.answer.name]),
                )
            download(
                f"All {len(examples)} (ZIP)",
                "results.zip",
                lambda: zip_bytes(with_record(files(), result.labels.task)),
                help="It holds these files for every image, and a table of their scores.",
            )
            if result.labels.task == SEGMENT:
                download(
                    "Labels (ZIP)",
                    "labels.zip",
                    partial(labels_zip, examples, results.stems(examples)),
                    help="It holds the labels with your strokes, as arrays that you can add again.",
                )
            download("Model", results.MODEL, partial(model_bytes, result.model.value))
        st.caption(
            "To use the model again, add it here like an image, or give it to "
            f"`lsp {result.labels.task} --model`. **A model holds pieces of the images that it was "
            "trained on:** share it only where you may share them."
        )


def commands(result: ImageResult) -> list[str]:
    task = result.labels.task
    paths, labels, reading = result.labels.files(result.held_out)
    words = [f"./{path}" if path.startswith("-") else path for path in paths]
    words += [f"--{'labels' if task == SEGMENT else 'targets'}={path}" for path in labels]
    settings = result.model.value.settings
    if saved := state.saved_model():
        settings = {"model": saved.name, "lam": settings["lam"], "stride": settings["stride"]}
    return [command(task, *words, out="results", **reading, **settings)]
