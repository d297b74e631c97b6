"""The Locality page's settings, and its sidebar."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lsp.core.parameters import N_SAMPLES
from lsp.fingerprint.parts_curves import QUICK_MODEL
from lsp.locality import fields, similarity
from lsp.locality import map as maps
from lsp.ui.images import controls as images_page
from lsp.ui.images.panel import LOCALITY_IMAGES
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


DATA: Setting = Setting(
    key="images",
    label="Images",
    default="samples",
    options={
        "uploads": "my uploads",
        "samples": "the sample prints",
        LOCALITY_IMAGES: "those of the Images page",
        "natural": "natural images",
        "noise": "independent noise",
        "field": "a random field",
        "identical": "identical parts",
    },
    help="These are the inputs $x$. Noise and identical parts are the two extremes, and the random "
    "field lies between them, with a γ that you choose.",
    kind="select",
    changed=_images_changed,
)
IMAGE_SET = replace(images_page.SET, label="Which of them")
FIELD_GAMMA = Setting.of(fields.FIELD_GAMMA)
SIMILARITY = Setting.of(similarity.SIMILARITY)
ESTIMATE = Setting.of(
    maps.ESTIMATE,
    options={"auto": "Automatic", "stationary": "Stationary", "ensemble": "Ensemble"},
    help=f"{maps.ESTIMATE.help} Automatic is stationary for prints and for the Images "
    "page's images, and the ensemble for the others.",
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
VIEW = Setting(
    key="locality_view",
    label="View",
    default="map",
    options={"map": "Map and decay", "theorem": "What it buys", "matrix": "Whole matrix"},
    help="See C around one patch, its effect on the test error, or C between all pairs of patches.",
    kind="buttons",
)
ALL = (
    *(DATA, IMAGE_SET, FIELD_GAMMA, SIMILARITY, ESTIMATE, MASKED),
    *(patches.PATCH_SIZE, patches.STRIDE, patches.BANDWIDTH, patches.FEATURE_KIND),
    *(ANCHOR_X, ANCHOR_Y, LOG, UNDERLAY, FIXED_M, VIEW),
)


def anchor_pixel() -> tuple[int, int]:
    """The anchor's y and x; either may be `CENTRAL`."""
    return ANCHOR_Y.value, ANCHOR_X.value


@mailbox.handler
def move_anchor(*, x: float, y: float) -> None:
    """Put the anchor at this point of the image."""
    for setting, pixel in ((ANCHOR_X, x), (ANCHOR_Y, y)):
        setting.set(min(max(round(pixel), 0), _PLACES[-1]))


def sidebar() -> DeltaGenerator:
    """Draw the controls of the images and the patches, and return a place for the upload box."""
    with st.sidebar:
        with st.container():  # It keeps the controls below in their places.
            if DATA.show() == "field":
                FIELD_GAMMA.show()
            elif DATA.value == LOCALITY_IMAGES:
                IMAGE_SET.show()
        with st.container():
            patches.patch_controls()
        # The experiment always uses the Gaussian kernel.
        patches.BANDWIDTH.show(disabled=SIMILARITY.value == "linear" and VIEW.value != "theorem")
        uploads = st.container()
        others = (SIMILARITY, patches.FEATURE_KIND, ESTIMATE, MASKED)
        with more(others):
            for setting in others:
                setting.show()
    return uploads
