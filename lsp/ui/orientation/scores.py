"""The numbers beside the figure, and what to know about them."""

import streamlit as st

from lsp.fingerprint.field import READABLE, Score, score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import REFERENCES
from lsp.fingerprint.tuning import bandwidth_hint
from lsp.ui.orientation import lessons
from lsp.ui.orientation.scene import Scene
from lsp.ui.prints import library
from lsp.ui.runtime.feedback import warn

_LITTLE = 0.5  # Of the print, as under a sparse label.


def show(scene: Scene, *, before: Score | None, pinned: Scene | None) -> None:
    """With a label the errors lead, and without one the model's own confidence does."""
    prediction = scene.prediction
    if scene.lessons:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.caption(f"The model has learned from {scene.lessons.describe()}.")
            st.button("Forget", help="Go back to the model as it was.", on_click=lessons.forget)
    if not prediction.found_print:
        _offer_whole_image(scene)
        return
    if prediction.item.given is None:
        _quality(scene)
        st.caption("The print has no label to score the field against.")
    elif prediction.scored.any():
        _errors(scene, before)
    if pinned and pinned.prediction.scored.any():
        shown = texts(pinned)
        errors = f"sin² {shown['sin²']} and RMSD {shown['RMSD']}, at " if "RMSD" in shown else ""
        st.caption(f"**Pinned:** {errors}confidence {shown['Confidence']}.")
    if scene.trained_on_shown:
        st.info("This print was also trained on, which flatters the model.")
    hint = bandwidth_hint(scene.model)
    warn([*prediction.notes, *scene.model.notes, *([hint] if hint else [])])


def texts(scene: Scene) -> dict[str, str]:
    """Each number as it is shown, by its label."""
    quality, errors = scene.prediction.quality, scene.prediction.score
    shown = {"Confidence": f"{quality.confidence:.3f}", "Readable": f"{quality.readable:.0%}"}
    if scene.prediction.item.given is None:
        return shown
    return shown | {"sin²": f"{errors.sin2:.4f}", "RMSD": f"{errors.rmsd:.2f}°"}


def _offer_whole_image(scene: Scene) -> None:
    st.warning("No print was found in this image.")
    if scene.prediction.item.whole_name in library.library().files.images:
        st.button(
            "Use the whole image",
            help="Predict a direction everywhere, as for fibres or wood grain.",
            on_click=library.WHOLE.set,
            args=(True,),
            type="primary",
        )


def _quality(scene: Scene) -> None:
    shown = texts(scene)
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


def _errors(scene: Scene, before: Score | None) -> None:
    item, now = scene.prediction.item, scene.prediction.score
    shown = texts(scene)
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
    of_clean = " of the clean print" if any(scene.damage) else ""
    text = f"These are measured against {REFERENCES[item.label_source]}{of_clean}."
    if (sobel := scene.sobel()) is not None:
        by_sobel = score(sobel, label_of(item), scene.prediction.scored)
        text += f" Sobel's filter gets {by_sobel.rmsd:.2f}°."
    share = scene.prediction.scored.sum() / mask_of(item).sum()
    if share < _LITTLE:
        text += f" Only {share:.0%} of the print is scored."
    if item.corrections.strokes:
        text += " The field follows your strokes."
    st.caption(text)
