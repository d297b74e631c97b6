"""`locality_map`: how far the correlation between patches reaches."""

import math
import warnings
from collections.abc import Iterable, Mapping
from statistics import median_high
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import LocalizedEstimator, WindowParts
from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.parts import PartKernel
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.errors import InputError
from lsp.imaging.features import FEATURE_KINDS
from lsp.imaging.foreground import foreground_mask
from lsp.imaging.parts import PATCH_SIZE, STRIDE, PatchParts
from lsp.io.pixels import as_images, as_list, as_mask, check_patch_fits
from lsp.locality.ensemble import Ensemble, correlation_map
from lsp.locality.result import Deferred, LocalityMap, duplicates_note
from lsp.locality.similarity import (
    BANDWIDTH,
    FEATURES,
    SIMILARITY,
    ModelSimilarity,
    Similarity,
    check_anchor,
)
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
_LEAST_IN_A_ROW = 4
_LEAST_SHARE = 0.02  # Of a typical input's parts. With fewer it is a thumbnail among pictures.

_USUAL = Similarity(
    PATCH_SIZE.default, STRIDE.default, FEATURES.default, SIMILARITY.default, BANDWIDTH.default
)

Arrays = Iterable[ArrayLike] | Array


def locality_map(
    images: Iterable[Any],
    patch_size: int = PATCH_SIZE.default,
    stride: int = STRIDE.default,
    features: str = FEATURES.default,
    similarity: str = SIMILARITY.default,
    bandwidth: float = BANDWIDTH.default,
    anchor: tuple[int, int] | None = None,
    *,
    estimate: str = ESTIMATE.default,
    model: Any = None,
    masked: bool = MASKED.default,
    masks: Arrays | None = None,
    batch_size: int | None = BATCH_SIZE.default,
    progress: Progress = silent,
) -> LocalityMap:
    """Estimate `C_pq = E S(x_p, x_q) − E S(x_p, x'_q)` for every part `q` inside the inputs.

    Args:
        images: one or more `(H, W)` arrays, taken to be independent of one another. With a
            `model` they are any of its inputs, such as colour images, strings or series.
        patch_size: the side of a part, in pixels.
        stride: the step between parts, at most `patch_size`.
        features: what `S` sees of a patch, as for `OrientationModel`.
        similarity: "gaussian" for `S = k²`, or "linear" for the inner product. With the latter on
            raw features, an ensemble's γ and noise are computed from `images` when first read.
        bandwidth: σ of the Gaussian kernel `k`.
        anchor: `p`, as `(row, column)` on the grid of patches; central by default.
        estimate: "ensemble" works across images of one size, as the paper does, and "stationary"
            within each image. "auto" is the ensemble wherever it is possible, except under a
            model for other data than prints.
        model: measure with its parts and its kernel, in place of the four settings above. It may
            be any of the four models, or a core estimator on patches or windows. A segmenter
            learns what its kernel sees, so give it fitted. A sequence's map has one row.
        masked: leave the background that `lsp.foreground_mask` finds out of a stationary estimate.
        masks: `(H, W)` the foreground of each image, in place of `masked`. A stationary estimate
            uses only the patches centred on it. An ensemble's map and γ stay as they are, and only
            those patches count towards `|P|` and `s`.
        batch_size: in an ensemble, pair the images in batches of at most this many. It is faster
            and slightly noisier. By default only sets of many hundreds are paired so.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        A map with the `.values` of `C`, the decay rate `.gamma` per pixel or position (its 95%
        interval is `.decay.interval`), `.s` and `.independent_parts` with their `.s_interval` and
        `.independent_parts_interval`, and `.notes`. What the inputs cannot tell is NaN.

    Raises:
        InputError: if a setting is out of its range, no input holds four parts in a row, the
            masks do not match the images, or an ensemble is asked of inputs that cannot give one.

    >>> import lsp
    >>> c = lsp.locality_map(lsp.example_images("field", gamma=0.1), similarity="linear")
    >>> low, high = c.decay.interval
    >>> c.values.shape, c.anchor, low < 0.1 < high
    ((33, 33), (16, 16), True)
    """
    settings = Similarity(patch_size, stride, features, kind=similarity, bandwidth=bandwidth)
    survey = Survey(
        images,
        settings,
        model=model,
        estimate=estimate,
        masked=masked,
        masks=masks,
        batch_size=batch_size,
    )
    if survey.duplicates:
        warnings.warn(duplicates_note(survey.duplicates), stacklevel=2)
    return survey.map_at(anchor, progress)


