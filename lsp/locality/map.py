"""`locality_map`: how far the correlation between patches reaches."""

import math
import warnings
from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.errors import InputError
from lsp.imaging.foreground import foreground_mask
from lsp.imaging.parts import PATCH_SIZE, STRIDE
from lsp.io.pixels import as_images, as_list, as_mask, check_patch_fits
from lsp.locality.ensemble import Ensemble, correlation_map
from lsp.locality.result import Deferred, LocalityMap, duplicates_note
from lsp.locality.similarity import BANDWIDTH, FEATURES, SIMILARITY, Similarity, check_anchor
from lsp.locality.stationary import StationaryMap, stationary_map

ESTIMATE = Parameter(
    name="estimate",
    title="Estimate",
    default="auto",
    help="The ensemble estimate is the paper's. It compares one place across many images of one "
    "size. The stationary estimate averages over the places within each image, so it needs far "
    "fewer images.",
    choices=("auto", "ensemble", "stationary"),
)
MASKED = Parameter(
    name="masked",
    title="Leave out the background",
    default=False,
    help="The stationary estimate then uses only the patches whose centre is on the finger.",
)
BATCH_SIZE: Parameter[int | None] = Parameter(
    name="batch_size",
    title="Batch size",
    default=None,
    help="The ensemble estimate compares each image with the others in a batch of at most this "
    "many. That is faster than comparing all pairs, as unbiased, and slightly noisier.",
    limits=(8, 10_000),
)

MAX_PATCHES = 1_200_000

Arrays = Iterable[ArrayLike] | Array


def locality_map(
    images: Arrays,
    patch_size: int = PATCH_SIZE.default,
    stride: int = STRIDE.default,
    features: str = FEATURES.default,
    similarity: str = SIMILARITY.default,
    bandwidth: float = BANDWIDTH.default,
    anchor: tuple[int, int] | None = None,
    *,
    estimate: str = ESTIMATE.default,
    masked: bool = MASKED.default,
    masks: Arrays | None = None,
    batch_size: int | None = BATCH_SIZE.default,
    progress: Progress = silent,
) -> LocalityMap:
    """Estimate `C_pq = E S(x_p, x_q) − E S(x_p, x'_q)` for every patch `q` inside the images.

    Args:
        images: one or more `(H, W)` arrays, taken to be independent of one another.
        patch_size: the side of a part, in pixels.
        stride: the step between parts, at most `patch_size`.
        features: what `S` sees of a patch, as for `OrientationModel`.
        similarity: "gaussian" for `S = k²`, or "linear" for the inner product. With the latter on
            raw features, an ensemble's γ and noise are computed from `images` when first read.
        bandwidth: σ of the Gaussian kernel `k`.
        anchor: `p`, as `(row, column)` on the grid of patches; central by default.
        estimate: "ensemble" works across images of one size, as the paper does, and "stationary"
            within each image. "auto" is the ensemble wherever it is possible.
        masked: leave the background that `lsp.foreground_mask` finds out of a stationary estimate.
        masks: `(H, W)` the foreground of each image, in place of `masked`. A stationary estimate
            uses only the patches centred on it. An ensemble's map and γ stay as they are, and only
            those patches count towards `|P|` and `s`.
        batch_size: in an ensemble, pair the images in batches of at most this many. It is faster
            and slightly noisier. By default only sets of many hundreds are paired so.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        A map with the `.values` of `C`, the decay rate `.gamma` per pixel (its 95% interval is
        `.decay.interval`), `.s` and `.independent_parts` with their `.s_interval` and
        `.independent_parts_interval`, and `.notes`. A number that the images cannot tell is NaN.

    Raises:
        InputError: if a setting is out of its range, an image is smaller than a patch, the masks
            do not match the images, or an ensemble is asked of images that cannot give one.

    >>> import lsp
    >>> c = lsp.locality_map(lsp.example_images("field", gamma=0.1), similarity="linear")
    >>> low, high = c.decay.interval
    >>> c.values.shape, c.anchor, low < 0.1 < high
    ((33, 33), (16, 16), True)
    """
    survey = Survey(
        images,
        Similarity(
            patch_size=patch_size,
            stride=stride,
            features=features,
            kind=similarity,
            bandwidth=bandwidth,
        ),
        estimate=estimate,
        masked=masked,
        masks=masks,
        batch_size=batch_size,
    )
    if survey.duplicates:
        warnings.warn(duplicates_note(survey.duplicates), stacklevel=2)
    return survey.map_at(anchor, progress)


