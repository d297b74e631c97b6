"""The product's own prints: the samples in `assets/samples`, and the generated set."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from lsp.core.threads import Progress, silent
from lsp.fingerprint.prints import Print
from lsp.fingerprint.synthetic.patterns import PATTERNS
from lsp.fingerprint.synthetic.synthesis import generate_print
from lsp.fingerprint.synthetic.training_set import N_PRINTS, training_prints
from lsp.io.files import write_bytes
from lsp.io.images import png_bytes, read_image, to_pillow
from lsp.paths import ASSETS

_LEVELS = 2048  # A label is a 16-bit PNG: v·π/2048, and 2048 itself for background.
_DAMAGE = {"": 0.15, "-worn": 0.55}
_TILTS = (0.0, -0.24, 0.12, -0.12, 0.24)  # In radians.
_NAMES = [(pattern, suffix) for suffix in _DAMAGE for pattern in reversed(PATTERNS)]

_generated: dict[str, Print] = {}


def write_samples(folder: Path) -> None:
    """Generate a clean and a worn print of each class, each from another finger."""
    for seed, (pattern, suffix) in enumerate(_NAMES):
        tilt = _TILTS[seed % len(_TILTS)]
        made = generate_print(pattern, damage=_DAMAGE[suffix], seed=seed + 10, rotation=tilt)
        coded = np.where(made.mask, np.rint(made.angle * (_LEVELS / np.pi)) % _LEVELS, _LEVELS)
        write_bytes(folder / f"{pattern}{suffix}.png", png_bytes(to_pillow(made.image)))
        label = png_bytes(Image.fromarray(coded.astype(np.uint16)))
        write_bytes(folder / "labels" / f"{pattern}{suffix}.png", label)


@cache
def _read(name: str) -> Print:
    with Image.open(ASSETS / "samples" / "labels" / f"{name}.png") as file:
        coded = np.asarray(file)
    label = np.where(coded < _LEVELS, coded * (np.pi / _LEVELS), np.nan).astype(np.float32)
    return Print(f"sample:{name}", read_image(ASSETS / "samples" / f"{name}.png"), label, "exact")


def generated_prints(progress: Progress = silent, count: int = N_PRINTS) -> dict[str, Print]:
    """The first `count` of the prints that the default model learns from, with exact labels."""
    prints = {}
    for number, made in enumerate(training_prints(progress, count), 1):
        name = f"generated:{number}"
        if name not in _generated:
            label = np.where(made.mask, made.angle, np.nan)
            _generated.setdefault(name, Print(name, made.image, label, "exact"))
        prints[name] = _generated[name]
    return prints


def sample_prints() -> dict[str, Print]:
    """The ten generated samples, with exact labels, by names such as "sample:whorl"."""
    return {item.name: item for item in (_read(pattern + suffix) for pattern, suffix in _NAMES)}
