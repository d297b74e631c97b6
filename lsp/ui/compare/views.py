"""The Compare page's run and its figures."""

import json
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.comparison import Comparison, summarise
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import name_references
from lsp.io.tables import Row, columns_to_rows
from lsp.plots import comparison as plots
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.ui.compare import controls
from lsp.ui.runtime.feedback import warn
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import chart
from lsp.ui.widgets.live import LivePage
from lsp.ui.widgets.reproduce import reproduce

Predictors = dict[str, Callable[[int], Array]]

LIVE = LivePage("comparison", unit="split", holds_uploads=True, every=1)
_REFITTED: Shelf[Predictors] = Shelf(name="refitted", doing="Refitting", keep=1)

_SMALL = 4000 * 250  # Up to this m·M, the first split starts without being asked for.
_EXPORT_STEP = 8  # In pixels.
_CURVES = {
    "n": (
        "Each point is tuned anew on its own n images. The paper claims that locality matters "
        "most when they are few."
    ),
    "m": "Only the local methods sample patches.",
}


def _settings(work: Comparison) -> str:
    """All that a job's outcome depends on. The number of splits is not part of it."""
    return json.dumps(work.settings, default=str)


def _live_run(work: Comparison, curve: str | None) -> LiveRun:
    def start(run: LiveRun) -> None:
        if work.quick and work.model.n_samples * work.model.n_centers <= _SMALL:
            run.play(rounds=1)

    jobs = work.jobs(curve)
    rounds = [[job for job in jobs if job.split == split] for split in range(len(work.splits))]
    plan = Plan(work=work, rounds=rounds)
    return LIVE.run(
        curve or "errors",
        settings=_settings(work),
        plan=plan,
        start=start,
        shared=controls.is_shared(work.prints),
    )


def show(scene: controls.Scene, view: str) -> None:
    """The live run of a view, with the whole splits so far and the script that gives them."""
    work, curve = scene.work, view if view in _CURVES else None
    run = _live_run(work, curve)
    has_first_split = run.rounds_done() > 0

    def draw(outcomes: dict[Job, Outcome]) -> None:
        splits = run.rounds_done()
        if view == "predictions" and splits and not has_first_split:
            st.rerun()  # Refitting needs the whole page's progress bar.
        rows = [row for row in work.rows(outcomes, curve) if row["split"] < splits]
        with st.container():
            if not rows:
                waiting = "Each method is being tuned on the first split."
                st.info(waiting if run.running else f"Press Run. Each split has {_sizes(work)}.")
            elif curve:
                _learning_curves(work, rows, curve)
            elif view == "errors":
                _errors(work, rows)
        if view != "predictions":
            _reproduce(scene, splits)

    LIVE.show(run, draw)
    if view == "predictions":
        if has_first_split:
            _predictions(work, run.watch())
        _reproduce(scene, run.rounds_done())
    warn(work.notes)


def _reproduce(scene: controls.Scene, splits_done: int) -> None:
    if splits_done:
        scene = replace(scene, protocol=scene.protocol | {"splits": splits_done})
    reproduce(lambda: controls.snippets(scene), live=any(run.running for run in LIVE.runs()))


def _sizes(work: Comparison) -> str:
    first = work.splits[0]
    return f"{len(first.training)} training and {len(first.test)} test images"


def _title(subject: str, work: Comparison) -> str:
    model = work.model
    return (
        f"{subject}\n{_sizes(work)}, {model.features} features, patches of {model.patch_size} px "
        f"at stride {model.stride}, m = {model.n_samples:,}, M = {model.n_centers:,}\n"
        f"Scored against {name_references(work.prints)}"
    )


def _errors(work: Comparison, rows: list[Row]) -> None:
    chart(
        plots.method_errors(rows, controls.MEASURE.value),
        "scores",
        caption=f"Bars are means ± one standard deviation. A dot is one split of {_sizes(work)}.",
        data=lambda: rows,
        title=_title("Test error of each method", work),
        live=True,
    )
    st.dataframe(
        summarise(rows),
        hide_index=True,
        placeholder="",
        column_config={"λ": st.column_config.NumberColumn(format="%.0e")},
    )
    st.caption(
        "λ and σ are the medians of what cross-validation chose. **At the grid's edge** counts the "
        "splits in which it chose the smallest or the largest value on offer: a better one may lie "
        "beyond, so that method's error may be too high."
    )


def _learning_curves(work: Comparison, rows: list[Row], curve: str) -> None:
    chart(
        plots.learning_curves(rows, curve, controls.MEASURE.value),
        f"curve-{curve}",
        caption=f"Curves are means over splits ± one standard deviation. {_CURVES[curve]}",
        data=lambda: rows,
        title=_title(f"Test error against {curve}", work),
        live=True,
    )


def _predictions(work: Comparison, outcomes: dict[Job, Outcome]) -> None:
    jobs = [job for job in work.jobs() if job.split == 0]
    tested = {work.prints[number].name: int(number) for number in work.splits[0].test}
    name = st.selectbox(
        "Test print of the first split",
        list(tested),
        help="No method has seen this print in training.",
        width=360,
    )
    item = work.prints[tested[name]]

    def refit(progress: Progress) -> Predictors:
        predictors = {}
        for done, job in enumerate(jobs):
            progress(done / len(jobs), job.method)
            predictors[job.method] = work.predictor(job, outcomes[job])
        return predictors

    predictors = _REFITTED.get(_settings(work), refit, shared=controls.is_shared(work.prints))
    fields = {method: predict(tested[name]) for method, predict in predictors.items()}

    def table() -> list[Row]:
        height, width = item.image.shape
        y, x = np.mgrid[0:height:_EXPORT_STEP, 0:width:_EXPORT_STEP]
        angles = {"label": label_of(item)} | fields
        columns = {f"{source}_radians": angle[y, x] for source, angle in angles.items()}
        return columns_to_rows(x=x, y_down=y, **columns)

    chart(
        plots.predictions(item, fields),
        "predictions",
        caption="Each title gives the mean sin² on this print.",
        data=table,
        title=_title(f"Each method's prediction for {name}", work),
        live=any(run.running for run in LIVE.runs()),
    )


def legend(work: Comparison) -> None:
    """Say what each method is."""
    text = (
        "**Local-Δ** learns from patches under the angular loss, and **Local-LS** under the "
        "squared loss on the angle. **Δ-Global** and **KRLS** do the same with each whole image as "
        "one part. Each has its own cross-validated λ and σ."
    )
    if "sobel" in work.methods:
        text += (
            " **Sobel** learns nothing: it is the classical gradient filter, for scale, scored on "
            "the test prints whose labels are not its own."
        )
    st.caption(text)
