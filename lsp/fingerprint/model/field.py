"""What an `OrientationModel` predicts."""

from dataclasses import dataclass

from lsp.core.arrays import Array


@dataclass(frozen=True)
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
