"""The library at a glance: a sortable table that fills in while the page is at rest."""

import base64
import io
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import streamlit as st

from lsp.errors import InputError
from lsp.fingerprint.field import READABLE
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.predictions import Batch, Prediction, summary
from lsp.fingerprint.prints import Print
from lsp.io.images import to_pillow
from lsp.io.tables import Row, csv_bytes
from lsp.ui.prints.library import library, news_for
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets import slider
from lsp.ui.widgets.charts import download

BOX, GRID = "library", "library-table"
"""The keys of the expander and of the table in it."""

_SECONDS_OF_A_ROUND = 1.5
_SECONDS_BETWEEN_ROUNDS = 0.2
_THUMBNAIL_PIXELS = 80
_ROW_PIXELS, _HEADER_PIXELS, _ROWS_IN_VIEW = 48, 38, 9
_LAST_CLICK, _LISTED = "_table_last_click", "_table_listed"
_SCROLL_TO_TOP_ONCE = """<script>
if (window.lspTableClick !== "{click}") {{
  window.lspTableClick = "{click}";
  const main = document.querySelector("[data-testid=stMain]");
  const up = () => requestAnimationFrame(() => main?.scrollTo(0, 0));
  up();
  // The table gives its cell the focus as it redraws, which would scroll back to it.
  addEventListener("focusin", up, {{ signal: AbortSignal.timeout(1000) }});
}}
</script>"""

_number = st.column_config.NumberColumn
_COLUMNS = {
    "thumbnail": st.column_config.ImageColumn("Print", width=56),
    "name": st.column_config.TextColumn("Name", width=120),
    "confidence": _number(
        "Confidence", format="%.3f", help="How firmly the patches agree, on average over the print."
    ),
    "readable": _number(
        "Readable",
        format="%.0f%%",
        help=f"The share of the print where the confidence is at least {READABLE}.",
    ),
    "period": _number("Period", format="%.1f px", help="The distance between two ridges."),
    "cores": _number("Cores"),
    "deltas": _number("Deltas"),
    "label": st.column_config.TextColumn("Label"),
    "rmsd": _number("RMSD", format="%.2f°", help="The error against the print's own label."),
    "corrections": _number("Corrections", help="The strokes and paint that you have put on it."),
    "note": st.column_config.TextColumn("Note"),
}

_ROWS: Shelf[dict[Hashable, Row]] = Shelf(
    name="table_rows", doing="Opening the table", keep=3, holds_uploads=False
)


@dataclass(frozen=True, kw_only=True)
class Basis:
    """What the table's numbers come from.

    Attributes:
        key: names the `batch`.
        caption: says what it is, in whole sentences.
        is_draft: whether a better model is on its way, which the numbers should wait for.
    """

    batch: Batch
    key: Hashable
    caption: str
    is_draft: bool = False


def _default_basis() -> Basis:
    batch = Batch(model=OrientationModel.default())
    return Basis(batch=batch, key="default", caption="The numbers are the default model's.")


def show(
    afterwards: list[Callable[[], None]],
    basis: Basis | None = None,
    *,
    shown: str | None = None,
    choose: Callable[[str], None] | None = None,
) -> None:
    """Draw the rows that are known, and leave the others for `afterwards`.

    Args:
        basis: by default, it is the default model.
        shown: the name of the print that the page shows.
        choose: gets the name of a clicked print.
    """
    if choose and len(news_for("table")) > 1:
        st.session_state[BOX] = True
    box = st.expander("The library at a glance", key=BOX, on_change="rerun")
    if not box.open:
        return
    basis = basis or _default_basis()
    prints = list(library().in_use.values())
    known = _ROWS.get(basis.key, lambda _: {})
    for gone in known.keys() - set(map(_key, prints)):
        del known[gone]
    missing = [item for item in prints if _key(item) not in known]
    with box:
        st.caption(f"{_headline(len(prints), can_open=bool(choose))} {basis.caption}")
        rows = [known.get(_key(item), {"name": item.name}) for item in prints]
        selected = _grid(prints, rows, shown=shown, choose=choose)
        _actions(selected, rows=None if missing else rows)
        bar = st.empty()

    def report() -> None:
        bar.progress(len(known) / len(prints), f"Predicted {len(known):,} of {len(prints):,}")

    if missing:
        report()
    goes_on = bool(missing) and not basis.is_draft and not slider.dragging()
    if goes_on:
        afterwards.append(partial(_fill_in, known, missing, basis.batch, report))
    with box:
        _timer(every=_SECONDS_BETWEEN_ROUNDS if goes_on else None)
        if click := st.session_state.get(_LAST_CLICK):  # The print that it opened is up there.
            st.html(_SCROLL_TO_TOP_ONCE.format(click=click), unsafe_allow_javascript=True)


