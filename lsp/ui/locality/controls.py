"""The Locality page's settings, and its sidebar."""

import streamlit as st

from lsp.locality.map import ESTIMATES
from lsp.ui import library, patches
from lsp.ui.gallery import gallery
from lsp.ui.settings import Setting, toggle

DATA = Setting(
    "images",
    "Images",
    "samples",
    {
        "uploads": "my uploads",
        "samples": "the sample prints",
        "natural": "natural images",
        "noise": "independent noise",
        "field": "a random field",
        "identical": "identical parts",
    },
    "The inputs $x$. Noise and identical parts are the two extremes, with the random field "
    "between.",
    "select",
)
FIELD_GAMMA = Setting(
    "field_gamma",
    "The field's γ",
    0.1,
    (0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0),
    r"Its pixels have the covariance $\exp(-\gamma d)$.",
)
SIMILARITY = Setting(
    "similarity",
    "Similarity",
    "gaussian",
    {"gaussian": "squared kernel", "linear": "inner product"},
    r"$S$ in $C_{pq}$: $k^2$ with $k$ Gaussian (the paper's Fig. 4), or $\langle x_p, x_q "
    r"\rangle$ (its Fig. 1).",
    "select",
)
ESTIMATE = Setting(
    "estimate",
    "Estimate",
    "auto",
    ESTIMATES,
    r"$\hat C$ across images of one size (ensemble), or by offset within each image (stationary).",
    "select",
)
MASKED = toggle(
    "masked",
    "Leave out the background",
    r"For the stationary $\hat C$ of prints, use only patches on the finger.",
    True,
)
ANCHOR = tuple(
    Setting(
        axis,
        f"Anchor {axis}",
        -1,
        range(-1, 10**5),
        f"The {axis} of $p$ on the grid of patches.",
        "number",
    )
    for axis in ("row", "column")
)
LOG = toggle(
    "log", "Logarithmic colours", "On a linear scale, $C_{pq}$ of a print is a single dot.", True
)
UNDERLAY = toggle(
    "underlay",
    "Mean image underneath",
    "Show the mean of the inputs $x$, or the first if stationary.",
)
FIXED_M = Setting(
    "fixed_m",
    "A fixed m",
    10_000,
    patches.SAMPLE_SIZES,
    "With only $m$ sampled parts, the rate levels off at $m^{-1/4}$.",
)
VIEW = Setting(
    "locality_view",
    "View",
    "map",
    {"map": "Map and decay", "theorem": "What it buys", "matrix": "Whole matrix"},
    "What to show of $C$.",
    "buttons",
)
SHARED = (patches.PATCH_SIZE, patches.STRIDE, patches.BANDWIDTH, patches.FEATURE_KIND)
ALL = (
    DATA,
    FIELD_GAMMA,
    SIMILARITY,
    *SHARED,
    ESTIMATE,
    MASKED,
    *ANCHOR,
    LOG,
    UNDERLAY,
    FIXED_M,
    VIEW,
)


def centre_anchor() -> None:
    for setting in ANCHOR:
        setting.set(-1)


def sidebar() -> None:
    with st.sidebar:
        if DATA.show(on_change=centre_anchor) == "field":
            FIELD_GAMMA.show()
        SIMILARITY.show()
        patches.patch_controls()
        patches.BANDWIDTH.show(disabled=SIMILARITY.value == "linear")
        for setting in (patches.FEATURE_KIND, ESTIMATE, MASKED):
            setting.show()
        library.uploader()
        gallery()
