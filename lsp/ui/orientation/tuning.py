"""The Tune view: cross-validation of λ and the bandwidth, and sweeps of patch size and stride."""

from dataclasses import replace
from functools import partial
from itertools import count

import streamlit as st

from lsp.core.threads import Progress
from lsp.evaluation.cross_validation import cross_validate
from lsp.evaluation.search import Search
from lsp.fingerprint.comparison.sweeps import sweep
from lsp.fingerprint.data.fingers import fingers
from lsp.io.tables import Row
from lsp.plots.tuning import search_map, sweep_curve
from lsp.ui import session
from lsp.ui.charts import chart, illustration
from lsp.ui.feedback import guarded, warn
from lsp.ui.orientation.controls import LAM
from lsp.ui.orientation.scene import Scene
from lsp.ui.patches import BANDWIDTH

_NAMES = {"lam": "λ", "bandwidth": "σ"}


def show(scene: Scene) -> None:
    with guarded():
        _search(scene, st.session_state.pop("_tune", False))
    for column, setting in zip(st.columns(2), ("patch_size", "stride"), strict=True):
        with column, guarded():
            _sweep(scene, setting)


def _apply(lam: float, bandwidth: float) -> None:
    LAM.set(lam)
    BANDWIDTH.set(bandwidth)


def _search(scene: Scene, asked: bool) -> None:
    key = tuple(replace(scene.model, lam=0, bandwidth=1).settings.items()), scene.training.key
    slot = st.empty()

    def run(progress: Progress) -> Search:
        prints = scene.training.prints(progress)
        by_finger = len(set(fingers(prints) or ())) >= 5
        steps = count()

        def watch(search: Search) -> None:
            with slot:
                illustration(search_map(search), f"search-{next(steps)}")

        return cross_validate(
            scene.model, prints, by_finger=by_finger, progress=progress, watch=watch
        )

    search = (
        session.remember("Auto-tuning", key, run) if asked else session.peek("Auto-tuning", key)
    )
    if search is None:
        slot.info(
            "Press **Auto-tune** in the sidebar to cross-validate λ and σ for these settings."
        )
        return

    def clicked(column: float, row: float) -> None:
        _apply(search.lams[round(column)], search.bandwidths[round(row)])

    with slot.container():
        caption = (
            f"{search.errors.shape[2]}-fold cross-validation by image. The best cell is "
            "outlined; click any cell to apply it."
        )
        chart(search_map(search), "search", caption, search.rows, clicked)
        best = search.best
        st.button(
            f"Apply the best: λ = {best['lam']:g}, σ = {best['bandwidth']:g}",
            help="Set λ and σ to the outlined cell.",
            type="primary",
            on_click=partial(_apply, **best),
        )
        edge = " and ".join(_NAMES[name] for name in search.on_edge)
        warn(
            [
                *search.notes,
                *(
                    [f"The best {edge} is on the grid's edge: a better one may lie beyond."]
                    if edge
                    else []
                ),
            ]
        )


def _sweep(scene: Scene, setting: str) -> None:
    name = setting.replace("_", " ")
    others = {key: value for key, value in scene.model.settings.items() if key != setting}
    key = setting, tuple(others.items()), scene.training.key

    def run(progress: Progress) -> list[Row]:
        return list(sweep(scene.model, scene.training.prints(progress), setting, progress))

    asked = st.button(f"Sweep the {name}", help=f"The held-out error and the time at each {name}.")
    rows = session.remember("Sweeping", key, run, 4) if asked else session.peek("Sweeping", key)
    if rows:
        chart(
            sweep_curve(rows, setting),
            f"sweep-{setting}",
            f"Labels give the {name}. Scored on a held-out fifth; times are per print.",
            lambda: rows,
        )
