"""Why a model predicts an angle at a pixel: the votes of the patches, and the weights α."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from lsp.core import Decoded, EntrywiseLoss
from lsp.core.angles import to_polar, wrap_angle
from lsp.core.arrays import Array
from lsp.core.losses import LEAST_WEIGHT
from lsp.core.threads import blocks, single_blas
from lsp.errors import InputError
from lsp.fingerprint.decoding import borrow, own_and_borrowed
from lsp.fingerprint.field import OrientationField
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import FINDER
from lsp.imaging.filters import blur
from lsp.imaging.parts import PatchParts
from lsp.imaging.patches import gather
from lsp.io.tables import Row

_MOST_POSITIVE, _MOST_NEGATIVE = 6, 2  # The neighbours that are shown.
_NODES_ACROSS = 80  # A telling point is sought on a grid about this fine.
_KEPT_SIMILARITIES = 20_000_000
_MOST_PATCHES_IN_TURN = 2500


@dataclass(frozen=True, kw_only=True)
class Neighbour:
    """A training patch: its weight α, where it was cut, and its `(size, size)` pixels and label.

    `example` is `None` for one that was cut from a user's corrections.
    """

    alpha: float
    example: int | None
    corner: tuple[int, int]
    pixels: Array
    label: Array


@dataclass(frozen=True, kw_only=True)
class Weights:
    """One patch's `alpha` on all training patches, and those with the largest and least of them."""

    alpha: Array
    neighbours: list[Neighbour]

    def rows(self, names: Sequence[str] = ()) -> list[Row]:
        """A table of the `neighbours`. Without `names`, the training prints are generated ones."""

        def source(example: int | None) -> str:
            if example is None:
                return "your corrections"
            return names[example] if names else f"generated:{example + 1}"

        return [
            {
                "patch": number,
                "weight α": patch.alpha,
                "from": source(patch.example),
                "x": patch.corner[1],
                "y": patch.corner[0],
            }
            for number, patch in enumerate(self.neighbours, 1)
        ]


@dataclass(frozen=True, kw_only=True)
class Votes:
    """One pixel's prediction, taken apart.

    Attributes:
        corners: `(n, 2)` of the patches that cover it, in the image as given. The first patch is
            the one that is centred nearest to it.
        pixels: `(size, size)` that patch, as the model saw it.
        part: `(size, size)` the angles that it alone predicts.
        angles, strengths: `(n,)` each patch's vote at the pixel, and how much that counts.
        surroundings: the angle and the strength of their vote, if the model borrows or smooths.
        angle: what the votes add up to.
    """

    corners: Array
    pixels: Array
    part: Array
    angles: Array
    strengths: Array
    surroundings: tuple[float, float]
    angle: float


class Turn(NamedTuple):
    """One patch's `corner`, the numbers of the `nodes` that it covers, and its `(k, 2)` `votes`.

    Votes are added up. Under the angular loss they are doubled-angle vectors, and under the squared
    loss a numerator and a denominator.
    """

    corner: Array
    nodes: Array
    votes: Array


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


