"""What locality buys: the test error against the number of parts, run live beside Theorem 4."""

import math

import streamlit as st

from lsp.core import theory
from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.parts_curves import (
    FEWEST_PRINTS,
    LAYOUTS,
    QUICK_MODEL,
    PartsCurves,
    PartsExperiment,
    error_against_parts,
)
from lsp.fingerprint.prints import Print
from lsp.locality.decay import Decay
from lsp.plots.locality import parts_curves
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.ui.locality import controls, numbers
from lsp.ui.locality.measurement import Images, Measurement, current_similarity, measure
from lsp.ui.prints.library import chosen_prints
from lsp.ui.prints.sources import given_prints
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.widgets import patches
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.live import LivePage
from lsp.ui.widgets.reproduce import reproduce

LIVE = LivePage("parts", unit="repeat", holds_uploads=True, every=0.5)


def _measurement() -> Measurement:
    """The prints of the experiment, measured as the theorem needs: by the squared kernel."""
    kind = controls.DATA.value
    if kind not in ("samples", "uploads"):
        st.info("These images have no ridge directions to learn, so the sample prints stand in.")
    prints = chosen_prints(kind, patches.PATCH_SIZE.value, need_print=True)
    if len({item.image_digest for item in prints}) < FEWEST_PRINTS:
        st.info(f"The experiment needs {FEWEST_PRINTS} different prints, so the samples stand in.")
        prints = chosen_prints("samples", patches.PATCH_SIZE.value)
    similarity = current_similarity("gaussian")
    return measure(Images.of(prints), similarity, estimate="stationary", masked=True)


@cached("Preparing the experiment", keep=1)
def _prepare(
    prints: dict[str, Print], model: OrientationModel, progress: Progress
) -> PartsExperiment:
    return PartsExperiment(list(prints.values()), model, progress=progress)


@cached("Measuring s", keep=1)
def _parts_moving_together(experiment: PartsExperiment, decay: Decay) -> dict[str, Array]:
    curves = PartsCurves(experiment, outcomes={})
    return {layout: curves.s(layout, decay.s_among) for layout in LAYOUTS}


def show() -> None:
    """Run the experiment, and draw its curves as they come."""
    with st.container():  # Messages come and go in here, so that the chart keeps its place.
        measured = _measurement()
        st.markdown(numbers.meaning(measured))
        numbers.notes(measured)
    prints, m = given_prints(measured.images.prints, "prints"), controls.FIXED_M.value
    same = ("patch_size", "stride", "features", "bandwidth")
    model = Call(
        OrientationModel,
        **{name: measured.settings[name] for name in same},
        n_samples=m,
        n_centers=QUICK_MODEL.n_centers,
    ).named("model")
    prepared, s = Call(_prepare, prints, model), None
    if not math.isnan(measured.result.gamma):
        s = _parts_moving_together(prepared, measured.call.attribute("decay"))
    experiment = prepared.value
    rounds = [experiment.trials(repeat) for repeat in range(experiment.repeats)]
    digests = tuple(item.digest for item in measured.images.prints)
    run = LIVE.run(
        "curves",
        settings=((digests, measured.result.similarity, "stationary", True), m),
        plan=Plan(work=experiment, rounds=rounds),
        start=LiveRun.play,
        shared=prints.is_public,
    )
    caption = (
        "Bars are standard deviations over the repeats, and guessing scores 0.5. The grey lines "
        "are the theorem's rate at the measured s, moved to start at the measured error: only "
        "their slope and their gap mean anything."
    )
    if experiment.n_left_out:
        caption += f" Prints with too few patches are left out ({experiment.n_left_out})."

    def draw(outcomes: dict[Job, Outcome]) -> None:
        repeats = sum(all(job in outcomes for job in jobs) for jobs in rounds)
        curves = PartsCurves(experiment, outcomes)
        call = Call(error_against_parts, prints, model, repeats=repeats).made_by(lambda: curves)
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
            "A model is trained on $|P|$ patches from each of $n$ prints, and tested on other "
            "prints. Patches that lie side by side resemble each other, so their $s$ is larger. "
            "Theorem 4 bounds the excess risk by an unknown constant times this rate:"
        )
        st.latex(r"\Big(\frac{r^2}{m} + \frac{r^2 + s}{n|P|}\Big)^{1/4}")
        st.caption(f"{theory.CONDITIONS} This experiment uses λ = {QUICK_MODEL.lam:f}.")
        controls.FIXED_M.show(live=False)
