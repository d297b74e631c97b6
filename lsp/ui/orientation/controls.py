"""The Orientation page's settings, and its sidebar."""

from typing import Any

import streamlit as st

from lsp.core import parameters as core
from lsp.core.parameters import steps
from lsp.fingerprint.model import parameters as orientation
from lsp.fingerprint.model.fitting import RECIPE
from lsp.imaging import parameters as imaging
from lsp.ui import patches
from lsp.ui.patches import BANDWIDTH, FEATURE_KIND, PATCH_SIZE, STRIDE
from lsp.ui.settings import Setting, preset_buttons, toggle

LAM = Setting.of(core.LAM)
LOSS = Setting.of(orientation.LOSS)
N_SAMPLES = Setting.of(core.N_SAMPLES, key="m", default=10_000)
N_CENTERS = Setting.of(core.N_CENTERS, key="centres", default=500)
SEED = Setting.of(core.SEED, kind="number")
EDGE = Setting.of(imaging.EDGES)
WEIGHTING = Setting.of(imaging.WEIGHTING)
BORROW = Setting.of(orientation.BORROW)
TRAIN_ON = Setting(
    "train_on",
    "Train on",
    "samples",
    {
        "samples": "the samples",
        "uploads": "my uploads",
        "generated": "300 damaged prints",
        "saved": "a saved model",
    },
    "The $n$ training examples. Generated prints have exact labels; uploads get Sobel's unless "
    "you add label files.",
    "select",
)
HOLD_OUT = toggle(
    "hold_out",
    "Hold out the shown print",
    "Leave it out of the $n$ examples, so that its error is a test error.",
)
GRID = toggle("grid", "Patch grid", "Draw a line wherever parts start, and outline two of them.")
DAMAGE = tuple(
    Setting(
        kind,
        kind.capitalize(),
        0.0,
        steps(0, 1, 0.1),
        f"Spoil the input $x$ with {kind}. The clean print's label stays the reference.",
    )
    for kind in ("noise", "blotches", "creases")
)
PERIOD = Setting(
    "period",
    "Ridge period in pixels",
    0,
    {0: "measured"}
    | {
        period: str(period)
        for period in (4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 22, 27, 36, 50, 70, 100)
    },
    "From ridge to ridge in $x$: about 9 at 500 dpi. A model of generated prints rescales a "
    "print that is far from that. Dpi tags are ignored.",
)
VIEW = Setting(
    "view",
    "View",
    "directions",
    {
        name: name.replace("-", " ").capitalize()
        for name in (
            "directions",
            "hue",
            "side-by-side",
            "error",
            "confidence",
            "histogram",
            "explain",
            "tune",
        )
    },
    "How to show the prediction $f(x)$.",
    "buttons",
)
POINT = tuple(
    Setting(
        axis,
        axis,
        -1,
        range(-1, 10**5),
        f"The explained pixel's {axis}.",
        "number",
    )
    for axis in "xy"
)

MODEL = {
    "patch_size": PATCH_SIZE,
    "stride": STRIDE,
    "lam": LAM,
    "bandwidth": BANDWIDTH,
    "features": FEATURE_KIND,
    "loss": LOSS,
    "n_samples": N_SAMPLES,
    "n_centers": N_CENTERS,
    "seed": SEED,
    "edges": EDGE,
    "weighting": WEIGHTING,
    "borrow": BORROW,
}
"""The control of each of `OrientationModel`'s arguments."""
TUNED = (*MODEL.values(), TRAIN_ON, HOLD_OUT)
ALL = (*TUNED, GRID, *DAMAGE, PERIOD, VIEW, *POINT)


def _presets() -> dict[str, dict[str, Any]]:
    own = {"train_on": "uploads" if TRAIN_ON.value == "uploads" else "samples"}
    paper = {"features": "raw", "bandwidth": 0.15, "m": 30_000, "centres": 2000, "edges": "wrap"}
    best = {setting.key: RECIPE.settings[name] for name, setting in MODEL.items()}
    return {"Quick": own, "Paper": own | paper, "Best": best | {"train_on": "generated"}}


def _ask_for_tuning() -> None:
    VIEW.set("tune")
    st.session_state["_tune"] = True


def sidebar() -> None:
    with st.sidebar:
        preset_buttons(
            _presets(),
            TUNED,
            "Quick answers at once. Paper is its kernel and sizes. Best is our default model.",
        )
        patches.patch_controls()
        LAM.show()
        BANDWIDTH.show()
        st.button(
            "Auto-tune",
            help="Choose λ and σ by cross-validation on the training prints.",
            on_click=_ask_for_tuning,
            icon=":material/tune:",
            width="stretch",
        )
        for setting in (FEATURE_KIND, LOSS, TRAIN_ON, HOLD_OUT, GRID):
            setting.show()
        with st.expander("Advanced"):
            for setting in (N_SAMPLES, N_CENTERS, SEED, EDGE, WEIGHTING, BORROW, PERIOD):
                setting.show()
