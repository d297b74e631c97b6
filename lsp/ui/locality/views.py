"""The Locality page's views of `C`: the map with its decay, and the whole matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.locality.result import coarse_matrix, export_map, profile_rows
from lsp.plots import locality as plots
from lsp.plots.style import ask_of_page
from lsp.ui.locality import controls, numbers, pins, scale
from lsp.ui.locality.measurement import Measurement, current_measurement
from lsp.ui.runtime import mailbox
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.reproduce import reproduce

_compare_all = cached("Comparing all pairs", keep=1)(coarse_matrix)


@cached("Averaging", keep=1)
def _mean(images: list[Array]) -> Array:
    return np.divide(sum(images), len(images))


def _which_estimate(measured: Measurement) -> str:
    if measured.result.estimate == "ensemble":
        return f"**Ensemble estimate** across {measured.result.n_images} images, as in the paper."
    return (
        "**Stationary estimate:** C is taken to depend on the offset alone, and is averaged over "
        "the places."
    )


def _underlay(measured: Measurement) -> Array | None:
    if not controls.UNDERLAY.value or measured.result.similarity.unit == "position":
        return None
    images = measured.survey.attribute("images")
    if measured.result.estimate == "ensemble":
        return _mean(images)
    typical = next(
        x for x in images.value if measured.result.similarity.grid(x.shape) == measured.result.grid
    )
    return np.atleast_3d(typical)[..., 0]


def _npz(measured: Measurement) -> dict[str, tuple[str, Callable[[], bytes]]]:
    name = "locality.npz"
    return {"Map and profile (NPZ)": (name, partial(export_map, measured.result, name))}


def _map(measured: Measurement) -> None:
    result, decay = measured.result, measured.result.decay
    caption = f"{_which_estimate(measured)} Click to move the anchor."
    if decay.peak > 0 and decay.floor > 0:
        caption += f" Noise reaches {decay.floor / decay.peak:.1%} of the peak."
    size, stride = result.similarity.patch_size, result.similarity.stride
    height, width = ((count - 1) * stride + size for count in result.grid)
    fig = plots.covariance_map(result, log=controls.LOG.value, under=_underlay(measured))
    Chart(
        ask_of_page(fig, zoom=f"map of {width}×{height}"),
        "map",
        caption,
        table=Call(export_map, measured.call, "map.csv"),
        title=measured.title,
        more_files=_npz(measured),
        on_click=mailbox.action(controls.move_anchor),
    ).show()
    if result.similarity.unit == "position":
        return
    nearest_y, nearest_x = measured.anchor_pixel
    with st.popover("Anchor and colours"):
        for setting, central, side in (
            (controls.ANCHOR_X, nearest_x, width),
            (controls.ANCHOR_Y, nearest_y, height),
        ):
            pixel = central if setting.value == controls.CENTRAL else min(setting.value, side - 1)
            setting.show_place(pixel, side)
        controls.LOG.show()
        controls.UNDERLAY.show()


def _decay(measured: Measurement) -> None:
    result = measured.result
    known = measured.images.example == "field" and controls.matches_field()
    true_gamma = controls.FIELD_GAMMA.value if known else None
    what = "Each dot is the mean of C on a ring around the anchor; open dots are negative."
    if result.decay.oscillates:
        what = "C changes sign here, so each dot is its root mean square on a ring, less the noise."
    pinned = {"Pinned curves (CSV)": ("pins.csv", pins.pins_csv)} if pins.pins() else {}
    Chart(
        plots.decay_curve(result, pins.pinned_curves(), true_gamma),
        "decay",
        f"{what} Noise stays under the floor 95% of the time. "
        f"{numbers.scope_of_intervals(measured)}",
        table=Call(profile_rows, measured.call.attribute("decay")),
        title=measured.title,
        more_files=_npz(measured) | pinned,
    ).show()
    pins.pin_controls(measured)


def _map_and_decay(measured: Measurement) -> None:
    """Draw the map beside its radial profile."""
    left, right = st.columns(2, gap="medium")
    with left:
        _map(measured)
    with right:
        _decay(measured)


def _whole_matrix(measured: Measurement) -> None:
    """Draw `C` between all pairs of a coarse grid of patches."""
    found = Call(_compare_all, measured.images.inputs, measured.call).named("matrix_and_places")
    rows, columns = (np.unique(line).size for line in found.value[1].T)
    caption = (
        f"{_which_estimate(measured)} The patches of a coarse {rows}×{columns} grid are numbered "
        "in reading order, so the side bands are vertical neighbours."
    )
    is_sequence = measured.result.similarity.unit == "position"
    if is_sequence:
        caption = f"{_which_estimate(measured)} These are the first {columns} windows."
    with st.container(width=640):
        fig = Call(
            plots.covariance_matrix,
            found.item(0),
            "window" if is_sequence else "patch",
            log=controls.LOG.value,
        )
        Chart(fig, "matrix", caption, title=measured.title).show()
    controls.LOG.show()


def show(view: str) -> None:
    """Draw the numbers and a view."""
    with st.container():  # Messages come and go in here, so that the charts keep their place.
        measured = current_measurement()
        if measured.images.prints:
            scale.remember(measured.result, measured.images.title)
        numbers.numbers(measured)
        numbers.notes(measured)
    if view == "map":
        _map_and_decay(measured)
        reproduce(*measured.headline(), commands=measured.commands)
    else:
        _whole_matrix(measured)
        reproduce(*measured.headline())
