"""The Locality page's numbers and figures."""

import math
from functools import partial

import numpy as np
import streamlit as st

from lsp.locality.decay import Decay
from lsp.locality.exports import FILES, export_map
from lsp.locality.matrix import coarse_matrix
from lsp.plots import locality as plots
from lsp.ui import session
from lsp.ui.charts import chart, download
from lsp.ui.feedback import warn
from lsp.ui.locality import controls
from lsp.ui.locality.scene import Scene

_MOST_PINNED = 4
_DOWNLOADS = ("Map (CSV)", "Profile (CSV)", "Both (NPZ)")


def _number(value: float, form: str) -> str:
    return "unknown" if math.isnan(value) else "∞" if math.isinf(value) else format(value, form)


def numbers(scene: Scene) -> None:
    result, (low, high) = scene.result, scene.result.decay.interval
    interval = f"95%: {low:.3f} to {high:.3f}" if math.isfinite(low) else None
    if math.isinf(result.gamma):
        interval = "at the noise floor within a stride"
    cells = [
        (
            "γ per pixel",
            _number(result.gamma, ".3f"),
            interval,
            r"The rate in $|C_{pq}| \approx a \exp(-\gamma d)$. The interval comes from "
            "resampling.",
        ),
        (
            "Correlation length",
            _number(
                1 / result.gamma if result.gamma > 1e-7 or math.isnan(result.gamma) else math.inf,
                ",.1f",
            ),
            "pixels",
            r"$1/\gamma$.",
        ),
        (
            "s / r²",
            _number(result.s, ",.1f"),
            "parts move as one",
            r"$\sum_q |C_{pq}| / C_{pp}$ above the noise floor. It needs no fit.",
        ),
        (
            "Independent parts",
            _number(result.independent_parts, ",.0f"),
            f"of |P| = {result.n_parts:,}",
            "$|P| / s$: what one image is worth.",
        ),
    ]
    for column, (label, value, remark, text) in zip(st.columns(4), cells, strict=True):
        column.metric(label, value, remark, help=text, delta_color="off", delta_arrow="off")


def notes(scene: Scene) -> None:
    result = scene.result
    copies = [
        f"{scene.names[b]} is a copy of {scene.names[a]}."
        for a, b in result.duplicates[:5]
        if scene.names
    ]
    found = result.notes
    warn([f"{' '.join(copies)} {found[0]}", *found[1:]] if copies else found)


def _which_estimate(scene: Scene) -> str:
    count = scene.result.n_images
    if scene.result.estimate == "ensemble":
        return f"**Ensemble estimate** across {count} images."
    return (
        f"**Stationary estimate** from {count} image{'s' * (count > 1)}: C is taken to depend on "
        "the offset alone."
    )


def _map_and_decay(scene: Scene) -> None:
    result, similarity = scene.result, scene.result.similarity
    pinned: dict[str, Decay] = session.own("pinned", dict)

    def move(x: float, y: float) -> None:
        for setting, at in zip(controls.ANCHOR, (y, x), strict=True):
            setting.set(round((at - (similarity.patch_size - 1) / 2) / similarity.stride))

    def pin() -> None:
        kind = "⟨,⟩" if similarity.kind == "linear" else f"σ {similarity.bandwidth:g}"
        data = controls.DATA.value + (
            f" {controls.FIELD_GAMMA.value}" if controls.DATA.value == "field" else ""
        )
        name = (
            f"{data} ({result.n_images}), {similarity.features} "
            f"{similarity.patch_size}/{similarity.stride}, {kind}, at {result.anchor}"
        )
        pinned[name] = result.decay
        for old in list(pinned)[:-_MOST_PINNED]:
            del pinned[old]

    under = None
    if controls.UNDERLAY.value:
        first = scene.images[:1] if result.estimate == "stationary" else scene.images
        under = session.remember(
            "Averaging", scene.key, lambda _: np.divide(sum(first), len(first)), 1
        )
    left, right = st.columns(2, gap="medium")
    with left:
        peak, floor = result.decay.profile[0], result.decay.floor
        noise = f" Noise reaches {floor / peak:.0%} of the peak." if peak > 0 and floor > 0 else ""
        caption = f"{_which_estimate(scene)} Click to move the anchor.{noise}"
        chart(
            plots.covariance_map(result, controls.LOG.value, under),
            "map",
            caption,
            partial(export_map, result, FILES[0]),
            move,
        )
        with st.container(horizontal=True):
            for axis, setting in enumerate(controls.ANCHOR):
                setting.show_place(result.anchor[axis], result.values.shape[axis])
            controls.LOG.show()
            controls.UNDERLAY.show()
    with right:
        caption = (
            "The band is a 95% interval from resampling. Noise stays under the floor 95% of the "
            "time."
        )
        chart(plots.decay_curve(result.decay, pinned), "decay", caption)
        with st.container(horizontal=True):
            st.button(
                "Pin this curve",
                help="Keep it, to compare with another setting or other images.",
                on_click=pin,
                icon=":material/push_pin:",
            )
            st.button(
                "Unpin all",
                help="Remove the pinned curves.",
                on_click=pinned.clear,
                disabled=not pinned,
            )
        with st.container(horizontal=True):
            for label, name in zip(_DOWNLOADS, FILES, strict=True):
                download(label, name, partial(export_map, result, name), quiet=True)


def _theorem(scene: Scene) -> None:
    result = scene.result
    if result.similarity.kind != "gaussian":
        st.info("Theorem 4 is about the squared kernel. Choose that similarity in the sidebar.")
    elif math.isnan(result.s):
        st.info("Theorem 4 needs s, which these images do not show above their noise.")
    else:
        left, right = st.columns([2, 1], gap="medium")
        with right:
            st.latex(
                r"\text{excess risk} \lesssim \Big(\frac{r^2}{m} + \frac{r^2 + s}{n|P|}\Big)^{1/4}"
            )
            st.write(
                "Theorem 4 bounds the excess risk by this **rate**, times a constant that "
                "depends on "
                "the loss and on the unknown target. It says how the error falls with $n$, not how "
                "large it is. The nearer the curve is to that of independent parts, the more one "
                "image teaches."
            )
            m = controls.FIXED_M.show()
        with left:
            chart(
                plots.rate_curves(result.n_parts, result.s, m),
                "rate",
                f"{_which_estimate(scene)} Here r = 1.",
            )


def _matrix(scene: Scene) -> None:
    matrix, places = session.remember(
        "Comparing all pairs", scene.key, lambda _: coarse_matrix(scene.images, scene.result), 1
    )
    rows, columns = (np.unique(line).size for line in places.T)
    caption = (
        f"{_which_estimate(scene)} A coarse grid of {rows}×{columns} patches, numbered in "
        "reading order: the side bands are vertical neighbours."
    )
    with st.container(width=640):
        chart(plots.covariance_matrix(matrix, "patch", controls.LOG.value), "matrix", caption)
    controls.LOG.show()


def show(scene: Scene, view: str) -> None:
    {"map": _map_and_decay, "theorem": _theorem, "matrix": _matrix}[view](scene)
