"""The Compare page's settings, and the comparison that they describe."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from lsp.fingerprint.comparison.work import Comparison
from lsp.fingerprint.data.fingers import fingers
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.imaging.parameters import EDGES
from lsp.ui import library, patches, session
from lsp.ui.gallery import gallery
from lsp.ui.reproduce import call, command
from lsp.ui.settings import Setting, preset_buttons, toggle

DATA = Setting(
    "prints",
    "Prints",
    "samples",
    {"uploads": "my uploads", "samples": "the samples"},
    "The examples $(x, y)$ that are split into training and test.",
    "select",
)
SPLITS = Setting(
    "splits",
    "Random splits",
    3,
    range(1, 21),
    "Each trains on $n$ = five eighths of the images, as the paper does, and tests on the rest.",
)
FOLDS = Setting(
    "folds",
    "Folds",
    3,
    range(2, 11),
    "Of the cross-validation of λ and σ, within each split's training images.",
)
BY_FINGER = toggle(
    "by_finger",
    "Keep each finger on one side",
    "For names like 101_1.tif: no finger among the $n$ training images is also tested.",
)
FULL_GRID = toggle(
    "full_grid", "The paper's grid of σ", "Try seven values of σ for the local methods, not three."
)
N_SAMPLES = Setting(
    "patches", "Training patches m", 4000, patches.SAMPLE_SIZES, "$m$, for the local methods."
)
N_CENTERS = Setting(
    "rank", "Nyström centres M", 250, patches.CENTRE_COUNTS, "$M$, for the local methods."
)
EDGE = Setting(
    "border",
    "Edges",
    "reflect",
    EDGES.choices,
    "Keep the parts $P$ inside the image, or wrap them as the paper does.",
    "select",
)
SEED = Setting(
    "split_seed",
    "Seed",
    0,
    range(10**6),
    "Fixes the splits, the folds and the $m$ patches.",
    "number",
)
MEASURE = Setting(
    "measure",
    "Error",
    "sin2",
    {"sin2": "sin²", "rmsd": "RMSD"},
    r"The paper's loss $\sin^2$, or the RMS difference in degrees.",
    "buttons",
)
VIEW = Setting(
    "compare_view",
    "View",
    "errors",
    {"errors": "Errors", "predictions": "Predictions", "n": "Against n", "m": "Against m"},
    "The result, or a learning curve against $n$ or $m$.",
    "buttons",
)
_ADVANCED = (N_SAMPLES, N_CENTERS, FULL_GRID, EDGE, SEED)
_PROTOCOL = (SPLITS, FOLDS, patches.PATCH_SIZE, patches.STRIDE, patches.FEATURE_KIND, *_ADVANCED)
ALL = (DATA, BY_FINGER, *_PROTOCOL, MEASURE, VIEW)

_PAPER = {
    "splits": 10,
    "folds": 5,
    "patch_size": 20,
    "stride": 5,
    "features": "raw",
    "patches": 30_000,
    "rank": 1000,
    "full_grid": True,
    "border": "wrap",
}


def sidebar() -> None:
    with st.sidebar:
        preset_buttons(
            {"Quick": {}, "Paper": _PAPER},
            _PROTOCOL,
            "Quick takes seconds. Paper is its protocol, and takes minutes.",
        )
        if DATA.show() == "uploads" and fingers(list(library.library().uploads.values())):
            BY_FINGER.show()
        library.uploader()
        st.caption(
            "The paper's prints are FVC2004 DB1_B, a free download from the [University of Bologna]"
            "(http://bias.csr.unibo.it/fvc2004/download.asp). Upload that ZIP as it is."
        )
        gallery()
        SPLITS.show()
        FOLDS.show()
        patches.patch_controls()
        patches.FEATURE_KIND.show()
        with st.expander("Advanced"):
            for setting in _ADVANCED:
                setting.show()


@dataclass(frozen=True, eq=False)
class Scene:
    """The work, with the arguments of the model and of `lsp.compare` that made it."""

    work: Comparison
    model: dict[str, Any]
    protocol: dict[str, Any]


def current_scene() -> Scene:
    prints = library.chosen_prints(DATA.value, patches.PATCH_SIZE.value)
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
        "train_share": 0.625,
        "by_finger": BY_FINGER.value and fingers(prints) is not None,
        "quick": not FULL_GRID.value,
    }
    key = *model.values(), *protocol.values(), *((p.name, p.digest) for p in prints)
    return session.remember(
        "Preparing the comparison",
        key,
        lambda progress: Scene(
            Comparison(prints, OrientationModel(**model), **protocol, progress=progress),
            model,
            protocol,
        ),
        2,
    )


def snippets(scene: Scene) -> dict[str, list[str]]:
    source = library.library().source(item.name for item in scene.work.prints)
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
