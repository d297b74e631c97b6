"""The mask and the ridge period of a prediction, where the caller gives none."""

import warnings

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.fingerprint.finder.finding import find_mask, find_period, find_print
from lsp.fingerprint.finder.period import ridge_period
from lsp.fingerprint.x_format1 import format1_mask
from lsp.imaging.foreground import foreground_mask

FOREGROUNDS = {"finder": find_mask, "gradient": foreground_mask, "format1": format1_mask}
NO_PRINT = (
    "No print was found in the image, so the field's mask is empty. To get directions all the "
    "same, as for fibres or wood grain, pass a mask of the whole image."
)


def locate(
    pixels: Array,
    *,
    mask: Array | None,
    period: float | None,
    foreground: str,
    rescales: bool,
    progress: Progress,
) -> tuple[Array | None, float | None]:
    """Fill in the `mask` and the `period`, in the way of a model with this `foreground`.

    Only the finder gives a mask here. The gradient masks are drawn after any rescaling, and their
    models measure a period only if they need one for that.
    """
    if foreground != "finder":
        return mask, (period or ridge_period(pixels)) if rescales else None
    if mask is not None:
        return mask, period or find_period(pixels, mask, progress=progress)
    found = find_print(pixels, period=period, progress=progress)
    if not found.mask.any():
        warnings.warn(NO_PRINT, stacklevel=3)
    return found.mask, found.period
