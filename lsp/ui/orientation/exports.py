"""Taking the Orientation page's results away: files, the model, and the code that makes them."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import streamlit as st

from lsp.errors import InputError
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.data.samples import sample_prints
from lsp.fingerprint.exports import CONVENTION, FORMATS, export_field
from lsp.fingerprint.predictions import Prediction
from lsp.io.archives import zip_bytes
from lsp.io.tables import Row, csv_bytes
from lsp.ui.charts import download
from lsp.ui.library import library
from lsp.ui.orientation.scene import Scene
from lsp.ui.reproduce import Source, call, command

_TITLES = {"npz": "Field (NPZ)", "csv": "Field (CSV)", "gt": "Field (.gt)", "png": "Overlay (PNG)"}


def every_field(scene: Scene, prints: Iterable[Print]) -> Iterator[tuple[str, bytes]]:
    taken, rows = {"scores"}, list[Row]()
    for item in prints:
        try:
            prediction = Prediction.of(scene.model, item, scene.damage, scene.period)
            yield from prediction.files(FORMATS, taken)
            rows.append(prediction.row())
        except InputError as error:
            rows.append({"name": item.name, "skipped": str(error)})
    yield "scores.csv", csv_bytes(rows)
    yield "README.txt", CONVENTION.encode()


def _model_bytes(scene: Scene) -> bytes:
    file = io.BytesIO()
    scene.model.save(file)
    return file.getvalue()


def show(scene: Scene) -> None:
    box = st.expander("Export", key="export", on_change="rerun")
    if not box.open:
        return
    prediction, prints = scene.prediction, list((library().uploads or sample_prints()).values())
    with box:
        with st.container(horizontal=True):
            for extension, name in prediction.file_names(FORMATS, set()).items():
                download(
                    _TITLES[extension],
                    name,
                    partial(export_field, prediction.field, prediction.image, extension),
                )
            download(
                f"All {len(prints)} (ZIP)",
                "fields.zip",
                lambda: zip_bytes(every_field(scene, prints)),
                "Every upload, or else every sample, in all four formats.",
            )
            download("Model", "model.npz", partial(_model_bytes, scene))
        st.caption(
            f"{CONVENTION} **A model holds pieces of the prints that it was trained on:** share "
            "it only where you may share them."
        )


def snippets(scene: Scene) -> dict[str, list[str]]:
    model, item, training = scene.model, scene.prediction.item, scene.training
    python, shell = ["import lsp", ""], []
    if training.kind == "saved" or scene.is_default:
        saved = training.kind == "saved"
        origin = 'load("model.npz")' if saved else "default()"
        python.append(
            "model = "
            f"lsp.OrientationModel.{origin}.with_lam({model.lam}).with_stride({model.stride})"
        )
        options = {
            "model": "model.npz" if saved else None,
            "lam": model.lam,
            "stride": model.stride,
        }
    else:
        names = [other.name for other in training.listed]
        source = library().source(names) if names else Source(["generated"])
        settings = {key: value for key, value in model.settings.items() if key != "compress"}
        python += [
            source.python("training"),
            "model = " + call("lsp.OrientationModel", **settings),
            "model.fit(*zip(*[(p.image, p.label, p.mask) for p in training.values()]))",
        ]
        shell.append(command("train", *source.arguments(), out="model.npz", **settings))
        options = {"model": "model.npz"}
    source, spoiled = replace(library().source([item.name]), skip=()), any(scene.damage)
    given = (
        [call("lsp.damage_print", "shown.image", *map(str, scene.damage)), "shown.mask"]
        if spoiled
        else ["shown.image"]
    )
    python += [
        source.python("shown") + f"[{item.name!r}]",
        "field = "
        + call("model.predict", *given, **({"period": scene.period} if scene.period else {})),
        "print(lsp.score(field.angle, shown.label, shown.mask & field.mask))",
    ]
    shell.append(
        command(
            "predict",
            *source.arguments(),
            out="fields",
            **options,
            period=scene.period,
            damage=scene.damage if spoiled else None,
        )
    )
    return {"python": python, "bash": shell}
