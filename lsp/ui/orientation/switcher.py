"""The choice of view: a button for each group, and a list for the views within it."""

import streamlit as st

from lsp.ui.orientation.controls import VIEW

GROUPS = {
    "Field": ("directions", "hue", "confidence", "histogram"),
    "Enhanced": ("enhanced",),
    "Correct": ("correct", "learned"),
    "Errors": ("side-by-side", "error", "tune"),
    "Explain": ("explain",),
}
_GROUP, _WITHIN = "view-group", "view-within"


def show() -> str:
    """Draw the controls and return the view."""
    view = VIEW.value
    group = next(name for name, views in GROUPS.items() if view in views)
    st.session_state[_GROUP], st.session_state[_WITHIN] = group, view
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "View",
            list(GROUPS),
            key=_GROUP,
            required=True,
            help=VIEW.help,
            on_change=lambda: VIEW.set(GROUPS[st.session_state[_GROUP]][0]),
            label_visibility="collapsed",
            wrap=True,
        )
        if len(GROUPS[group]) > 1:
            st.selectbox(
                "Show",
                GROUPS[group],
                format_func=VIEW.title_of,
                key=_WITHIN,
                help="Choose among the views of this group.",
                on_change=lambda: VIEW.set(st.session_state[_WITHIN]),
                label_visibility="collapsed",
                width=190,
            )
    return view
