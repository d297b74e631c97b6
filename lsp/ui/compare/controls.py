"""The Compare page's settings, and the comparison that they describe."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lsp.core import parameters as core
from lsp.evaluation import comparison, splits
from lsp.evaluation.comparison import Comparison, ComparisonResult
from lsp.experiments import compare, prepare_comparison
from lsp.fingerprint import prints
from lsp.fingerprint.comparison import PAPER_MODEL
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import fingers
from lsp.imaging.parts import EDGES
from lsp.runs.jobs import Job, Outcome
from lsp.ui import data
from lsp.ui.data import Data
from lsp.ui.prints import library
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.widgets import patches
from lsp.ui.widgets.settings import Setting, more, preset_buttons, toggle

DATA = data.choice(
    "prints", help="These are the examples $(x, y)$ that are split into training and test."
)
LABELS = replace(library.UPLOAD_LABELS, key="compare_labels", default="sobel")
SPLITS = Setting.of(comparison.SPLITS, default=3)
FOLDS = Setting.of(splits.FOLDS, default=3)
BY_FINGER = Setting.of(prints.BY_FINGER)
FULL_GRID = toggle(
    "full_grid",
    label="The paper's grid of σ",
    help="Try seven values of σ for the local methods, in place of three.",
)
N_SAMPLES = Setting.of(core.N_SAMPLES, key="patches", default=4000)
N_CENTERS = Setting.of(core.N_CENTERS, key="rank", default=250)
EDGE = Setting.of(EDGES, key="border")
SEED = Setting.of(core.SEED, key="split_seed", kind="number")
MEASURE = Setting(
    key="measure",
    label="Error",
    default="sin2",
    options={"sin2": "sin²", "rmsd": "RMSD"},
    help="Show the paper's loss, or the root mean square difference in degrees.",
    kind="buttons",
)
TEST_PRINT = Setting(
    key="test_print",
    label="Test example of the first split",
    default=0,
    options=range(10**5),
    help="No method has seen this one in training.",
)
VIEW = Setting(
    key="compare_view",
    label="View",
    default="errors",
    options={"errors": "Errors", "predictions": "Predictions", "n": "Against n", "m": "Against m"},
    help="Show the result, or how it changes with the training examples $n$ or parts $m$.",
    kind="buttons",
)
_ADVANCED = (N_SAMPLES, N_CENTERS, FULL_GRID, EDGE, SEED)
_PROTOCOL = (
    SPLITS,
    FOLDS,
    patches.PATCH_SIZE,
    patches.STRIDE,
    patches.FEATURE_KIND,
    LABELS,
    *_ADVANCED,
)
ALL = (DATA, BY_FINGER, *_PROTOCOL, MEASURE, TEST_PRINT, VIEW, *data.SETTINGS)

_PAPER = {
    SPLITS.key: comparison.SPLITS.default,
    FOLDS.key: splits.FOLDS.default,
    patches.PATCH_SIZE.key: PAPER_MODEL.patch_size,
    patches.STRIDE.key: PAPER_MODEL.stride,
    patches.FEATURE_KIND.key: PAPER_MODEL.features,
    N_SAMPLES.key: PAPER_MODEL.n_samples,
    N_CENTERS.key: PAPER_MODEL.n_centers,
    EDGE.key: PAPER_MODEL.edges,
    FULL_GRID.key: True,
    LABELS.key: LABELS.default,
}


def sidebar() -> DeltaGenerator | None:
    """Returns a place for the upload box, or none. No slider is live: each value starts a run."""
    with st.sidebar:
        if DATA.show() not in data.PRINTS:
            data.show_controls(DATA.value, without=["lam"])
            with more([SPLITS, FOLDS]):
                for setting in (SPLITS, FOLDS):
                    setting.show(live=False)
            return None
        preset_buttons(
            {"Quick": {}, "Paper": _PAPER},
            _PROTOCOL,
            help="Quick takes seconds. Paper follows the paper's protocol, and takes minutes.",
        )
        with st.container():  # It keeps the controls below in their places.
            patches.patch_controls(live=False)
        uploads = st.container()
        st.caption(
            "The paper's prints are FVC2004 DB1_B, a free download from the [University of Bologna]"
            "(http://bias.csr.unibo.it/fvc2004/download.asp). Upload that ZIP as it is."
        )
        with more([BY_FINGER, LABELS, patches.FEATURE_KIND]):
            if DATA.value == "uploads":
                LABELS.show()
                if fingers(list(library.library().uploads.values())):
                    BY_FINGER.show()
            for setting in (SPLITS, FOLDS, patches.FEATURE_KIND, *_ADVANCED):
                setting.show(live=False)
    return uploads


_prepare = cached("Preparing the comparison")(prepare_comparison)


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The arguments of `lsp.compare`, and the `work` that they make for a live run."""

    data: Data
    options: dict[str, Any]
    work: Comparison

    def result(
        self, outcomes: dict[Job, Outcome], *, splits: int, curve: str | None
    ) -> Call[ComparisonResult]:
        """The comparison of the first so many `splits`, whose `outcomes` are at hand."""
        own = {job: outcome for job, outcome in outcomes.items() if job[0] < splits}
        curves = {curve: self.work.scores(own, curve)} if curve else {}
        known = ComparisonResult(self.work.scores(own), curves, comparison=self.work, outcomes=own)
        options = self.options | {"splits": splits, "curves": bool(curve)}
        call = Call(compare, self.data.examples, self.data.model, **options)
        return call.made_by(lambda: known).named("result")

    def commands(self, result: Call[ComparisonResult]) -> list[str]:
        settings = {name: x for name, x in self.data.model.kwargs.items() if name != "lam"}
        return self.data.commands("compare", out="comparison", **settings, **result.kwargs)


def _print_data() -> Data:
    chosen = library.chosen_prints(
        DATA.value, patches.PATCH_SIZE.value, labels=LABELS.value, need_print=True
    )
    model = Call(
        OrientationModel,
        patch_size=patches.PATCH_SIZE.value,
        stride=patches.usable_stride(),
        features=patches.FEATURE_KIND.value,
        n_samples=N_SAMPLES.value,
        n_centers=N_CENTERS.value,
        seed=SEED.value,
        edges=EDGE.value,
    )
    return Data.of_prints(chosen, model, labels="sobel")


def current_protocol() -> Protocol:
    chosen = _print_data() if DATA.value in data.PRINTS else data.other_data(DATA.value)
    options = {
        "splits": SPLITS.value,
        "folds": FOLDS.value,
        "by_finger": BY_FINGER.value and bool(fingers(chosen.prints)),
        "quick": not (chosen.prints and FULL_GRID.value),
    }
    work = _prepare(chosen.examples, chosen.model, **options)
    return Protocol(data=chosen, options=options, work=work)
