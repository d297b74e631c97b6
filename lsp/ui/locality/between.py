"""Between-locality: the held-out loss against the input's radius, run live."""

import html
from itertools import pairwise
from typing import Any

import numpy as np
import streamlit as st

from lsp.core.threads import Progress
from lsp.evaluation.between import BetweenExperiment, BetweenLocality, between_locality
from lsp.evaluation.learners import Learner, learner_of
from lsp.evaluation.splits import FOLDS
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import fingers
from lsp.imaging.features import FEATURE_KINDS
from lsp.imaging.learner import ImageLearner
from lsp.imaging.results import viewable
from lsp.plots.locality import reach_on_image
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.ui import data
from lsp.ui.data import Data
from lsp.ui.images import controls as images
from lsp.ui.locality import controls
from lsp.ui.locality.experiment import prints_to_learn
from lsp.ui.orientation import controls as orientation
from lsp.ui.runtime import session
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.sequences import controls as sequences
from lsp.ui.widgets import patches
from lsp.ui.widgets.address import link
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.live import LivePage
from lsp.ui.widgets.reproduce import reproduce
from lsp.ui.widgets.settings import Setting, as_word, read_words

LIVE = LivePage("between", unit="fold", holds_uploads=True, every=0.5)

_LETTERS_AROUND = 4  # So many are shown beyond the reach, on each side.


def _data() -> Data:
    """The model only says what kind the features and the loss are."""
    if controls.has_own_model():
        return data.other_data(controls.DATA.value).with_plain_model()
    return Data.of_prints(
        prints_to_learn(), Call(OrientationModel, features=patches.FEATURE_KIND.value)
    )


@cached("Preparing the experiment", keep=1)
def _prepare(
    examples: Any, model: Any, *, radii: list[int] | None, groups: Any, progress: Progress
) -> tuple[BetweenExperiment, str]:
    learner = learner_of(model, examples, groups=groups, progress=progress)
    return BetweenExperiment(learner, radii), learner.identity


def show() -> None:
    """Run the experiment, and draw its result as it firms up."""
    with st.container():  # Messages come and go in here, so that the chart keeps its place.
        own = _data()
    names = fingers(own.prints) or []
    by_finger = len(set(names)) >= FOLDS.default
    options = {"radii": list(controls.RADII.value) or None, "groups": names if by_finger else None}
    work, identity = _prepare(own.examples, own.model, **options)
    rounds = [work.jobs(fold) for fold in range(work.n_folds)]
    run = LIVE.run(
        "radii",
        settings=identity,
        plan=Plan(work=work, rounds=rounds),
        start=LiveRun.play,
        shared=own.examples.is_public,
    )

    def draw(outcomes: dict[Job, Outcome]) -> None:
        folds = sum(all(job in outcomes for job in jobs) for jobs in rounds)
        if not folds:
            st.info(
                "A small model is being tuned for each radius." if run.running else "Press Run."
            )
            return
        given = {name: value for name, value in options.items() if value} | {"folds": folds}
        call = Call(between_locality, own.examples, own.model, **given)
        call = call.made_by(lambda: work.result(outcomes)).named("b")
        so_far = "" if folds == len(rounds) else "**So far:** "
        st.markdown(so_far + call.value.verdict)
        _show_result(call, own, work.learner)
        flags = own.model.kwargs | given | {"groups": None, "by_finger": by_finger}
        reproduce(
            *(call.attribute(name) for name in ("reach", "position_gain", "position_interval")),
            commands=lambda: own.commands("between", out="between", **flags),
        )

    LIVE.show(run, draw)


def _show_result(call: Call[BetweenLocality], own: Data, learner: Learner) -> None:
    result = call.value
    curve, side = st.columns([5, 2], gap="medium")
    with curve:
        Chart(
            result.plot(),
            "loss-by-radius",
            f"One {result.unit} of the output is predicted from the input within a radius of it, "
            "with λ and σ tuned anew. Bands are 95% intervals. The reach is the smallest radius "
            "that is as good as the best, compared example by example. A large radius can lose "
            "just because it is harder to learn from.",
            table=Call(BetweenLocality.rows, call),
            title=f"Held-out loss against the input's radius\n{own.title}",
        ).show()
    if result.is_learned:
        with side:
            _outline(learner, result.reach)
            _offer_size(own, result.reach)


def _outline(learner: Learner, reach: int) -> None:
    """The reach around a labelled entry near the middle of one example."""
    example = max(
        learner.labelled(range(min(len(learner.ys), 8))), key=lambda k: learner.ys[k].size
    )
    x, known = learner.xs[example], learner.known(example)
    entries = np.argwhere(known)
    centre = entries[np.linalg.norm(entries - entries.mean(axis=0), axis=1).argmin()].tolist()
    if isinstance(x, str):
        (middle,), shown = centre, reach + _LETTERS_AROUND
        ends = np.maximum([middle - shown, middle - reach, middle, middle + 1], 0).tolist()
        ends += [middle + reach + 1, middle + shown + 1]
        before, left, letter, right, after = (html.escape(x[a:b]) for a, b in pairwise(ends))
        st.html(
            f'<p class="lsp-reach">{before}<span>{left}<b>{letter}</b>{right}</span>{after}</p>'
        )
        st.caption("The output at the orange letter needs the letters in the green box.")
        return
    pixels = viewable(x.image.values) if isinstance(learner, ImageLearner) else x.pixels
    caption = "The output at the orange pixel needs the input in the green square."
    Chart(reach_on_image(pixels, (centre[0], centre[1]), reach), "reach", caption).show()


def _offer_size(own: Data, reach: int) -> None:
    """A link to the model's page, with the nearest setting that takes in the reach."""

    def nearest(setting: Setting, value: int) -> int:
        return int(min(setting.options, key=lambda stop: abs(stop - value)))

    here = session.connection().address
    if own.prints:
        page, setting, features = "orientation", orientation.PATCH_SIZE, patches.FEATURE_KIND.value
        if FEATURE_KINDS[features].reads_surroundings:
            features = "cells"
        size, kind = nearest(setting, 2 * reach + 1), FEATURE_KINDS[features]
        words = {"features": features, "bandwidth": as_word(kind.usual_bandwidth)}
        words |= {"stride": str(max(size // 4, 1))}
        if controls.DATA.value == "uploads":
            left = session.tab().addresses.get(page, {})
            words |= {"train_on": "uploads", "upload": left.get("upload", "")}
        address, _ = read_words(words, orientation.ALL)
    elif controls.DATA.value == data.IMAGES:
        page, setting = "images", images.MODEL[images.task()]["patch_size"]
        size, (address, _) = nearest(setting, 2 * reach + 1), read_words(here, images.ALL)
    else:
        page, setting = "sequences", next(x for x in sequences.MODEL if x.key.endswith("context"))
        size, (address, _) = nearest(setting, reach), read_words(here, sequences.ALL)
    link(f"Use a {setting.label.lower()} of {size}", page, address | {setting.key: str(size)})
    if page == "images" and images.task() == "segment":
        st.caption("The segmenter's own cues look farther than its patch, whatever its size.")
