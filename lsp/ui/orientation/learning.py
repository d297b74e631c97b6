"""What learning from the corrections has done to the prints that have no strokes."""

import math

import numpy as np
import streamlit as st

from lsp.fingerprint.adaptation import Effect, effects
from lsp.fingerprint.corrections import Corrections
from lsp.fingerprint.prints import Print
from lsp.plots import orientation as plots
from lsp.plots.style import ask_of_page
from lsp.ui.orientation.result import PrintResult, predict
from lsp.ui.prints.corrections import correction_history, key_of
from lsp.ui.prints.library import library
from lsp.ui.prints.sources import given_print, given_prints
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.feedback import Prompt, as_text, counted
from lsp.ui.widgets.charts import Chart

_MOST_PRINTS = 100  # Of a larger set, this many are taken at even steps.
_COLUMNS = {
    "name": st.column_config.TextColumn("Print"),
    "change_degrees": st.column_config.NumberColumn("Field moved by", format="%.2f°"),
    "confidence_before": st.column_config.NumberColumn("Confidence before", format="%.3f"),
    "confidence_after": st.column_config.NumberColumn("after", format="%.3f"),
    "rmsd_before": st.column_config.NumberColumn("RMSD before", format="%.2f°"),
    "rmsd_after": st.column_config.NumberColumn("after", format="%.2f°"),
}
_measure = cached("Predicting the other prints")(effects)


def _without_strokes(result: PrintResult) -> dict[str, Print]:
    """The uploads, or else the samples, on whose images there is and was no stroke."""
    own = correction_history()
    marked = own.lessons | {key: Corrections(marks) for key, marks in own.current.items()}
    drawn_on = {key for notes in (marked, own.lessons) for key in notes if notes[key].strokes}

    def is_untouched(item: Print) -> bool:
        if item.box:
            taught = own.lessons.get(key_of(item), own.of(item)).within(item.box)
            return not (item.corrections.strokes or taught.strokes)
        return key_of(item) not in drawn_on

    for prints in (library().uploads, library().samples):
        large = [
            item for item in prints.values() if min(item.image.shape) >= result.model.patch_size
        ]
        if untouched := [item for item in large if is_untouched(item)]:
            step = math.ceil(len(untouched) / _MOST_PRINTS)
            return {item.name: item for item in untouched[::step]}
    raise Prompt("Every print has strokes, so none is left to show the effect on. Add another.")


def _summary(found: list[Effect]) -> str:
    moved = np.mean([effect.change_degrees for effect in found])
    prints = counted(len(found), "print")
    text = f"On {prints} without strokes, the field moved by **{moved:.2f}°** on average."
    errors = np.array([(effect.rmsd_before, effect.rmsd_after) for effect in found])
    before, after = errors[~np.isnan(errors).any(axis=1)].T
    if not before.size:
        return f"{text} They have no labels, so only your eye can tell whether it is better."
    return (
        f"{text} Of the {before.size:,} with a label, {np.sum(after < before):,} improved, and the "
        f"mean RMSD went from **{before.mean():.2f}°** to **{after.mean():.2f}°**."
    )


def show(result: PrintResult) -> None:
    choice = result.choice
    if not choice.lessons:
        raise Prompt("Draw strokes on a print, and then press “Learn from my corrections”.")
    if choice.is_draft:
        raise Prompt("The effect will be here when the draft has been refined.")
    prints = _without_strokes(result)
    models = choice.tuned(choice.untaught_fit()).named("untaught"), choice.model()
    others = given_prints(list(prints.values()), "others")
    call = Call(_measure, *models, others, **result.conditions)
    if not call.value:
        raise Prompt("No print was found in the images that have no strokes.")
    st.markdown(_summary(call.value))
    picture = st.container()

    has_labels = any(not math.isnan(effect.rmsd_after) for effect in call.value)
    table = st.dataframe(
        [effect._asdict() for effect in call.value],
        hide_index=True,
        column_config=_COLUMNS,
        column_order=[name for name in _COLUMNS if has_labels or not name.startswith("rmsd")],
        key=f"effects-{hash(call.key)}",
        on_select="rerun",
        selection_mode="single-row",
    )
    item = prints[call.value[next(iter(table["selection"]["rows"]), 0)].name]
    before, after = (predict(model, given_print(item), **result.conditions) for model in models)
    fields = {"Before": before.field.angle, "After": after.field.angle}
    fig = plots.pair(after.image, fields, after.field.mask, height=320)
    with picture:
        Chart(
            ask_of_page(fig, zoom=item.image_digest),
            "field",
            f"This is {as_text(item.name)}. Tick a row to see another print.",
            table=call,
            title=f"{item.name} before and after learning from {choice.lessons.describe()}",
        ).show()
