"""The γ-versus-|P| experiment, live."""

import streamlit as st

from lsp.ui.simulation import controls, notes, views
from lsp.ui.widgets.frame import page

QUESTION = "When do more parts help, and how does that depend on how alike they are (γ)?"

with page("simulation", controls.ALL, question=QUESTION):
    controls.sidebar()

    main, side = st.columns([5, 2], gap="medium")
    with main:
        view = controls.VIEW.show(label_visibility="collapsed", wrap=True)
    with side:
        controls.FOCUS.show()
        n_parts = max(controls.part_counts())
        if view == "advantage":
            n_parts = controls.FOCUS_PARTS.show()
    with main:
        views.VIEWS[view]()
    with side:
        notes.place_prints(controls.problem())
        views.data_panel(n_parts)
