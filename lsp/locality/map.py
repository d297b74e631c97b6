"""`locality_map`: how far the correlation between patches reaches."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.core.threads import Progress, silent
from lsp.errors import InputError, check_choice
from lsp.io.pixels import as_images, check_patch_fits
from lsp.locality.decay import Decay
from lsp.locality.ensemble import covariance_map, pairwise_map
from lsp.locality.similarity import Similarity, check_anchor
from lsp.locality.stationary import stationary_map

ESTIMATES = ("auto", "ensemble", "stationary")
MAX_PATCHES = 1_200_000
_ENOUGH_IMAGES = 10


@dataclass(frozen=True, eq=False)
class LocalityMap:
    """An estimate of `C_pq` for one anchor `p`.

    Attributes:
        measured: the map as estimated: around the anchor, or if stationary around the centre.
        anchor: `(i, j)` on the grid.
        estimate: "ensemble", across images, or "stationary", within each.
        n_parts: `|P|`, the patches in one image.
        duplicates: pairs of positions of equal images.
    """

    measured: Array
    anchor: tuple[int, int]
    estimate: str
    similarity: Similarity
    n_images: int
    n_parts: int
    duplicates: list[tuple[int, int]]
    _decay: Callable[[], Decay] = field(repr=False)

    @property
    def values(self) -> Array:
        """`values[i, j]` is `C` with the patch whose top-left pixel is `(i·stride, j·stride)`."""
        if self.estimate == "ensemble":
            return self.measured
        rows, columns = self.measured.shape
        top, left = rows + rows // 2 - self.anchor[0], columns + columns // 2 - self.anchor[1]
        padded = np.pad(self.measured, [(rows, rows), (columns, columns)])
        return padded[top : top + rows, left : left + columns]

    @property
    def decay(self) -> Decay:
        """The radial profile, its noise floor and the fit."""
        return self._decay()

    @property
    def gamma(self) -> float:
        """The decay rate per pixel; infinite if only the anchor is above the noise, or NaN."""
        return self.decay.gamma

    @property
    def s(self) -> float:
        """`Σ_q |C_pq| / C_pp` over what is above the noise floor: it stands in for `s/r²`."""
        return float(np.clip(self.decay.s, 1, self.n_parts))

    @property
    def independent_parts(self) -> float:
        """`|P| / s`: how many independent parts one image is worth."""
        return self.n_parts / self.s

    @property
    def notes(self) -> list[str]:
        """Reasons to distrust the numbers."""
        notes, decay = [_duplicates_note(self.duplicates)] if self.duplicates else [], self.decay
        if self.estimate == "ensemble" and self.n_images < _ENOUGH_IMAGES:
            notes.append(
                f"{self.n_images} images are too few to tell correlation from noise. "
                "Add more, or use the stationary estimate."
            )
        elif not decay.fitted:
            notes.append(
                "The anchor's own C is within the noise, so there is no decay to fit. The patch "
                "may be blank in every image, or the bandwidth far too large."
            )
        if decay.misfit > 1.15 and decay.r_squared < 0.95:
            notes.append(
                f"An exponential fits badly (R² = {decay.r_squared:.2f}, typically off by a factor "
                f"of {decay.misfit:.1f}), so γ is only a summary. s needs no fit."
            )
        return notes

    def moved(self, anchor: tuple[int, int] | None) -> "LocalityMap":
        """A stationary map around another anchor, which costs nothing."""
        if self.estimate != "stationary":
            raise InputError("Only a stationary map can be moved. Call locality_map again.")
        rows, columns = self.measured.shape
        return replace(self, anchor=check_anchor(anchor, (rows, columns)))


def locality_map(
    images: Iterable[ArrayLike] | Array,
    patch_size: int = 20,
    stride: int = 5,
    features: str = "raw",
    similarity: str = "gaussian",
    bandwidth: float = 0.3,
    anchor: tuple[int, int] | None = None,
    *,
    estimate: str = "auto",
    masked: bool = False,
    progress: Progress = silent,
) -> LocalityMap:
    """Estimate `C_pq = E S(x_p, x_q) − E S(x_p, x'_q)` for every patch `q` inside the images.

    Args:
        similarity: "gaussian" for `S = k²`, or "linear" for the inner product. With the latter on
            raw features, the noise floor and γ are computed from `images` when first read.
        anchor: `(i, j)` on the grid of patches; central by default.
        estimate: "auto" is "ensemble" for two or more images of one size, else "stationary".
        masked: leave the background out of a stationary estimate.
    """
    measure = Similarity(patch_size, stride, features, similarity, bandwidth)
    pixels = as_images(images)
    estimate = choose_estimate(pixels, estimate)
    smallest = tuple(np.min([image.shape for image in pixels], axis=0).tolist())
    check_patch_fits(smallest, patch_size)
    if max(math.prod(measure.grid(image.shape)) for image in pixels) > MAX_PATCHES:
        raise InputError(f"An image has more than {MAX_PATCHES:,} patches. Use a larger stride.")
    place = check_anchor(anchor, measure.grid(smallest))
    duplicates = _duplicates(pixels)
    if duplicates:
        warnings.warn(_duplicates_note(duplicates), stacklevel=2)

    def result(values: Array, n_parts: int, decay: Callable[[], Decay]) -> LocalityMap:
        return LocalityMap(
            values, place, estimate, measure, len(pixels), n_parts, duplicates, decay
        )

    if estimate == "stationary":
        values, decay, n_parts = stationary_map(pixels, measure, masked, progress)
        return result(values, n_parts, _constant(decay))
    if (similarity, features) == ("linear", "raw"):
        values = covariance_map(pixels, measure, place)

        @cache
        def later() -> Decay:
            decay = pairwise_map(pixels, measure, place, progress)[1]
            pixels.clear()  # Our own list. The map need not keep the images alive any longer.
            return decay

        return result(values, values.size, later)
    values, decay = pairwise_map(pixels, measure, place, progress)
    return result(values, values.size, _constant(decay))


def _constant(decay: Decay) -> Callable[[], Decay]:
    return lambda: decay  # Made here, it keeps no image alive.


def choose_estimate(images: list[Array], estimate: str) -> str:
    """Resolve "auto", and refuse an ensemble that the images cannot give."""
    check_choice("estimate", estimate, ESTIMATES)
    possible = len(images) > 1 and len({image.shape for image in images}) == 1
    if estimate == "ensemble" and not possible:
        raise InputError(
            "The ensemble estimate needs two or more images of one size. Use the stationary one."
        )
    return "ensemble" if possible and estimate != "stationary" else "stationary"


def _duplicates(images: list[Array]) -> list[tuple[int, int]]:
    alike: dict[bytes, list[int]] = {}
    pairs = []
    for i, image in enumerate(images):
        earlier = alike.setdefault(image[::16, ::16].tobytes(), [])
        twin = next((j for j in earlier if np.array_equal(images[j], image)), None)
        if twin is None:
            earlier.append(i)
        else:
            pairs.append((twin, i))
    return pairs


def _duplicates_note(pairs: list[tuple[int, int]]) -> str:
    first, second = pairs[0]
    return (
        f"There are duplicates ({len(pairs)}; image {second + 1} equals image {first + 1}). "
        "They count as independent images, which biases C and its noise floor. Remove them."
    )
