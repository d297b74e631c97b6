"""What it takes for a model in file format 1 to predict exactly as it did when it was saved."""

from typing import Any

from lsp.core.arrays import Array
from lsp.imaging.filters import blur
from lsp.imaging.foreground import gradient_mask

_CORE_LEVEL = 0.865  # A blurred region exceeds this from about 1.1 σ inside its outline.
_GAP_SIGMA = 1.6
_LINE_SIGMA = 3.0


def migrate(settings: dict[str, Any]) -> dict[str, Any]:
    """Add the settings that format 1 did not have, at the values that it implied."""
    return settings | {"weighted_mean": settings["loss"] != "squared", "foreground": "format1"}


def format1_mask(pixels: Array) -> Array:
    """The gradient mask, with the rounded closing and opening that these models predict on."""

    def shrink(cells: Array, sigma: float) -> Array:
        return blur(cells, sigma) > _CORE_LEVEL

    def grow(cells: Array, sigma: float) -> Array:
        return ~shrink(~cells, sigma)

    return gradient_mask(
        pixels,
        close_gaps=lambda cells: shrink(grow(cells, _GAP_SIGMA), _GAP_SIGMA),
        drop_lines=lambda cells: grow(shrink(cells, _LINE_SIGMA), _LINE_SIGMA),
    )
