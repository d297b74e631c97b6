"""The Explain view: a clicked pixel's patch, its weights α and the votes on it."""

from typing import Any

import numpy as np
import streamlit as st

from lsp.core.angles import angle_difference
from lsp.fingerprint.explain import Explanation, explain, telling_point
from lsp.fingerprint.model import label_of, with_training_set
from lsp.plots import explain as plots
from lsp.plots.orientation import directions
from lsp.ui.orientation.result import PrintResult
from lsp.ui.prints.choice import POINT, UNCHOSEN
from lsp.ui.runtime import mailbox
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.feedback import Prompt, guarded
from lsp.ui.widgets.charts import Chart

_with_training_set = cached("Drawing the training set", keep=1)(with_training_set)
_explain = cached("Finding the weights α", keep=1)(explain)


def _point(result: PrintResult) -> tuple[int, int]:
    """The chosen `(x, y)`. The first comes from the label, so that no setting moves it."""
    item = result.prediction.item
    x, y = (setting.value for setting in POINT)
    if UNCHOSEN in (x, y):
        row, column = telling_point(label_of(item), result.prediction.scored)
        x = int(column) if x == UNCHOSEN else x
        y = int(row) if y == UNCHOSEN else y
    height, width = item.image.shape
    return min(x, width - 1), min(y, height - 1)


def _explanation(result: PrintResult, x: int, y: int) -> Call[Explanation]:
    choice, made = result.choice, result.call
    if choice.file:
        raise Prompt("A saved model comes without its training patches. Train one here.")
    if choice.lessons:
        raise Prompt("An adapted model keeps no training patches. Press “Forget” to see them.")
    model = choice.tuned(Call(_with_training_set, choice.fitted())).named("with_patches")
    image, mask = made.attribute("image"), made.attribute("mask")
    call = Call(_explain, model, image, result.field, (y, x), mask).named("explanation")
    call.make()
    return call


@mailbox.handler
def _choose(*, x: float, y: float) -> None:
    for setting, at in zip(POINT, (x, y), strict=True):
        setting.set(max(round(at), 0))


def show(result: PrintResult) -> None:
    image, field = result.prediction.image, result.prediction.field
    x, y = _point(result)
    subject = f"at ({x}, {y}): {result.describe()}"
    call = None
    with st.container(), guarded():
        call = _explanation(result, x, y)
    left, right = st.columns(2)
    with left:
        fig = directions(image, field.angle, field.mask, height=330, picture=result.backdrop())
        plots.mark_point(fig, x=x, y=y, found=call.value if call else None)
        Chart(
            result.finish(fig),
            "point",
            "Click a point of the print.",
            table=result.field_table(),
            title=f"The patch {subject}",
            on_click=mailbox.action(_choose),
        ).show()
    if call:
        found = call.value
        with right:
            caption = "The patches over that pixel vote, and the votes add up to its angle."
            turn = np.degrees(angle_difference(field.angle[y, x], found.angle))
            if result.prediction.item.corrections.strokes and abs(turn) >= 1:
                caption += f" Your stroke's vote then turns that by {turn:+.0f}°."
            Chart(Call(plots.votes, call), "votes", caption, title=f"The votes {subject}").show()
        names: Any = Call(list, result.choice.training()) if result.choice.prints else ()
        rows = Call(Explanation.neighbour_rows, call, names)
        caption = (
            f"The outlined patch's prediction is Σ α × label over all {found.alpha.size:,} "
            "training patches. These have the largest and the most negative weights. All the "
            f"weights add up to {found.alpha.sum():.2f}."
        )
        title = f"The largest weights α {subject}"
        Chart(plots.neighbours(found), "weights", caption, table=rows, title=title).show()
        st.dataframe(rows.value, hide_index=True)
    height, width = image.shape
    with st.container(horizontal=True):
        for setting, at, count in zip(POINT, (x, y), (width, height), strict=True):
            setting.show_place(at, count)
