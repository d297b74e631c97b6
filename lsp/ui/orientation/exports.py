"""Taking the Orientation page's results away: files, the model, and the code that makes them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lsp.core import priority
from lsp.core.threads import Progress, silent
from lsp.errors import InputError
from lsp.fingerprint.exports import CONVENTION, ENDINGS, USUAL_FORMATS, export_field
from lsp.fingerprint.parameters import MODEL_PARAMETERS
from lsp.fingerprint.predictions import SCORES_FILE, Batch, file_names
from lsp.fingerprint.prints import SOBEL, Print
from lsp.io.archives import zip_bytes
from lsp.io.models import model_bytes
from lsp.io.pixels import digest
from lsp.io.records import with_record
from lsp.io.tables import Row, csv_bytes
from lsp.ui.orientation import saved
from lsp.ui.orientation.scene import Scene
from lsp.ui.prints import table
from lsp.ui.prints.library import library
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import download
from lsp.ui.widgets.reproduce import Source, call, command, offer_file

_TITLES = {
    "npz": "Field (NPZ)",
    "csv": "Field (CSV)",
    "gt": "Field (.gt)",
    "png": "Overlay (PNG)",
    "points": "Cores and deltas (CSV)",
    "enhanced": "Enhanced print (PNG)",
}
_EXAMPLE = ("image", "label", "mask")
_ZIP_BYTES_PER_PIXEL = 8  # With every format, and a copy for the download.
ARCHIVES: Shelf[bytes] = Shelf(name="archives", doing="Exporting", keep=1)


def basis_of(scene: Scene) -> table.Basis:
    """How the scene's print is predicted, for doing the same to all the others."""
    model, caption = scene.model, ["The numbers follow this page's settings."]
    if any(scene.damage):
        caption.append("Every print is damaged like the one shown.")
    if scene.training.listed and scene.training.listed[0].name in library().in_use:
        caption.append("The model was trained on these prints, which flatters it.")
    return table.Basis(
        batch=Batch(model=model, damage=scene.damage, period=scene.period),
        key=(scene.fit_key, model.lam, model.stride, scene.damage, scene.period),
        caption=" ".join(caption),
        is_draft=scene.is_draft,
    )


def every_field(
    scene: Scene,
    prints: Sequence[Print],
    formats: Sequence[str] = USUAL_FORMATS,
    progress: Progress = silent,
) -> Iterator[tuple[str, bytes]]:
    """The files of the ZIP that holds all the fields."""
    rows: list[Row] = []
    skipped: list[Row] = []
    exported = basis_of(scene).batch.export(
        prints,
        names=file_names(prints, formats),
        sources=library().paths_of(prints),
        progress=progress,
    )
    for item, made in exported:
        if isinstance(made, InputError):
            skipped.append({"name": item.name, "reason": str(made)})
        else:
            rows.append(made.row)
            yield from made.files.items()
    if rows:
        yield SCORES_FILE, csv_bytes(rows)
    if skipped:
        yield "skipped/reasons.csv", csv_bytes(skipped)
    yield "README.txt", CONVENTION.encode()


def show(scene: Scene) -> None:
    box = st.expander("Export", key="export", on_change="rerun")
    if not box.open:
        return
    if scene.is_draft:
        box.info("The files will be here when the draft has been refined.")
        return
    prediction = scene.prediction
    with box:
        with st.container(horizontal=True):
            for kind, name in file_names([prediction.item], ENDINGS)[prediction.item.name].items():
                make = partial(export_field, prediction.field, prediction.image, kind)
                download(_TITLES[kind], name, make)
            download("Model", "model.npz", partial(model_bytes, scene.model))
        _whole_set(scene)
        st.caption(
            f"{CONVENTION} **A model holds pieces of the prints that it was trained on:** share "
            "it only where you may share them."
        )


def _whole_set(scene: Scene) -> None:
    """A ZIP that is made under a progress bar, and then offered."""
    prints = list(library().in_use.values())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        formats = st.pills(
            f"For all {len(prints):,} prints",
            list(ENDINGS),
            default=USUAL_FORMATS,
            format_func=_TITLES.__getitem__,
            selection_mode="multi",
            wrap=True,
            key="zip-formats",
            help="The ZIP holds these files for every upload, or else every sample, and a table.",
        )
        key = basis_of(scene).key, *formats, *((item.name, item.digest) for item in prints)

        def pack(progress: Progress) -> bytes:
            return zip_bytes(with_record(every_field(scene, prints, formats, progress), "predict"))

        slot = st.empty()
        archive = ARCHIVES.peek(key)
        if archive is None and slot.button("Make the ZIP", help="Predict and pack them all."):
            n_bytes = _ZIP_BYTES_PER_PIXEL * sum(item.image.size for item in prints)
            with priority.background():
                archive = ARCHIVES.get(key, pack, n_bytes=n_bytes)
        if archive is not None:
            with slot:
                size = f"{len(archive) / 1e6:,.1f} MB"
                download(f"Download the ZIP ({size})", "fields.zip", partial(bytes, archive))


def _model_snippets(scene: Scene) -> tuple[list[str], list[str], dict[str, Any]]:
    """The Python and the commands that make the model, and the options that predict with it."""
    model, training = scene.wanted, scene.training
    if scene.lessons or training.kind == "saved" or scene.is_default:
        file = saved.model_file().name if training.kind == "saved" else None
        if scene.lessons:  # The name follows the fit, so that no earlier download is taken for it.
            file = f"adapted-{digest(scene.model.estimator.fitted.coefficients)[:6]}.npz"
            offer_file(file, partial(model_bytes, scene.model))
        origin = f"load({file!r})" if file else "default()"
        python = [
            f"model = lsp.OrientationModel.{origin}",
            f"model = model.with_lam({model.lam}).with_stride({model.stride})",
        ]
        return python, [], {"model": file, "lam": model.lam, "stride": model.stride}
    source = Source(["generated"])
    if training.listed:
        by_sobel = any(item.label_source == SOBEL for item in training.listed)
        source = library().source_of(training.listed, labels="sobel" if by_sobel else "model")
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
    image, period = "shown.image", scene.period
    mask = ["shown.image >= 0"] if prediction.item.masks == "whole" else []
    if any(scene.damage):
        image = call("lsp.damage_print", image, **scene.damage._asdict())
        mask, period = ["shown.mask"], prediction.field.period
    options = {"period": period} if period else {}
    if prediction.item.corrections:
        return call("lsp.predict_corrected", "model", image, "shown.corrections", *mask, **options)
    return call("model.predict", image, *mask, **options)


def snippets(scene: Scene) -> dict[str, list[str]]:
    python, shell, model_options = _model_snippets(scene)
    source = replace(library().source_of([scene.prediction.item]), skip=())
    python = [
        "import lsp\n",
        *python,
        source.python("shown") + f"[{source.names[0]!r}]",
        f"field = {_predict_call(scene)}",
        "print(field.confidence[field.mask].mean())",
    ]
    if scene.prediction.item.given is not None:
        python.append("print(lsp.score(field.angle, shown.label, shown.mask & field.mask))")
    predict = command(
        "predict",
        *source.arguments(),
        out="fields",
        **model_options,
        period=scene.period,
        damage=scene.damage if any(scene.damage) else None,
    )
    return {"python": python, "bash": [*shell, predict]}
