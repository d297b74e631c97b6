"""`LocalityMap`: a map of `C`, its numbers, the reasons to distrust them, and its files."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lsp.core.arrays import Array
from lsp.core.theory import part_covariance
from lsp.errors import InputError, check_choice
from lsp.io.files import npz_bytes
from lsp.io.tables import Row, columns_to_rows, csv_bytes
from lsp.locality.decay import Decay
from lsp.locality.similarity import Similarity, check_anchor

if TYPE_CHECKING:
    from lsp.plots.style import Figure

_ENOUGH_IMAGES = 8
_GOOD_FIT = 0.9  # Of R².


class Deferred:
    """A decay that is worked out when it is first read, or pickled. Then it lets the images go."""

    def __init__(self, source: Decay | Callable[[], Decay]) -> None:
        self._source = source

    def get(self) -> Decay:
        source = self._source
        self._source = decay = source if isinstance(source, Decay) else source()
        return decay

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (self.get(),)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LocalityMap:
    """An estimate of `C_pq` for one anchor `p`.

    Attributes:
        measured: the map as estimated: on the grid, or if stationary by the offset from its centre.
        anchor: `(i, j)` on the grid.
        estimate: "ensemble", across images, or "stationary", within each.
        n_parts: `|P|`, the patches in a typical image, or on its mask.
        duplicates: pairs of positions of equal images.
        remarks: what was done about awkward inputs.
    """

    measured: Array
    anchor: tuple[int, int]
    estimate: str
    similarity: Similarity
    n_images: int
    n_parts: int
    duplicates: list[tuple[int, int]]
    remarks: list[str]
    _decay: Deferred

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and columns of the map."""
        rows, columns = self.measured.shape
        if self.estimate == "ensemble":
            return rows, columns
        return rows // 2 + 1, columns // 2 + 1

    @property
    def values(self) -> Array:
        """`values[i, j]` is `C` with the patch whose top-left pixel is `(i·stride, j·stride)`.

        It is NaN at an offset from the anchor that hardly any two parts of one input have.
        """
        if self.estimate == "ensemble":
            return self.measured
        rows, columns = self.grid
        top, left = rows - 1 - self.anchor[0], columns - 1 - self.anchor[1]
        return self.measured[top : top + rows, left : left + columns]

    @property
    def decay(self) -> Decay:
        """The radial profile, its noise floor and the fit."""
        return self._decay.get()

    @property
    def gamma(self) -> float:
        """The rate per pixel or position: ∞ for independent parts, NaN if the data cannot tell."""
        return self.decay.gamma

    @property
    def gamma_bound(self) -> float:
        """Where `gamma` is NaN, what it is at most; infinite or NaN if there is no such bound."""
        return self.decay.interval[1] if math.isnan(self.gamma) else math.nan

    @property
    def s(self) -> float:
        """`Σ_q |C_pq| / C_pp` along the fitted curve, which stands in for `s/r²`; or NaN."""
        return float(np.clip(self.decay.s, 1, self.n_parts))

    @property
    def s_interval(self) -> tuple[float, float]:
        """The 95% interval for `s`."""
        low, high = np.clip(self.decay.s_interval, 1, self.n_parts).tolist()
        return low, high

    @property
    def independent_parts(self) -> float:
        """`|P| / s`: how many independent parts one image is worth."""
        return self.n_parts / self.s

    @property
    def independent_parts_interval(self) -> tuple[float, float]:
        """The 95% interval for `independent_parts`."""
        low, high = self.s_interval
        return self.n_parts / high, self.n_parts / low

    @property
    def notes(self) -> list[str]:
        """Reasons to distrust the numbers, or why there are none."""
        decay = self.decay
        notes = [duplicates_note(self.duplicates)] if self.duplicates else []
        notes += self.remarks
        remedy = "Add more inputs"
        if self.estimate == "ensemble":
            remedy += ", or use the stationary estimate"
        if decay.peak == 0 and self.estimate == "stationary":
            notes.append("All the parts are the same, perhaps blank, so there is no C to measure.")
        elif decay.peak == 0:
            notes.append("The anchor's patch is the same in every image, perhaps blank. Move it.")
        elif self.estimate == "ensemble" and self.n_images < _ENOUGH_IMAGES:
            notes.append(
                f"{self.n_images} images are too few to tell correlation from noise. {remedy}."
            )
        elif math.isfinite(self.gamma_bound):
            notes.append(
                f"γ is at most {self.gamma_bound:.2g}. C may reach across a whole input, so these "
                f"cannot tell how slowly it falls. {remedy}."
            )
        elif math.isnan(decay.gamma):
            notes.append(f"The map is too noisy to tell how fast C falls. {remedy}.")
        if not math.isnan(decay.s_with_tail):
            notes.append(
                "An exponential fits badly, since C has a longer tail. With that tail, s is about "
                f"{decay.s_with_tail:,.0f}, and an image has fewer independent parts."
            )
        elif decay.r_squared < _GOOD_FIT:
            notes.append(
                f"An exponential fits badly (R² = {decay.r_squared:.2f}), so γ and s are only "
                "a summary of the curve."
            )
        return notes

    def moved(self, anchor: tuple[int, int] | None) -> "LocalityMap":
        """A stationary map around another anchor, which costs nothing."""
        if self.estimate != "stationary":
            raise InputError("Only a stationary map can be moved. Call locality_map again.")
        return replace(self, anchor=check_anchor(anchor, self.grid))

    def plot(self, view: str = "map") -> "Figure":
        """The Locality page's Plotly figure of the "map" of `C`, or of its "decay"."""
        from lsp.plots import locality as plots

        check_choice("The view", view, ("map", "decay"))
        return plots.covariance_map(self) if view == "map" else plots.decay_curve(self)

    def __repr__(self) -> str:
        rows, columns = self.grid
        return (
            f"<LocalityMap: {self.estimate} estimate, {rows}x{columns} patches, "
            f"n_images={self.n_images}, gamma={self.gamma:.3g}, s={self.s:.3g}, "
            f"{len(self.notes)} note(s)>"
        )


