"""Taking the Orientation page's results away: files, the model, and the commands that make them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import streamlit as st

from lsp.core import priority
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError
from lsp.fingerprint.exports import CONVENTION, ENDINGS, USUAL_FORMATS
from lsp.fingerprint.predictions import SCORES_FILE, Batch, file_names
from lsp.fingerprint.prints import Print
from lsp.io.archives import zip_bytes
from lsp.io.models import model_bytes
from lsp.io.records import with_record
from lsp.io.tables import Row, csv_bytes
from lsp.ui.orientation.models import ModelChoice, adapted_file, settings_of
from lsp.ui.orientation.result import PrintResult
from lsp.ui.prints.library import library
from lsp.ui.prints.sources import Source, given_prints, source_of
from lsp.ui.prints.table import Basis
from lsp.ui.runtime.calls import Call, Given, cached
from lsp.ui.widgets.files import download
from lsp.ui.widgets.reproduce import command

_TITLES = {
    "npz": "Field (NPZ)",
    "csv": "Field (CSV)",
    "gt": "Field (.gt)",
    "png": "Overlay (PNG)",
    "points": "Cores and deltas (CSV)",
    "enhanced": "Enhanced print (PNG)",
    "periods": "Ridge periods (CSV)",
    "matcher": "For a matcher (PNG)",
}
_ZIP_BYTES_PER_PIXEL = 8  # With every format, and a copy for the download.


def basis_of(choice: ModelChoice, result: PrintResult) -> Basis:
    """How the page would predict any print, if it showed that one."""
    holds_out = choice.holds_out and len(choice.prints) > 1
    caption = ["The numbers follow this page's settings."]
    if any(result.damage):
        caption.append("Every print is damaged like the one shown.")
    if choice.prints and choice.prints[0].name in library().in_use:
        flatters = "The model was trained on these prints, which flatters it."
        caption.append("Each print is held out of its own fit." if holds_out else flatters)

    def batches(prints: Sequence[Print]) -> Iterator[tuple[Batch, list[Print]]]:
        def left_out(item: Print) -> str | None:
            return item.image_digest if holds_out and choice.trains_on(item) else None

        for image, group in groupby(prints, key=left_out):
            items = list(group)
            call = choice.for_print(items[0]).model()
            model = call.make_in_passing() if image else call.value
            yield Batch(model=model, **result.conditions), items

    return Basis(
        batches=batches,
        key=(choice.model().key, holds_out, *result.conditions.items()),
        caption=" ".join(caption),
        is_draft=result.choice.is_draft,
    )


def every_field(
    basis: Basis,
    prints: Sequence[Print],
    formats: Sequence[str] = USUAL_FORMATS,
    progress: Progress = silent,
) -> Iterator[tuple[str, bytes]]:
    """The files of the ZIP that holds all the fields."""
    rows: list[Row] = []
    skipped: list[Row] = []
    names, sources = file_names(prints, formats), library().paths_of(prints)
    for batch, items in basis.batches(prints):
        done = len(rows) + len(skipped)
        step = portion(progress, done / len(prints), (done + len(items)) / len(prints))
        for item, made in batch.export(items, names=names, sources=sources, progress=step):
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


@cached("Exporting", keep=1)
def _pack(basis: Basis, prints: dict[str, Print], formats: list[str], progress: Progress) -> bytes:
    files = every_field(basis, list(prints.values()), formats, progress)
    return zip_bytes(with_record(files, "predict"))


def show(result: PrintResult, basis: Basis) -> None:
    box = st.expander("Export", key="export", on_change="rerun")
    if not box.open:
        return
    if result.choice.is_draft:
        box.info("The files will be here when the draft has been refined.")
        return
    prediction = result.prediction
    with box:
        with st.container(horizontal=True):
            for kind, name in file_names([prediction.item], ENDINGS)[prediction.item.name].items():
                files = prediction.files({kind: name})
                if len(files) > 1:
                    pack = partial(_zip_of, files)
                    download(f"For a matcher ({len(files)} prints, ZIP)", "matcher.zip", pack)
                elif files:
                    download(_TITLES[kind], name, files[name])
            download("Model", "model.npz", partial(model_bytes, result.model))
        _whole_set(basis)
        st.caption(
            f"{CONVENTION} **A model holds pieces of the prints that it was trained on:** share "
            "it only where you may share them."
        )


def _zip_of(files: Mapping[str, Callable[[], bytes]]) -> bytes:
    return zip_bytes((name, make()) for name, make in files.items())


def _whole_set(basis: Basis) -> None:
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
        given = Given(lambda: basis, key=basis.key), given_prints(prints, "prints")
        n_bytes = _ZIP_BYTES_PER_PIXEL * sum(item.image.size for item in prints)
        archive, slot = Call(_pack, *given, formats).needing(n_bytes), st.empty()
        if archive.is_ready or slot.button("Make the ZIP", help="Predict and pack them all."):
            with priority.background():
                size = f"{len(archive.value) / 1e6:,.1f} MB"
            with slot:
                download(f"Download the ZIP ({size})", "fields.zip", archive.make)


def commands(result: PrintResult) -> list[str]:
    """The lines that fit the model, unless it is in a file, and predict the print."""
    choice, lines = result.choice, []
    options: dict[str, Any] = {"lam": result.model.lam, "stride": result.model.stride}
    if choice.is_draft or choice.label_noise:  # No command spoils labels.
        return []
    if choice.lessons:
        options["model"] = adapted_file(choice.fitted().value)
    elif choice.file:
        options["model"] = choice.file.name
    elif not choice.has_default_fit:
        training = source_of(choice.prints) if choice.prints else Source(["generated"])
        settings = settings_of(choice.wanted)
        lines.append(command("train", *training.arguments(), out="model.npz", **settings))
        options = {"model": "model.npz"}
    shown = replace(source_of([result.prediction.item]), skip=())
    predict = command("predict", *shown.arguments(), out="fields", **options, **result.conditions)
    return [*lines, predict]
