"""The Locality page's settings, and its sidebar."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lsp.core.parameters import N_SAMPLES
from lsp.experiments import QUICK_MODEL
from lsp.locality import fields, similarity
from lsp.locality import map as maps
from lsp.ui import data
from lsp.ui.runtime import mailbox
from lsp.ui.widgets import patches
from lsp.ui.widgets.settings import Setting, more, toggle

CENTRAL = -1
_PLACES = range(CENTRAL, 10**5)


def match_field() -> None:
    """Choose the similarity whose decay the random field's γ sets."""
    SIMILARITY.set("linear")
    patches.FEATURE_KIND.choose("raw")


def matches_field() -> bool:
    """Whether `C` under the chosen similarity decays at the random field's own γ."""
    return SIMILARITY.value == "linear" and patches.FEATURE_KIND.value == "raw"


def _images_changed(before: str) -> None:
    """Start other images with a central anchor, and with the similarity that suits them."""
    ANCHOR_X.set(CENTRAL)
    ANCHOR_Y.set(CENTRAL)
    if DATA.value == "field":
        match_field()
    elif before == "field" and matches_field():
        SIMILARITY.set(SIMILARITY.default)
        patches.FEATURE_KIND.choose(patches.FEATURE_KIND.default)


DATA: Setting = data.choice(
    "images",
    others={
        "natural": "natural images",
        "noise": "independent noise",
        "field": "a random field",
        "identical": "identical parts",
    },
    help="These are the inputs $x$. Noise and identical parts are the two extremes, and the random "
    "field lies between them, with a γ that you choose.",
    changed=_images_changed,
)
FIELD_GAMMA = Setting.of(fields.FIELD_GAMMA)
SIMILARITY = Setting.of(similarity.SIMILARITY)
ESTIMATE = Setting.of(
    maps.ESTIMATE,
    options={"auto": "Automatic", "stationary": "Stationary", "ensemble": "Ensemble"},
    help=f"{maps.ESTIMATE.help} Automatic is the ensemble for natural images, noise, the "
    "field and identical parts, and stationary for the other data.",
)
MASKED = Setting.of(maps.MASKED, default=True)
ANCHOR_X, ANCHOR_Y = (
    Setting(
        key=f"anchor_{axis}",
        label=f"Anchor {axis}",
        default=CENTRAL,
        options=_PLACES,
        help=f"The anchor $p$ is the patch whose centre is nearest to this {axis}, in pixels.",
        kind="number",
    )
    for axis in "xy"
)
LOG = toggle(
    "log",
    "Logarithmic colours",
    help="On a linear scale, the map of a print is a single dot.",
    default=True,
)
UNDERLAY = toggle(
    "underlay",
    "Image underneath",
    help="This shows the mean of the images under an ensemble map, and the first image under a "
    "stationary one.",
)
FIXED_M = Setting.of(
    N_SAMPLES,
    key="fixed_m",
    label="Most training patches m",
    default=QUICK_MODEL.n_samples,
    help="If the prints give more than m parts in all, only m are drawn from them. The rate then "
    "levels off, however many parts there are.",
)
RADII = Setting(
    key="radii",
    label="Radii",
    default=(),
    options=(0, 1, 2, 3, 4, 6, 7, 8, 10, 12, 14, 20, 32, 48),
    help="The input is seen this far to each side of the entry that is predicted.",
    kind="several",
)
VIEW = Setting(
    key="locality_view",
    label="View",
    default="map",
    options={
        "between": "How large a part",
        "map": "Map and decay",
        "theorem": "What it buys",
        "matrix": "Whole matrix",
    },
    help="See how far an output depends on its input, C around one part, its effect on the test "
    "error, or C between all pairs of parts.",
    kind="buttons",
)
ALL = (
    *(DATA, FIELD_GAMMA, SIMILARITY, ESTIMATE, MASKED),
    *(patches.PATCH_SIZE, patches.STRIDE, patches.BANDWIDTH, patches.FEATURE_KIND),
    *(ANCHOR_X, ANCHOR_Y, LOG, UNDERLAY, FIXED_M, RADII, VIEW, *data.SETTINGS),
)


def has_own_model() -> bool:
    """Whether the data come with another page's model."""
    return DATA.value in (data.IMAGES, data.SEQUENCES)


def anchor_pixel() -> tuple[int, int]:
    """The anchor's y and x; either may be `CENTRAL`."""
    return ANCHOR_Y.value, ANCHOR_X.value


@mailbox.handler
def move_anchor(*, x: float, y: float) -> None:
    """Put the anchor at this point of the image."""
    for setting, pixel in ((ANCHOR_X, x), (ANCHOR_Y, y)):
        setting.set(min(max(round(pixel), 0), _PLACES[-1]))


def sidebar() -> DeltaGenerator | None:
    """Draw the controls. Unless the data are another page's, return a place for an upload box."""
    view = VIEW.value
    with st.sidebar:
        with st.container():  # It keeps the controls below in their places.
            if DATA.show() == "field":
                FIELD_GAMMA.show()
        if has_own_model():
            without = [] if view == "theorem" else ["lam", "loss"]
            data.show_controls(DATA.value, without=without, has_model=view != "between")
        if view == "between":
            if not has_own_model():
                patches.FEATURE_KIND.show()
            RADII.show(placeholder="the usual ones")
        if has_own_model() or view == "between":
            return None if has_own_model() else st.container()
        with st.container():
            patches.patch_controls()
        # The experiment always uses the Gaussian kernel.
        patches.BANDWIDTH.show(disabled=SIMILARITY.value == "linear" and view != "theorem")
        uploads = st.container()
        others = (SIMILARITY, patches.FEATURE_KIND, ESTIMATE, MASKED)
        with more(others):
            for setting in others:
                setting.show()
    return uploads
