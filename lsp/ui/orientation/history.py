"""The settings tried in this tab, with a way back to each."""

import math
from collections import deque
from collections.abc import Hashable
from typing import Any, NamedTuple

import streamlit as st

from lsp.fingerprint.corrections import UNCORRECTED
from lsp.fingerprint.field import Score
from lsp.io.tables import Row, csv_bytes
from lsp.ui.orientation import controls
from lsp.ui.orientation.result import PrintResult
from lsp.ui.runtime import session
from lsp.ui.widgets.files import download
from lsp.ui.widgets.settings import as_word, dragging, values

_KEPT = 50
_RECORDED = (*controls.TUNED, *controls.DAMAGE)
_ROW_PIXELS, _TALLEST_TABLE = 35, 250


class Tried(NamedTuple):
    key: Hashable
    name: str
    pixels_and_label: Hashable
    reference: str
    settings: dict[str, Any]
    score: Score


def _tried() -> deque[Tried]:
    return session.until_removal("history", lambda: deque(maxlen=_KEPT))


def record(result: PrintResult) -> Score | None:
    """Note a new result, unless it is a draft or a drag is passing through it.

    Returns:
        The score before it, if that was of the same print against the same reference.
    """
    steps, item = _tried(), result.prediction.item
    earlier, reference = list(steps), "" if item.given is None else item.label_source
    scored_on = item.read_as(corrections=UNCORRECTED).digest
    if earlier and earlier[-1].key == result.call.key:
        earlier.pop()
    elif not result.choice.is_draft and not dragging():
        steps.append(
            Tried(
                key=result.call.key,
                name=item.name,
                pixels_and_label=scored_on,
                reference=reference,
                settings=values(_RECORDED),
                score=result.prediction.score,
            )
        )
    if earlier and earlier[-1].pixels_and_label == scored_on:
        return None if math.isnan(earlier[-1].score.sin2) else earlier[-1].score
    return None


def _restore(tried: Tried) -> None:
    for setting in _RECORDED:
        setting.set(tried.settings[setting.key])


def show() -> None:
    box = st.expander("History of the settings tried", key="history", on_change="rerun")
    steps = list(_tried())
    if not box.open or not steps:
        return
    rows: list[Row] = [
        {
            "step": step,
            "print": tried.name,
            **{name: None if math.isnan(x) else x for name, x in tried.score._asdict().items()},
            "scored_against": tried.reference,
            **{key: as_word(value) for key, value in tried.settings.items()},
        }
        for step, tried in enumerate(steps, 1)
    ]
    rows.reverse()
    with box:
        height = min(_ROW_PIXELS * (len(rows) + 1) + 3, _TALLEST_TABLE)
        st.dataframe(rows, hide_index=True, height=height)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            step = st.number_input(
                "Step",
                min_value=1,
                max_value=len(steps),
                value=max(len(steps) - 1, 1),
                help="Choose a row of the table.",
                width=140,
            )
            st.button(
                "Go back to it",
                help="Restore that row's settings.",
                on_click=_restore,
                args=(steps[step - 1],),
            )
            download("CSV", "history.csv", lambda: csv_bytes(rows))
