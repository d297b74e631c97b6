"""Help with choosing a model's settings: a hint, sweeps, and a search for another set of prints."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import pdist

from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.evaluation.cross_validation import LAMS, Search
from lsp.evaluation.splits import FOLDS, make_folds
from lsp.fingerprint.field import mean_score, score
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import OrientationModel, label_of
from lsp.fingerprint.predictions import Prediction
from lsp.fingerprint.prints import Print, Prints, as_prints, group_prints
from lsp.imaging.features import FEATURE_KINDS
from lsp.io.tables import Row

_CENTRES_MEASURED = 60
_FAR = 5  # The factor between σ and the typical distance from which there is a hint.
_GOOD_SHARE = 0.6  # Of the typical distance.

_PATCH_SIZES = (8, 12, 16, 20, 28, 40)
_STRIDES_PER_PATCH = (1, 1.5, 2, 4, 7, 10)
_MOST_SCORED = 6
_FIRST_FIT = 0.15  # Its share of the progress bar.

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


def sweep(
    model: OrientationModel, examples: Prints, setting: str, progress: Progress = silent
) -> list[Row]:
    """Vary "patch_size" or "stride", and score on up to six prints of a held-out fifth.

    `seconds` is what the setting costs: a fit and one prediction, or for a stride the prediction.
    """
    prints, rows = as_prints(examples), list[Row]()
    split = make_folds(group_prints(prints), FOLDS.default, np.random.default_rng(model.seed))[0]
    training = [prints[number] for number in split.training]
    scored = [prints[number] for number in split.test[:_MOST_SCORED]]
    if setting == "stride":
        values = sorted({max(1, round(model.patch_size / count)) for count in _STRIDES_PER_PATCH})
        model = replace(model).fit_prints(training, portion(progress, 0, _FIRST_FIT))
    else:
        shortest_side = min(min(item.image.shape) for item in prints)
        values = [size for size in _PATCH_SIZES if size <= shortest_side]
    sweeping = portion(progress, _FIRST_FIT, 1)
    for done, value in enumerate(values):
        step = portion(sweeping, done / len(values), (done + 1) / len(values))
        started = time.perf_counter()
        if setting == "stride":
            trial = model.with_stride(value)
        else:
            resized = replace(model, patch_size=value, stride=min(model.stride, value))
            trial = resized.fit_prints(training, step)
        fitted = time.perf_counter()
        angles = [trial.predict(item.image, mask_of(item), progress=step).angle for item in scored]
        one_prediction = (time.perf_counter() - fitted) / len(scored)
        found = mean_score(
            score(angle, label_of(item), mask_of(item))
            for angle, item in zip(angles, scored, strict=True)
        )
        seconds = fitted - started + one_prediction
        rows.append({setting: value, **found._asdict(), "seconds": seconds})
    return rows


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
