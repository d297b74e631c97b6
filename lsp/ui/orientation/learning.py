"""What learning from the corrections has done to the prints that have no strokes."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from lsp.core.threads import Progress
from lsp.fingerprint.field import score
from lsp.fingerprint.predictions import Prediction
from lsp.fingerprint.prints import Print
from lsp.io.tables import Row
from lsp.plots import orientation as plots
from lsp.plots.style import ask_of_page
from lsp.ui.orientation.lessons import counted
from lsp.ui.orientation.scene import Scene
from lsp.ui.prints.corrections import correction_history, key_of
from lsp.ui.prints.library import library
from lsp.ui.runtime.feedback import Prompt, as_text
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import chart

_MOST_PRINTS = 100  # Of a larger set, this many are taken at even steps.


class Effect(NamedTuple):
    """On one print. The errors are NaN without a label of its own."""

    name: str
    change_degrees: float
    confidence_before: float
    confidence_after: float
    rmsd_before: float
    rmsd_after: float


_COLUMNS = {
    "name": st.column_config.TextColumn("Print"),
    "change_degrees": st.column_config.NumberColumn("Field moved by", format="%.2f°"),
    "confidence_before": st.column_config.NumberColumn("Confidence before", format="%.3f"),
    "confidence_after": st.column_config.NumberColumn("after", format="%.3f"),
    "rmsd_before": st.column_config.NumberColumn("RMSD before", format="%.2f°"),
    "rmsd_after": st.column_config.NumberColumn("after", format="%.2f°"),
}
_EFFECTS: Shelf[list[Effect]] = Shelf(name="effects", doing="Predicting the other prints", keep=2)
_PAIRS: Shelf[tuple[Prediction, Prediction]] = Shelf(name="pairs", doing="Predicting", keep=2)


def _without_strokes(scene: Scene) -> dict[str, Print]:
    """The uploads, or else the samples, on whose images there is and was no stroke."""
    own = correction_history()
    drawn_on = {
        key for notes in (own.current, own.lessons) for key, marks in notes.items() if marks.strokes
    }

    def is_untouched(item: Print) -> bool:
        if item.box:
            taught = own.lessons.get(key_of(item), own.of(item)).within(item.box)
            return not (item.corrections.strokes or taught.strokes)
        return key_of(item) not in drawn_on

    for prints in (library().uploads, library().samples):
        large = [
            item for item in prints.values() if min(item.image.shape) >= scene.model.patch_size
        ]
        if untouched := [item for item in large if is_untouched(item)]:
            step = math.ceil(len(untouched) / _MOST_PRINTS)
            return {item.name: item for item in untouched[::step]}
    raise Prompt("Every print has strokes, so none is left to show the effect on. Add another.")


def _before_and_after(scene: Scene, item: Print) -> tuple[Prediction, Prediction]:
    predict = partial(Prediction.of, item=item, damage=scene.damage, period=scene.period)
    return predict(scene.untaught()), predict(scene.model)


def _effects(scene: Scene, prints: list[Print], progress: Progress) -> list[Effect]:
    """The prints whose field has moved most come first."""
    effects = []
    for done, item in enumerate(prints):
        progress(done / len(prints), "")
        before, after = _before_and_after(scene, item)
        if not after.found_print:
            continue
        effects.append(
            Effect(
                name=item.name,
                change_degrees=score(after.field.angle, before.field.angle, after.field.mask).rmsd,
                confidence_before=before.quality.confidence,
                confidence_after=after.quality.confidence,
                rmsd_before=before.score.rmsd,
                rmsd_after=after.score.rmsd,
            )
        )
    return sorted(effects, key=lambda effect: -effect.change_degrees)


def _summary(effects: list[Effect]) -> str:
    moved = np.mean([effect.change_degrees for effect in effects])
    prints = counted(len(effects), "print")
    text = f"On {prints} without strokes, the field moved by **{moved:.2f}°** on average."
    errors = np.array([(effect.rmsd_before, effect.rmsd_after) for effect in effects])
    before, after = errors[~np.isnan(errors).any(axis=1)].T
    if not before.size:
        return f"{text} They have no labels, so only your eye can tell whether it is better."
    return (
        f"{text} Of the {before.size:,} with a label, {np.sum(after < before):,} improved, and the "
        f"mean RMSD went from **{before.mean():.2f}°** to **{after.mean():.2f}°**."
    )


def show(scene: Scene) -> None:
    if not scene.lessons:
        raise Prompt("Draw strokes on a print, and then press “Learn from my corrections”.")
    if scene.is_draft:
        raise Prompt("The effect will be here when the draft has been refined.")
    prints = _without_strokes(scene)
    basis = scene.fit_key, scene.model.lam, scene.model.stride, scene.damage, scene.period
    key = basis, *((item.name, item.digest) for item in prints.values())
    effects = _EFFECTS.get(key, partial(_effects, scene, list(prints.values())))
    if not effects:
        raise Prompt("No print was found in the images that have no strokes.")
    st.markdown(_summary(effects))
    picture = st.container()

    rows: list[Row] = [effect._asdict() for effect in effects]
    has_labels = any(not math.isnan(effect.rmsd_after) for effect in effects)
    table = st.dataframe(
        rows,
        hide_index=True,
        column_config=_COLUMNS,
        column_order=[name for name in _COLUMNS if has_labels or not name.startswith("rmsd")],
        key=f"effects-{hash(key)}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    row, _ = next(iter(table["selection"]["cells"]), (0, ""))
    item = prints[effects[row].name]
    before, after = _PAIRS.get((basis, item.digest), lambda _: _before_and_after(scene, item))
    fields = {"Before": before.field.angle, "After": after.field.angle}
    fig = plots.pair(after.image, fields, after.field.mask, height=320)
    with picture:
        chart(
            ask_of_page(fig, zoom=item.image_digest),
            "field",
            f"This is {as_text(item.name)}. Click a row to see another print.",
            lambda: rows,
            title=f"{item.name} before and after learning from {scene.lessons.describe()}",
        )
