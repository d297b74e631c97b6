"""How far the correlation between patches reaches, and what that buys."""

import streamlit as st

from lsp.ui import library
from lsp.ui.frame import page
from lsp.ui.locality import controls, numbers, payoff, views
from lsp.ui.locality.scene import current_scene, snippets
from lsp.ui.reproduce import reproduce
from lsp.ui.settings import bind_to_url

with page("Locality"):
    if library.news_for("locality") and controls.DATA.value != "uploads":
        controls.DATA.set("uploads")
        controls.images_changed()
    bind_to_url(controls.ALL)
    controls.follow_grid_anchor()
    controls.sidebar()

    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.VIEW.show(label_visibility="collapsed")
        if view != "theorem":
            controls.ESTIMATE.show(label_visibility="collapsed")

    # Messages come and go inside this container, so that the charts below keep their place.
    with st.container():
        scene = payoff.payoff_scene() if view == "theorem" else current_scene()
        if view == "theorem":
            st.markdown(numbers.meaning(scene))
        else:
            numbers.numbers(scene)
        numbers.notes(scene)

    if view == "theorem":
        payoff.show(scene)
        reproduce(lambda: payoff.payoff_snippets(scene))
    else:
        (views.map_and_decay if view == "map" else views.whole_matrix)(scene)
        reproduce(lambda: snippets(scene))