def _under_model(inputs: Iterable[Any], model: Any, kind: str) -> tuple[list[Array], Similarity]:
    """The inputs as arrays of rows and columns, and the model's similarity."""
    listed = list(inputs.values()) if isinstance(inputs, Mapping) else inputs
    if isinstance(model, LocalizedEstimator):
        own, arrays = _part_kernel(model), list(map(np.asarray, listed))
    elif hasattr(model, "part_kernel"):
        own, arrays = model.part_kernel(listed)
    else:
        raise InputError(f"The model must be one of lsp's, not {type(model).__name__}.")
    if not arrays:
        raise InputError("There are no inputs. Give at least one.")
    if own.features in FEATURE_KINDS:
        bandwidth = getattr(own.kernel, "bandwidth")  # noqa: B009
        return arrays, Similarity(own.size, own.stride, own.features, kind, bandwidth)
    if kind != SIMILARITY.default:
        raise InputError("This model is measured by the square of its kernel. Omit similarity.")
    return [x[None] for x in arrays] if own.is_window else arrays, ModelSimilarity.of(own)


def _part_kernel(estimator: LocalizedEstimator[Any]) -> PartKernel:
    parts = estimator.parts
    if isinstance(parts, WindowParts):
        size, stride = parts.length, 1
    elif isinstance(parts, PatchParts):
        size, stride = parts.size, parts.stride
    else:
        raise InputError(
            f"{type(parts).__name__} does not say how far apart two parts are. Locality is "
            "measured between PatchParts or WindowParts."
        )
    return PartKernel(
        parts=parts, kernel=estimator.kernel, size=size, stride=stride, features="its own"
    )


