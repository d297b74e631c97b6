"""Error against time, as the patch size or the stride varies."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from lsp.core.threads import Progress, portion, silent
from lsp.datasets.prints import Print, fit_to_prints
from lsp.experiments.splits import group_prints, make_folds
from lsp.fingerprint.metrics import mean_score, score
from lsp.fingerprint.model import OrientationModel
from lsp.io.tables import Row

_PATCH_SIZES = (8, 12, 16, 20, 28, 40)
_MOST_SCORED = 6


def sweep(
    model: OrientationModel, prints: Sequence[Print], setting: str, progress: Progress = silent
) -> Iterator[Row]:
    """Vary "patch_size" or "stride", and score on up to six prints of a held-out fifth.

    `seconds` is what the setting costs: a fit and one prediction, or for a stride the prediction.
    """
    held = make_folds(group_prints(prints, False), 5, np.random.default_rng(model.seed))[0]
    training = list(compress(prints, ~held))
    scored = list(compress(prints, held))[:_MOST_SCORED]
    if setting == "stride":
        values = sorted({max(1, round(model.patch_size / k)) for k in (1, 1.5, 2, 4, 7, 10)})
    else:
        values = [s for s in _PATCH_SIZES if s <= min(min(item.image.shape) for item in prints)]
    current = fit_to_prints(replace(model), training, portion(progress, 0, 0.15))
    for k, value in enumerate(values):
        share = portion(
            progress, 0.15 + 0.85 * k / len(values), 0.15 + 0.85 * (k + 1) / len(values)
        )
        start = time.perf_counter()
        if setting == "stride":
            trial = current.with_stride(value)
        else:
            resized = replace(model, patch_size=value, stride=min(model.stride, value))
            trial = fit_to_prints(resized, training, share)
        fitted = time.perf_counter()
        angles = [trial.predict(p.image, p.mask, progress=share).angle for p in scored]
        seconds = fitted - start + (time.perf_counter() - fitted) / len(scored)
        found = mean_score(score(a, p.label, p.mask) for a, p in zip(angles, scored, strict=True))
        yield {setting: value, **found._asdict(), "seconds": seconds}
