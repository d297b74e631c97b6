"""An orientation field: its cores and deltas, how good it is, and resizing it."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import Decoded
from lsp.core.angles import angle_difference, to_polar
from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.fingerprint.finder.finding import Finding, with_period
from lsp.fingerprint.finder.period import USUAL_PERIOD
from lsp.fingerprint.parameters import PERIOD
from lsp.fingerprint.periods import local_periods
from lsp.imaging.filters import resize, resize_mask, resized_bands
from lsp.io.pixels import as_image, check_size, like_image

if TYPE_CHECKING:
    from lsp.plots.style import Figure

CORE, DELTA = "core", "delta"

_LEAST_WEIGHT = 1e-6
READABLE = 0.7
"""The least confidence at which a pixel counts as readable."""


class SingularPoint(NamedTuple):
    """A place around which the ridges' direction makes half a turn.

    Attributes:
        x: its column, in pixels from the centre of the leftmost one.
        y: its row, counted downwards in the same way.
        kind: "core", which the ridges bend around, or "delta", where three flows meet.
    """

    x: float
    y: float
    kind: str

    def distance(self, other: "SingularPoint") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)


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
        doubtful: whether what the finder saw may not be a print. Its ridges are too few or too
            straight to tell skin from grain.
        other_scales: the prints in the mask whose period is far from `period`. Each was predicted
            at its own scale.
        image: the pixels on which `periods` is measured.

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
    _: KW_ONLY
    doubtful: bool = False
    other_scales: tuple[Finding, ...] = ()
    image: Array | None = None

    @property
    def finding(self) -> Finding:
        """Where the prints are, and their mean periods."""
        return Finding(self.mask, self.period, self.doubtful, self.other_scales)

    @cached_property
    def periods(self) -> Array:
        """`(H, W)` the local ridge period in pixels, NaN off the mask. It is measured on demand."""
        if self.image is None:
            return np.where(self.mask, self.working_period, np.nan).astype(np.float32)
        return local_periods(self.image, self.angle, with_period(self.finding, self.image))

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
            f"mean confidence {confidence:.2f}{period}{', doubtful' if self.doubtful else ''}>"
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
    confidence, mask = np.asarray(field.confidence, np.float32), np.asarray(field.mask)
    if mask.dtype != bool or not np.isfinite(angle.sum() + confidence.sum()):
        known = np.isfinite(angle)
        angle, confidence = np.where(known, angle, np.float32(0)), np.nan_to_num(confidence)
        mask = known & (mask > 0)
    period = PERIOD.check(field.period)
    return replace(field, angle=angle, confidence=confidence, mask=mask, period=period)


class Score(NamedTuple):
    """Mean sin² (the paper's loss) and RMSD in degrees; NaN when no pixel was scored."""

    sin2: float
    rmsd: float


class Quality(NamedTuple):
    """Over the print: the mean confidence, and the share that is readable. NaN with no print."""

    confidence: float
    readable: float

    @classmethod
    def of(cls, confidence: Array, mask: Array) -> "Quality":
        on_print = confidence[mask]
        if not on_print.size:
            return cls(confidence=math.nan, readable=math.nan)
        return cls(confidence=float(on_print.mean()), readable=float(np.mean(on_print >= READABLE)))


def score(angle: Array, label: Array, mask: Array | None = None) -> Score:
    """Compare two fields of directions. 179° and 1° are 2° apart.

    Args:
        angle: `(H, W)` radians.
        label: `(H, W)` radians. Its NaN pixels are left out.
        mask: `(H, W)` true or positive where to compare; everywhere by default.

    Returns:
        `.sin2`, the mean of `sin²` of the difference, and `.rmsd`, its root mean square in degrees.
        Both are NaN if no pixel is left to compare.

    Raises:
        InputError: if the shapes differ.

    >>> import lsp, numpy as np
    >>> round(lsp.score(np.radians([[179.0]]), np.radians([[1.0]])).rmsd, 6)
    2.0
    """
    try:
        angle, label = np.broadcast_arrays(angle, label)
        if mask is not None:
            inside = np.asarray(mask) > 0 if np.shape(mask) == angle.shape else mask
            angle, label = angle[inside], label[inside]
    except (ValueError, IndexError):
        raise InputError("The field, its label and the mask must have one shape.") from None
    error = angle_difference(angle, label)
    error = error[~np.isnan(error)]
    if not error.size:
        return Score(sin2=math.nan, rmsd=math.nan)
    return Score(
        sin2=float(np.mean(np.sin(error) ** 2)), rmsd=math.degrees(math.sqrt(np.mean(error**2)))
    )


def mean_score(scores: Iterable[Score]) -> Score:
    """Average over images, leaving out those with nothing to score."""
    known = [item for item in scores if not math.isnan(item.sin2)]
    if not known:
        return Score(sin2=math.nan, rmsd=math.nan)
    return Score(*np.mean(known, axis=0).tolist())


def rescaled(pixels: Array, mask: Array | None, scale: float) -> tuple[Array, Array | None]:
    """A print and its mask, resized by `scale`."""
    if scale == 1:
        return pixels, mask
    height, width = (round(side * scale) for side in pixels.shape)
    try:
        check_size(height, width)
    except InputError as error:
        raise InputError(f"After rescaling by {scale:.2g}: {error}") from None
    resized = resize(pixels, (height, width), sharp=True)
    return resized, None if mask is None else resize_mask(mask, (height, width), above=0.25)


def resize_field(decoded: Decoded, shape: tuple[int, ...]) -> Decoded:
    """Interpolate directions as doubled-angle vectors, so that 179° and 1° meet at 0°."""
    weight = decoded.confidence + _LEAST_WEIGHT
    cosines, sines = (
        resized_bands(weight * wave(2 * decoded.value), shape) for wave in (np.cos, np.sin)
    )
    angle, confidence = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for (rows, cosine), (_, sine) in zip(cosines, sines, strict=True):
        if sine.any() or cosine.max() > 2 * _LEAST_WEIGHT:  # Rows that stay 0 take no memory.
            angle[rows], length = to_polar(cosine, sine)
            confidence[rows] = np.minimum(length, 1)
    return Decoded(value=angle, confidence=confidence)
