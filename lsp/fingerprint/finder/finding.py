"""Find the print in a picture: its mask and its ridge period, or that there is none."""

from dataclasses import dataclass

from lsp.core.arrays import Array
from lsp.core.threads import Progress, silent
from lsp.fingerprint.finder.period import ridge_period
from lsp.imaging.foreground import foreground_mask


@dataclass(frozen=True)
class Finding:
    """What the finder saw in a picture.

    Attributes:
        mask: `(H, W)` bool, true on ridges. It is empty if there is no print.
        period: the pixels from one ridge to the next, or `None` if there is no print.
    """

    mask: Array
    period: float | None


def find_print(
    pixels: Array, *, period: float | None = None, progress: Progress = silent
) -> Finding:
    """Find the ridges in `(H, W)` float32 `pixels`: those of this `period`, or else of any."""
    progress(0, "Looking for the print")
    mask = foreground_mask(pixels)
    return Finding(mask, (period or ridge_period(pixels)) if mask.any() else None)


def find_period(pixels: Array, mask: Array, *, progress: Progress = silent) -> float | None:
    """The period of the ridges within `mask`, or `None` if none are seen there."""
    progress(0, "Measuring the ridge period")
    return ridge_period(pixels) if mask.any() else None


def find_mask(pixels: Array) -> Array:
    """The mask of `find_print`."""
    return find_print(pixels).mask
