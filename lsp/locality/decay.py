"""From a map of `C` and its noise to the radial profile, and the exponential fitted to it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from lsp.core.arrays import Array

SHUFFLES = 99
_RESAMPLES = 400
_CLEAR = 1.5  # Nearer its floor than this factor, noise inflates a ring's mean |C|.
_FULL_WEIGHT = 5.0  # Rings this many times above their floor all count alike.


@dataclass(frozen=True)
class Decay:
    """The radial profile of `|C|`, and `amplitude · exp(−gamma · radius)` fitted to it.

    Attributes:
        radius: `(R,)` of each ring, in pixels.
        profile: `(R,)` the mean `|C|` on it.
        band: `(2, R)` the profile's 95% interval, from resampling the images.
        ring_floor: `(R,)` what noise alone stays under 95% of the time.
        floor: what noise alone stays under on the whole map, 99% of the time.
        s: `Σ_q |C_pq| / C_pp` over the rings that stand clear of their floor, less their noise.
        fitted: how many rings, from the centre, the fit spans.
        gamma: per pixel; infinite if only the anchor's own ring does, NaN if not even that.
        interval: 95% for `gamma`.
        r_squared: the share of the variance of `log(profile)` that the fit explains.
        misfit: the typical factor between the profile and the fit.
    """

    radius: Array
    profile: Array
    band: Array
    ring_floor: Array
    floor: float
    s: float
    fitted: int
    gamma: float
    interval: tuple[float, float] = (math.nan, math.nan)
    amplitude: float = math.nan
    r_squared: float = math.nan
    misfit: float = math.nan


class Rings:
    """Sums over rings around the anchor, gathered a block of the map at a time."""

    def __init__(self, grid: tuple[int, ...], anchor: tuple[int, int], stride: int, units: int):
        """`units` is the number of images, or groups of anchors, that are resampled."""
        steps = np.hypot(*(np.indices(grid).reshape(2, -1) - np.array(anchor)[:, None]))
        _, self._ring = np.unique(np.where(steps < 3, steps, np.rint(steps)), return_inverse=True)
        self._count = np.bincount(self._ring)
        self._radius = stride * np.bincount(self._ring, steps) / self._count
        self._pseudo = np.zeros((self._count.size, units))
        self._null = np.zeros((self._count.size, SHUFFLES))
        self._floor = 0.0

    def add(self, block: slice, pseudo: Array, null: Array) -> None:
        """Take the jackknife pseudo-values `(q, units)` and null maps `(q, SHUFFLES)` of a block.

        The mean of the pseudo-values is `C`, and they vary as independent observations of it would.
        """
        ring = self._ring[block]
        share = (1 / self._count[ring], (ring, np.arange(ring.size)))
        mean = sparse.csr_array(share, (self._count.size, ring.size))
        self._pseudo += mean @ (pseudo * np.sign(pseudo.mean(axis=1, keepdims=True)))
        self._null += mean @ np.abs(null)
        self._floor = max(self._floor, float(np.abs(null).max()))

    def decay(self) -> Decay:
        """Fit the rings from the centre outwards, until three in a row are lost in the noise."""
        units = self._pseudo.shape[1]
        profile = self._pseudo.mean(axis=1)
        draws = np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), _RESAMPLES)
        resampled = draws @ self._pseudo.T / units
        band = np.maximum(np.percentile(resampled, [2.5, 97.5], axis=0), 0)
        if units < 4:  # Too few to shuffle.
            unknown = np.full(profile.size, np.nan)
            return Decay(self._radius, profile, band, unknown, math.nan, math.nan, 0, math.nan)
        ring_floor = np.maximum(np.percentile(self._null, 95, axis=1), 1e-6 * profile[0])
        clear = profile > _CLEAR * ring_floor
        lost = np.convolve(np.append(clear, [0, 0, 0]), [1, 1, 1], "valid") == 0
        fitted = int(lost.argmax()) if clear[0] else 0
        signal = np.sqrt(np.maximum(profile**2 - self._null.mean(axis=1) ** 2, 0))
        s = float((self._count * signal)[clear].sum() / signal[0]) if fitted else math.nan
        found = self._radius, profile, band, ring_floor, self._floor, s, fitted
        if fitted < 2:
            return Decay(*found, math.inf if fitted and profile.size > 1 else math.nan)

        radius, level = self._radius[:fitted], np.log(np.maximum(profile, ring_floor)[:fitted])
        weight = np.minimum(profile[:fitted] / ring_floor[:fitted], _FULL_WEIGHT) ** 2 - _CLEAR**2
        weight = np.maximum(weight, 0) / np.maximum(weight, 0).sum()
        offset = radius - weight @ radius
        slope = weight * offset / (weight @ offset**2)
        gamma = max(float(-slope @ level), 0.0)
        intercept = weight @ (level + gamma * radius)
        residual = weight @ (level - intercept + gamma * radius) ** 2
        spread = np.std(resampled[:, :fitted] / np.exp(level) @ slope)
        margin = float(special.stdtrit(units - 1, 0.975) * spread * math.sqrt(units / (units - 1)))
        return Decay(
            *found,
            gamma,
            (max(gamma - margin, 0.0), gamma + margin),
            math.exp(intercept),
            float(1 - residual / max(weight @ (level - weight @ level) ** 2, 1e-9)),
            math.exp(math.sqrt(residual)),
        )
