"""The default model: its settings, its training examples, and the fit that the package ships."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lsp.core import LocalizedEstimator
from lsp.core.estimator import Fit
from lsp.core.threads import Progress, portion, silent
from lsp.fingerprint.samples import generated_prints
from lsp.fingerprint.training import Examples, examples_of
from lsp.imaging.features import Picture
from lsp.io.models import read_model

SETTINGS: dict[str, Any] = {
    "patch_size": 16,
    "stride": 8,
    "lam": 1e-6,
    "bandwidth": 1.5,
    "features": "ridges",
    "n_samples": 150_000,
    "n_centers": 1_000,
    "weighting": "hann",
    "smooth": True,
    "period": 9.0,
    "foreground": "finder",
}
MODEL_FILE = Path(__file__).parent / "fitted" / "orientation.npz"
"""`lsp refit` remakes this file. A change to the settings, features or generator calls for that."""

_GENERATING = 0.8  # Its share of the progress bar.


@cache
def shipped_fit() -> Fit[Picture]:
    """The default model's fit, without its auxiliary set."""
    return read_model(MODEL_FILE).fit


def default_examples(progress: Progress = silent) -> Examples:
    """The generated prints as the estimator takes them."""
    prints = generated_prints(portion(progress, 0, _GENERATING))
    return examples_of(
        list(prints.values()),
        patch_size=SETTINGS["patch_size"],
        features=SETTINGS["features"],
        progress=portion(progress, _GENERATING, 1),
    )


def with_auxiliary_set(
    estimator: LocalizedEstimator[Picture], progress: Progress = silent
) -> Fit[Picture]:
    """The fit of the default `estimator`, with its auxiliary set drawn again."""
    if estimator.fitted.auxiliary is not None:
        return estimator.fitted
    return replace(estimator.fitted, auxiliary=estimator.draw(*default_examples(progress)))
