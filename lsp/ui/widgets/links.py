"""A page's address: following the settings in a link, and writing them back to it."""

from collections.abc import Mapping, Sequence

import streamlit as st

from lsp.ui.widgets import slider
from lsp.ui.widgets.settings import Setting, as_word, drawn_on_this_page

_PAGE, _WRITTEN = "_page", "_written"


def enter_page(name: str) -> None:
    """On arriving at a page, forget what the last one wrote to the URL."""
    if st.session_state.get(_PAGE) != name:
        st.session_state[_PAGE] = name
        st.session_state[_WRITTEN] = None
        drawn_on_this_page().clear()
        slider.end_drag()


def prefer_link() -> None:
    """Settings were put back from before a reload. An address that has some overrules them."""
    drawn_on_this_page().clear()
    st.session_state[_WRITTEN] = None


def _query(settings: Sequence[Setting]) -> dict[str, str]:
    changed = [setting for setting in settings if setting.value != setting.default]
    return {setting.key: as_word(setting.value) for setting in changed}


def bind_to_url(settings: Sequence[Setting]) -> Mapping[str, str] | None:
    """Follow a link or the browser's Back, and write the settings that are not at their default.

    A link is complete: what it leaves out is at its default. Arriving without one keeps the tab's.
    A drag is written when it ends, so that it leaves one entry in the browser's history.

    Returns:
        The address, if it was followed.
    """
    address = st.query_params.to_dict()
    written = st.session_state.get(_WRITTEN)
    if written is None:
        follow = any(setting.key in address for setting in settings)
    else:
        address_changed = address != written
        controls_changed = _query(settings) != written
        follow = address_changed and not controls_changed
    for setting in settings if follow else ():
        setting.follow(address)
    if follow or not slider.dragging():
        st.session_state[_WRITTEN] = _query(settings)
        if _query(settings) != address:
            st.query_params.from_dict(_query(settings))
    return address if follow else None
