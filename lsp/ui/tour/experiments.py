"""What the tour's figures show. All of it is computed live, on one print that is held out."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.evaluation.global_method import GlobalLearner
from lsp.evaluation.learners import Learner, bandwidths_for, learner_of
from lsp.evaluation.parts_curves import LAYOUTS, laid_out
from lsp.fingerprint.model import RECIPE, OrientationModel
from lsp.fingerprint.predictions import Prediction
from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import sample_prints
from lsp.fingerprint.tuning import PrintTrial, with_label_noise
from lsp.locality.fields import example_images
from lsp.locality.map import locality_map
from lsp.locality.result import LocalityMap
from lsp.ui.orientation import controls
from lsp.ui.runtime.calls import Call, cached

HELD_OUT = "sample:whorl"

MODEL = OrientationModel(
    **{name: setting.default for name, setting in controls.MODEL.items()}, period=RECIPE.period
)
"""The one that the Orientation page opens on."""

THREE_VALUES = {
    "patch_size": (4, 36, 120),
    "stride": (2, 9, 36),
    "lam": (1e-8, 3e-3, 10.0),
    "bandwidth": (0.03, 0.6, 100.0),
}
"""Of each control: too small, about right, and too large."""

_GLOBAL_LIKENESS, _GLOBAL_LAMS = (0.05, 0.4, 0.8), (1e-3, 0.1)


def shown_print() -> Print:
    return sample_prints()[HELD_OUT]


def other_prints(name: str = HELD_OUT) -> list[Print]:
    return [item for item in sample_prints().values() if item.name != name]


@cached("Preparing the prints", keep=1)
def _learner() -> Learner:
    """The held-out print is the last of its examples."""
    return learner_of(MODEL, [*other_prints(), shown_print()])


_whole = cached("Preparing the prints", keep=1)(GlobalLearner.of)


@cached("Learning from whole prints", keep=3)
def _from_whole_prints(whole: GlobalLearner, n: int) -> Array:
    item, last = shown_print(), len(whole.xs) - 1
    rough = whole.rough()

    def error(settings: dict[str, float]) -> float:
        return float(rough.test(rough.varied(**settings).fit(np.arange(n)), [last])["sin2"])

    bandwidths = bandwidths_for(whole.kernel, np.array(whole.xs), _GLOBAL_LIKENESS)
    best = min(
        ({"bandwidth": x, "lam": lam} for x in bandwidths for lam in _GLOBAL_LAMS), key=error
    )
    (nodes,) = whole.answers(whole.varied(**best).fit(np.arange(n)), [last])
    return whole.in_full(nodes, last, item.image.shape)


def from_whole_prints(n: int) -> Array:
    """The global method's angles, at the best of several settings for the held-out print itself."""
    return _from_whole_prints(Call(_whole, Call(_learner)), n)


class Tried(NamedTuple):
    """The held-out print's angles at one `value` of a control, and the two errors in degrees."""

    value: float
    angle: Array
    training: float
    test: float


@cached("Trying three values", keep=4)
def three_values(control: str, progress: Progress) -> list[Tried]:
    """λ is tried on wrong labels, with which alone a model can overfit."""
    model, training, item = MODEL, other_prints(), shown_print()
    if control == "lam":
        count = int(controls.OVERFIT[controls.N_SAMPLES.key])
        model = replace(model, n_samples=count, n_centers=count)
        training = list(
            with_label_noise(training, controls.OVERFIT[controls.LABEL_NOISE.key]).values()
        )
    trial, found = PrintTrial(model=model, training=training, held_out=[item], conditions={}), []
    for done, value in enumerate(THREE_VALUES[control]):
        progress(done / len(THREE_VALUES[control]), "")
        settings: dict[str, Any] = model.settings | {control: value}
        fitted = trial.fit(
            OrientationModel(
                **settings | {"stride": min(settings["stride"], settings["patch_size"])}
            )
        )
        made = Prediction.of(fitted, item)
        found.append(Tried(value, made.field.angle, trial.training_error(fitted), made.score.rmsd))
    return found


@cached("Measuring C", keep=3)
def random_field(gamma: float, progress: Progress) -> tuple[Array, LocalityMap]:
    """One of a hundred random images, and their map."""
    images = example_images("field", gamma)
    result = locality_map(images, similarity="linear", progress=progress)
    _ = result.decay  # Once this is read, the map no longer holds the images.
    return images[0].copy(), result


@cached("Learning from a few parts", keep=3)
def _two_layouts(learner: Learner, n_parts: int) -> dict[str, tuple[Array, Array]]:
    found = {}
    for layout in LAYOUTS:
        places = laid_out(learner.places(0), layout, n_parts, np.random.default_rng(0))
        fitted = learner.fit(np.arange(1), among=[places.ids])
        (angle,) = learner.answers(fitted, [len(learner.xs) - 1])
        found[layout] = places.coordinates, angle
    return found


def two_layouts(n_parts: int) -> dict[str, tuple[Array, Array]]:
    """For each layout, the first print's corners of patches, and the held-out print's angles."""
    return _two_layouts(Call(_learner), n_parts)
