"""From the rings of a map to γ and `s`, each with its interval, or NaN if the data cannot tell.

Noise inflates `|C|`, and a fit that stops at the noise sees more of the tail as images are added.
So the fit is to what is unbiased (the signed `C`, or else `C²`) and spans the whole map. The
anchor's own value is left out: it also holds all that a patch shares with no other.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from lsp.core.arrays import Array
from lsp.locality.exponential import Exponentials
from lsp.locality.rings import FEWEST_UNITS, Rings, margin, student

UNKNOWN = (math.nan, math.nan)
_RESAMPLES = 200
_WIDEST_INTERVAL = 10.0  # An s whose interval spans a larger factor is withheld.
_FLAT = 0.1  # A γ that falls by less than this over the whole map is as good as 0.
_INDEPENDENT_S = 3.0  # Parts pass for independent only if s is surely below this.
_CLEARLY_ABOVE = 1.2
_SURE = 0.999


@dataclass(frozen=True, kw_only=True)
class Decay:
    """The radial profile of `C`, and `amplitude · exp(−gamma · radius)` fitted to it.

    Attributes:
        radius: `(R,)` of each ring, in pixels. The first ring is the anchor alone.
        profile: `(R,)` the size of the mean `C` on it, or its root mean square if `oscillates`.
        negative: `(R,)` whether that mean is below 0.
        band: `(2, R)` the profile's 95% interval.
        ring_floor: `(R,)` what noise alone stays under 95% of the time.
        floor: what noise alone stays under on the whole map, 99% of the time.
        oscillates: whether `C` changes sign near the anchor, so that `C²` was fitted.
        fitted: how many rings the fit spans; 0 if there is none.
        gamma: per pixel. It is infinite if the parts are independent, and NaN if the data cannot
            tell.
        interval: 95% for `gamma`. It may give a bound even where `gamma` is NaN.
        s: `Σ_q |C_pq| / C_pp` along the fitted curve, or NaN.
        s_interval: 95% for `s`.
        s_with_tail: the plain sum over the map, if a long tail puts it clearly above `s`; or NaN.
        r_squared: the share of the rings' signal that the fit explains.
        misfit: 1 plus the typical relative gap between the profile and the fit.
    """

    radius: Array
    profile: Array
    negative: Array
    band: Array
    ring_floor: Array
    floor: float = math.nan
    oscillates: bool = False
    fitted: int = 0
    gamma: float = math.nan
    interval: tuple[float, float] = UNKNOWN
    amplitude: float = math.nan
    s: float = math.nan
    s_interval: tuple[float, float] = UNKNOWN
    s_with_tail: float = math.nan
    r_squared: float = math.nan
    misfit: float = math.nan

    @property
    def peak(self) -> float:
        """The anchor's own `C_pp`."""
        return float(self.profile[0])

    def correlation(self, distance: Array | float) -> Array:
        """The fitted `C`, as a share of the peak, between different parts so many pixels apart."""
        return np.minimum(self.amplitude / self.peak * np.exp(-self.gamma * distance), 1)

    def s_among(self, distances: Array) -> float:
        """The paper's `s/r²` for some parts, from the `(k, k)` distances between them in pixels."""
        if math.isinf(self.gamma):
            return 1.0
        shared = np.where(distances > 0, self.correlation(distances), 1)
        return float(shared.sum() / len(distances))


def fit_decay(rings: Rings) -> Decay:
    """The profile of `rings`, with as much of the fit as the data support."""
    if rings.means.shape[1] < FEWEST_UNITS:
        mean = rings.means.mean(axis=1)
        unknown = np.full((2, mean.size), np.nan)
        return Decay(
            radius=rings.radius,
            profile=np.abs(mean),
            negative=mean < 0,
            band=unknown,
            ring_floor=unknown[0],
        )
    power = 2 if rings.cancel() else 1
    pseudo = rings.squares if power == 2 else rings.means
    decay = _profile(rings, pseudo, power)
    own = rings.means[0]
    if own.mean() <= margin(own) or rings.radius.size < 3:
        return decay
    return _Fit(rings, pseudo[1:], power).complete(decay)


