"""The library at a glance: a sortable table that fills in while the page is at rest."""

import base64
import io
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import streamlit as st
from cachetools import LRUCache

from lsp.errors import InputError
from lsp.fingerprint.field import READABLE
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.predictions import Batch, Prediction, summary
from lsp.fingerprint.prints import Print
from lsp.io.images import to_pillow
from lsp.io.tables import Row, csv_bytes
from lsp.ui.prints import choice
from lsp.ui.prints.library import library
from lsp.ui.runtime import session
from lsp.ui.runtime.feedback import counted
from lsp.ui.widgets.files import download, remove_button
from lsp.ui.widgets.settings import dragging

BOX, GRID = "library", "library-table"
"""The keys of the expander and of the table in it."""

_SECONDS_OF_A_ROUND = 1.5
_SECONDS_BETWEEN_ROUNDS = 0.2
_THUMBNAIL_PIXELS = 80
_ROW_PIXELS, _HEADER_PIXELS, _ROWS_IN_VIEW = 48, 38, 9
_TABLES_KEPT = 3
OPEN, _LAST_CLICK, _LISTED = "library-open", "_table_last_click", "_table_listed"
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


@dataclass(frozen=True, kw_only=True)
class Basis:
    """What the table's numbers come from.

    Attributes:
        batches: divides some prints among the batches that predict them, in their order.
        key: names those.
        caption: says what they are, in whole sentences.
        is_draft: whether a better model is on its way, which the numbers should wait for.
    """

    batches: Callable[[Sequence[Print]], Iterable[tuple[Batch, Sequence[Print]]]]
    key: Hashable
    caption: str
    is_draft: bool = False


_DEFAULT_BASIS = Basis(
    batches=lambda prints: [(Batch(model=OrientationModel.default()), prints)],
    key="default",
    caption="The numbers are the default model's.",
)


def _tables() -> LRUCache[Hashable, dict[Hashable, Row]]:
    """The rows that are known, by the key of their basis and then of their print."""
    return session.own("table rows", lambda: LRUCache(_TABLES_KEPT))


def _pages_to_open_on() -> set[str]:
    return session.own("table opens on", set)


def open_on(page: str) -> None:
    """Have the table open when this page is next drawn."""
    _pages_to_open_on().add(page)


def show(
    afterwards: list[Callable[[], None]], basis: Basis | None = None, *, can_open: bool = False
) -> None:
    """Draw the rows that are known, and leave the others for `afterwards`.

    Args:
        basis: by default, it is the default model.
        can_open: whether the page shows one print, which a button in each row then chooses.
    """
    if (page := session.connection().page) in _pages_to_open_on():
        st.session_state[BOX] = True
        _pages_to_open_on().discard(page)
    box = st.expander("The library at a glance", key=BOX, on_change="rerun")
    if not box.open:
        return
    basis = basis or _DEFAULT_BASIS
    prints = list(library().in_use.values())
    known = _tables().setdefault(basis.key, {})
    _drop_rows_of_other_prints()
    missing = [item for item in prints if _key(item) not in known]
    with box:
        st.caption(f"{_headline(len(prints))} {basis.caption}")
        rows = [known.get(_key(item), {"name": item.name}) for item in prints]
        selected = _grid(prints, rows, can_open=can_open)
        _actions(selected, rows=None if missing else rows)
        bar = st.empty()

    def report() -> None:
        bar.progress(len(known) / len(prints), f"Predicted {len(known):,} of {len(prints):,}")

    if missing:
        report()
    goes_on = bool(missing) and not basis.is_draft and not dragging()
    if goes_on:
        afterwards.append(partial(_fill_in, known, missing, basis, report))
    with box:
        _timer(every=_SECONDS_BETWEEN_ROUNDS if goes_on else None)
        if click := st.session_state.get(_LAST_CLICK):  # The print that it opened is up there.
            st.html(_SCROLL_TO_TOP_ONCE.format(click=click), unsafe_allow_javascript=True)


def _drop_rows_of_other_prints() -> None:
    in_use = set(map(_key, library().in_use.values()))
    for known in list(_tables().values()):
        for gone in known.keys() - in_use:
            del known[gone]


