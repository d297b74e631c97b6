"""A page's address is its state: following the browser's, and writing changes back to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

import streamlit as st

from lsp.paths import APP_ROOT, PAGES
from lsp.ui.runtime import mailbox, session
from lsp.ui.runtime.tabs import Address
from lsp.ui.widgets import binding
from lsp.ui.widgets.settings import Setting, declare, read_words

_IN_BROWSER = "_address_in_browser"


@dataclass
class _InBrowser:
    """The browser's `query` as far as we know, and the `address` that it stands for, if any."""

    query: Mapping[str, str]
    address: Address | None


def follow(page: str, settings: Sequence[Setting]) -> None:
    """Take the page's settings from a link or from Back. What those leave out is at its default."""
    declare(page, settings)
    own, query = session.connection(), st.query_params.to_dict()
    known: _InBrowser | None = st.session_state.get(_IN_BROWSER)
    if known and own.page == page:
        if query == known.query:
            return
        if mailbox.has_news() or (known.address is not None and own.address != known.address):
            known.address = None  # The user acted before our last address reached the browser.
            return
    address, refused = read_words(query, settings)
    own.page, own.address, own.is_dragging = page, address, False
    binding.show_all_anew()
    # Writing to the browser's address adds to its history, so a good one is left as it is.
    st.session_state[_IN_BROWSER] = _InBrowser(query, None if refused else dict(address))
    for setting in refused:
        st.toast(f"The link's “{setting.label}” is not offered; the default is used.")


def write(settings: Sequence[Setting]) -> None:
    """Put changed settings into the browser's address. A drag leaves one entry in its history."""
    own, known = session.connection(), st.session_state[_IN_BROWSER]
    session.tab().addresses[own.page] = own.address
    if own.address != known.address and not own.is_dragging:
        query = {item.key: own.address[item.key] for item in settings if item.key in own.address}
        st.query_params.from_dict(query)
        known.query, known.address = query, dict(own.address)


def where_pages_were_left() -> dict[str, str]:
    """The query of each page, for the top bar's links. See web/navigation.js."""
    return {page: urlencode(session.tab().addresses.get(page, {})) for page in PAGES}


def link(label: str, page: str, address: Mapping[str, str], *, back: bool = False) -> None:
    """A link that passes settings on to another page."""
    st.page_link(
        APP_ROOT / "pages" / f"{page}.py",
        label=label,
        icon=":material/arrow_back:" if back else ":material/arrow_forward:",
        query_params=dict(address),
    )
