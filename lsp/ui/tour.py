"""The live figures of the start page's tour, each under its own control."""

import math

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.core.parameters import N_SAMPLES
from lsp.core.threads import Progress
from lsp.experiments import compare, error_against_parts
from lsp.fingerprint.comparison import METHODS
from lsp.fingerprint.model import RECIPE, OrientationModel
from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import sample_prints
from lsp.imaging.parts import PATCH_SIZE
from lsp.locality.fields import FIELD_GAMMA, example_images
from lsp.locality.map import locality_map
from lsp.locality.result import LocalityMap
from lsp.plots import tour as plots
from lsp.plots.locality import covariance_map, parts_curves
from lsp.plots.orientation import directions
from lsp.plots.style import Figure, figure_json
from lsp.ui.orientation.models import ModelChoice
from lsp.ui.orientation.result import PrintResult
from lsp.ui.prints import choice
from lsp.ui.prints.sources import given_prints
from lsp.ui.runtime import session
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.feedback import off_the_page
from lsp.ui.runtime.tabs import Connection, Tab
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.settings import Setting

_HEIGHT = 340
_OPENING_HEIGHT = 470
_OPENING_PATCHES = 10_000
_MOST_CENTRES = 500
_SIX_FINGERS = ("whorl", "right-loop", "left-loop", "tented-arch", "whorl-worn", "right-loop-worn")
_SMALL_MODEL = OrientationModel(stride=10, n_samples=2000, n_centers=150)
_THEOREM_PRINTS = 4

SIZE = Setting.of(PATCH_SIZE, key="tour_size", default=40, options=range(12, 65, 4))
DIRECTION = Setting(
    key="tour_direction",
    label="Direction in degrees",
    default=45,
    options=range(0, 180, 15),
    help="The ridges of all six patches run in this direction, so they share their label.",
)
GAMMA = Setting.of(FIELD_GAMMA, key="tour_gamma", default=0.05, options=(0.02, 0.05, 0.1, 0.2, 0.5))
SAMPLES = Setting.of(N_SAMPLES, key="tour_m", default=100, options=(10, 30, 100, 300, 1000, 10_000))
LABELS = tuple(
    Setting(
        key=f"tour_{name}",
        label=f"The {name} label",
        default=degrees,
        options=range(180),
        help=f"This is the {name} of two directions η that must be given one answer, in degrees.",
    )
    for name, degrees in (("first", 1), ("second", 179))
)
SPREAD = Setting(
    key="tour_s",
    label="Parts that move together, s",
    default=10,
    options=(1, 3, 10, 30, 100, 300, 1000),
    help="The grey rate supposes that parts resemble each other in groups of up to this many.",
)
ALL = (SIZE, DIRECTION, GAMMA, SAMPLES, *LABELS, SPREAD, *choice.ALL)

_train_on_parts = cached("Training on a few parts", keep=1)(error_against_parts)


def _predict(item: Print, m: int) -> PrintResult:
    """`item`, predicted from `m` patches of the other samples."""
    others = [other for other in sample_prints().values() if other.name != item.whole_name]
    model = OrientationModel(n_samples=m, n_centers=min(m, _MOST_CENTRES), period=RECIPE.period)
    return PrintResult.of(ModelChoice(model, "samples", others), item)


def _directions(result: PrintResult, height: int) -> Figure:
    field = result.prediction.field
    return directions(result.prediction.image, field.angle, field.mask, height)


def prepare_opening() -> None:
    """Work out what a first visit opens on, which all tabs share, before any has asked."""
    with session.acting_for(Tab(), Connection()), off_the_page(seconds=math.inf):
        result = _predict(choice.shown_print(), _OPENING_PATCHES)
    figure_json(_directions(result, _OPENING_HEIGHT))  # Plotly loads its parts on first use.


