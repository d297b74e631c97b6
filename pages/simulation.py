"""The γ-versus-|P| experiment, live."""

import streamlit as st

from lsp.ui.frame import page
from lsp.ui.reproduce import reproduce
from lsp.ui.settings import bind_to_url
from lsp.ui.simulation import controls, views

with page("Simulation"):
    bind_to_url(controls.ALL)
    controls.sidebar()

    main, side = st.columns([5, 2], gap="medium")
    with side:
        controls.FOCUS.show()
    with main:
        view = controls.VIEW.show(label_visibility="collapsed")
        studies = controls.current_studies(scaling=view == "scaling")
        done = views.show(studies, view)
        reproduce(lambda: controls.snippets(studies, done or studies[0].runs))
    with side:
        views.data_panel(studies[0])