def _headline(n_prints: int, *, can_open: bool) -> str:
    has_uploads = bool(library().files.images)
    what = f"Uploaded prints: {n_prints:,}" if has_uploads else "These are the samples"
    click = ", and a row to open its print" if can_open else ""
    return f"{what}. Click Confidence to bring the worst first{click}."


def _key(item: Print) -> Hashable:
    return item.name, item.digest


def _timer(*, every: float | None) -> None:
    """Run the page again once this run has ended, which is when Streamlit clears what is stale."""
    calls = count()

    @st.fragment(run_every=every)
    def tick() -> None:
        if next(calls):
            st.rerun()

    tick()


def _fill_in(
    known: dict[Hashable, Row], missing: Sequence[Print], batch: Batch, report: Callable[[], None]
) -> None:
    """Work for one round. `report` is also where a control stops this."""
    deadline = time.monotonic() + _SECONDS_OF_A_ROUND
    sources, keys = library().paths_of(missing), {item.name: _key(item) for item in missing}

    def row_of(prediction: Prediction) -> Row:
        row = summary(prediction, source=sources[prediction.item.name])
        return row if prediction.found_print else {**row, "note": "No print found"}

    for item, row in batch.each(missing, row_of):
        if isinstance(row, InputError):
            row = {"name": item.name, "source": sources[item.name], "note": str(row)}
        known[keys[item.name]] = row
        report()
        if time.monotonic() > deadline:
            break


def _thumbnail(item: Print) -> str:
    picture, file = to_pillow(item.image), io.BytesIO()
    picture.thumbnail((_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
    picture.save(file, "JPEG")
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def _grid(
    prints: Sequence[Print],
    rows: Sequence[Row],
    *,
    shown: str | None,
    choose: Callable[[str], None] | None,
) -> list[str]:
    """Draw the table, and return the names of the rows that are ticked."""
    names = [item.name for item in prints]
    _drop_stale_selection(names, shown)
    columns = {column: [row.get(column) for row in rows] for column in _COLUMNS}
    columns["thumbnail"] = [item.once("thumbnail", partial(_thumbnail, item)) for item in prints]
    columns["readable"] = [share and 100 * share for share in columns["readable"]]
    in_use = {
        "rmsd": any(item.given is not None for item in prints),
        "corrections": any(item.corrections for item in prints),
        "note": any(columns["note"]),
    }

    def clicked() -> None:
        for row, _ in st.session_state[GRID]["selection"]["cells"]:
            if choose and names[row] != shown:
                choose(names[row])
                st.session_state[_LAST_CLICK] = time.monotonic_ns()

    st.dataframe(
        columns,
        key=GRID,
        column_config=_COLUMNS,
        column_order=[column for column in _COLUMNS if in_use.get(column, True)],
        hide_index=True,
        placeholder="",
        row_height=_ROW_PIXELS,
        height=_HEADER_PIXELS + _ROW_PIXELS * min(len(prints), _ROWS_IN_VIEW),
        on_select=clicked,
        selection_mode=["multi-row", "single-cell"] if choose else "multi-row",
    )
    return [names[row] for row in st.session_state[GRID]["selection"]["rows"]]


def _drop_stale_selection(names: list[str], shown: str | None) -> None:
    """A selection is kept by position, which means another print once the rows have changed."""
    selection = st.session_state.get(GRID, {}).get("selection", {})
    listed = hash(tuple(names))
    if st.session_state.get(_LISTED, listed) != listed:
        st.session_state[GRID] = {"selection": {"rows": [], "cells": []}}
    elif any(names[row] != shown for row, _ in selection.get("cells", [])):
        st.session_state[GRID] = {"selection": {"rows": selection["rows"], "cells": []}}
    st.session_state[_LISTED] = listed


def _actions(selected: list[str], rows: Sequence[Row] | None) -> None:
    """The table downloads once it has all its `rows`."""
    own = library()
    with st.container(horizontal=True):
        if rows:
            download("Table (CSV)", "library.csv", partial(csv_bytes, rows))
        if own.files.images:
            st.button(
                f"Remove {len(selected):,} ticked" if selected else "Remove ticked",
                key="remove-ticked",
                help="Free the prints that are ticked in the table, with their labels.",
                disabled=not selected,
                on_click=own.remove,
                args=tuple(selected),
            )
        if own.files.labels:
            st.button(
                "Remove all labels",
                help="Their images stay, without labels of their own.",
                on_click=own.remove,
                args=tuple(own.files.labels),
            )
        if own.files.images:
            st.button(
                "Remove all uploads",
                help="Free the images, their labels and all that was made from them.",
                on_click=own.remove,
                args=(*own.uploads, *own.files.labels),
            )
