"""The method on small examples: the tour's figures, tasks as parts, and the stochastic decoder."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.fingerprint.comparison import METHODS
from lsp.fingerprint.field import score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import Print
from lsp.plots.explain import patch_gallery
from lsp.plots.orientation import put_patch_grid, side_by_side
from lsp.plots.pictures import faded, panels, put_picture
from lsp.plots.style import BLUE, COLOURS, GREEN, GREY, ORANGE, SYMBOLS, Figure, figure, line
from lsp.simulation.demos import Descent, TaskFit

_HEIGHT = 340
_SEARCH_STEP = 4  # Pixels between the places where a patch is looked for.
_SURROUNDINGS = 8  # Pixels around a patch that should have its direction too.


def parts(image: Array, size: int) -> Figure:
    """A print under a grid of patches that overlap by half."""
    fig = panels([image.shape], height=_HEIGHT)
    put_picture(fig, faded(image), image.shape)
    put_patch_grid(fig, image.shape, size, size // 2)
    return fig


def same_direction(prints: Sequence[Print], degrees: float, size: int = 28) -> Figure:
    """From each print, the patch whose label is most nearly this direction throughout."""
    window = (size + 2 * _SURROUNDINGS) // _SEARCH_STEP
    patches = []
    for item in prints:
        thinned = label_of(item)[::_SEARCH_STEP, ::_SEARCH_STEP]
        gaps = np.abs(angle_difference(thinned, np.radians(degrees)))
        mean_gaps = sliding_window_view(gaps, (window, window)).mean(axis=(2, 3))
        best = np.unravel_index(np.nanargmin(mean_gaps), mean_gaps.shape)
        top, left = (_SEARCH_STEP * int(place) + _SURROUNDINGS for place in best)
        box = np.s_[top : top + size, left : left + size]
        title = f"{item.name.removeprefix('sample:')}<br>at ({left}, {top})"
        patches.append((title, item.image[box], label_of(item)[box]))
    return patch_gallery(patches, columns=3, height=_HEIGHT)


def two_means(first: float, second: float) -> Figure:
    """Two directions in degrees, and the answer that is best for both under each loss."""
    doubled = np.exp(2j * np.radians([first, second])).mean()
    angular = round(float(np.angle(doubled, deg=True)) / 2, 1) % 180
    squared = (first + second) / 2
    axis = {"visible": False, "range": [-1.05, 1.05], "constrain": "domain"}
    fig = figure(
        height=_HEIGHT,
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        legend={"orientation": "v", "x": 1, "y": 0.5},
    )

    def draw(name: str, degrees: float, colour: str, *, length: float, width: int) -> None:
        ends = length * np.exp(1j * np.radians(degrees)) * np.array([-1, 1])
        label = f"{name} {degrees:g}°"
        line(fig, ends.real, ends.imag, label, colour, line_width=width, hoverinfo="name")

    draw("label", first, GREY, length=1, width=2)
    draw("label", second, GREY, length=1, width=2)
    draw("squared loss answers", squared, ORANGE, length=0.6, width=10)
    draw("angular loss answers", angular, BLUE, length=0.8, width=5)
    return fig


def four_methods(item: Print, fields: Mapping[str, Array]) -> Figure:
    """Each method's field on one print, titled with its mean sin²."""
    titled = {
        f"{METHODS[method].title}: {score(angle, label_of(item), mask_of(item)).sin2:.2f}": angle
        for method, angle in fields.items()
    }
    return side_by_side(item.image, titled, mask_of(item), columns=2, height=520)


_TASK_SHIFT = 2
_LOSS_LOOKS = {  # As in the tour, and as the local methods have them on Compare.
    "angular": {"colour": BLUE, "dash": "dashdot"},
    "squared": {"colour": ORANGE, "dash": "dash"},
    "absolute": {"colour": GREEN, "dash": "solid"},
}


def task_curves(fit: TaskFit) -> Figure:
    """Each task's samples, truth (dotted) and prediction, one below the other."""
    fig = figure(x="input x", y=f"output y, lowered by {_TASK_SHIFT} per task", height=420)
    for task in range(fit.truth.shape[1]):
        name, shift, own = f"task {task + 1}", _TASK_SHIFT * task, fit.drawn_task == task
        look: dict[str, Any] = {"colour": COLOURS[task], "legendgroup": name}
        unlisted: dict[str, Any] = look | {"showlegend": False}
        truth, predicted = fit.truth[:, task] - shift, fit.predicted[:, task] - shift
        line(fig, fit.grid, truth, name=f"{name}, truth", dash="dot", **unlisted)
        line(
            fig,
            x=fit.drawn_x[own],
            y=fit.drawn_y[own] - shift,
            name=f"{name}, samples",
            mode="markers",
            marker_symbol=SYMBOLS[task],
            **unlisted,
        )
        line(fig, fit.grid, predicted, name=f"{name} ({own.sum()} samples)", **look)
    return fig


def convergence(descent: Descent) -> Figure:
    fig = figure(
        x="steps of the decoder", y="RMS distance from the exact answer", log="xy", height=380
    )
    for name, distance in descent.distances.items():
        line(fig, descent.steps, distance, name=f"{name} loss", **_LOSS_LOOKS[name])
    return fig.update_xaxes(dtick=1).update_yaxes(dtick=1)


def robust_signal(descent: Descent) -> Figure:
    fig = figure(x="position t", y="output", height=380)
    positions = np.arange(1, len(descent.truth) + 1)
    line(fig, positions, descent.truth, name="truth y", colour=GREY, dash="dot")
    for name in ("squared", "absolute"):
        line(fig, positions, descent.decoded[name], name=f"{name} loss", **_LOSS_LOOKS[name])
    return fig
