"""The generated prints that the default model learns from."""

import numpy as np

from lsp.core.threads import Progress, map_blocks, silent
from lsp.fingerprint.generator.patterns import PATTERNS
from lsp.fingerprint.generator.synthesis import SyntheticPrint, generate_print

N_PRINTS = 300

_prints: dict[int, SyntheticPrint] = {}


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


def training_prints(progress: Progress = silent, count: int = N_PRINTS) -> list[SyntheticPrint]:
    """The first `count` prints of the default model's training set, which are a fair mixture.

    Each is generated once per process, so a call that was cancelled resumes where it stopped.
    """
    wanted = range(min(count, N_PRINTS))
    missing = [index for index in wanted if index not in _prints]
    made = map_blocks(_training_print, missing, progress, "Generating damaged prints")
    for index, item in zip(missing, made, strict=True):
        _prints.setdefault(index, item)
    return [_prints[index] for index in wanted]
