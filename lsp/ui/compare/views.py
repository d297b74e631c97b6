"""The Compare page's run and its figures."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.comparison.methods import summarise
from lsp.fingerprint.comparison.work import Comparison
from lsp.io.tables import columns_to_rows
from lsp.plots import comparison as plots
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun
from lsp.ui import session
from lsp.ui.charts import chart
from lsp.ui.compare import controls
from lsp.ui.feedback import warn
from lsp.ui.live import live_run, live_view
from lsp.ui.server import tab_is_open

_SMALL = 4000 * 250  # Up to this m·M, the first split starts without being asked for.
_CURVES = {
    "n": (
        "Each point is tuned anew on its own n images. The paper claims that locality matters "
        "most when they are few."
    ),
    "m": "Only the local methods sample patches.",
}


def show(work: Comparison, view: str) -> None:
    curve = view if view in _CURVES else None
    jobs = work.jobs(curve)
    per_split = len(jobs) // len(work.splits)

    def make() -> LiveRun:
        run = LiveRun(work, jobs, tab_is_open())
        if work.quick and work.model.n_samples * work.model.n_centers <= _SMALL:
            run.step(per_split)
        return run

    def draw(outcomes: dict[Job, Outcome]) -> None:
        rows, measure = work.rows(outcomes, curve), controls.MEASURE.value
        training, test = map(len, work.splits[0])
        sizes = f"{training} training and {test} test images."
        if not rows:
            st.info(
                "Tuning each method on the first split…"
                if run.running
                else f"Press Run. Each split has {sizes}"
            )
        elif curve:
            caption = f"Means over splits ± one standard deviation. {_CURVES[curve]}"
            chart(
                plots.learning_curves(rows, curve, measure), f"curve-{curve}", caption, lambda: rows
            )
        elif view == "errors":
            caption = f"Means ± one standard deviation, and a dot for each split of {sizes}"
            chart(plots.method_errors(rows, measure), "scores", caption, lambda: rows)
            st.dataframe(
                summarise(rows),
                hide_index=True,
                column_config={"λ": st.column_config.NumberColumn(format="%.0e")},
            )

    run = live_run("Comparing", (work, curve), make)
    live_view(run, per_split, "split", draw, every=1)
    if view == "predictions":
        _predictions(work, run.watch())
    warn(work.notes)


def _predictions(work: Comparison, outcomes: dict[Job, Outcome]) -> None:
    jobs = [job for job in work.jobs() if job[0] == 0]
    if not all(job in outcomes for job in jobs):
        return
    tested = {work.prints[i].name: int(i) for i in work.splits[0][1]}
    shown = tested[
        st.selectbox(
            "Test print of the first split",
            list(tested),
            help="An input $x$ that no method has seen.",
            width=360,
        )
    ]
    item = work.prints[shown]

    def refit(progress: Progress) -> dict[str, Callable[[int], Array]]:
        predictors = {}
        for done, job in enumerate(jobs):
            progress(done / len(jobs), job[1])
            predictors[job[1]] = work.predictor(job, outcomes[job])
        return predictors

    fields = {
        method: predict(shown)
        for method, predict in session.remember("Refitting", work, refit, 1).items()
    }
    y, x = np.mgrid[0 : item.image.shape[0] : 8, 0 : item.image.shape[1] : 8]
    angles = {
        f"{name}_radians": angle[y, x] for name, angle in ({"label": item.label} | fields).items()
    }
    chart(
        plots.predictions(item, fields),
        "predictions",
        "Each title gives the mean sin² on this print.",
        lambda: columns_to_rows(x=x, y_down=y, **angles),
    )


def legend() -> None:
    st.caption(
        "**Local-Δ** learns from patches under the angular loss, and **Local-LS** under the "
        "squared "
        "loss on the angle. **Δ-Global** and **KRLS** do the same with each whole image as one "
        "part. Each has its own cross-validated λ and σ."
    )
