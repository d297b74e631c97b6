"""Which print a page shows. The address names a sample, or an upload by its content."""

import streamlit as st

from lsp.fingerprint.prints import Print, without_box
from lsp.fingerprint.samples import sample_prints
from lsp.ui.prints.corrections import key_of
from lsp.ui.prints.library import library
from lsp.ui.runtime import session
from lsp.ui.widgets.settings import Setting, Tag, tag_of

PAGES = ("start", "orientation")
"""The pages that show one print."""

UNCHOSEN = -1
SAMPLE = Setting(
    key="sample",
    label="Print",
    default="whorl",
    options=[name.removeprefix("sample:") for name in sample_prints()],
    help="",
)
UPLOAD = Tag(key="upload", label="Upload")
BOX = Setting(key="box", label="Box", default=0, options=range(10**5), help="")
POINT = tuple(
    Setting(
        key=axis,
        label=axis,
        default=UNCHOSEN,
        options=range(UNCHOSEN, 10**5),
        help=f"The explained pixel lies this many pixels from the image's {edge}.",
        kind="number",
    )
    for axis, edge in (("x", "left edge"), ("y", "top"))
)
ALL = (SAMPLE, UPLOAD, BOX)


def _tag(item: Print) -> str:
    return tag_of(f"{item.whole_name} {key_of(item)}")


def show_print(item: Print) -> None:
    """Make this upload, sample or crop the one that is shown."""
    is_sample = item.whole_name in sample_prints()
    SAMPLE.set(item.whole_name.removeprefix("sample:") if is_sample else SAMPLE.default)
    UPLOAD.set("" if is_sample else _tag(item))
    BOX.set(item.box.number if item.box else BOX.default)
    for setting in POINT:
        setting.set(UNCHOSEN)


def _pieces_of_upload() -> list[Print]:
    wanted = UPLOAD.value
    return [item for item in library().uploads.values() if _tag(item) == wanted] if wanted else []


def shown_print() -> Print:
    """If that has given way to crops, or its crop is gone, it is what is left of the image."""
    sample = f"sample:{SAMPLE.value}"
    pieces = _pieces_of_upload() or [
        item for item in library().samples.values() if item.whole_name == sample
    ]
    return next((item for item in pieces if item.box and item.box.number == BOX.value), pieces[0])


def print_named(name: str) -> Print | None:
    """An upload or a crop by its name or, as for `shown_print`, what is left of its image."""
    prints, image = library().prints, (name, without_box(name))
    if name in sample_prints():
        return None
    return prints.get(name) or next((p for p in prints.values() if p.whole_name in image), None)


def note_missing_upload() -> None:
    if UPLOAD.value and not _pieces_of_upload():
        st.info("This address names an upload that the tab does not hold, so a sample stands in.")


def leave_removed_uploads() -> None:
    """Have each page that showed one go on to another print."""
    for page in PAGES:
        with session.on_page(page):
            if UPLOAD.value and not _pieces_of_upload():
                show_print(next(iter(library().in_use.values())))
