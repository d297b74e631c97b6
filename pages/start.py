"""A guided tour of the method, with a live figure at each step. Its text is assets/tour.md."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qsl

import streamlit as st

from lsp.core import theory
from lsp.paths import ASSETS
from lsp.ui import tour
from lsp.ui.orientation import exports, panel
from lsp.ui.prints import library
from lsp.ui.runtime.feedback import guarded
from lsp.ui.widgets.frame import let_browser_draw, page
from lsp.ui.widgets.links import bind_to_url
from lsp.ui.widgets.reproduce import reproduce


class Step(NamedTuple):
    """A step's figure, and the link that follows its text."""

    draw: Callable[[], None]
    invitation: str
    address: str


# Every address names a setting. That makes it complete: all else goes back to its default,
# whatever an earlier link has set.
MAIN_ADDRESS = "orientation?loss=angular"
STEPS = (
    Step(tour.parts, "See the patch grid", "orientation?grid=true&patch_size=32&stride=16"),
    Step(tour.between, "Break it, and see Local-LS lose", "simulation?variation=1&dim=20"),
    Step(tour.within, "Measure it on prints", "locality?locality_view=map"),
    Step(tour.estimator, "See the weights α behind a prediction", "orientation?view=explain"),
    Step(tour.loss, "See the squared loss fail on an arch", "orientation?loss=squared&sample=arch"),
    Step(tour.methods, "Compare the four methods in full", "compare?features=normalized"),
    Step(tour.theorem, "Set the theorem beside more curves", "locality?locality_view=theorem"),
)


def link(label: str, address: str) -> None:
    target, query = address.split("?")
    st.page_link(
        f"pages/{target}.py",
        label=f"**{label}**",
        icon=":material/arrow_forward:",
        query_params=dict(parse_qsl(query)),
    )


with page("Start"):
    if added := library.news_for("orientation"):
        panel.show_print(added[0])
    bind_to_url(tour.ALL)

    words, figure = st.columns(2, gap="large", vertical_alignment="center")
    with words:
        st.title("LSP Explorer")
        st.write(
            "**Localized Structured Prediction** learns a whole field, or a whole sequence, from "
            "very few examples by learning from their *parts*. If you know ridge regression, the "
            "seven steps below take ten minutes."
        )
        link("Tune the estimator on a fingerprint", MAIN_ADDRESS)
        library.uploader()
    with figure, guarded():
        scene = tour.opening()
        reproduce(lambda: exports.snippets(scene))

    let_browser_draw()

    script = (ASSETS / "tour.md").read_text("utf-8").replace("{conditions}", theory.CONDITIONS)
    *texts, paper, ours = script.split("\n---\n")
    for text, step in zip(texts, STEPS, strict=True):
        st.divider()
        words, figure = st.columns(2, gap="large")
        with words:
            st.markdown(text)
            link(step.invitation, step.address)
        with figure:
            step.draw()

    st.divider()
    for column, text in zip(st.columns(2, gap="large"), (paper, ours), strict=True):
        column.markdown(text)
