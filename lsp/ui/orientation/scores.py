"""The numbers beside the figure, and what to know about them."""

from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

import streamlit as st

from lsp.fingerprint.corrections import UNCORRECTED
from lsp.fingerprint.field import READABLE, Score, score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import REFERENCES
from lsp.fingerprint.tuning import bandwidth_hint
from lsp.ui.orientation import controls, correcting, lessons
from lsp.ui.orientation.result import PrintResult
from lsp.ui.runtime import session
from lsp.ui.runtime.feedback import warn
from lsp.ui.widgets.curves import show_verdict
from lsp.ui.widgets.settings import dragging

_LITTLE = 0.5  # Of the print, as under a sparse label.
_RESCUES = {
    "crop": "Draw a box around the print. Without its surroundings it is easier to find.",
    "in": "Paint over the ridges. What you paint counts as a print.",
}


class _Scored(NamedTuple):
    key: Hashable
    on: str
    score: Score


def show(result: PrintResult, *, pinned: PrintResult | None) -> None:
    """With a label the errors lead, and without one the model's own confidence does."""
    prediction = result.prediction
    if result.choice.lessons:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.caption(f"The model has learned from {result.choice.lessons.describe()}.")
            st.button("Forget", help="Go back to the model as it was.", on_click=lessons.forget)
    if not prediction.found_print:
        _offer_rescues(result)
        return
    if prediction.item.given is None:
        _quality(result)
        st.caption("The print has no label to score the field against.")
    elif prediction.scored.any():
        _errors(result, _score_before(result))
    show_verdict()
    if pinned and pinned.prediction.scored.any():
        shown = texts(pinned)
        errors = f"sin² {shown['sin²']} and RMSD {shown['RMSD']}, at " if "RMSD" in shown else ""
        st.caption(f"**Pinned:** {errors}confidence {shown['Confidence']}.")
    if result.choice.trains_on(prediction.item):
        st.info("This print was also trained on, which flatters the model.")
    hint = bandwidth_hint(result.model)
    warn([*prediction.notes, *result.model.notes, *([hint] if hint else [])])


def _score_before(result: PrintResult) -> Score | None:
    """The last settled score under other settings, if that was of the same print and label."""
    scored_on = result.prediction.item.read_as(corrections=UNCORRECTED).digest
    last: deque[_Scored] = session.until_removal("last scores", lambda: deque(maxlen=2))
    earlier = [own for own in last if own.key != result.call.key]
    is_new = not last or last[-1].key != result.call.key
    if is_new and not result.choice.is_draft and not dragging():
        last.append(_Scored(result.call.key, scored_on, result.prediction.score))
    return earlier[-1].score if earlier and earlier[-1].on == scored_on else None


def texts(result: PrintResult) -> dict[str, str]:
    """Each number as it is shown, by its label."""
    quality, errors = result.prediction.quality, result.prediction.score
    shown = {"Confidence": f"{quality.confidence:.3f}", "Readable": f"{quality.readable:.0%}"}
    if not result.model.has_confidence:
        shown = dict.fromkeys(shown, "unknown")
    if result.prediction.item.given is None:
        return shown
    return shown | {"sin²": f"{errors.sin2:.4f}", "RMSD": f"{errors.rmsd:.2f}°"}


def _offer_rescues(result: PrintResult) -> None:
    def correct_with(tool: str) -> None:
        controls.VIEW.set("correct")
        controls.TOOL.set(tool)

    st.warning("No print was found in this image. If you see one, crop to it or paint it in.")
    with st.container(horizontal=True):
        for tool, help in _RESCUES.items():
            title = controls.TOOL.title_of(tool)
            st.button(title, key=f"rescue-{tool}", help=help, on_click=correct_with, args=(tool,))
        st.button(
            "Use the whole image",
            help="Predict a direction all over this image, as for fibres or wood grain. It is "
            "painted into the mask, which you can undo under Correct.",
            on_click=correcting.paint_all,
            args=(result.prediction.item,),
        )


def _quality(result: PrintResult) -> None:
    shown = texts(result)
    with st.container(horizontal=True, wrap=False):
        st.metric(
            "Confidence",
            shown["Confidence"],
            help="This is how firmly the patches over a pixel agree, from 0 to 1, averaged over "
            "the print.",
        )
        st.metric(
            "Readable",
            shown["Readable"],
            help=f"This is the share of the print where the confidence is at least {READABLE}.",
        )


def _errors(result: PrintResult, before: Score | None) -> None:
    item, now = result.prediction.item, result.prediction.score
    shown = texts(result)
    arrow = "The arrow shows the change since the last setting."
    with st.container(horizontal=True, wrap=False):
        st.metric(
            "sin²",
            shown["sin²"],
            delta=f"{now.sin2 - before.sin2:+.4f}" if before else None,
            delta_color="inverse",
            help=f"This is the paper's loss, averaged over the print. {arrow}",
        )
        st.metric(
            "RMSD",
            shown["RMSD"],
            delta=f"{now.rmsd - before.rmsd:+.2f}°" if before else None,
            delta_color="inverse",
            help=f"This is the root mean square difference between the angles. {arrow}",
        )
    of_clean = " of the clean print" if any(result.damage) else ""
    text = f"These are measured against {REFERENCES[item.label_source]}{of_clean}."
    if (sobel := result.sobel()) is not None:
        by_sobel = score(sobel.value, label_of(item), result.prediction.scored)
        text += f" Sobel's filter gets {by_sobel.rmsd:.2f}°."
    share = result.prediction.scored.sum() / mask_of(item).sum()
    if share < _LITTLE:
        text += f" Only {share:.0%} of the print is scored."
    if item.corrections.strokes:
        text += " The field follows your strokes."
    st.caption(text)
