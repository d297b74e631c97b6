"""Why a model predicts an angle at a pixel: the votes of the patches, and the weights α."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from lsp.core import EntrywiseLoss, LocalizedEstimator
from lsp.core.angles import to_polar, wrap_angle
from lsp.core.arrays import Array
from lsp.core.losses import LEAST_WEIGHT
from lsp.errors import InputError
from lsp.fingerprint.decoding import borrow, own_and_borrowed, smooth
from lsp.fingerprint.field import OrientationField
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import FINDER
from lsp.imaging.features import Picture
from lsp.imaging.filters import blur
from lsp.imaging.patches import gather
from lsp.io.tables import Row

_MOST_POSITIVE, _MOST_NEGATIVE = 6, 3  # The neighbours that are shown.
_NODES_ACROSS = 80  # A telling point is sought on a grid about this fine.


@dataclass(frozen=True, kw_only=True)
class Neighbour:
    """A training patch: its weight α, where it was cut, and its `(size, size)` pixels and label."""

    alpha: float
    example: int
    corner: tuple[int, int]
    pixels: Array
    label: Array


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """One pixel's prediction, taken apart.

    Attributes:
        corner: `(row, column)` of the patch centred nearest the pixel, in the image as given.
        side: of that patch, in the image as given.
        pixels: `(size, size)` the patch, as the model saw it.
        part: `(size, size)` the angles that this patch alone predicts.
        alpha: `(m,)` its weights on the auxiliary set.
        neighbours: the training patches with the largest and the most negative weights.
        votes: `(n, c)` each covering patch's weighted share of φ at the pixel.
        borrowed: `(c,)` the vote of the surroundings, if the model borrows or smooths.
        angle: what the votes add up to.
    """

    corner: tuple[float, float]
    side: float
    pixels: Array
    part: Array
    alpha: Array
    neighbours: list[Neighbour]
    votes: Array
    borrowed: Array
    angle: float

    def neighbour_rows(self, names: Sequence[str] = ()) -> list[Row]:
        """A table of the `neighbours`. Without `names`, the training prints are generated ones."""
        return [
            {
                "patch": number,
                "weight α": patch.alpha,
                "from": names[patch.example] if names else f"generated:{patch.example + 1}",
                "x": patch.corner[1],
                "y": patch.corner[0],
            }
            for number, patch in enumerate(self.neighbours, 1)
        ]


def telling_point(angle: Array, mask: Array) -> tuple[int, int]:
    """`(row, column)` deep in the print where the ridges run straight and at a slant.

    There the training patches with the largest weights plainly look like the patch itself.
    """
    step = max(1, max(mask.shape) // _NODES_ACROSS)
    inside = mask[::step, ::step]
    doubled = 2 * np.nan_to_num(angle[::step, ::step])
    cosine = blur(np.cos(doubled) * inside, sigma=3)
    sine = blur(np.sin(doubled) * inside, sigma=3)
    straightness = np.hypot(cosine, sine)
    depth = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
    well_inside = np.minimum(depth / max(0.6 * depth.max(), 1), 1)
    merit = straightness**4 * (1 + np.abs(sine)) * well_inside
    row, column = np.unravel_index(merit.argmax(), merit.shape)
    return int(row) * step, int(column) * step


def explain(
    model: OrientationModel,
    image: Array,
    field: OrientationField,
    point: tuple[int, int],
    mask: Array | None = None,
) -> Explanation:
    """Explain `field = model.predict(image, mask)` at `point = (row, column)`."""
    estimator, size, scale = model.estimator, model.patch_size, field.scale
    assert isinstance(estimator.loss, EntrywiseLoss)
    picture = model.picture(image, field.mask if model.foreground == FINDER else mask, scale)
    height, width = picture.mask.shape
    row = min(int(point[0] * scale), height - 1)
    column = min(int(point[1] * scale), width - 1)

    cover = estimator.parts.cover(picture)
    tops, lefts = np.divmod(cover.ids, width)
    down, across = (row - tops) % height, (column - lefts) % width
    covering = (down < size) & (across < size)
    if not covering.any():
        raise InputError(
            "This point is background, which no patch covers. Choose one on the print."
        )
    ids, down, across = cover.ids[covering], down[covering], across[covering]
    entries = down * size + across
    shares = cover.window[entries] / cover.window[entries].sum()
    regressed = estimator.regress(picture, ids)
    votes = regressed[np.arange(ids.size), :, entries] * shares[:, None]

    if model.loss == "squared":
        weight = votes[:, 1].sum() if model.weighted_mean else 1
        votes = votes[:, :1] / (weight if weight > LEAST_WEIGHT else 1)
        borrowed = np.zeros(1)
        angle = votes.sum() % np.pi
    else:
        borrowed = _borrowed(model, picture, (row, column), own=votes.sum(axis=0))
        total = votes.sum(axis=0) + borrowed
        (angle,), _ = to_polar(total[:1], total[1:])

    centre = (size - 1) / 2
    nearest = np.hypot(down - centre, across - centre).argmin()
    own_id = ids[nearest : nearest + 1]
    (alpha,) = estimator.alpha(picture, own_id)
    top, left = divmod(int(own_id[0]), width)
    return Explanation(
        corner=(top / scale, left / scale),
        side=size / scale,
        pixels=_patch(picture.pixels, own_id, size),
        part=wrap_angle(estimator.loss.choose(regressed[nearest]).value).reshape(size, size),
        alpha=alpha,
        neighbours=_neighbours(estimator, alpha, size),
        votes=votes,
        borrowed=borrowed,
        angle=float(angle),
    )


def _patch(values: Array, one_id: Array, size: int) -> Array:
    return gather(values, one_id, size).reshape(size, size)


def _borrowed(
    model: OrientationModel, picture: Picture, point: tuple[int, int], own: Array
) -> Array:
    """The surroundings' vote at a pixel, on the scale of the sum of its `own` votes."""
    vote = np.zeros(2)
    if not (model.borrow or model.smooth):
        return vote
    decoded = model.estimator.predict(picture)
    if model.borrow:
        _, borrowed = own_and_borrowed(decoded, picture.mask)
        per_confidence = np.hypot(*own) / max(decoded.confidence[point], 1e-9)
        vote = per_confidence * borrowed[:, point[0], point[1]]
        decoded = borrow(decoded, picture.mask)
    if model.smooth:  # It turns the sum, and this vote is what turns it as far.
        angle = smooth(decoded, picture.mask).value[point]
        vote = np.hypot(*(own + vote)) * np.array([np.cos(2 * angle), np.sin(2 * angle)]) - own
    return vote


def _neighbours(estimator: LocalizedEstimator[Picture], alpha: Array, size: int) -> list[Neighbour]:
    auxiliary = estimator.auxiliary
    first_rows = auxiliary.distinct()
    weights = np.add.reduceat(alpha, first_rows)  # A patch drawn twice counts once, in full.
    ascending = np.argsort(weights)
    positive = [j for j in np.flip(ascending)[:_MOST_POSITIVE] if weights[j] > 0]
    negative = [j for j in ascending[:_MOST_NEGATIVE] if weights[j] < 0]

    def neighbour(j: int) -> Neighbour:
        row = first_rows[j]
        example, one_id = int(auxiliary.examples[row]), auxiliary.ids[row : row + 1]
        pixels = auxiliary.xs[example].pixels
        return Neighbour(
            alpha=float(weights[j]),
            example=example,
            corner=divmod(int(one_id[0]), pixels.shape[1]),
            pixels=_patch(pixels, one_id, size),
            label=_patch(auxiliary.ys[example], one_id, size),
        )

    return [neighbour(j) for j in positive + negative]
