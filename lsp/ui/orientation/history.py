"""The settings tried in this tab, with a way back to each."""

import math
from collections import deque
from collections.abc import Hashable
from typing import Any, NamedTuple

import streamlit as st

from lsp.fingerprint.field import Score
from lsp.io.tables import Row, csv_bytes
from lsp.ui.orientation import controls
from lsp.ui.orientation.scene import Scene
from lsp.ui.runtime import session
from lsp.ui.widgets import slider
from lsp.ui.widgets.charts import download
from lsp.ui.widgets.settings import as_word, values

_KEPT = 50
_RECORDED = (*controls.TUNED, *controls.DAMAGE)
_ROW_PIXELS, _TALLEST_TABLE = 35, 250


class Trial(NamedTuple):
    key: Hashable
    name: str
    reference: str
    settings: dict[str, Any]
    score: Score


def _trials() -> deque[Trial]:
    return session.own("history", lambda: deque(maxlen=_KEPT))


def record(scene: Scene) -> Score | None:
    """Note a new scene, unless it is a draft or a drag is passing through it.

    Returns:
        The score before it, if that was of the same print against the same reference.
    """
    trials, item = _trials(), scene.prediction.item
    earlier, reference = list(trials), "" if item.given is None else item.label_source
    if earlier and earlier[-1].key == scene.key:
        earlier.pop()
    elif not scene.is_draft and not slider.dragging():
        trials.append(
            Trial(
                key=scene.key,
                name=item.name,
                reference=reference,
                settings=values(_RECORDED),
                score=scene.prediction.score,
            )
        )
    if earlier and (earlier[-1].name, earlier[-1].reference) == (item.name, reference):
        return None if math.isnan(earlier[-1].score.sin2) else earlier[-1].score
    return None


def _restore(trial: Trial) -> None:
    for setting in _RECORDED:
        setting.set(trial.settings[setting.key])


def show() -> None:
    box = st.expander("History of the settings tried", key="history", on_change="rerun")
    trials = list(_trials())
    if not box.open or not trials:
        return
    rows: list[Row] = [
        {
            "step": step,
            "print": trial.name,
            **{name: None if math.isnan(x) else x for name, x in trial.score._asdict().items()},
            "scored_against": trial.reference,
            **{key: as_word(value) for key, value in trial.settings.items()},
        }
        for step, trial in enumerate(trials, 1)
    ]
    rows.reverse()
    with box:
        height = min(_ROW_PIXELS * (len(rows) + 1) + 3, _TALLEST_TABLE)
        st.dataframe(rows, hide_index=True, height=height)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            step = st.number_input(
                "Step",
                min_value=1,
                max_value=len(trials),
                value=max(len(trials) - 1, 1),
                help="Choose a row of the table.",
                width=140,
            )
            st.button(
                "Go back to it",
                help="Restore that row's settings.",
                on_click=_restore,
                args=(trials[step - 1],),
            )
            download("CSV", "history.csv", lambda: csv_bytes(rows))
