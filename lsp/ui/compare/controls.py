"""The Compare page's settings, and the comparison that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from lsp.core import parameters as core
from lsp.core.threads import Progress
from lsp.evaluation import splits
from lsp.fingerprint import comparison, prints
from lsp.fingerprint.comparison import PAPER_MODEL, Comparison
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import Print, fingers, name_references
from lsp.imaging.parts import EDGES
from lsp.ui.prints import library
from lsp.ui.prints.ours import is_sample
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets import patches
from lsp.ui.widgets.reproduce import call, command
from lsp.ui.widgets.settings import Setting, preset_buttons, toggle

DATA = Setting(
    key="prints",
    label="Prints",
    default="samples",
    options={"uploads": "my uploads", "samples": "the samples"},
    help="These are the examples $(x, y)$ that are split into training and test.",
    kind="select",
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
VIEW = Setting(
    key="compare_view",
    label="View",
    default="errors",
    options={"errors": "Errors", "predictions": "Predictions", "n": "Against n", "m": "Against m"},
    help="Show the result, or how it changes with the training images $n$ or patches $m$.",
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
ALL = (DATA, BY_FINGER, *_PROTOCOL, MEASURE, VIEW)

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


def sidebar() -> None:
    """Its sliders report when they are let go, because each new value starts a new run."""
    with st.sidebar:
        preset_buttons(
            {"Quick": {}, "Paper": _PAPER},
            _PROTOCOL,
            help="Quick takes seconds. Paper follows the paper's protocol, and takes minutes.",
        )
        if DATA.show() == "uploads":
            LABELS.show()
            if fingers(list(library.library().uploads.values())):
                BY_FINGER.show()
        library.uploader()
        st.caption(
            "The paper's prints are FVC2004 DB1_B, a free download from the [University of Bologna]"
            "(http://bias.csr.unibo.it/fvc2004/download.asp). Upload that ZIP as it is."
        )
        SPLITS.show(live=False)
        FOLDS.show(live=False)
        patches.patch_controls(live=False)
        patches.FEATURE_KIND.show()
        with st.expander("Advanced"):
            for setting in _ADVANCED:
                setting.show(live=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """The work, with the arguments of the model and of `lsp.compare` that made it."""

    work: Comparison
    model: dict[str, Any]
    protocol: dict[str, Any]


_SCENES: Shelf[Scene] = Shelf(name="comparisons", doing="Preparing the comparison", keep=2)


def is_shared(prints: Sequence[Print]) -> bool:
    """Whether all tabs may share the work on these prints."""
    return all(map(is_sample, prints))


def current_scene() -> Scene:
    prints = library.chosen_prints(
        DATA.value, patches.PATCH_SIZE.value, labels=LABELS.value, need_print=True
    )
    model = {
        "patch_size": patches.PATCH_SIZE.value,
        "stride": patches.usable_stride(),
        "features": patches.FEATURE_KIND.value,
        "n_samples": N_SAMPLES.value,
        "n_centers": N_CENTERS.value,
        "seed": SEED.value,
        "edges": EDGE.value,
    }
    protocol = {
        "splits": SPLITS.value,
        "folds": FOLDS.value,
        "by_finger": BY_FINGER.value and fingers(prints) is not None,
        "quick": not FULL_GRID.value,
    }

    def prepare(progress: Progress) -> Scene:
        comparison = Comparison(prints, OrientationModel(**model), **protocol, progress=progress)
        return Scene(work=comparison, model=model, protocol=protocol)

    key = *model.values(), *protocol.values(), *((item.name, item.digest) for item in prints)
    return _SCENES.get(key, prepare, shared=is_shared(prints))


def name_the_reference(scene: Scene) -> None:
    st.caption(f"Each test print is scored against {name_references(scene.work.prints)}.")


def snippets(scene: Scene) -> dict[str, list[str]]:
    names = [item.name for item in scene.work.prints]
    source = replace(library.library().source(names, labels=LABELS.value), usual_labels="sobel")
    curve = VIEW.value if VIEW.value in ("n", "m") else None
    protocol = scene.protocol | {"curves": bool(curve)}
    python = [
        "import lsp\n",
        source.python("prints"),
        "model = " + call("lsp.OrientationModel", **scene.model),
        "result = " + call("lsp.compare", "prints", "model", **protocol),
        f"print(result.curves[{curve!r}])" if curve else "print(result.scores)",
    ]
    shell = command("compare", *source.arguments(), out="comparison", **scene.model, **protocol)
    return {"python": python, "bash": [shell]}
