"""The Orientation page's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lsp.core import parameters as core
from lsp.evaluation.curves import CONTROLS
from lsp.fingerprint import parameters as orientation
from lsp.fingerprint.model import RECIPE
from lsp.fingerprint.predictions import Damage
from lsp.imaging import parts
from lsp.imaging.features import FEATURE_KINDS
from lsp.ui.prints import choice
from lsp.ui.prints.library import UPLOAD_LABELS
from lsp.ui.widgets import patches
from lsp.ui.widgets.settings import Setting, Tag, as_word, toggle

PATCH_SIZE = Setting.of(parts.PATCH_SIZE, default=36, has_curve=True)
# A saved model's own λ and stride may lie between the sliders' stops, or beyond them.
STRIDE = Setting.of(parts.STRIDE, default=9, check=parts.STRIDE.check, has_curve=True)
LAM = Setting.of(core.LAM, default=3e-4, check=core.LAM.check, has_curve=True)
BANDWIDTH = Setting.of(
    core.BANDWIDTH, default=FEATURE_KINDS["cells"].usual_bandwidth, has_curve=True
)
FEATURE_KIND = patches.features_setting(
    BANDWIDTH, default="cells", options=("cells", "raw", "normalized", "ridges")
)
LOSS = Setting.of(orientation.LOSS)
N_SAMPLES = Setting.of(core.N_SAMPLES, key="m", default=2000)
N_CENTERS = Setting.of(core.N_CENTERS, key="centres", default=250)
SEED = Setting.of(core.SEED, kind="number")
EDGE = Setting.of(parts.EDGES)
WEIGHTING = Setting.of(parts.WEIGHTING, default="hann")
SMOOTH = Setting.of(orientation.SMOOTH)
TRAIN_ON = Setting(
    key="train_on",
    label="Train on",
    default="samples",
    options={
        "samples": "the samples",
        "uploads": "my uploads",
        "generated": "the generated prints",
        "saved": "a saved model",
    },
    help="These are the $n$ training examples. The ten samples, and the hundreds of damaged prints "
    "that the default model learns from, are generated and have exact labels.",
    kind="select",
)
MODEL_FILE = Tag(key="model", label="Saved model")
HOLD_OUT = toggle(
    "hold_out",
    label="Hold out the shown print",
    help="Leave it out of the training examples, so that its error is a test error.",
    default=True,
)
LABEL_NOISE = Setting(
    key="label_noise",
    label="Label noise",
    default=0,
    options={degrees: f"{degrees}°" for degrees in range(0, 50, 5)},
    help="Turn the training prints' labels by smooth random angles of about this size. The shown "
    "print is still scored against its true label.",
)
GRID = toggle(
    "grid", label="Patch grid", help="Draw a line wherever patches start, and outline two of them."
)
DAMAGE = tuple(
    Setting(
        key=kind,
        label=kind.capitalize(),
        default=0.0,
        options=core.steps(0, 1, 0.1),
        help=f"Spoil the print with {kind}. It is still scored against the clean print's label.",
    )
    for kind in Damage._fields
)
MEASURED = 0
PERIOD = Setting.of(
    orientation.PERIOD,
    default=MEASURED,
    options={MEASURED: "measured"} | {stop: str(stop) for stop in orientation.PERIOD.offered},
)
VIEW = Setting(
    key="view",
    label="View",
    default="directions",
    options={
        "directions": "No colours",
        "hue": "Colour by direction",
        "confidence": "Colour by confidence",
        "period": "Colour by ridge period",
        "error": "Colour by error",
        "side-by-side": "Fields",
        "histogram": "Histograms",
        "enhanced": "Enhanced",
        "correct": "Mark the print",
        "learned": "What was learned",
        "explain": "Explain",
        "tune": "Tune",
    },
    help="Choose how the prediction is shown.",
)
VIEWS = {
    "Field": ("directions", "hue", "confidence", "period", "error"),
    "Side by side": ("side-by-side", "histogram"),
    "Enhanced": ("enhanced",),
    "Correct": ("correct", "learned"),
    "Explain": ("explain",),
    "Tune": ("tune",),
}
TOOL = Setting(
    key="tool",
    label="Tool",
    default="stroke",
    options={"stroke": "Ridge", "in": "Paint in", "out": "Paint out", "crop": "Crop"},
    help="Draw the true direction of the ridges, paint the mask, or cut the image into prints.",
    kind="buttons",
)
BRUSH = Setting(
    key="brush",
    label="Brush",
    default=8,
    options={3: "Small brush", 8: "Medium brush", 20: "Large brush"},
    help="This is the brush's width, in hundredths of the image's longer side.",
    kind="select",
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
    "smooth": SMOOTH,
}
"""The control of each of `OrientationModel`'s arguments."""
FOUR = {name: MODEL[name] for name in CONTROLS}
TUNED = (*MODEL.values(), TRAIN_ON, MODEL_FILE, UPLOAD_LABELS, HOLD_OUT, LABEL_NOISE)
"""The settings that make a model, and that a pin keeps."""

BEST = {setting.key: RECIPE.settings[name] for name, setting in MODEL.items()} | {
    TRAIN_ON.key: "generated"
}
PAPER = {
    PATCH_SIZE.key: parts.PATCH_SIZE.default,
    STRIDE.key: parts.STRIDE.default,
    LAM.key: core.LAM.default,
    WEIGHTING.key: parts.WEIGHTING.default,
    FEATURE_KIND.key: "raw",
    BANDWIDTH.key: FEATURE_KINDS["raw"].usual_bandwidth,
    N_SAMPLES.key: core.N_SAMPLES.default,
    N_CENTERS.key: 2000,
    EDGE.key: "wrap",
    UPLOAD_LABELS.key: "sobel",
}
# Overfitting needs wrong labels, and as many centres as patches.
OVERFIT = {
    LABEL_NOISE.key: 30,
    N_SAMPLES.key: 1000,
    N_CENTERS.key: 1000,
    LAM.key: 1e-7,
}


@dataclass(frozen=True)
class Pin(Setting):
    """The `TUNED` settings as one word, such as `patch_size:12,lam:0.001`; or else empty."""

    def keep(self, tuned: Mapping[str, Any]) -> None:
        self.set(self._word(tuned))

    @property
    def tuned(self) -> dict[str, Any] | None:
        """The kept value of each setting, by its key."""
        return self._values(self.value) if self.value else None

    def parse(self, text: str) -> str:
        return self._word(self._values(text))

    def _word(self, tuned: Mapping[str, Any]) -> str:
        changed = [setting for setting in TUNED if tuned[setting.key] != setting.default]
        entries = [f"{setting.key}:{as_word(tuned[setting.key])}" for setting in changed]
        return ",".join(entries) or "defaults"

    def _values(self, word: str) -> dict[str, Any]:
        given = {} if word == "defaults" else dict(entry.split(":") for entry in word.split(","))
        if given.keys() - {setting.key for setting in TUNED}:
            raise ValueError(word)
        return {
            setting.key: setting.parse(given[setting.key])
            if setting.key in given
            else setting.default
            for setting in TUNED
        }


PIN = Pin(key="pinned", label="Pinned settings", default="", options=(), help="")

ALL = (*TUNED, GRID, *DAMAGE, PERIOD, VIEW, TOOL, BRUSH, PIN, *choice.ALL, *choice.POINT)
