"""Taking the Orientation page's results away: files, the model, and the code that makes them."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lsp.fingerprint.data.prints import SOBEL, Print
from lsp.fingerprint.data.results import CONVENTION
from lsp.fingerprint.data.samples import sample_prints
from lsp.fingerprint.exports import FORMATS, export_field
from lsp.fingerprint.model.parameters import MODEL_PARAMETERS
from lsp.fingerprint.predictions import export_batch
from lsp.io.archives import zip_bytes
from lsp.io.tables import Row, csv_bytes
from lsp.ui.charts import download
from lsp.ui.library import library
from lsp.ui.orientation import saved
from lsp.ui.orientation.scene import Scene
from lsp.ui.reproduce import Source, call, command

_TITLES = {"npz": "Field (NPZ)", "csv": "Field (CSV)", "gt": "Field (.gt)", "png": "Overlay (PNG)"}
_EXAMPLE = ("image", "label", "mask")


def every_field(scene: Scene, prints: Sequence[Print]) -> Iterator[tuple[str, bytes]]:
    """The files of the ZIP that holds all the fields."""
    skipped: list[Row] = []
    yield from export_batch(
        scene.model,
        prints,
        extensions=FORMATS,
        skipped=lambda item, error: skipped.append({"name": item.name, "reason": str(error)}),
        damage=scene.damage,
        period=scene.period,
    )
    if skipped:
        yield "skipped/reasons.csv", csv_bytes(skipped)
    yield "README.txt", CONVENTION.encode()


def _model_bytes(scene: Scene) -> bytes:
    file = io.BytesIO()
    scene.model.save(file)
    return file.getvalue()


def show(scene: Scene) -> None:
    box = st.expander("Export", key="export", on_change="rerun")
    if not box.open:
        return
    if scene.is_draft:
        box.info("The files will be here when the draft has been refined.")
        return
    prediction, prints = scene.prediction, list((library().uploads or sample_prints()).values())
    with box:
        with st.container(horizontal=True):
            for extension, name in prediction.file_names(FORMATS, taken=set()).items():
                make = partial(export_field, prediction.field, prediction.image, extension)
                download(_TITLES[extension], name, make)
            download(
                f"All {len(prints)} (ZIP)",
                "fields.zip",
                lambda: zip_bytes(every_field(scene, prints)),
                help="It holds every upload, or else every sample, in all four formats.",
            )
            download("Model", "model.npz", partial(_model_bytes, scene))
        st.caption(
            f"{CONVENTION} **A model holds pieces of the prints that it was trained on:** share "
            "it only where you may share them."
        )


def _model_snippets(scene: Scene) -> tuple[list[str], list[str], dict[str, Any]]:
    """The Python and the commands that make the model, and the options that predict with it."""
    model, training = scene.wanted, scene.training
    if training.kind == "saved" or scene.is_default:
        file = saved.model_file().name if training.kind == "saved" else None
        origin = f"load({file!r})" if file else "default()"
        python = [
            f"model = lsp.OrientationModel.{origin}",
            f"model = model.with_lam({model.lam}).with_stride({model.stride})",
        ]
        return python, [], {"model": file, "lam": model.lam, "stride": model.stride}
    source = Source(["generated"])
    if training.listed:
        by_sobel = any(item.label_source == SOBEL for item in training.listed)
        names = [item.name for item in training.listed]
        source = library().source(names, labels="sobel" if by_sobel else "model")
    settings = {parameter.name: model.settings[parameter.name] for parameter in MODEL_PARAMETERS}
    python = [
        source.python("training"),
        "model = " + call("lsp.OrientationModel", **settings),
        "model.fit(",
        *(f"    {name}s=[item.{name} for item in training.values()]," for name in _EXAMPLE),
        ")",
    ]
    train = command("train", *source.arguments(), out="model.npz", **settings)
    return python, [train], {"model": "model.npz"}


def _predict_call(scene: Scene) -> str:
    prediction = scene.prediction
    if any(scene.damage):
        image = call("lsp.damage_print", "shown.image", **scene.damage._asdict())
        return call("model.predict", image, "shown.mask", period=prediction.field.period)
    period = {"period": scene.period} if scene.period else {}
    mask = ["shown.image >= 0"] if prediction.item.masks == "whole" else []
    return call("model.predict", "shown.image", *mask, **period)


def snippets(scene: Scene) -> dict[str, list[str]]:
    python, shell, model_options = _model_snippets(scene)
    name = scene.prediction.item.name
    source = replace(library().source([name]), skip=())
    python = [
        "import lsp\n",
        *python,
        source.python("shown") + f"[{name!r}]",
        f"field = {_predict_call(scene)}",
        "print(field.confidence[field.mask].mean())",
        "print(lsp.score(field.angle, shown.label, shown.mask & field.mask))",
    ]
    predict = command(
        "predict",
        *source.arguments(),
        out="fields",
        **model_options,
        period=scene.period,
        damage=scene.damage if any(scene.damage) else None,
    )
    return {"python": python, "bash": [*shell, predict]}
