"""Error against time, as the patch size or the stride varies."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lsp.core.threads import Progress, portion, silent
from lsp.evaluation.splits import FOLDS, make_folds
from lsp.fingerprint.data.fingers import group_prints
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.metrics import mean_score, score
from lsp.fingerprint.model.fitting import fit_to_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.io.tables import Row

_PATCH_SIZES = (8, 12, 16, 20, 28, 40)
_STRIDES_PER_PATCH = (1, 1.5, 2, 4, 7, 10)
_MOST_SCORED = 6
_FIRST_FIT = 0.15  # Its share of the progress bar.


def sweep(
    model: OrientationModel, prints: Sequence[Print], setting: str, progress: Progress = silent
) -> Iterator[Row]:
    """Vary "patch_size" or "stride", and score on up to six prints of a held-out fifth.

    `seconds` is what the setting costs: a fit and one prediction, or for a stride the prediction.
    """
    split = make_folds(group_prints(prints), FOLDS.default, np.random.default_rng(model.seed))[0]
    training = [prints[number] for number in split.training]
    scored = [prints[number] for number in split.test[:_MOST_SCORED]]
    if setting == "stride":
        values = sorted({max(1, round(model.patch_size / count)) for count in _STRIDES_PER_PATCH})
    else:
        shortest_side = min(min(item.image.shape) for item in prints)
        values = [size for size in _PATCH_SIZES if size <= shortest_side]
    current = fit_to_prints(replace(model), training, portion(progress, 0, _FIRST_FIT))
    sweeping = portion(progress, _FIRST_FIT, 1)
    for done, value in enumerate(values):
        step = portion(sweeping, done / len(values), (done + 1) / len(values))
        started = time.perf_counter()
        if setting == "stride":
            trial = current.with_stride(value)
        else:
            resized = replace(model, patch_size=value, stride=min(model.stride, value))
            trial = fit_to_prints(resized, training, step)
        fitted = time.perf_counter()
        angles = [trial.predict(item.image, item.mask, progress=step).angle for item in scored]
        one_prediction = (time.perf_counter() - fitted) / len(scored)
        found = mean_score(
            score(angle, item.label, item.mask) for angle, item in zip(angles, scored, strict=True)
        )
        yield {setting: value, **found._asdict(), "seconds": fitted - started + one_prediction}
