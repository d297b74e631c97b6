"""The box that takes prints, and where an upload leads each page."""

from collections.abc import Sequence

import streamlit as st

from lsp.fingerprint.prints import Print
from lsp.ui.compare import controls as compare
from lsp.ui.locality import controls as locality
from lsp.ui.orientation import controls as orientation
from lsp.ui.prints import choice, table
from lsp.ui.prints.library import Library, library
from lsp.ui.runtime import internals, session
from lsp.ui.runtime.feedback import working
from lsp.ui.widgets.binding import show_widget
from lsp.ui.widgets.files import name_of, reading_messages

_UNITS = ("radians", "degrees")
_FEWEST_COMPARED = 3


def uploader() -> None:
    """Take files into the library, and name those that cannot be used."""
    own = library()
    files = st.file_uploader(
        "Add your own prints",
        accept_multiple_files=True,
        key=f"upload-{own.batch}",
        help="Add images of any usual kind, ANSI/NIST or ISO finger records, or a ZIP of them. A "
        "label (.npy or .gt) goes with the image of the same name, and a corrections file finds "
        "its own. They stay in memory, for this tab alone.",
    )
    if files:
        tab, connection, is_first = session.tab(), session.connection(), not own.files.images
        # Nothing in here touches Streamlit, so a rerun cannot split a batch.
        with working("Reading the files"), session.acting_for(tab, connection):
            added = own.take((name_of(file), file.getvalue) for file in files)
            internals.release_uploads(files)
            if added:
                _lead_pages_to(added, is_first=is_first)
        st.rerun()
    _, label_problems = own.files.prints()
    reading_messages(own.files.problems + label_problems, own.files.notes, own.dismissed)
    if own.files.ambiguous:
        _ask_for_units(own)
    if own.files.images:
        show_widget(
            st.toggle,
            "Use the whole of each upload",
            key="whole",
            value=own.whole,
            choose=lambda whole: setattr(own, "whole", whole),
            help="Do not look for a print in the uploads. This suits fibres, wood grain and so on.",
        )


def _lead_pages_to(added: Sequence[Print], *, is_first: bool) -> None:
    for page in choice.PAGES:
        with session.on_page(page):
            choice.show_print(added[0])
    with session.on_page("orientation"):
        # Whoever uploads without touching a setting wants the best field, not the quickest.
        if is_first and all(setting.value == setting.default for setting in orientation.TUNED):
            for setting in orientation.TUNED:
                setting.set(orientation.BEST.get(setting.key, setting.default))
    with session.on_page("locality"):
        locality.DATA.choose("uploads")
    if len(library().uploads) >= _FEWEST_COMPARED:
        with session.on_page("compare"):
            compare.DATA.choose("uploads")
    if len(added) > 1:
        table.open_on("orientation")


def _ask_for_units(own: Library) -> None:
    units = own.files.units if own.files.units in _UNITS else None
    show_widget(
        st.radio,
        "Are the angles in your labels radians or degrees?",
        _UNITS,
        key="label-units",
        value=units,
        choose=lambda answer: setattr(own.files, "units", answer),
        horizontal=True,
        help="Some .npy labels hold only small numbers, which could be either.",
    )
