"""Tuning a model that trains on one set of prints for another set, on which it will be used."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.evaluation.cross_validation import LAMS
from lsp.evaluation.search import Search
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.metrics import mean_score
from lsp.fingerprint.model.fitting import fit_to_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.predictions import Prediction
from lsp.imaging.features import FEATURE_KINDS

_MOST_PIXELS = 3_000_000
_FITTING = 0.5  # Its share of the progress for one bandwidth.


def affordable(targets: Sequence[Print]) -> list[Print]:
    """As many of the prints as a search can score in some seconds, from all over the list."""
    pixels = sum(item.image.size for item in targets)
    count = max(1, min(len(targets), len(targets) * _MOST_PIXELS // pixels))
    return [targets[k * len(targets) // count] for k in range(count)]


def tune_for(
    model: OrientationModel,
    *,
    training: Sequence[Print],
    targets: Sequence[Print],
    progress: Progress = silent,
    watch: Callable[[Search], None] | None = None,
) -> Search:
    """Fit to `training` once for each usual bandwidth, and score each λ on the `targets`."""
    bandwidths = FEATURE_KINDS[model.features].bandwidths
    search = Search.empty(bandwidths=bandwidths, lams=LAMS, folds=1, metric="sin2")
    for row, bandwidth in enumerate(bandwidths):
        step = portion(progress, row / len(bandwidths), (row + 1) / len(bandwidths))
        fitted = replace(model, bandwidth=bandwidth)
        fit_to_prints(fitted, training, portion(step, 0, _FITTING))

        def error(lam: float, fitted: OrientationModel = fitted) -> float:
            tuned = fitted.with_lam(lam)
            return mean_score(Prediction.of(tuned, item).score for item in targets).sin2

        scoring = portion(step, _FITTING, 1)
        search.errors[row, :, 0] = list(map_blocks(error, LAMS, scoring, "Scoring the uploads"))
        if watch:
            watch(search)
    return search
