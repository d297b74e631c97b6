"""The default model: its settings, the generated prints that it learns from, and its cache."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import platformdirs

from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.errors import InputError
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.patterns import PATTERNS
from lsp.fingerprint.synthesis import SyntheticPrint, generate_print
from lsp.fingerprint.training import prepare_examples

RECIPE = OrientationModel(
    16,
    8,
    1e-6,
    1.5,
    "gradient",
    n_samples=150_000,
    n_centers=1_000,
    weighting="hann",
    borrow=True,
    period=9.0,
)
N_PRINTS = 300

_prints: list[SyntheticPrint] = []
_models: dict[str, OrientationModel] = {}


def _training_print(index: int) -> SyntheticPrint:
    """Any class, rotation and usual period, from clean to badly damaged; half run off the frame."""
    u = np.random.default_rng([7, index]).uniform
    pattern = PATTERNS[index % len(PATTERNS)]
    whole = generate_print(
        pattern, (320, 288), u(0, 0.75), 1000 + index, u(7, 12), u(-np.pi, np.pi)
    )
    if index % 2:
        return whole
    top, bottom, left, right = u(0, 60, 4).astype(int) + 1
    arrays = (whole.image, whole.angle, whole.mask)
    return SyntheticPrint(*(array[top:-bottom, left:-right].copy() for array in arrays))


def training_prints(progress: Progress = silent) -> list[SyntheticPrint]:
    """The default model's training set. It is generated once per process, resuming if cancelled."""
    start = len(_prints)
    made = map_blocks(
        _training_print, range(start, N_PRINTS), progress, "Generating damaged prints"
    )
    for index, item in enumerate(made, start):
        _prints[index : index + 1] = [item]  # Concurrent callers write the same print here.
    return list(_prints)


def fit_to_generated(model: OrientationModel, progress: Progress = silent) -> OrientationModel:
    """Fit `model` to the default model's training set, with masks found as on any other print."""
    prints = training_prints(portion(progress, 0, 0.6))
    return model.fit(
        [p.image for p in prints], [p.angle for p in prints], progress=portion(progress, 0.6, 1)
    )


def _cache_file() -> Path:
    """Named after the code that makes the model, so that no stale one is ever loaded."""
    state = hashlib.sha256()
    package = Path(__file__).parents[1]
    for source in sorted([*package.glob("core/*.py"), *package.glob("fingerprint/*.py")]):
        state.update(source.read_bytes())
    folder = os.environ.get("LSP_CACHE_DIR") or platformdirs.user_cache_dir("lsp-explorer")
    return Path(folder) / f"default-{state.hexdigest()[:16]}.npz"


def default_model(progress: Progress = silent) -> OrientationModel:
    """A fresh copy of the default model, from memory, from the cache or newly fitted."""
    if "default" not in _models:
        path = _cache_file()
        try:
            _models["default"] = OrientationModel.load(path)
        except InputError:
            _models["default"] = fit_to_generated(replace(RECIPE), progress)
            with suppress(OSError, InputError):  # Without a writable cache, each process fits it.
                path.parent.mkdir(parents=True, exist_ok=True)
                _models["default"].save(path)
                for old in sorted(path.parent.glob("default-*.npz"), key=os.path.getmtime)[:-3]:
                    old.unlink()
    return _models["default"].with_stride(RECIPE.stride)


def with_training_set(model: OrientationModel, progress: Progress = silent) -> OrientationModel:
    """Give a default model from the cache its auxiliary set back, by drawing it again."""
    estimator = model.estimator
    if estimator.fitted.auxiliary is not None:
        return model
    prints = training_prints(progress)
    images, labels = [p.image for p in prints], [p.angle for p in prints]
    examples = prepare_examples(images, labels, None, model.patch_size, model.features)
    return model._holding(replace(estimator.fitted, auxiliary=estimator.draw(*examples)))
