"""Help with choosing a model's settings: a hint, trials, noisy labels, and a search."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from lsp.core import EntrywiseLoss
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.evaluation.cross_validation import LAMS, Search
from lsp.evaluation.curves import Trial
from lsp.evaluation.splits import FOLDS, make_folds
from lsp.fingerprint.field import mean_score, score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import OrientationModel, label_of
from lsp.fingerprint.predictions import Prediction
from lsp.fingerprint.prints import Print, Prints, as_prints, group_prints
from lsp.imaging.features import FEATURE_KINDS
from lsp.imaging.filters import smooth_noise

_CENTRES_MEASURED = 60
_FAR = 5  # The factor between σ and the typical distance from which there is a hint.
_GOOD_SHARE = 0.6  # Of the typical distance.

_MOST_HELD_OUT = 2
_PATCHES_SCORED = 1000
_NOISE_SCALE = 12  # In pixels.

_MOST_PIXELS = 3_000_000
_FITTING = 0.5  # Its share of the progress for one bandwidth.


def bandwidth_hint(model: OrientationModel) -> str | None:
    """A sentence if σ is far from the typical distance between training patches."""
    centers = model.estimator.fitted.solution.centers
    every = max(1, len(centers) // _CENTRES_MEASURED)
    distances = pdist(centers[::every])
    if not distances.any():
        return None
    typical = float(np.median(distances[distances > 0]))
    if model.bandwidth < typical / _FAR:
        effect = "no patch resembles any other and predictions fade to nothing"
    elif model.bandwidth > typical * _FAR:
        effect = "all patches look alike and only a tiny λ tells them apart"
    else:
        return None
    return (
        f"Training patches lie about {typical:.2g} apart. At a bandwidth of {model.bandwidth:g}, "
        f"{effect}. Try about {_GOOD_SHARE * typical:.1g}."
    )


@dataclass(kw_only=True)
class PrintTrial(Trial[OrientationModel]):
    """Errors in degrees of RMSD.

    Attributes:
        training: none for a model that is fitted already, of which only λ and the stride vary.
        held_out: with labels of their own, or else scored against their stand-ins.
        conditions: more arguments of `Prediction.of`.
    """

    training: Sequence[Print]
    held_out: Sequence[Print]
    conditions: Mapping[str, Any]

    def fit(self, model: OrientationModel) -> OrientationModel:
        if not self.training:
            return model
        return model.with_fit(model.estimator.fit(*model.examples(self.training)).fitted)

    def held_out_errors(self, model: OrientationModel) -> list[float]:
        made = (Prediction.of(model, item, **self.conditions) for item in self.held_out)
        return [score(own.field.angle, label_of(own.item), own.scored).rmsd for own in made]

    def training_error(self, model: OrientationModel) -> float:
        """Of the training patches' own votes, at their centres."""
        estimator = model.estimator
        fit = estimator.fitted
        if fit.auxiliary is None:
            return math.nan
        assert isinstance(estimator.loss, EntrywiseLoss)
        rows = slice(None, None, math.ceil(len(fit.auxiliary) / _PATCHES_SCORED))
        similarities = estimator.kernel(fit.auxiliary.inputs(rows), fit.solution.centers)
        centre = model.patch_size // 2 * (model.patch_size + 1)
        votes = similarities @ estimator.expand(fit.coefficients)[:, :, centre]
        labels = fit.auxiliary.outputs(rows)[:, centre]
        return score(estimator.loss.choose(votes.T).value, labels).rmsd


def hold_some_out(prints: Sequence[Print]) -> tuple[list[int], list[int]]:
    """The numbers of the prints to train on, and of a few of the others to score."""
    groups = group_prints(prints)
    folds = min(FOLDS.default, len(set(groups)))
    split = make_folds(groups, folds, np.random.default_rng(0))[0]
    return split.training.tolist(), split.test[:_MOST_HELD_OUT].tolist()


def with_label_noise(prints: Prints, degrees: float) -> dict[str, Print]:
    """The prints with wrong labels: smooth noise of this standard deviation is added to each."""

    def spoil(item: Print) -> Print:
        rng = np.random.default_rng(list(item.image_digest.encode()))
        noise = smooth_noise(item.image.shape, _NOISE_SCALE, rng)
        noise *= math.radians(degrees) / noise.std()
        label = (label_of(item) + noise) % np.float32(np.pi)
        return replace(item, given=label, given_mask=mask_of(item))

    return {item.name: item for item in map_blocks(spoil, as_prints(prints))}


def affordable(targets: Sequence[Print]) -> list[Print]:
    """As many of the prints as a search can score in some seconds, from all over the list."""
    pixels = sum(item.image.size for item in targets)
    count = max(1, min(len(targets), len(targets) * _MOST_PIXELS // pixels))
    return [targets[k * len(targets) // count] for k in range(count)]


def tune_for(
    model: OrientationModel,
    *,
    training: Prints,
    targets: Prints,
    progress: Progress = silent,
    watch: Callable[[Search], None] | None = None,
) -> Search:
    """Fit to `training` once for each usual bandwidth, and score each λ on the `targets`."""
    bandwidths = FEATURE_KINDS[model.features].bandwidths
    search = Search.empty(bandwidths=bandwidths, lams=LAMS, folds=1, metric="sin2")
    for row, bandwidth in enumerate(bandwidths):
        step = portion(progress, row / len(bandwidths), (row + 1) / len(bandwidths))
        fitted = replace(model, bandwidth=bandwidth)
        fitted.fit_prints(training, portion(step, 0, _FITTING))

        def error(lam: float, fitted: OrientationModel = fitted) -> float:
            tuned = fitted.with_lam(lam)
            return mean_score(
                score(made.field.angle, label_of(made.item), made.scored)
                for made in (Prediction.of(tuned, item) for item in as_prints(targets))
            ).sin2

        scoring = portion(step, _FITTING, 1)
        search.errors[row, :, 0] = list(map_blocks(error, LAMS, scoring, "Scoring the uploads"))
        if watch:
            watch(search)
    return search
