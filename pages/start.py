"""A guided tour of the method, with a live figure at each step. Its text is assets/tour.md."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl

import streamlit as st

from lsp.core import theory
from lsp.paths import ASSETS
from lsp.ui import tour
from lsp.ui.orientation import controls, exports
from lsp.ui.prints import choice
from lsp.ui.runtime import session
from lsp.ui.runtime.feedback import guarded
from lsp.ui.uploads import uploader
from lsp.ui.widgets import address
from lsp.ui.widgets.frame import let_browser_draw, page
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import as_word, read_words


class Step(NamedTuple):
    """A step's figure, and the link that follows its text."""

    draw: Callable[[], None]
    invitation: str
    address: str


STEPS = (
    Step(tour.parts, "See the patch grid", "orientation?grid=true&patch_size=32&stride=16"),
    Step(tour.between, "Break it, and see Local-LS lose", "simulation?variation=1&dim=20"),
    Step(tour.within, "Measure it on prints", "locality"),
    Step(tour.estimator, "See the weights α behind a prediction", "orientation?view=explain"),
    Step(tour.loss, "See the squared loss fail on an arch", "orientation?loss=squared&sample=arch"),
    Step(tour.methods, "Compare the four methods in full", "compare"),
    Step(tour.theorem, "Set the theorem beside more curves", "locality?locality_view=theorem"),
)


def link(label: str, url: str) -> None:
    target, _, query = url.partition("?")
    address.link(f"**{label}**", target, dict(parse_qsl(query)))


def shown_here() -> dict[str, str]:
    """The Orientation page's address for the print that this page shows."""
    words = dict(session.connection().address)
    if choice.UPLOAD.value:
        words |= {key: as_word(value) for key, value in controls.BEST.items()}
    return read_words(words, controls.ALL)[0]


with page("start", tour.ALL):
    words, figure = st.columns(2, gap="large", vertical_alignment="center")
    with words:
        st.title("LSP Explorer")
        st.write(
            "How can a whole field, or a whole sequence, be learned from very few examples? "
            "**Localized Structured Prediction** learns from their *parts*. If you know ridge "
            "regression, the seven steps below take ten minutes."
        )
        address.link("**Tune the estimator on a fingerprint**", "orientation", shown_here())
        uploader()
    result = None
    with figure, guarded():
        result = tour.opening()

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

    reproduce(commands=partial(exports.commands, result) if result else list)
    st.divider()
    for column, text in zip(st.columns(2, gap="large"), (paper, ours), strict=True):
        column.markdown(text)
