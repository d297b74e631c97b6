"""What locality buys: the test error against the number of parts, run live beside Theorem 4."""

import math
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from lsp.core import theory
from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.parts_curves import (
    FEWEST_PRINTS,
    LAYOUTS,
    QUICK_MODEL,
    PartsCurves,
    PartsExperiment,
)
from lsp.plots.locality import parts_curves
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.ui.locality import controls, numbers
from lsp.ui.locality.scene import Images, Scene, build_scene, current_similarity, snippets
from lsp.ui.prints.library import chosen_prints
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets import patches
from lsp.ui.widgets.charts import chart
from lsp.ui.widgets.live import LivePage
from lsp.ui.widgets.reproduce import call, reproduce


@dataclass(frozen=True, kw_only=True)
class Payoff:
    """An experiment, and each layout's `s` if the prints tell it."""

    experiment: PartsExperiment
    s: dict[str, Array] | None


PAYOFFS: Shelf[Payoff] = Shelf(name="payoffs", doing="Preparing the experiment", keep=1)
LIVE = LivePage("parts", unit="repeat", holds_uploads=True, every=0.5)


def _scene() -> Scene:
    """The prints of the experiment, measured as the theorem needs: by the squared kernel."""
    kind = controls.DATA.value
    if kind not in ("samples", "uploads"):
        st.info("These images have no ridge directions to learn, so the sample prints stand in.")
    prints = chosen_prints(kind, patches.PATCH_SIZE.value, need_print=True)
    if len({item.image_digest for item in prints}) < FEWEST_PRINTS:
        st.info(f"The experiment needs {FEWEST_PRINTS} different prints, so the samples stand in.")
        prints = chosen_prints("samples", patches.PATCH_SIZE.value)
    similarity = current_similarity("gaussian")
    return build_scene(Images.of(prints), similarity, estimate="stationary", masked=True)


def _model_settings(scene: Scene) -> dict[str, Any]:
    shared = ("patch_size", "stride", "features", "bandwidth")
    return {name: scene.settings[name] for name in shared} | {
        "n_samples": controls.FIXED_M.value,
        "n_centers": QUICK_MODEL.n_centers,
    }


def _prepare(scene: Scene, progress: Progress) -> Payoff:
    model = replace(QUICK_MODEL, **_model_settings(scene))
    experiment = PartsExperiment(scene.images.prints, model, progress=progress)
    if math.isnan(scene.result.gamma):
        return Payoff(experiment=experiment, s=None)
    curves = PartsCurves(experiment, outcomes={})
    s = {layout: curves.s(layout, scene.result.decay.s_among) for layout in LAYOUTS}
    return Payoff(experiment=experiment, s=s)


def show() -> None:
    """Run the experiment, and draw its curves as they come."""
    with st.container():  # Messages come and go in here, so that the chart keeps its place.
        scene = _scene()
        st.markdown(numbers.meaning(scene))
        numbers.notes(scene)
    settings = scene.key, controls.FIXED_M.value
    shared = scene.images.shared
    payoff = PAYOFFS.get(settings, lambda progress: _prepare(scene, progress), shared=shared)
    experiment = payoff.experiment
    rounds = [experiment.trials(repeat) for repeat in range(experiment.repeats)]
    plan = Plan(work=experiment, rounds=rounds)
    run = LIVE.run("curves", settings=settings, plan=plan, start=LiveRun.play, shared=shared)
    caption = (
        "Bars are standard deviations over the repeats, and guessing scores 0.5. The grey lines "
        "are the theorem's rate at the measured s, moved to start at the measured error: only "
        "their slope and their gap mean anything."
    )
    if experiment.n_left_out:
        caption += f" Prints with too few patches are left out ({experiment.n_left_out})."

    def draw(outcomes: dict[Job, Outcome]) -> None:
        curves = PartsCurves(experiment, outcomes)
        st.write(curves.verdict(payoff.s))
        chart(
            parts_curves(curves, payoff.s),
            "error-against-parts",
            caption,
            data=lambda: curves.scores,
            title=f"Test error against the number of parts\n{scene.title}",
            live=True,
        )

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
    reproduce(lambda: _snippets(scene))


def _snippets(scene: Scene) -> dict[str, list[str]]:
    """The Python that gives the curves and the rate."""
    return {
        "python": [
            *snippets(scene)["python"],
            "model = " + call("lsp.OrientationModel", **_model_settings(scene)),
            "curves = lsp.error_against_parts(prints, model)",
            "n = curves.experiment.n_train[-1]",
            f"for layout in {LAYOUTS!r}:",
            "    rate = curves.rate(n, curves.s(layout, c.decay.s_among))",
            "    print(layout, curves.errors(layout, n).mean(axis=0), rate)",
        ]
    }