def opening() -> PrintResult:
    """The print that is shown, with its predicted ridge directions."""
    item = choice.shown_print()
    choice.note_missing_upload()
    if item.whole_name in sample_prints():
        result = _predict(item, _OPENING_PATCHES)
        source = f"a model of patches from {len(result.choice.prints)} other generated prints"
    else:  # An upload deserves the best model, and a first visit the quickest.
        result = PrintResult.of(ModelChoice(RECIPE, "generated"), item)
        source = "the default model"
    if not result.prediction.found_print:
        st.warning("No print was found in this image, so there are no directions to draw.")
    Chart(
        _directions(result, _OPENING_HEIGHT),
        "opening",
        f"These directions were predicted just now, by {source}.",
        table=result.field_table(),
        title=f"Ridge directions of {item.name}\nPredicted by {source}",
    ).show()
    return result


def parts() -> None:
    image, size = sample_prints()["sample:right-loop"].image, SIZE.show()
    rows, columns = ((side - size) // (size // 2) + 1 for side in image.shape)
    caption = f"One print gives about {rows * columns:,} parts. Two neighbours are outlined."
    Chart(plots.parts(image, size), "parts", caption).show()


def between() -> None:
    prints = [sample_prints()[f"sample:{name}"] for name in _SIX_FINGERS]
    caption = "These patches are from six places on six fingers, and have the same answer."
    Chart(plots.same_direction(prints, DIRECTION.show()), "between", caption).show()


@cached("Measuring C", keep=3)
def _field_map(gamma: float, progress: Progress) -> LocalityMap:
    result = locality_map(example_images("field", gamma), similarity="linear", progress=progress)
    _ = result.decay  # Once this is read, the map no longer holds the images.
    return result


def within() -> None:
    gamma = GAMMA.show()
    result = _field_map(gamma)
    caption = (
        f"This is measured on a hundred random images. The {result.n_parts:,} patches of each are "
        f"worth about {result.independent_parts:,.0f} independent ones."
    )
    Chart(covariance_map(result, log=False, height=_HEIGHT), "within", caption).show()


def estimator() -> None:
    result = _predict(sample_prints()["sample:left-loop"], SAMPLES.show())
    rmsd = result.prediction.score.rmsd
    caption = f"The directions are off by {rmsd:.1f}° (RMSD), on a print that was not trained on."
    Chart(_directions(result, _HEIGHT), "estimator", caption).show()


def loss() -> None:
    chosen = []
    for column, setting in zip(st.columns(2), LABELS, strict=True):
        with column:
            chosen.append(setting.show())
    caption = "The thick lines are the best single answer to both labels, under each loss."
    Chart(plots.two_means(*chosen), "loss", caption).show()


@cached("Comparing the four methods", keep=1)
def _four_methods(progress: Progress) -> tuple[Print, dict[str, Array], int]:
    """A test print, each method's field for it, and the number of training prints."""
    result = compare(
        sample_prints(), _SMALL_MODEL, splits=1, folds=2, quick=True, progress=progress
    )
    work = result.comparison
    (split,) = work.splits
    shown = int(split.test[0])
    predictors = result.predictors().items()
    fields = {method: predict(shown) for method, predict in predictors if METHODS[method].learns}
    return list(sample_prints().values())[shown], fields, len(split.training)


def methods() -> None:
    item, fields, n_train = _four_methods()
    caption = (
        f"Each method was tuned and trained on the same {n_train} prints. The numbers are its "
        "mean sin² on this other one, where 0 is perfect and guessing gives 0.5."
    )
    Chart(plots.four_methods(item, fields), "methods", caption).show()


def theorem() -> None:
    together = SPREAD.show()
    samples = given_prints(list(sample_prints().values()), "prints")
    call = Call(_train_on_parts, samples, n_train=[_THEOREM_PRINTS], repeats=1).named("curves")
    curves = call.value
    s = np.minimum(curves.experiment.n_parts, together)
    Chart(
        parts_curves(curves, {f"s up to {together}": s}, height=_HEIGHT),
        "promise",
        "The blue errors were measured just now. The grey rate is moved to start where they do, so "
        "only its slope means anything.",
        table=call.attribute("scores"),
        title=f"Test error against the number of parts\nTrained on {_THEOREM_PRINTS} sample prints",
    ).show()
