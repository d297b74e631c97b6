"""Fitting an `OrientationModel` to named prints, and giving the default one its examples back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lsp.core.threads import Progress, portion, silent
from lsp.fingerprint import x_default as default
from lsp.fingerprint.model import OrientationModel, fit_to_examples, holding
from lsp.fingerprint.prints import Print
from lsp.fingerprint.training import examples_of

RECIPE = OrientationModel(**default.SETTINGS)
"""The default model before it is fitted."""

# Shares of a progress bar.
_LABELLING = 0.1
_GENERATING = 0.7


def fit_to_prints(
    model: OrientationModel, prints: Sequence[Print], progress: Progress = silent
) -> OrientationModel:
    """Fit `model` to `prints` and return it."""
    examples = examples_of(
        prints,
        patch_size=model.patch_size,
        features=model.features,
        progress=portion(progress, 0, _LABELLING),
    )
    fit_to_examples(model, examples, portion(progress, _LABELLING, 1))
    return model


def refit_default(path: str | Path, progress: Progress = silent) -> None:
    """Fit the default model as it is shipped, and write it to `path`."""
    model = replace(RECIPE)
    examples = default.default_examples(portion(progress, 0, _GENERATING))
    fit_to_examples(model, examples, portion(progress, _GENERATING, 1))
    model.save(path)


def with_training_set(model: OrientationModel, progress: Progress = silent) -> OrientationModel:
    """A model that has its auxiliary set. Only the default one can get it back after loading."""
    return holding(model, default.with_auxiliary_set(model.estimator, progress))
