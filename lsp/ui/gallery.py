"""The library's thumbnails, a page at a time, with removal."""

from collections.abc import Callable

import streamlit as st

from lsp.fingerprint.data.prints import Print
from lsp.plots.pictures import data_uri
from lsp.ui.feedback import as_text
from lsp.ui.library import library

_PER_PAGE = 12


def gallery(choose: Callable[[str], None] | None = None) -> None:
    """`choose` gets the name of a clicked print."""
    own = library()
    prints, uploads, labels = own.prints, own.collection.images, own.collection.labels
    title = f"Library: {len(uploads)} uploaded, {len(prints) - len(uploads)} samples"
    box = st.expander(title, key="library", on_change="rerun")
    if not box.open:
        return
    with box:
        page, pages = 1, -(-len(prints) // _PER_PAGE)
        if pages > 1:
            page = st.number_input("Page", 1, pages, help=f"{_PER_PAGE} images a page.")
        with st.container(horizontal=True):
            for item in list(prints.values())[(page - 1) * _PER_PAGE :][:_PER_PAGE]:
                with st.container(width=104, gap=None):
                    _tile(item, choose, own.remove if item.name in uploads else None)
        if labels:
            text = "Go back to Sobel's."
            st.button(f"Remove the {len(labels)} labels", None, text, own.remove, tuple(labels))
        if uploads:
            st.button("Remove all uploads", None, "Free them.", own.remove, (*uploads, *labels))


def _tile(
    item: Print, choose: Callable[[str], None] | None, remove: Callable[[str], None] | None
) -> None:
    name, title = item.name, as_text(item.name.removeprefix("sample:")[-28:])
    st.html(f'<img class="thumbnail" alt="" src="{data_uri(item.image, 120)}">')
    if choose:
        st.button(title, f"show {name}", "Show this print.", choose, (name,), type="tertiary")
    else:
        st.caption(title)
    if remove:
        st.button("Remove", f"remove {name}", "Free this image.", remove, (name,), type="tertiary")