class Survey:
    """Checked images, which keep the work that the maps of all anchors share.

    `locality_map` describes the arguments.
    """

    def __init__(
        self,
        images: Arrays,
        similarity: Similarity,
        *,
        estimate: str,
        masked: bool = False,
        masks: Arrays | None = None,
        batch_size: int | None = None,
    ) -> None:
        self.images = as_images(images)
        self.similarity = similarity
        self.estimate = choose_estimate(self.images, estimate)
        self.grid = common_grid(self.images, similarity)
        self.duplicates = _duplicates(self.images)
        self._batch_size = BATCH_SIZE.check(batch_size)
        self._masks = None if masks is None else _checked_masks(masks, self.images)
        if masks is None and masked and self.estimate == "stationary":
            self._masks = list(map_blocks(foreground_mask, self.images))
        self._presence = self._share_on_masks() if self.estimate == "ensemble" else np.empty(0)
        self._stationary: StationaryMap | None = None
        self._ensemble: Ensemble | None = None

    def map_at(self, anchor: tuple[int, int] | None, progress: Progress = silent) -> LocalityMap:
        """The map around `anchor`."""
        place = check_anchor(anchor, self.grid)
        result = partial(
            LocalityMap,
            anchor=place,
            estimate=self.estimate,
            similarity=self.similarity,
            n_images=len(self.images),
            duplicates=self.duplicates,
        )
        if self.estimate == "stationary":
            found = self._stationary_map(progress)
            return result(
                measured=found.values,
                n_parts=found.n_parts,
                far=found.far,
                _decay=Deferred(found.decay),
            )
        if self.similarity.is_pixel_covariance:
            values = correlation_map(self.images, self.similarity, place)
            deferred = Deferred(lambda: self._prepared(silent).map_at(place)[1])
        else:
            values, decay = self._prepared(progress).map_at(place, progress)
            deferred = Deferred(decay)
        n_parts = max(round(float(self._presence.sum())), 1)
        return result(measured=values, n_parts=n_parts, _decay=deferred)

    def _stationary_map(self, progress: Progress) -> StationaryMap:
        if self._stationary is None:
            self._stationary = stationary_map(self.images, self._masks, self.similarity, progress)
        return self._stationary

    def _prepared(self, progress: Progress) -> Ensemble:
        if self._ensemble is None:
            self._ensemble = Ensemble(
                self.images,
                self.similarity,
                presence=self._presence,
                batch_size=self._batch_size,
                progress=portion(progress, 0, 0),
            )
        return self._ensemble

    def _share_on_masks(self) -> Array:
        """`(rows, columns)` the share of the images in which each patch is foreground."""
        if self._masks is None:
            return np.ones(self.grid)
        share = np.mean([self.similarity.centres_on(mask) for mask in self._masks], axis=0)
        if not share.any():
            raise InputError("The masks hold no patch. Mark the foreground with true values.")
        return share


def choose_estimate(images: list[Array], estimate: str) -> str:
    """Resolve "auto", and refuse an ensemble that the images cannot give."""
    ESTIMATE.check(estimate)
    possible = len(images) > 1 and len({image.shape for image in images}) == 1
    if estimate == "ensemble" and not possible:
        raise InputError(
            "The ensemble estimate needs two or more images of one size. Use the stationary one."
        )
    return "ensemble" if possible and estimate != "stationary" else "stationary"


def common_grid(images: list[Array], similarity: Similarity) -> tuple[int, int]:
    """The rows and columns of patches that fit in every image."""
    smallest = tuple(min(image.shape[axis] for image in images) for axis in (0, 1))
    check_patch_fits(smallest, similarity.patch_size)
    if max(math.prod(similarity.grid(image.shape)) for image in images) > MAX_PATCHES:
        raise InputError(f"An image has more than {MAX_PATCHES:,} patches. Use a larger stride.")
    return similarity.grid(smallest)


def _checked_masks(masks: Arrays, images: list[Array]) -> list[Array]:
    given = as_list(masks, "masks")
    if len(given) != len(images):
        raise InputError(
            f"There are {len(images)} images but {len(given)} masks. Give one per image."
        )
    return [as_mask(mask, image.shape) for mask, image in zip(given, images, strict=True)]


def _duplicates(images: list[Array]) -> list[tuple[int, int]]:
    """The position of each image that repeats an earlier one, after that one's position."""
    by_thumbnail: dict[bytes, list[int]] = {}
    pairs = []
    for i, image in enumerate(images):
        earlier = by_thumbnail.setdefault(image[::16, ::16].tobytes(), [])
        twin = next((j for j in earlier if np.array_equal(images[j], image)), None)
        if twin is None:
            earlier.append(i)
        else:
            pairs.append((twin, i))
    return pairs