def _profile(rings: Rings, pseudo: Array, power: int) -> Decay:
    mean, noise = pseudo.mean(axis=1), margin(pseudo)
    size = np.abs(mean) if power == 1 else np.maximum(mean, 0)
    profile = size ** (1 / power)
    profile[0] = abs(rings.means[0].mean())
    return Decay(
        radius=rings.radius,
        profile=profile,
        negative=(mean < 0) & (power == 1),
        band=np.maximum([size - noise, size + noise], 0) ** (1 / power),
        ring_floor=noise ** (1 / power),
        floor=rings.floor,
        oscillates=power == 2,
    )


class _Fit:
    """The exponential through the rings beyond the anchor, whose pseudo-values are `pseudo`."""

    def __init__(self, rings: Rings, pseudo: Array, power: int) -> None:
        self._rings = rings
        self._pseudo = pseudo
        self._power = power
        # Squaring would let the first few rings decide alone, so the far ones get more weight.
        self._weights = (rings.weights * rings.radius ** (power - 1))[1:]
        self._candidates = Exponentials(rings.radius[1:], self._weights, power)

    def complete(self, decay: Decay) -> Decay:
        """`decay` with γ, `s` and the quality of the fit."""
        candidates, radius = self._candidates, self._rings.radius
        (best,), curve = candidates.fit(self._pseudo.mean(axis=1, keepdims=True))
        amounts = candidates.amounts(self._pseudo)
        strength = amounts[best].mean()

        highest_curves = candidates.shapes.T * (amounts.mean(axis=1) + margin(amounts))
        highest_s = float(self._s(highest_curves, decay.peak).max())
        if strength <= margin(amounts[best], _SURE) and highest_s < _INDEPENDENT_S:
            return replace(decay, fitted=1, gamma=math.inf, s=1.0, s_interval=(1.0, highest_s))
        if strength <= margin(amounts[best], confidence=0.9):
            return decay

        low, high = candidates.interval(self._pseudo, best)
        may_not_fall = low == 0 and high * radius[-1] > _FLAT
        if may_not_fall or math.isinf(high):
            return replace(decay, interval=(low, high))

        gamma = float(candidates.gammas[best])
        at_first_ring = float(curve[0, 0]) ** (1 / self._power)
        s = float(self._s(curve, decay.peak)[0])
        s_low, s_high = self._s_interval(s)
        unexplained = self._unexplained(curve[:, 0])
        return replace(
            decay,
            fitted=radius.size,
            gamma=gamma,
            interval=(low, high),
            amplitude=at_first_ring * math.exp(gamma * radius[1]),
            s=s if s_high <= _WIDEST_INTERVAL * s_low else math.nan,
            s_interval=(s_low, s_high),
            s_with_tail=self._s_with_tail(s, decay.peak),
            r_squared=1 - unexplained,
            misfit=1 + math.sqrt(unexplained),
        )

    def _s(self, curves: Array, peaks: Array | float) -> Array:
        """`s` for each of the `curves (R, k)`. No part is closer to the anchor than itself."""
        shared = np.maximum(curves, 0) ** (1 / self._power) / peaks
        return 1 + self._rings.parts[1:] @ np.minimum(shared, 1)

    def _s_interval(self, s: float) -> tuple[float, float]:
        """Student's interval for `log s`, with its standard error from resampling the units."""
        units = self._pseudo.shape[1]
        draws = np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), _RESAMPLES)
        shares = draws.T / units
        _, curves = self._candidates.fit(self._pseudo @ shares)
        own = self._rings.means[0]
        peaks = np.maximum(own @ shares, own.mean() / _WIDEST_INTERVAL)
        error = np.log(self._s(curves, peaks)).std() * math.sqrt(units / (units - 1))
        factor = math.exp(student(units) * error)
        return max(s / factor, 1.0), min(s * factor, float(self._rings.parts.sum()))

    def _s_with_tail(self, s: float, peak: float) -> float:
        sums = self._rings.parts @ self._rings.means / peak
        surely = sums.mean() - margin(sums, confidence=0.99)
        return float(sums.mean()) if surely > _CLEARLY_ABOVE * s else math.nan

    def _unexplained(self, curve: Array) -> float:
        """The share of the profile's sum of squares that neither `curve` nor noise accounts for."""
        weights, mean = self._weights, self._pseudo.mean(axis=1)
        beyond_noise = np.maximum(np.abs(mean - curve) - margin(self._pseudo), 0)
        return float(weights @ beyond_noise**2 / (weights @ mean**2))
