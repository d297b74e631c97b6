"""The default model: its settings, its training examples, and the cache of its fit."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from lsp.core import LocalizedEstimator
from lsp.core.estimator import Fit
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError
from lsp.fingerprint.generator.training_set import training_prints
from lsp.fingerprint.model.training import Examples, prepare_examples
from lsp.imaging.features import Picture
from lsp.io.models import read_model, write_model

SETTINGS: dict[str, Any] = {
    "patch_size": 16,
    "stride": 8,
    "lam": 1e-6,
    "bandwidth": 1.5,
    "features": "gradient",
    "n_samples": 150_000,
    "n_centers": 1_000,
    "weighting": "hann",
    "borrow": True,
    "period": 9.0,
    "foreground": "finder",
}
_CACHED_FILES = 3

_fits: list[Fit[Picture]] = []


def default_examples(progress: Progress = silent) -> Examples:
    """The generated prints as the estimator takes them, with masks found as on any other print."""
    prints = training_prints(progress)
    return prepare_examples(
        images=[item.image for item in prints],
        labels=[item.angle for item in prints],
        masks=None,
        patch_size=SETTINGS["patch_size"],
        features=SETTINGS["features"],
    )


def _cache_file() -> Path:
    """Named after the code that makes the model, so that no stale one is ever loaded."""
    state = hashlib.sha256()
    package = Path(__file__).parents[2]
    for folder in ("core", "imaging", "fingerprint/generator", "fingerprint/model"):
        for source in sorted((package / folder).glob("*.py")):
            state.update(source.read_bytes())
    cache = os.environ.get("LSP_CACHE_DIR") or platformdirs.user_cache_dir("lsp-explorer")
    return Path(cache) / f"default-{state.hexdigest()[:16]}.npz"


def default_fit(estimator: LocalizedEstimator[Picture], progress: Progress) -> Fit[Picture]:
    """The fit of the default `estimator`: from memory, from the cache, or made now."""
    if not _fits:
        path = _cache_file()
        try:
            _fits.append(read_model(path).fit)
        except InputError:
            examples = default_examples(portion(progress, 0, 0.6))
            _fits.append(estimator.fit(*examples, progress=portion(progress, 0.6, 1)).fitted)
            with suppress(OSError, InputError):  # Without a writable cache, each process fits it.
                write_model(path, SETTINGS, _fits[0])
                cached = sorted(path.parent.glob("default-*.npz"), key=os.path.getmtime)
                for old in cached[:-_CACHED_FILES]:
                    old.unlink()
    return _fits[0]


def with_auxiliary_set(
    estimator: LocalizedEstimator[Picture], progress: Progress = silent
) -> Fit[Picture]:
    """The fit of a stored default `estimator`, with its auxiliary set drawn again."""
    if estimator.fitted.auxiliary is not None:
        return estimator.fitted
    return replace(estimator.fitted, auxiliary=estimator.draw(*default_examples(progress)))
