"""The settings that several pages share: the patches, and how the kernel sees them."""

import streamlit as st

from lsp.fingerprint.features import FEATURES, USUAL_BANDWIDTH
from lsp.ui.settings import Setting

LAMS = tuple(float(f"{digit}e{power}") for power in range(-10, 2) for digit in (1, 3))[:-1]
SAMPLE_SIZES = (100, 300, 500, 1000, 2000, 4000, 10_000, 20_000, 30_000, 60_000, 150_000, 300_000)
CENTRE_COUNTS = (25, 50, 100, 250, 500, 1000, 2000, 4000)

PATCH_SIZE = Setting(
    "patch_size", "Patch size", 20, range(4, 65), "The side of a part $x_p$, in pixels."
)
STRIDE = Setting(
    "stride",
    "Stride",
    5,
    range(1, 33),
    "The step between parts. A smaller one gives more parts $|P|$.",
)
BANDWIDTH = Setting(
    "bandwidth",
    "Bandwidth σ",
    0.8,
    (
        0.001,
        0.003,
        0.01,
        0.02,
        0.03,
        0.05,
        0.07,
        0.1,
        0.15,
        0.2,
        0.3,
        0.4,
        0.5,
        0.6,
        0.8,
        1.0,
        1.5,
        2.0,
        3.0,
        4.0,
        6.0,
        10.0,
    ),
    r"$k(a, b) = \exp(-\|a - b\|^2 / 2\sigma^2)$: how far apart two patches may be and still "
    "count as alike.",
)
FEATURE_KIND = Setting(
    "features",
    "Features",
    "normalized",
    FEATURES,
    "What the kernel $k$ sees of a patch: raw pixels (the paper's), pixels without brightness and "
    "contrast, or the gradients around it. Changing this sets σ to its usual value.",
    "select",
    lambda: BANDWIDTH.set(USUAL_BANDWIDTH[st.session_state["features"]]),
)


def usable_stride() -> int:
    """The stride, which cannot exceed the patch size."""
    return min(STRIDE.value, PATCH_SIZE.value)


def patch_controls() -> None:
    if PATCH_SIZE.show() < STRIDE.show():
        st.caption(
            f":orange[A stride beyond the patch would leave gaps, so {usable_stride()} is used.]"
        )
