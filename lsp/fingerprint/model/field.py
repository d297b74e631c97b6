"""What an `OrientationModel` predicts."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.fingerprint.finder.period import USUAL_PERIOD
from lsp.fingerprint.model.parameters import PERIOD
from lsp.io.pixels import as_image, like_image

if TYPE_CHECKING:
    from lsp.plots.style import Figure


@dataclass(frozen=True, repr=False)
class OrientationField:
    """The result of `OrientationModel.predict`. Its arrays have the image's shape and are finite.

    Attributes:
        angle: radians in `[0, π)`, counter-clockwise from the x axis as displayed.
        confidence: in `[0, 1]`; 0 off the mask.
        mask: the foreground, which is empty if no print was found. Angles off it mean nothing.
        period: the ridge period in pixels that was measured or given. It is `None` if no ridges
            were seen, or if the model neither uses the finder nor rescales.
        scale: the factor by which the image was resized before predicting.

    >>> import lsp
    >>> field = lsp.OrientationModel.default().predict(lsp.generate_print("arch").image)
    >>> field.angle.shape, round(field.period)
    ((400, 320), 9)
    """

    angle: Array
    confidence: Array
    mask: Array
    period: float | None = None
    scale: float = 1.0

    @property
    def working_period(self) -> float:
        """The `period`, or the usual one of 9 pixels if there is none."""
        return self.period or USUAL_PERIOD

    def plot(self, image: ArrayLike | None = None) -> "Figure":
        """The Orientation page's Plotly figure: strokes along the ridges, over the `image`."""
        from lsp.plots.orientation import directions

        field = checked_field(self)
        under = np.ones_like(field.angle) if image is None else as_image(image)
        like_image(field.angle, under.shape, "field")
        return directions(under, field.angle, field.mask)

    def __repr__(self) -> str:
        mask = np.atleast_2d(self.mask) > 0
        size = f"{mask.shape[1]}x{mask.shape[0]} pixels"
        if not mask.any():
            return f"<OrientationField: {size}, no print>"
        period = f", period {self.period:.1f}" if self.period else ""
        confidence = np.mean(self.confidence, where=mask)
        return (
            f"<OrientationField: {size}, {mask.mean():.0%} in the mask, "
            f"mean confidence {confidence:.2f}{period}>"
        )


def checked_field(field: OrientationField) -> OrientationField:
    """A field that a caller may have put together, with arrays like those of a predicted one.

    Pixels whose angle is NaN, as on a label's background, leave the mask.
    """
    if not isinstance(field, OrientationField):
        raise InputError(
            f"The field must be an OrientationField, not {type(field).__name__}. "
            "Give what model.predict(image) returned."
        )
    angle = np.asarray(field.angle, np.float32)
    if angle.ndim != 2 or not angle.shape == np.shape(field.mask) == np.shape(field.confidence):
        raise InputError("The field's angle, confidence and mask must be 2-D and of one shape.")
    known = np.isfinite(angle)
    return replace(
        field,
        angle=np.where(known, angle, np.float32(0)),
        confidence=np.nan_to_num(np.asarray(field.confidence, np.float32)),
        mask=known & (np.asarray(field.mask) > 0),
        period=PERIOD.check(field.period),
    )