class Explainer:
    """Explains `field = model.predict(image, mask)` at any `point = (row, column)`.

    Attributes:
        side: of a patch, in the image as given.
    """

    def __init__(
        self,
        model: OrientationModel,
        image: Array,
        field: OrientationField,
        mask: Array | None = None,
    ) -> None:
        self.model, self._scale, self._estimator = model, field.scale, model.estimator
        self.side = model.patch_size / field.scale
        given = field.mask if model.foreground == FINDER else mask
        self._picture = model.picture(image, given, field.scale)
        self._cover = self._estimator.parts.cover(self._picture)

    def _pixel(self, point: tuple[int, int]) -> tuple[int, int]:
        row, column = np.clip(np.multiply(point, self._scale), 0, np.subtract(self._cover.shape, 1))
        return int(row), int(column)

    def _covering(self, point: tuple[int, int]) -> tuple[Array, Array]:
        """The ids of the patches over a point, the nearest first, and its entry in each."""
        size, (height, width), (row, column) = (
            self.model.patch_size,
            self._cover.shape,
            self._pixel(point),
        )
        tops, lefts = np.divmod(self._cover.ids, width)
        down, across = (row - tops) % height, (column - lefts) % width
        covering = np.flatnonzero((down < size) & (across < size))
        if not covering.size:
            raise InputError(
                "This point is background, which no patch covers. Choose one on the print."
            )
        distances = np.hypot(down[covering] - (size - 1) / 2, across[covering] - (size - 1) / 2)
        covering = covering[np.argsort(distances, stable=True)]
        return self._cover.ids[covering], down[covering] * size + across[covering]

    def _corners(self, ids: Array) -> Array:
        return np.transpose(np.divmod(ids, self._cover.shape[1])) / self._scale

    def _as_pairs(self, votes: Array) -> Array:
        """`(n, c)` regressed values of φ as a `Turn` has them."""
        if self.model.loss == "squared" and not self.model.weighted_mean:
            return np.column_stack([votes[:, 0], np.ones(len(votes))])
        return votes[:, :2]

    def votes(self, point: tuple[int, int]) -> Votes:
        size, loss = self.model.patch_size, self._estimator.loss
        assert isinstance(loss, EntrywiseLoss)
        ids, entries = self._covering(point)
        shares = self._cover.window[entries] / self._cover.window[entries].sum()
        regressed = self._estimator.regress(self._picture, ids)
        votes = self._as_pairs(regressed[np.arange(ids.size), :, entries]) * shares[:, None]
        borrowed = np.zeros(2)
        if self.model.loss == "squared":
            totals, strengths = np.vstack([votes.sum(axis=0), votes, borrowed]).T
            angles = wrap_angle(
                totals / np.where(strengths > LEAST_WEIGHT * np.r_[1, shares, 1], strengths, 1)
            )
        else:
            borrowed = self._borrowed(self._pixel(point), own=votes.sum(axis=0))
            angles, strengths = to_polar(
                *np.vstack([votes.sum(axis=0) + borrowed, votes, borrowed]).T.copy()
            )
        return Votes(
            corners=self._corners(ids),
            pixels=_patch(self._picture.pixels, ids[0], size),
            part=wrap_angle(loss.choose(regressed[0]).value).reshape(size, size),
            angles=angles[1:-1],
            strengths=strengths[1:-1],
            surroundings=(float(angles[-1]), float(strengths[-1])),
            angle=float(angles[0]),
        )

    @cached_property
    def _stages(self) -> tuple[Decoded, Array | None, Array | None]:
        """The parts' own field, the votes that it borrows, and its smoothed angles."""
        model, mask = self.model, self._picture.mask
        own = self._estimator.predict(self._picture)
        borrowed = own_and_borrowed(own, mask)[1] if model.borrow else None
        if not model.smooth:
            return own, borrowed, None
        unsmoothed = borrow(own, mask) if model.borrow else own
        return own, borrowed, model.smoothed(unsmoothed, self._picture).value

    def _borrowed(self, pixel: tuple[int, int], own: Array) -> Array:
        """The surroundings' vote at a pixel, on the scale of the sum of its `own` votes."""
        vote = np.zeros(2)
        if not (self.model.borrow or self.model.smooth):
            return vote
        decoded, borrowed, smoothed = self._stages
        if borrowed is not None:
            vote = np.hypot(*own) / max(decoded.confidence[pixel], 1e-9) * borrowed[:, *pixel]
        if smoothed is not None:  # It turns the sum, and this vote is what turns it as far.
            doubled = 2 * smoothed[pixel]
            vote = np.hypot(*(own + vote)) * np.array([np.cos(doubled), np.sin(doubled)]) - own
        return vote

    @cached_property
    def _similarities(self) -> Array | None:
        """`K_mM`, if it is needed and is small enough to keep."""
        solution = self._estimator.fitted.solution
        if solution.exact or solution.n_samples * len(solution.centers) > _KEPT_SIMILARITIES:
            return None
        return np.concatenate(self._estimator.pair_similarities(np.asarray), dtype=np.float64)

    def weights(self, point: tuple[int, int]) -> Weights:
        """Those of the patch that is centred nearest to the point."""
        estimator, own_id = self._estimator, self._covering(point)[0][:1]
        with single_blas():
            if self._similarities is None:
                (alpha,) = estimator.alpha(self._picture, own_id)
            else:
                own = estimator.similarities(self._picture, own_id).T
                alpha = (self._similarities @ estimator.fitted.solution.solve(own, estimator.lam))[
                    :, 0
                ]
        sets = [estimator.auxiliary, *(pairs for pairs, _ in estimator.fitted.added)]
        starts = np.cumsum([0, *map(len, sets)])
        first_rows = np.concatenate(
            [k + pairs.distinct() for k, pairs in zip(starts, sets, strict=False)]
        )
        weights = np.add.reduceat(alpha, first_rows)  # A patch drawn twice counts once, in full.
        ascending = np.argsort(weights)
        positive = [j for j in np.flip(ascending)[:_MOST_POSITIVE] if weights[j] > 0]
        negative = [j for j in ascending[:_MOST_NEGATIVE] if weights[j] < 0]

        def neighbour(j: int) -> Neighbour:
            number = np.searchsorted(starts, first_rows[j], side="right") - 1
            pairs, row = sets[number], first_rows[j] - starts[number]
            example, one_id, size = (
                int(pairs.examples[row]),
                int(pairs.ids[row]),
                self.model.patch_size,
            )
            pixels = pairs.xs[example].pixels
            return Neighbour(
                alpha=float(weights[j]),
                example=None if number else example,
                corner=divmod(one_id, pixels.shape[1]),
                pixels=_patch(pixels, one_id, size),
                label=_patch(pairs.ys[example], one_id, size),
            )

        return Weights(alpha=alpha, neighbours=[neighbour(j) for j in positive + negative])

    def turns(self, nodes: Array) -> Iterator[Turn]:
        """How the field is built at `nodes (k, 2)`, patch by patch, or by a thinned grid."""
        parts, size, (height, width) = (
            self._estimator.parts,
            self.model.patch_size,
            self._cover.shape,
        )
        assert isinstance(parts, PatchParts)
        thinning = math.sqrt(self._cover.ids.size / _MOST_PATCHES_IN_TURN)
        stride = min(max(parts.stride, math.ceil(thinning * parts.stride)), size)
        cover = replace(parts, stride=stride).cover(self._picture)
        rows, columns = (nodes * self._scale).astype(int).T
        for block in blocks(cover.ids.size, 256):
            ids = cover.ids[block]
            regressed = self._estimator.regress(self._picture, ids)
            for one_id, corner, own in zip(ids, self._corners(ids), regressed, strict=True):
                down, across = (rows - one_id // width) % height, (columns - one_id % width) % width
                if (inside := np.flatnonzero((down < size) & (across < size))).size:
                    entries = down[inside] * size + across[inside]
                    votes = self._as_pairs(own[:, entries].T) * cover.window[entries, None]
                    yield Turn(corner, inside, votes)


def _patch(values: Array, one_id: int, size: int) -> Array:
    return gather(values, np.array([one_id]), size).reshape(size, size)