def _headline(n_prints: int) -> str:
    has_uploads = bool(library().files.images)
    what = f"Uploaded prints: {n_prints:,}" if has_uploads else "These are the samples"
    return f"{what}. Click Confidence to bring the worst first."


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
    known: dict[Hashable, Row], missing: Sequence[Print], basis: Basis, report: Callable[[], None]
) -> None:
    """Work for one round. `report` is also where a control stops this."""
    deadline = time.monotonic() + _SECONDS_OF_A_ROUND
    sources, keys = library().paths_of(missing), {item.name: _key(item) for item in missing}

    def row_of(prediction: Prediction) -> Row:
        row = summary(prediction, source=sources[prediction.item.name])
        if prediction.field.doubtful:
            return {**row, "note": "Doubtful: may not be a print"}
        return row if prediction.found_print else {**row, "note": "No print found"}

    for batch, prints in basis.batches(missing):
        for item, row in batch.each(prints, row_of):
            if isinstance(row, InputError):
                row = {"name": item.name, "source": sources[item.name], "note": str(row)}
            known[keys[item.name]] = row
            report()
            if time.monotonic() > deadline:
                return


def _thumbnail(item: Print) -> str:
    picture, file = to_pillow(item.image), io.BytesIO()
    picture.thumbnail((_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
    picture.save(file, "JPEG")
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def _grid(prints: Sequence[Print], rows: Sequence[Row], *, can_open: bool) -> list[str]:
    """Draw the table, and return the names of the rows that are ticked."""
    names = [item.name for item in prints]
    listed = hash(tuple(names))
    if st.session_state.get(_LISTED, listed) != listed:  # A tick is kept by its position.
        st.session_state[GRID] = {"selection": {"rows": []}}
    st.session_state[_LISTED] = listed
    columns = {column: [row.get(column) for row in rows] for column in _COLUMNS}
    columns["thumbnail"] = [item.once("thumbnail", partial(_thumbnail, item)) for item in prints]
    columns["readable"] = [share and 100 * share for share in columns["readable"]]
    in_use = {
        "rmsd": any(item.given is not None for item in prints),
        "corrections": any(item.corrections for item in prints),
        "note": any(columns["note"]),
    }

    def open_print() -> None:
        if item := library().in_use.get(names[st.session_state[OPEN]["row"]]):
            choice.show_print(item)
            st.session_state[_LAST_CLICK] = time.monotonic_ns()

    config: dict[str, Any] = dict(_COLUMNS)
    if can_open:
        columns["open"] = ["Open"] * len(prints)
        button = st.column_config.ButtonColumn("", width=70, key=OPEN, on_click=open_print)
        config = {"open": button} | config
    st.dataframe(
        columns,
        key=GRID,
        column_config=config,
        column_order=[column for column in config if in_use.get(column, True)],
        hide_index=True,
        placeholder="",
        row_height=_ROW_PIXELS,
        height=_HEADER_PIXELS + _ROW_PIXELS * min(len(prints), _ROWS_IN_VIEW),
        on_select="rerun",
        selection_mode="multi-row",
    )
    return [names[row] for row in st.session_state[GRID]["selection"]["rows"]]


def _remove(*names: str) -> None:
    library().remove(*names)
    choice.leave_removed_uploads()
    _drop_rows_of_other_prints()


def _actions(selected: list[str], rows: Sequence[Row] | None) -> None:
    """The table downloads once it has all its `rows`."""
    own = library()
    with st.container(horizontal=True):
        if rows:
            download("Table (CSV)", "library.csv", partial(csv_bytes, rows))
        if own.files.images:
            remove_button(
                f"Remove {len(selected):,} ticked" if selected else "Remove ticked",
                key="remove-ticked",
                what=f"{counted(len(selected), 'print')}, with any labels and corrections",
                remove=partial(_remove, *selected),
                disabled=not selected,
            )
        if own.files.labels:
            remove_button(
                "Remove all labels",
                what=f"{counted(len(own.files.labels), 'label')}, and keep the images",
                remove=partial(_remove, *own.files.labels),
            )
        if own.files.images:
            remove_button(
                "Remove all uploads",
                what="every uploaded print, with its label and its corrections",
                remove=partial(_remove, *own.uploads, *own.files.labels),
            )
