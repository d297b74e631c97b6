"""The settings tried in this tab, with a way back to each."""

from collections import deque
from collections.abc import Hashable
from typing import Any, NamedTuple

import streamlit as st

from lsp.fingerprint.metrics import Score
from lsp.io.tables import Row, csv_bytes
from lsp.ui import session
from lsp.ui.charts import download
from lsp.ui.orientation import controls
from lsp.ui.orientation.scene import Scene
from lsp.ui.settings import as_word, values

_KEPT = 50


class Trial(NamedTuple):
    key: Hashable
    name: str
    settings: dict[str, Any]
    score: Score


def _trials() -> deque[Trial]:
    return session.own("history", lambda: deque(maxlen=_KEPT))


def record(scene: Scene) -> Score | None:
    """Note the scene if it is new, and return the score before it if that was on the same print."""
    trials, prediction = _trials(), scene.prediction
    if not trials or trials[-1].key != scene.key:
        settings = values((*controls.TUNED, *controls.DAMAGE))
        trials.append(Trial(scene.key, prediction.item.name, settings, prediction.score))
    return trials[-2].score if len(trials) > 1 and trials[-2].name == trials[-1].name else None


def _restore(trial: Trial) -> None:
    for setting in (*controls.TUNED, *controls.DAMAGE):
        setting.set(trial.settings[setting.key])


def show() -> None:
    box = st.expander("History of the settings tried", key="history", on_change="rerun")
    trials = list(_trials())
    if not box.open or not trials:
        return
    rows: list[Row] = [
        {"step": step, "print": trial.name, **trial.score._asdict()}
        | {key: as_word(value) for key, value in trial.settings.items()}
        for step, trial in reversed(list(enumerate(trials, 1)))
    ]
    with box:
        st.dataframe(rows, hide_index=True, height=min(38 + 35 * len(rows), 250))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            step = st.number_input(
                "Step",
                1,
                len(trials),
                max(len(trials) - 1, 1),
                help="A row of the table.",
                width=140,
            )
            st.button(
                "Go back to it",
                help="Restore that row's settings.",
                on_click=_restore,
                args=(trials[step - 1],),
            )
            download("CSV", "history.csv", lambda: csv_bytes(rows))
