"""Taking the Images page's results away: files, the model, and the code that makes them."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import streamlit as st

from lsp.core.arrays import Array
from lsp.imaging import results
from lsp.imaging.examples import PREFIX
from lsp.imaging.labels import BLACK
from lsp.imaging.reading import SEGMENT, Example
from lsp.io.archives import zip_bytes
from lsp.io.files import npy_bytes, output_stem
from lsp.io.images import exact_image_file
from lsp.io.models import model_bytes
from lsp.io.records import with_record
from lsp.io.tables import csv_bytes
from lsp.ui.images import controls, state
from lsp.ui.images.scene import Scene
from lsp.ui.widgets.charts import download
from lsp.ui.widgets.reproduce import call, command, offer_file

IMAGES_ZIP, LABELS_ZIP = "page-images.zip", "page-labels.zip"
_TITLES = {
    "-classes.png": "Classes (PNG)",
    "-prediction.png": "Prediction (PNG)",
    "-prediction.npy": "Prediction (NPY)",
    "-confidence.png": "Confidence (PNG)",
}


def every_result(scene: Scene) -> Iterator[tuple[str, bytes]]:
    """The files of the ZIP that holds the answers for all the images."""
    stem_of, rows = results.stems(scene.labels.examples), []
    for answer in results.answers(scene.model, scene.labels.examples):
        for ending in results.ENDINGS[scene.labels.task]:
            yield stem_of[answer.name] + ending, answer.file(ending)
        rows.append(answer.row(trained_on=answer.name != scene.held_out))
    yield results.SCORES, csv_bytes(rows)


def _numbered(names: Mapping[str, object]) -> dict[str, str]:
    """File names that keep the images in their order, and that no reader takes for a label's."""
    return {name: f"image-{number:05}" for number, name in enumerate(names, 1)}


def images_zip(images: Mapping[str, Array]) -> bytes:
    """The images, as files that give their pixels back exactly."""
    files = zip(_numbered(images).values(), map(exact_image_file, images.values()), strict=True)
    return zip_bytes((stem + extension, data) for stem, (extension, data) in files)


def _labels_zip(examples: Mapping[str, Example], stem_of: Mapping[str, str]) -> bytes:
    labelled = {name: example.label for name, example in examples.items() if example.known.any()}
    return zip_bytes((f"{stem_of[name]}.npy", npy_bytes(label)) for name, label in labelled.items())


def show(scene: Scene) -> None:
    box = st.expander("Export", key="export", on_change="rerun")
    if not box.open:
        return
    examples, stem = scene.labels.examples, output_stem(scene.answer.name, taken=set())
    with box:
        with st.container(horizontal=True):
            for ending in results.ENDINGS[scene.labels.task]:
                download(_TITLES[ending], stem + ending, partial(scene.answer.file, ending))
            download(
                f"All {len(examples)} (ZIP)",
                "results.zip",
                lambda: zip_bytes(with_record(every_result(scene), scene.labels.task)),
                help="It holds these files for every image, and a table of their scores.",
            )
            if scene.labels.task == SEGMENT:
                download(
                    "Labels (ZIP)",
                    "labels.zip",
                    partial(_labels_zip, examples, results.stems(examples)),
                    help="It holds the labels with your strokes, as arrays that you can add again.",
                )
            download("Model", results.MODEL, partial(model_bytes, scene.model))
        st.caption(
            f"`lsp {scene.labels.task} --model model.npz` applies the model to other images. **A "
            "model holds pieces of the images that it was trained on:** share it only where you "
            "may share them."
        )


def _sources(scene: Scene) -> tuple[list[str], list[str], str]:
    """The paths of the images and of the labels that a script reads, and how it reads black."""
    own, labels = state.current(), scene.labels
    if labels.is_shipped and not scene.held_out:
        return [PREFIX + controls.SET.value], [], BLACK.default
    as_uploaded = not (own.edited or labels.strokes or scene.held_out)
    if controls.SET.value == controls.UPLOADS and as_uploaded:
        origins = [*own.files.catalogue.images.values(), *own.files.catalogue.labels.values()]
        paths = [origin.given for origin in origins if not origin.declared]
        declared = [origin.given for origin in origins if origin.declared]
        return list(dict.fromkeys(paths)), list(dict.fromkeys(declared)), controls.BLACK.value
    images = {name: example.image for name, example in scene.training.items()}
    offer_file(IMAGES_ZIP, partial(images_zip, images))
    offer_file(LABELS_ZIP, partial(_labels_zip, scene.training, _numbered(images)))
    return [IMAGES_ZIP], [LABELS_ZIP], "unlabelled"


def snippets(scene: Scene) -> dict[str, list[str]]:
    """The Python and the command that give the scene's answer."""
    task, settings = scene.labels.task, scene.model.settings
    paths, labels, black = _sources(scene)
    reading: dict[str, Any] = {"black": black} if task == SEGMENT and black != BLACK.default else {}
    of_labels = {"labels": labels} if labels else {}
    shown = list(scene.training).index(scene.answer.name)
    python = [
        "import lsp\n",
        "examples = "
        + call("lsp.read_examples", *map(repr, paths), **of_labels, task=task, **reading),
        "images, labels = zip(*examples.values())",
        "model = " + call(f"lsp.{type(scene.model).__name__}", **settings),
        f"result = model.fit(images, labels).decode(images[{shown}])",
        "print(result.value, result.confidence.mean())",
    ]
    flag = "--labels" if task == SEGMENT else "--targets"
    words = [f"./{path}" if path.startswith("-") else path for path in paths]
    words += [f"{flag}={path}" for path in labels]
    return {"python": python, "bash": [command(task, *words, out="results", **reading, **settings)]}