def duplicates_note(pairs: list[tuple[int, int]]) -> str:
    """Say that these pairs of images are equal."""
    first, second = pairs[0]
    return (
        f"There are duplicates ({len(pairs)}; image {second + 1} equals image {first + 1}). "
        "They count as independent images, which biases C and its noise floor. Remove them."
    )


_COARSE_SIDE = 7
_MOST_WINDOWS = 60
_MOST_IMAGES = 128


def coarse_matrix(images: list[Array], result: LocalityMap) -> tuple[Array, Array]:
    """`C` between at most 7×7 patches in reading order, and their `(P, 2)` places on the grid.

    A stationary map gives those in a quarter of an image, and an ensemble uses its first 128
    images. For sequences, the parts are the first 60 windows.
    """
    rows, columns = result.grid
    if result.estimate == "stationary":
        places = _coarse_grid((rows + 1) // 2, (columns + 1) // 2)
        down, across = np.moveaxis(places - places[:, None], -1, 0)
        return result.measured[rows - 1 + down, columns - 1 + across], places
    places, similarity = _coarse_grid(rows, columns), result.similarity
    images = [image for image in images if similarity.grid(image.shape) == result.grid]
    ids = similarity.ids(images[0].shape)[places[:, 0], places[:, 1]]
    pictures = map(similarity.picture, images[:_MOST_IMAGES])
    parts = np.stack([similarity.describe(picture, ids) for picture in pictures])
    origin = similarity.origin(np.concatenate(parts))

    def compare(a: Array, b: Array) -> Array:
        return similarity.between(a.copy(), b - origin, origin)

    return part_covariance(parts, compare), places


def _coarse_grid(rows: int, columns: int) -> Array:
    """`(P, 2)` evenly spaced places on a grid of this size."""
    if rows == 1:
        return np.array([(0, column) for column in range(min(columns, _MOST_WINDOWS))])
    shares = (np.arange(_COARSE_SIDE) + 0.5) / _COARSE_SIDE
    down, across = (np.unique((shares * count).astype(int)) for count in (rows, columns))
    return np.array([(row, column) for row in down for column in across])


FILES = ("map.csv", "profile.csv", "locality.npz")


def summary(result: LocalityMap) -> dict[str, Any]:
    """The settings and the headline numbers."""
    decay = result.decay
    return result.similarity.settings | {
        "estimate": result.estimate,
        "images": result.n_images,
        "anchor": result.anchor,
        "gamma": decay.gamma,
        "gamma_interval": decay.interval,
        "r_squared": decay.r_squared,
        "noise_floor": decay.floor,
        "s": result.s,
        "s_interval": result.s_interval,
        "parts": result.n_parts,
        "independent_parts": result.independent_parts,
        "independent_parts_interval": result.independent_parts_interval,
    }


def _profile_columns(decay: Decay) -> dict[str, Array]:
    return {
        "radius": decay.radius,
        "profile": decay.profile,
        "low": decay.band[0],
        "high": decay.band[1],
        "ring_floor": decay.ring_floor,
        "negative": decay.negative,
        "signed_profile": np.where(decay.negative, -decay.profile, decay.profile),
    }


def profile_rows(decay: Decay) -> list[Row]:
    """A row for each ring around the anchor."""
    return columns_to_rows(**_profile_columns(decay))


def export_map(result: LocalityMap, name: str) -> bytes:
    """One of the `FILES`; docs/formats.md describes them."""
    if name == "map.csv":
        top, left = np.indices(result.values.shape) * result.similarity.stride
        return csv_bytes(columns_to_rows(top=top, left=left, c=result.values))
    if name == "profile.csv":
        return csv_bytes(profile_rows(result.decay))
    profile = _profile_columns(result.decay)
    return npz_bytes(values=result.values, summary=json.dumps(summary(result)), **profile)