class Survey:
    """Checked inputs, which keep the work that the maps of all anchors share.

    `locality_map` describes the arguments.

    Attributes:
        images: those that are measured.
        grid: the rows and columns of a typical one's patches.
    """

    def __init__(
        self,
        images: Iterable[Any],
        similarity: Similarity = _USUAL,
        *,
        estimate: str,
        model: Any = None,
        masked: bool = False,
        masks: Arrays | None = None,
        batch_size: int | None = None,
    ) -> None:
        if model is None:
            given = as_images(images)
        else:
            given, similarity = _under_model(images, model, similarity.kind)
        self.similarity = similarity
        self._remarks = []
        if isinstance(similarity, ModelSimilarity):
            estimate = "stationary" if estimate == "auto" else estimate
            self._remarks += [similarity.own.note] if similarity.own.note else []
        self._batch_size = BATCH_SIZE.check(batch_size)
        grids = _checked_grids(given, similarity)
        large = [k for k, grid in enumerate(grids) if min(grid) and max(grid) >= _LEAST_IN_A_ROW]
        self.estimate = choose_estimate([given[k] for k in large] or given, estimate)
        if masks is None and masked and self.estimate == "stationary":
            masks = list(map_blocks(foreground_mask, given))
        used = [np.ones(grid, bool) for grid in grids]
        if masks is not None:
            used = list(map(similarity.centres_on, _checked_masks(masks, given)))
        kept = self._usable(large, used)
        if n_left_out := len(given) - len(kept):
            self._remarks.append(f"Inputs with too few parts are left out ({n_left_out}).")
        self.images, self._used = [given[k] for k in kept], [used[k] for k in kept]
        self.grid: tuple[int, int] = sorted((grids[k] for k in kept), key=math.prod)[len(kept) // 2]
        self.duplicates = [(kept[i], kept[j]) for i, j in _duplicates(self.images)]
        self._stationary: StationaryMap | None = None
        self._ensemble: Ensemble | None = None

    def _usable(self, large: list[int], used: list[Array]) -> list[int]:
        """The numbers of the inputs to measure, out of those that are `large` enough."""
        if self.estimate == "ensemble":
            if not any(own.any() for own in used):
                raise InputError("The masks hold no patch. Mark the foreground with true values.")
            return large or list(range(len(used)))
        if not large:
            raise InputError(
                f"The stationary estimate needs an input with at least {_LEAST_IN_A_ROW} parts in "
                "a row. Use smaller parts, or a smaller stride."
            )
        counts = {k: int(used[k].sum()) for k in large if used[k].sum() > 1}
        if not counts:
            raise InputError("No print was found in the images. Include their background.")
        least = _LEAST_SHARE * median_high(counts.values())
        return [k for k, count in counts.items() if count >= least]

    def map_at(self, anchor: tuple[int, int] | None, progress: Progress = silent) -> LocalityMap:
        """The map around `anchor`."""
        place = check_anchor(anchor, self.grid)
        if self.estimate == "stationary":
            self._stationary = self._stationary or stationary_map(
                self.images, self._used, self.similarity, grid=self.grid, progress=progress
            )
            values, deferred = self._stationary.values, Deferred(self._stationary.decay)
        elif self.similarity.is_pixel_covariance:
            values = correlation_map(self.images, self.similarity, place)
            deferred = Deferred(lambda: self._prepared(silent).map_at(place)[1])
        else:
            values, decay = self._prepared(progress).map_at(place, progress)
            deferred = Deferred(decay)
        return LocalityMap(
            measured=values,
            anchor=place,
            estimate=self.estimate,
            similarity=self.similarity,
            n_images=len(self.images),
            n_parts=max(round(float(np.mean([own.sum() for own in self._used]))), 1),
            duplicates=self.duplicates,
            remarks=self._remarks,
            _decay=deferred,
        )

    def _prepared(self, progress: Progress) -> Ensemble:
        if self._ensemble is None:
            self._ensemble = Ensemble(
                self.images,
                self.similarity,
                presence=np.mean(self._used, axis=0),
                batch_size=self._batch_size,
                progress=portion(progress, 0, 0),
            )
        return self._ensemble


def choose_estimate(images: list[Array], estimate: str) -> str:
    """Resolve "auto", and refuse an ensemble that the images cannot give."""
    ESTIMATE.check(estimate)
    possible = len(images) > 1 and len({image.shape for image in images}) == 1
    if estimate == "ensemble" and not possible:
        raise InputError(
            "The ensemble estimate needs two or more inputs of one size. Use the stationary one."
        )
    return "ensemble" if possible and estimate != "stationary" else "stationary"


def _checked_grids(images: list[Array], similarity: Similarity) -> list[tuple[int, int]]:
    """The rows and columns of each image's patches."""
    grids = [similarity.grid(image.shape) for image in images]
    most = max(map(math.prod, grids))
    if not most and similarity.unit == "pixel":
        check_patch_fits(images[0].shape[:2], similarity.patch_size)
    if not most:
        raise InputError("Every sequence is shorter than a window. Use a shorter window.")
    if most > MAX_PATCHES:
        raise InputError(f"An input has more than {MAX_PATCHES:,} patches. Use a larger stride.")
    return grids


def _checked_masks(masks: Arrays, images: list[Array]) -> list[Array]:
    given = as_list(masks, "masks")
    if len(given) != len(images):
        raise InputError(
            f"There are {len(images)} images but {len(given)} masks. Give one per image."
        )
    return [as_mask(mask, image.shape[:2]) for mask, image in zip(given, images, strict=True)]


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
