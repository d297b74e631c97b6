"""The product's own prints: the samples in `assets/samples`, and the generated set."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import Image

from lsp.core.arrays import Array
from lsp.core.threads import Progress, silent
from lsp.fingerprint.prints import GRADIENT, Print
from lsp.fingerprint.synthetic.patterns import PATTERNS
from lsp.fingerprint.synthetic.synthesis import generate_print
from lsp.fingerprint.synthetic.training_set import N_PRINTS, training_prints
from lsp.io.images import png_bytes, read_image, to_pillow
from lsp.io.labels import angle_picture, angles_in_picture
from lsp.paths import ASSETS
from lsp.runs.sharing import clearable

_DAMAGE = {"": 0.15, "-worn": 0.55}
_TILTS = (0.0, -0.24, 0.12, -0.12, 0.24)  # In radians.
_NAMES = [(pattern, suffix) for suffix in _DAMAGE for pattern in reversed(PATTERNS)]

_generated: dict[str, Print] = clearable()


def sample_files() -> Iterator[tuple[str, bytes]]:
    """Generate a clean and a worn print of each class, each from another finger, with labels."""
    for seed, (pattern, suffix) in enumerate(_NAMES):
        tilt = _TILTS[seed % len(_TILTS)]
        made = generate_print(pattern, damage=_DAMAGE[suffix], seed=seed + 10, rotation=tilt)
        yield f"{pattern}{suffix}.png", png_bytes(to_pillow(made.image))
        label = Image.fromarray(angle_picture(made.angle, made.mask))
        yield f"labels/{pattern}{suffix}.png", png_bytes(label)


def _exact(name: str, image: Array, label: Array) -> Print:
    """Its label marks its background, so no finder is needed."""
    return Print(name, image, label, "exact", masks=GRADIENT)


@cache
def _read(name: str) -> Print:
    with Image.open(ASSETS / "samples" / "labels" / f"{name}.png") as file:
        label = angles_in_picture(np.asarray(file))
    return _exact(f"sample:{name}", read_image(ASSETS / "samples" / f"{name}.png"), label)


def generated_prints(progress: Progress = silent, count: int = N_PRINTS) -> dict[str, Print]:
    """The first `count` of the prints that the default model learns from, with exact labels."""
    prints = {}
    for number, made in enumerate(training_prints(progress, count), 1):
        name = f"generated:{number}"
        if (item := _generated.get(name)) is None:
            label = np.where(made.mask, made.angle, np.nan)
            item = _generated.setdefault(name, _exact(name, made.image, label))
        prints[name] = item
    return prints


def sample_prints() -> dict[str, Print]:
    """The ten generated samples, with exact labels, by names such as "sample:whorl"."""
    return {item.name: item for item in (_read(pattern + suffix) for pattern, suffix in _NAMES)}
