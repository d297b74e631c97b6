"""The Compare page's run and its figures."""

import json
import operator
from functools import partial
from typing import Any

import streamlit as st

from lsp.fingerprint.comparison import Comparison, ComparisonResult, summarise
from lsp.fingerprint.exports import angle_rows
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import name_references
from lsp.plots import comparison as plots
from lsp.plots.style import ask_of_page
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.ui.compare import controls
from lsp.ui.compare.controls import Protocol
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.feedback import warn
from lsp.ui.widgets.binding import show_widget
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.live import LivePage
from lsp.ui.widgets.reproduce import reproduce

LIVE = LivePage("comparison", unit="split", holds_uploads=True, every=1)
_refit = cached("Refitting", keep=1)(ComparisonResult.predictors)

_SMALL = 4000 * 250  # Up to this m·M, the first split starts without being asked for.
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


def _live_run(protocol: Protocol, curve: str | None) -> LiveRun:
    work = protocol.work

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
        shared=protocol.prints.is_public,
    )


def show(protocol: Protocol, view: str) -> None:
    """The live run of a view, with the whole splits so far and the script that gives them."""
    work, curve = protocol.work, view if view in _CURVES else None
    run = _live_run(protocol, curve)
    has_first_split = run.rounds_done() > 0

    def draw(outcomes: dict[Job, Outcome]) -> None:
        splits = sum(all(job in outcomes for job in jobs) for jobs in run.plan.rounds)
        if view == "predictions" and splits:
            if not has_first_split:
                st.rerun()  # Refitting needs the whole page's progress bar.
            return
        result = protocol.result(outcomes, splits=splits, curve=curve)
        with st.container():
            if not splits:
                waiting = "Each method is being tuned on the first split."
                st.info(waiting if run.running else f"Press Run. Each split has {_sizes(work)}.")
            elif curve:
                _learning_curves(work, result.attribute("curves").item(curve), curve)
            else:
                _errors(work, result.attribute("scores"))
        reproduce(commands=partial(protocol.commands, result) if splits else list)

    LIVE.show(run, draw)
    if view == "predictions" and has_first_split:
        _predictions(work, protocol.result(run.watch(), splits=1, curve=None))
        reproduce()
    warn(work.notes)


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


def _errors(work: Comparison, rows: Call[Any]) -> None:
    measure = controls.MEASURE.value
    Chart(
        ask_of_page(plots.method_errors(rows.value, measure), zoom=f"scores in {measure}"),
        "scores",
        caption=f"Bars are means ± one standard deviation. A dot is one split of {_sizes(work)}.",
        table=rows,
        title=_title("Test error of each method", work),
    ).show()
    st.dataframe(
        summarise(rows.value),
        hide_index=True,
        placeholder="",
        column_config={"λ": st.column_config.NumberColumn(format="%.0e")},
    )
    st.caption(
        "λ and σ are the medians of what cross-validation chose. **At the grid's edge** counts the "
        "splits in which it chose the smallest or the largest value on offer: a better one may lie "
        "beyond, so that method's error may be too high."
    )


def _learning_curves(work: Comparison, rows: Call[Any], curve: str) -> None:
    measure = controls.MEASURE.value
    Chart(
        ask_of_page(
            plots.learning_curves(rows.value, curve, measure), zoom=f"{curve} in {measure}"
        ),
        f"curve-{curve}",
        caption=f"Curves are means over splits ± one standard deviation. {_CURVES[curve]}",
        table=rows,
        title=_title(f"Test error against {curve}", work),
    ).show()


def _predictions(work: Comparison, result: Call[ComparisonResult]) -> None:
    tested, setting = work.splits[0].test.tolist(), controls.TEST_PRINT
    place = min(setting.value, len(tested) - 1)
    names = [work.prints[number].name for number in tested]
    show_widget(
        st.selectbox,
        setting.label,
        range(len(tested)),
        key=setting.key,
        value=place,
        choose=setting.choose,
        format_func=names.__getitem__,
        help=setting.help,
        width=360,
    )
    predictors = Call(_refit, result).named("predictors")
    fields: dict[str, Call[Any]] = {
        method: Call(operator.call, predictors.item(method), tested[place])
        for method in predictors.value
    }
    shown = result.attribute("comparison").attribute("prints").item(tested[place]).named("shown")
    angles, measure = {method: field.value for method, field in fields.items()}, controls.MEASURE
    Chart(
        plots.predictions(shown.value, angles, measure.value),
        "predictions",
        caption=f"Each title gives the {measure.title_of(measure.value)} on this print.",
        table=Call(angle_rows, Call(mask_of, shown), label=Call(label_of, shown), **fields),
        title=_title(f"Each method's prediction for {names[place]}", work),
    ).show()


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
    st.caption(f"{text} Each test print is scored against {name_references(work.prints)}.")
