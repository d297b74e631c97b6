"""The Locality page's views of `C`: the map with its decay, and the whole matrix."""

from functools import partial
from itertools import count

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.locality.result import FILES, coarse_matrix, export_map
from lsp.plots import locality as plots
from lsp.plots.style import ask_of_page
from lsp.ui.locality import controls, numbers, pins
from lsp.ui.locality.scene import Scene, current_scene, snippets
from lsp.ui.runtime import feedback
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import chart, download
from lsp.ui.widgets.links import bind_to_url
from lsp.ui.widgets.reproduce import reproduce

_DOWNLOADS = ("Map (CSV)", "Profile (CSV)", "Both (NPZ)")

MEAN_IMAGES: Shelf[Array] = Shelf(name="mean image", doing="Averaging", keep=1)
MATRICES: Shelf[tuple[Array, Array]] = Shelf(name="matrix", doing="Comparing all pairs", keep=1)


def _which_estimate(scene: Scene) -> str:
    if scene.result.estimate == "ensemble":
        return f"**Ensemble estimate** across {scene.result.n_images} images, as in the paper."
    return (
        "**Stationary estimate:** C is taken to depend on the offset alone, and to vanish between "
        "far-apart patches."
    )


def _underlay(scene: Scene) -> Array | None:
    pixels = scene.images.pixels
    if not controls.UNDERLAY.value:
        return None
    if scene.result.estimate == "stationary":
        return pixels[0]
    return MEAN_IMAGES.get(
        scene.images.key, lambda _: np.divide(sum(pixels), len(pixels)), shared=scene.images.shared
    )


def _map(scene: Scene) -> None:
    result, decay = scene.result, scene.result.decay
    caption = f"{_which_estimate(scene)} Click to move the anchor."
    if decay.peak > 0 and decay.floor > 0:
        caption += f" Noise reaches {decay.floor / decay.peak:.1%} of the peak."
    height, width = (min(image.shape[axis] for image in scene.images.pixels) for axis in (0, 1))
    fig = plots.covariance_map(result, log=controls.LOG.value, under=_underlay(scene))
    chart(
        ask_of_page(fig, zoom=f"map of {width}×{height}"),
        "map",
        caption,
        data=partial(export_map, result, "map.csv"),
        clicked=controls.move_anchor,
        title=scene.title,
    )
    nearest_y, nearest_x = scene.anchor_pixel
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for setting, central, side in (
            (controls.ANCHOR_X, nearest_x, width),
            (controls.ANCHOR_Y, nearest_y, height),
        ):
            pixel = central if setting.value == controls.CENTRAL else min(setting.value, side - 1)
            setting.show_place(pixel, side)
        controls.LOG.show()
        controls.UNDERLAY.show()


def _decay(scene: Scene) -> None:
    result = scene.result
    known = scene.images.example == "field" and controls.matches_field()
    true_gamma = controls.FIELD_GAMMA.value if known else None
    what = "Each dot is the mean of C on a ring around the anchor; open dots are negative."
    if result.decay.oscillates:
        what = "C changes sign here, so each dot is its root mean square on a ring, less the noise."
    chart(
        plots.decay_curve(result.decay, pins.pinned_curves(), true_gamma),
        "decay",
        f"{what} Noise stays under the floor 95% of the time. {numbers.scope_of_intervals(scene)}",
        title=scene.title,
    )
    pins.pin_controls(scene)
    with st.container(horizontal=True):
        for label, name in zip(_DOWNLOADS, FILES, strict=True):
            download(label, name, partial(export_map, result, name), quiet=True)


def _map_and_decay(scene: Scene) -> None:
    """Draw the map beside its radial profile."""
    left, right = st.columns(2, gap="medium")
    with left:
        _map(scene)
    with right:
        _decay(scene)


def _whole_matrix(scene: Scene) -> None:
    """Draw `C` between all pairs of a coarse grid of patches."""
    matrix, places = MATRICES.get(
        scene.key,
        lambda _: coarse_matrix(scene.images.pixels, scene.result),
        shared=scene.images.shared,
    )
    rows, columns = (np.unique(line).size for line in places.T)
    caption = (
        f"{_which_estimate(scene)} The patches of a coarse {rows}×{columns} grid are numbered in "
        "reading order, so the side bands are vertical neighbours."
    )
    with st.container(width=640):
        fig = plots.covariance_matrix(matrix, "patch", log=controls.LOG.value)
        chart(fig, "matrix", caption, title=scene.title)
    controls.LOG.show()


def show(view: str) -> None:
    """Draw the numbers and a view. A click on the map redraws this part of the page alone."""
    runs = count()

    @st.fragment
    def part() -> None:
        if next(runs) > 0:
            feedback.hurry()
            bind_to_url(controls.ALL)
        with feedback.guarded():
            # Messages come and go inside this container, so that the charts keep their place.
            with st.container():
                scene = current_scene()
                numbers.numbers(scene)
                numbers.notes(scene)
            if view == "map":
                _map_and_decay(scene)
            else:
                _whole_matrix(scene)
            reproduce(lambda: snippets(scene))

    part()
