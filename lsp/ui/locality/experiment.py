"""What locality buys: the test error against the number of parts, run live beside Theorem 4."""

import math
from collections.abc import Hashable
from typing import Any

import streamlit as st

from lsp.core import theory
from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.evaluation.learners import learner_of
from lsp.evaluation.parts_curves import FEWEST_EXAMPLES, LAYOUTS, PartsCurves, PartsExperiment
from lsp.experiments import QUICK_MODEL, error_against_parts
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import Print
from lsp.locality.decay import Decay
from lsp.plots.locality import parts_curves
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.ui import data
from lsp.ui.data import Data
from lsp.ui.locality import controls, numbers
from lsp.ui.locality.measurement import (
    Images,
    Measurement,
    current_similarity,
    measure,
    measure_under_model,
    other_inputs,
)
from lsp.ui.prints.library import chosen_prints
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.widgets import patches
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.live import LivePage
from lsp.ui.widgets.reproduce import reproduce

LIVE = LivePage("parts", unit="repeat", holds_uploads=True, every=0.5)


def prints_to_learn(fewest: int = 1) -> list[Print]:
    """Those that are chosen, or the samples where the chosen images have nothing to learn."""
    kind = controls.DATA.value
    if kind not in data.PRINTS:
        st.info("These images have no outputs to learn, so the sample prints stand in.")
    prints = chosen_prints(kind, patches.PATCH_SIZE.value, need_print=True)
    if len({item.image_digest for item in prints}) < fewest:
        st.info(f"The experiment needs {fewest} different prints, so the samples stand in.")
        return chosen_prints("samples", patches.PATCH_SIZE.value)
    return prints


def _measured_data() -> tuple[Measurement, Data]:
    """The data of the experiment, measured as the theorem needs: by the squared kernel."""
    if controls.has_own_model():
        kind = controls.DATA.value
        return measure_under_model(other_inputs(kind)), data.other_data(kind)
    prints, similarity = prints_to_learn(FEWEST_EXAMPLES), current_similarity("gaussian")
    measured = measure(Images.of(prints), similarity, estimate="stationary", masked=True)
    same = {x: measured.settings[x] for x in ("patch_size", "stride", "features", "bandwidth")}
    sizes = {"n_samples": controls.FIXED_M.value, "n_centers": QUICK_MODEL.n_centers}
    return measured, Data.of_prints(prints, Call(OrientationModel, **same, **sizes))


@cached("Preparing the experiment", keep=1)
def _prepare(examples: Any, model: Any, progress: Progress) -> PartsExperiment:
    return PartsExperiment(learner_of(model, examples, progress=progress))


@cached("Preparing the experiment", keep=1)
def _identity(experiment: PartsExperiment) -> Hashable:
    return experiment.learner.identity


@cached("Measuring s", keep=1)
def _parts_moving_together(experiment: PartsExperiment, decay: Decay) -> dict[str, Array]:
    curves = PartsCurves(experiment, outcomes={})
    return {layout: curves.s(layout, decay.s_among) for layout in LAYOUTS}


def show() -> None:
    """Run the experiment, and draw its curves as they come."""
    with st.container():  # Messages come and go in here, so that the chart keeps its place.
        measured, own = _measured_data()
        st.markdown(numbers.meaning(measured))
        numbers.notes(measured)
    prepared, s = Call(_prepare, own.examples, own.model), None
    if not math.isnan(measured.result.gamma):
        s = _parts_moving_together(prepared, measured.call.attribute("decay"))
    experiment = prepared.value
    rounds = [experiment.trials(repeat) for repeat in range(experiment.repeats)]
    learner, settings = experiment.learner, Call(_identity, prepared).value
    if own.prints:  # Stored workspaces know their runs by this.
        digests = tuple(item.digest for item in own.prints)
        settings = (
            (digests, measured.result.similarity, "stationary", True),
            learner.model.n_samples,
        )
    run = LIVE.run(
        "curves",
        settings=settings,
        plan=Plan(work=experiment, rounds=rounds),
        start=LiveRun.play,
        shared=own.examples.is_public,
    )
    caption = (
        "Bars are standard deviations over the repeats. The thick grey lines "
        "are the theorem's rate at the measured s, moved to start at the measured error: only "
        "their slope and their gap mean anything."
    )
    if experiment.n_left_out:
        caption += f" Examples with too few parts are left out ({experiment.n_left_out})."

    def draw(outcomes: dict[Job, Outcome]) -> None:
        repeats = sum(all(job in outcomes for job in jobs) for jobs in rounds)
        curves = PartsCurves(experiment, outcomes)
        call = Call(error_against_parts, own.examples, own.model, repeats=repeats).made_by(
            lambda: curves
        )
        st.write(curves.verdict(s))
        Chart(
            parts_curves(curves, s),
            "error-against-parts",
            caption,
            table=call.named("curves").attribute("scores") if repeats else None,
            title=f"Test error against the number of parts\n{measured.title}",
        ).show()
        reproduce(*measured.headline())

    figure, words = st.columns([5, 2], gap="medium")
    with figure:
        LIVE.show(run, draw)
    with words:
        st.write(
            f"A model is trained on $|P|$ parts from each of $n$ {learner.noun}s, and tested on "
            "others. Parts that lie side by side resemble each other, so their $s$ is larger. "
            "Theorem 4 bounds the excess risk by an unknown constant times this rate:"
        )
        st.latex(r"\Big(\frac{r^2}{m} + \frac{r^2 + s}{n|P|}\Big)^{1/4}")
        st.caption(f"{theory.CONDITIONS} This experiment uses λ = {learner.model.lam:g}.")
        if own.prints:
            controls.FIXED_M.show(live=False)
