"""Generated prints of one size, as many as the paper has, for a map of `C` across prints."""

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, silent
from lsp.fingerprint.generator.patterns import PATTERNS
from lsp.fingerprint.generator.synthesis import generate_print

N_PRINTS = 80

PYTHON = [
    f"patterns = {list(PATTERNS)!r}",
    f"images = [lsp.generate_print(patterns[i % {len(PATTERNS)}], seed=i).image "
    f"for i in range({N_PRINTS})]",
]
"""How a script makes the same `images`."""

_images: list[Array] = []


def _image(number: int) -> Array:
    return generate_print(PATTERNS[number % len(PATTERNS)], seed=number).image


def ensemble_images(progress: Progress = silent) -> list[Array]:
    """Upright prints of every class, each of another finger. They are made once per process."""
    if not _images:
        _images[:] = list(map_blocks(_image, range(N_PRINTS), progress, "Generating prints"))
    return list(_images)
