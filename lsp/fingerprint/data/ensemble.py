"""Generated prints of one size, as many as the paper has, for a map of `C` across prints."""

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, silent
from lsp.fingerprint.generator.patterns import PATTERNS
from lsp.fingerprint.generator.synthesis import generate_print

N_PRINTS = 80
_FINGER = (440, 360)
_SENSOR = (260, 220)
_MOST_TILT = 0.8  # Radians.

_images: list[Array] = []


def _image(number: int) -> Array:
    """A finger that is set down off centre and askew, as on a real sensor.

    Were all the prints aligned, the direction at one place would hardly vary between them, and
    `C`, which is a covariance, would show nothing.
    """
    rng = np.random.default_rng(number)
    finger = generate_print(
        PATTERNS[number % len(PATTERNS)],
        shape=_FINGER,
        seed=number,
        rotation=rng.uniform(-_MOST_TILT, _MOST_TILT),
    )
    top, left = rng.integers(np.subtract(_FINGER, _SENSOR))
    return finger.image[top : top + _SENSOR[0], left : left + _SENSOR[1]].copy()


def ensemble_images(progress: Progress = silent) -> list[Array]:
    """Prints of every class, each of another finger. They are made once per process."""
    if not _images:
        _images[:] = list(map_blocks(_image, range(N_PRINTS), progress, "Generating prints"))
    return list(_images)
