"""The settings that several pages have: the patches, and how the kernel sees them."""

from typing import Any

import streamlit as st

from lsp.core import parameters as core
from lsp.imaging import parts
from lsp.imaging.features import FEATURE_KINDS
from lsp.ui.widgets.settings import Setting


def features_setting(bandwidth: Setting, **changes: Any) -> Setting:
    """The choice of features, which moves this `bandwidth` along."""

    def use_usual_bandwidth(features_before: str) -> None:
        bandwidth.set(FEATURE_KINDS[features.value].usual_bandwidth)

    meanings = (FEATURE_KINDS[name].help for name in changes.get("options", FEATURE_KINDS))
    help = (
        f"This is what the kernel sees of a patch. {' '.join(meanings)} Changing the features sets "
        "σ to its usual value for them."
    )
    features = Setting.of(parts.FEATURES, help=help, changed=use_usual_bandwidth, **changes)
    return features


PATCH_SIZE = Setting.of(parts.PATCH_SIZE)
STRIDE = Setting.of(parts.STRIDE)
BANDWIDTH = Setting.of(core.BANDWIDTH)
FEATURE_KIND = features_setting(BANDWIDTH)


def usable_stride() -> int:
    """The stride, which cannot exceed the patch size."""
    return min(STRIDE.value, PATCH_SIZE.value)


def patch_controls(*, live: bool = True) -> None:
    """The patch size and the stride, which report while dragged if they are `live`."""
    if PATCH_SIZE.show(live=live) < STRIDE.show(live=live):
        warn_of_gaps(usable_stride())


def warn_of_gaps(stride: int) -> None:
    st.caption(f":orange[A stride beyond the patch would leave gaps, so {stride} is used.]")
