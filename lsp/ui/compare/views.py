"""The Compare page's run and its figures."""

import json
import operator
from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from lsp.core.arrays import Array
from lsp.evaluation.comparison import Comparison, ComparisonResult
from lsp.evaluation.learners import METRICS
from lsp.fingerprint.exports import angle_rows
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import name_references
from lsp.imaging.labels import class_colours
from lsp.imaging.learner import ImageLearner
from lsp.plots import comparison as plots
from lsp.plots import images as image_plots
from lsp.plots.sequences import decoded
from lsp.plots.style import Figure, ask_of_page
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.sequences.learner import SequenceLearner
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

_SMALL = 4000 * 250  # Up to this m·M, the first split of prints starts without being asked for.
_CURVES = {
    "n": (
        "Each point is tuned anew on its own n examples. The paper claims that locality matters "
        "most when they are few."
    ),
    "m": "Only the local methods sample parts.",
}


def _settings(work: Comparison) -> str:
    """All that a job's outcome depends on. The number of splits is not part of it."""
    return json.dumps(work.settings, default=str)


def _live_run(protocol: Protocol, curve: str | None) -> LiveRun:
    work = protocol.work

    def start(run: LiveRun) -> None:
        is_small = work.quick and work.model.n_samples * work.model.n_centers <= _SMALL
        if is_small or not protocol.data.prints:
            run.play(rounds=1)

    jobs = work.jobs(curve)
    rounds = [[job for job in jobs if job.split == split] for split in range(len(work.splits))]
    plan = Plan(work=work, rounds=rounds)
    return LIVE.run(
        curve or "errors",
        settings=_settings(work),
        plan=plan,
        start=start,
        shared=protocol.data.examples.is_public,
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
                _learning_curves(protocol, result, curve)
            else:
                _errors(protocol, result)
        reproduce(commands=partial(protocol.commands, result) if splits else list)

    LIVE.show(run, draw)
    if view == "predictions" and has_first_split:
        _predictions(protocol, protocol.result(run.watch(), splits=1, curve=None))
        reproduce()
    warn(work.notes)


def _sizes(work: Comparison) -> str:
    first = work.splits[0]
    return f"{len(first.training)} training and {len(first.test)} test {work.learner.noun}s"


def _title(subject: str, protocol: Protocol) -> str:
    model, prints = protocol.work.model, protocol.data.prints
    if not prints:
        settings = ", ".join(
            f"{name} = {value}" for name, value in model.settings.items() if name != "lam"
        )
        return f"{subject}\n{_sizes(protocol.work)}, {settings}"
    return (
        f"{subject}\n{_sizes(protocol.work)}, {model.features} features, patches of "
        f"{model.patch_size} px at stride {model.stride}, m = {model.n_samples:,}, "
        f"M = {model.n_centers:,}\nScored against {name_references(prints)}"
    )


def _measure(protocol: Protocol) -> str:
    return controls.MEASURE.value if protocol.data.prints else protocol.work.learner.loss.metric


def _errors(protocol: Protocol, result: Call[ComparisonResult]) -> None:
    measure, sizes = _measure(protocol), _sizes(protocol.work)
    st.write(result.value.verdict)
    Chart(
        ask_of_page(result.value.plot(measure=measure), zoom=f"scores in {measure}"),
        "scores",
        caption=f"Bars are means ± one standard deviation. A dot is one split of {sizes}.",
        table=result.attribute("scores"),
        title=_title("Test error of each method", protocol),
    ).show()
    st.dataframe(
        result.value.summary(),
        hide_index=True,
        placeholder="",
        column_config={"λ": st.column_config.NumberColumn(format="%.0e")},
    )
    st.caption(
        "λ and σ are the medians of what cross-validation chose. **At the grid's edge** counts the "
        "splits in which it chose the smallest or the largest value on offer: a better one may lie "
        "beyond, so that method's error may be too high."
    )


def _learning_curves(protocol: Protocol, result: Call[ComparisonResult], curve: str) -> None:
    measure = _measure(protocol)
    Chart(
        ask_of_page(result.value.plot(curve, measure=measure), zoom=f"{curve} in {measure}"),
        f"curve-{curve}",
        caption=f"Curves are means over splits ± one standard deviation. {_CURVES[curve]}",
        table=result.attribute("curves").item(curve),
        title=_title(f"Test error against {curve}", protocol),
    ).show()


def _names(protocol: Protocol) -> list[str]:
    """Of the examples that are compared."""
    examples = protocol.data.examples.value
    if isinstance(examples, Mapping):
        return [name for name, own in examples.items() if protocol.data.prints or own.known.any()]
    return [f"pair {number}" for number, (source, _) in enumerate(examples, 1) if source]


def _predictions(protocol: Protocol, result: Call[ComparisonResult]) -> None:
    work, setting = protocol.work, controls.TEST_PRINT
    tested, every_name = work.splits[0].test.tolist(), _names(protocol)
    place = min(setting.value, len(tested) - 1)
    names = [every_name[number] for number in tested]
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
    answers, measure = {method: field.value for method, field in fields.items()}, _measure(protocol)
    comparison = result.attribute("comparison")
    if protocol.data.prints:
        shown = comparison.attribute("prints").item(tested[place]).named("shown")
        fig = plots.predictions(shown.value, answers, measure)
        table = Call(angle_rows, Call(mask_of, shown), label=Call(label_of, shown), **fields)
        caption = f"Each title gives the {METRICS[measure]} on this print."
    else:
        fig = _answers_figure(work, tested[place], answers)
        table = Call(Comparison.errors_on, comparison, tested[place], **fields)
        errors = " and ".join(f"{row[measure]:.3g} for {row['method']}" for row in table.value)
        caption = f"The {METRICS[measure]} is {errors} on this {work.learner.noun}."
    title = _title(f"Each method's prediction for {names[place]}", protocol)
    Chart(fig, "predictions", caption, table=table, title=title).show()


def _answers_figure(work: Comparison, example: int, answers: Mapping[str, Array]) -> Figure:
    """An image's or a sequence's label beside each method's answer."""
    learner, titles = work.learner, [work.titles[method] for method in answers]
    outputs = [learner.ys[example], *answers.values()]
    if isinstance(learner, SequenceLearner):
        truth, *texts = ("".join(learner.tags.decode(output)) for output in outputs)
        return decoded([(learner.xs[example], truth)] * len(texts), texts, methods=titles)
    assert isinstance(learner, ImageLearner)
    own, colours = learner.xs[example], class_colours(learner.classes.tolist())
    if learner.classes.size:
        outputs = [own.label, *(learner.classes[output] for output in outputs[1:])]
    layers = [image_plots.thumbnail(own.image.values, output, colours) for output in outputs]
    return image_plots.gallery(["Label", *titles], [own.known.shape] * len(layers), layers)


def legend(protocol: Protocol) -> None:
    """Say what each method is."""
    work, prints = protocol.work, protocol.data.prints
    text = (
        "**Local** is the model, which learns from parts. **Global** is the same estimator with "
        f"each whole {work.learner.noun} as its only part."
    )
    if prints:
        text = (
            "**Local-Δ** learns from patches under the angular loss, and **Local-LS** under the "
            "squared loss on the angle. **Δ-Global** and **KRLS** do the same with each whole "
            "image as one part."
        )
    text += " Each has its own cross-validated λ and σ. **Constant** always gives the same answer."
    if "sobel" in work.methods:
        text += (
            " **Sobel** learns nothing: it is the classical gradient filter, scored on the test "
            "prints whose labels are not its own. It can beat the learned methods here, because it "
            "was made for this one task and looks beyond a patch, while they start from bare "
            "pixels and a few prints."
        )
    if prints:
        text += f" Each test print is scored against {name_references(prints)}."
    st.caption(text)
