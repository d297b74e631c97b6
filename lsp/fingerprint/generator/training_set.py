"""The generated prints that the default model learns from."""

import numpy as np

from lsp.core.threads import Progress, map_blocks, silent
from lsp.fingerprint.generator.patterns import PATTERNS
from lsp.fingerprint.generator.synthesis import SyntheticPrint, generate_print

N_PRINTS = 300

_prints: list[SyntheticPrint] = []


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
