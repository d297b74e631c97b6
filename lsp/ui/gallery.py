"""The library's thumbnails, a page at a time, with removal."""

import math
from collections.abc import Callable

import streamlit as st

from lsp.fingerprint.data.prints import Print
from lsp.plots.pictures import data_uri
from lsp.ui.feedback import as_text
from lsp.ui.library import library

_PER_PAGE = 12
_TITLE_LETTERS = 28
_THUMBNAIL_PIXELS = 120


def gallery(choose: Callable[[str], None] | None = None) -> None:
    """`choose` gets the name of a clicked print."""
    own = library()
    uploads, labels = own.collection.images, own.collection.labels
    prints = list(own.prints.values())
    title = f"Library: {len(uploads)} uploaded, {len(prints) - len(uploads)} samples"
    box = st.expander(title, key="library", on_change="rerun")
    if not box.open:
        return
    with box:
        page, pages = 1, math.ceil(len(prints) / _PER_PAGE)
        if pages > 1:
            help = f"Each page shows {_PER_PAGE} images."
            page = st.number_input("Page", min_value=1, max_value=pages, help=help)
        with st.container(horizontal=True):
            for item in prints[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
                with st.container(width=104, gap=None):
                    _tile(item, choose, remove=own.remove if item.name in uploads else None)
        if labels:
            st.button(
                f"Remove the {len(labels)} labels",
                help="Their images stay, without labels of their own.",
                on_click=own.remove,
                args=tuple(labels),
            )
        if uploads:
            st.button(
                "Remove all uploads",
                help="Free the images, their labels and all that was made from them.",
                on_click=own.remove,
                args=(*uploads, *labels),
            )


def _tile(
    item: Print, choose: Callable[[str], None] | None, remove: Callable[[str], None] | None
) -> None:
    def button(label: str, action: Callable[[str], None], key: str, help: str) -> None:
        key = f"{key} {item.name}"
        st.button(label, key=key, help=help, on_click=action, args=(item.name,), type="tertiary")

    title = as_text(item.name.removeprefix("sample:")[-_TITLE_LETTERS:])
    st.html(f'<img class="thumbnail" alt="" src="{data_uri(item.image, _THUMBNAIL_PIXELS)}">')
    if choose:
        button(title, choose, key="show", help="Show this print.")
    else:
        st.caption(title)
    if remove:
        button("Remove", remove, key="remove", help="Free this image.")
