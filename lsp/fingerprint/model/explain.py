"""Why a model predicts an angle at a pixel: the votes of the patches, and the weights α."""

from dataclasses import dataclass

import numpy as np

from lsp.core import EntrywiseLoss
from lsp.core.angles import wrap_angle
from lsp.core.arrays import Array
from lsp.core.losses import LEAST_WEIGHT
from lsp.errors import InputError
from lsp.fingerprint.model.borrowing import own_and_borrowed
from lsp.fingerprint.model.field import OrientationField
from lsp.fingerprint.model.orientation import FOREGROUNDS, OrientationModel
from lsp.fingerprint.model.scaling import scaled_picture
from lsp.imaging.patches import gather


@dataclass(frozen=True)
class Neighbour:
    """A training patch: its weight α, where it was cut, and its `(size, size)` pixels and label."""

    alpha: float
    example: int
    corner: tuple[int, int]
    pixels: Array
    label: Array


@dataclass(frozen=True)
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
        borrowed: `(c,)` the vote of the surroundings, if the model borrows and the region doubts.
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


def explain(
    model: OrientationModel,
    image: Array,
    field: OrientationField,
    point: tuple[int, int],
    mask: Array | None = None,
    shown: tuple[int, int] = (6, 3),
) -> Explanation:
    """Explain `field = model.predict(image, mask)` at `point = (row, column)`.

    `shown` says how many positive and negative neighbours to return.
    """
    estimator, size = model.estimator, model.patch_size
    picture = scaled_picture(
        image,
        field.mask if model.foreground == "finder" else mask,
        scale=field.scale,
        features=model.features,
        find_mask=FOREGROUNDS[model.foreground],
    )
    height, width = picture.mask.shape
    row, column = (
        min(int(at * field.scale), side - 1)
        for at, side in zip(point, (height, width), strict=True)
    )
    cover = estimator.parts.cover(picture)
    down, across = (row - cover.ids // width) % height, (column - cover.ids % width) % width
    covering = np.flatnonzero((down < size) & (across < size))
    if not covering.size:
        raise InputError(
            "No patch covers this point, which is background. Choose one on the print."
        )
    ids, down, across = cover.ids[covering], down[covering], across[covering]
    regressed = estimator.regress(picture, ids)
    weights = cover.window[down * size + across]
    votes = (
        regressed[np.arange(ids.size), :, down * size + across] * (weights / weights.sum())[:, None]
    )

    if model.loss == "squared" and model.weighted_mean:
        votes = votes[:, :1] / (votes[:, 1].sum() if votes[:, 1].sum() > LEAST_WEIGHT else 1)

    borrowed = np.zeros(votes.shape[1])
    if model.borrow and model.loss == "angular":
        decoded = estimator.predict(picture)
        length = np.hypot(*votes.sum(axis=0)) / max(decoded.confidence[row, column], 1e-9)
        borrowed = length * own_and_borrowed(decoded, picture.mask)[1][:, row, column]

    own = np.hypot(down - (size - 1) / 2, across - (size - 1) / 2).argmin()
    alpha = estimator.alpha(picture, ids[[own]])[0]
    auxiliary = estimator.auxiliary
    first = auxiliary.distinct()
    merged = np.add.reduceat(alpha, first)  # A patch that was drawn twice counts once, in full.
    order = np.argsort(merged)
    chosen = [j for j in order[::-1][: shown[0]] if merged[j] > 0] + [
        j for j in order[: shown[1]] if merged[j] < 0
    ]

    def neighbour(j: int) -> Neighbour:
        example, patch = int(auxiliary.examples[first[j]]), auxiliary.ids[first[[j]]]
        source = auxiliary.xs[example].pixels
        cut = (
            gather(array, patch, size).reshape(size, size)
            for array in (source, auxiliary.ys[example])
        )
        return Neighbour(float(merged[j]), example, divmod(int(patch[0]), source.shape[1]), *cut)

    def decode_angles(mean: Array) -> Array:
        assert isinstance(estimator.loss, EntrywiseLoss)
        return wrap_angle(estimator.loss.choose(mean).value)

    top, left = divmod(int(ids[own]), width)
    total = votes.sum(axis=0) + borrowed
    return Explanation(
        (top / field.scale, left / field.scale),
        size / field.scale,
        gather(picture.pixels, ids[[own]], size).reshape(size, size),
        decode_angles(regressed[own]).reshape(size, size),
        alpha,
        [neighbour(j) for j in chosen],
        votes,
        borrowed,
        float(total[0] % np.pi if model.loss == "squared" else decode_angles(total[:, None])[0]),
    )
