"""A guided tour of the method, with a live figure at each step. Its text is assets/tour.md."""

from collections.abc import Callable

import streamlit as st

from lsp.paths import ASSETS
from lsp.ui import library, tour
from lsp.ui.feedback import guarded
from lsp.ui.frame import page
from lsp.ui.orientation import exports, panel
from lsp.ui.reproduce import reproduce
from lsp.ui.settings import bind_to_url

STEPS: list[tuple[Callable[[], None], str, str, dict[str, object]]] = [
    (
        tour.parts,
        "See the patch grid",
        "orientation",
        {"grid": "true", "patch_size": 32, "stride": 16},
    ),
    (tour.between, "Break it, and see Local-LS lose", "simulation", {"variation": 1, "dim": 20}),
    (tour.within, "Measure it on prints", "locality", {"features": "raw", "bandwidth": 0.3}),
    (tour.estimator, "See the weights α behind a prediction", "orientation", {"view": "explain"}),
    (
        tour.loss,
        "See the squared loss fail on an arch",
        "orientation",
        {"loss": "squared", "sample": "arch"},
    ),
    (tour.theorem, "Watch it happen in a simulation", "simulation", {"simulation_view": "curves"}),
]

with page("Start"):
    if added := library.news_for("orientation"):
        panel.show_print(added[0])
    bind_to_url(tour.ALL)

    words, figure = st.columns(2, gap="large", vertical_alignment="center")
    with words:
        st.title("LSP Explorer")
        st.write(
            "**Localized Structured Prediction** learns a whole field, or a whole sequence, from "
            "very few "
            "examples by learning from their *parts*. If you know ridge regression, the six steps "
            "below take ten minutes."
        )
        st.page_link(
            "pages/orientation.py",
            label="**Tune the estimator on a fingerprint**",
            icon=":material/arrow_forward:",
        )
        library.uploader()
    with figure, guarded():
        scene = tour.opening()
        reproduce(lambda: exports.snippets(scene))

    *texts, paper, ours = (ASSETS / "tour.md").read_text("utf-8").split("\n---\n")
    for text, (draw, invitation, target, settings) in zip(texts, STEPS, strict=True):
        st.divider()
        words, figure = st.columns(2, gap="large")
        words.markdown(text)
        query = {key: str(value) for key, value in settings.items()}
        words.page_link(
            f"pages/{target}.py",
            label=f"**{invitation}**",
            icon=":material/arrow_forward:",
            query_params=query,
        )
        with figure:
            draw()

    st.divider()
    for column, text in zip(st.columns(2, gap="large"), (paper, ours), strict=True):
        column.markdown(text)
