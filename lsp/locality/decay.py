"""From a map of `C` to its rings, and from those to γ and `s` with their intervals.

1. `Rings` averages the map over rings around its anchor. Both estimates hand over jackknife
   *pseudo-values*: a map for each unit (an image, or a tile of one) such that their mean is the
   estimate, and they scatter as independent observations of it would. Every interval and noise
   floor comes from that scatter.
2. `Exponentials` fits `a · exp(−γd)` to the rings by least squares. For a given γ the best
   amplitude is linear in the data, so every γ of a fine grid is simply tried.
3. `fit_decay` gives γ and `s`, each with its interval, or NaN if the data cannot tell.

Noise inflates `|C|`, and a fit that stops at the noise sees more of the tail as images are added.
So the fit is to what is unbiased (the signed `C`, or else `C²`) and spans the whole map. The
anchor's own value is left out: it also holds all that a patch shares with no other.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from lsp.core.arrays import Array
from lsp.evaluation.splits import margin, student
from lsp.locality.similarity import Similarity

FEWEST_UNITS = 4
_EXACT_STEPS = 4  # Nearer than this, each distance has a ring. Farther rings are a stride wide.
_SIGN_FLIPS = 99
_WELL_MEASURED = 0.25  # The noise floor is that of the cells with this share of the anchor's pairs.
_LEAST_WEIGHT_AT = 70.0  # Pixels.
_FADING_WEIGHT_AT = 150.0  # Pixels.
_SIGN_REACH = 3  # In patch sizes: this near the anchor, a change of sign is looked for.


def squared(pseudo: Array) -> Array:
    """Pseudo-values of `C²` from those of `C`, along the last axis.

    Squaring the mean would add the noise's variance. Products of two different units do not.
    """
    units = pseudo.shape[-1]
    with_others = pseudo * (pseudo.sum(axis=-1, keepdims=True) - pseudo)
    all_pairs = with_others.sum(axis=-1, keepdims=True)
    return all_pairs / (units - 1) - (all_pairs - 2 * with_others) / (units - 2)


def cell_weights(radius: Array, similarity: Similarity, *, stationary: bool) -> Array:
    """How much a cell of the map counts in the fit, by its distance from the anchor.

    The weights follow where each kind of map is precise, and never depend on the data.
    """
    if similarity.is_pixel_covariance:
        # Its noise does not fade with distance, so a fast decay must be read near the anchor.
        return 1 / np.maximum(radius, 1) + radius / _LEAST_WEIGHT_AT**2
    if stationary:
        # The nearest rings vary with each print's ridges, and the farthest with its level.
        return radius * np.exp(-np.square(radius / _FADING_WEIGHT_AT))
    return np.ones_like(radius)


class Rings:
    """Ring means of the pseudo-values, gathered a block of the map at a time.

    Attributes:
        radius: `(R,)` in pixels. The first ring is the anchor alone.
        cells: `(R,)` how many cells of the map each ring holds, each counted by its pairs.
        weights: `(R,)` how much each ring counts in the fit.
        level_doubt: from 0 to 1, how far the fit ignores an error that all the rings share. In a
            stationary map, each image's likeness to itself as a whole is such an error.
        parts: `(R,)` how many parts an anchor has on each ring.
        means: `(R, units)` pseudo-values of the rings' mean `C`.
        squares: the same for their mean `C²`. They are gathered for the inner product only.
        floor: what noise alone stays under on the whole map, 99% of the time.
    """

    def __init__(
        self,
        presence: Array,
        anchor: tuple[int, int],
        similarity: Similarity,
        *,
        units: int,
        stationary: bool,
        level_doubt: float = 0.0,
    ) -> None:
        """`presence (rows, columns)` is the share of anchors that have a part in each cell."""
        down, across = np.indices(presence.shape).reshape(2, -1) - np.array(anchor)[:, None]
        # An ensemble has all its images at each cell, and a stationary map fewer pairs far out.
        self._shares = presence.ravel() if stationary else np.ones(presence.size)
        steps = np.hypot(down, across) * (self._shares > 0)
        rounded = np.where(steps < _EXACT_STEPS, steps, np.rint(steps))
        _, self._ring = np.unique(rounded, return_inverse=True)
        self.cells = np.bincount(self._ring, self._shares)
        self.parts = np.bincount(self._ring, presence.ravel())
        self.radius = similarity.stride * np.bincount(self._ring, steps * self._shares) / self.cells
        self.weights = self.cells * cell_weights(self.radius, similarity, stationary=stationary)
        self.means = np.zeros((self.cells.size, units))
        self.squares = np.zeros((self.cells.size, units))
        self.level_doubt = level_doubt
        self.floor = 0.0
        self._similarity = similarity
        self._signs = np.random.default_rng(0).choice([-1.0, 1.0], (units, _SIGN_FLIPS))

    def add(self, block: slice, pseudo: Array) -> None:
        """Take the pseudo-values `(q, units)` of these cells of the flattened map."""
        ring, units = self._ring[block], pseudo.shape[1]
        entries = self._shares[block] / self.cells[ring], (ring, np.arange(ring.size))
        average = sparse.csr_array(entries, shape=(self.cells.size, ring.size))
        self.means += average @ pseudo
        if units < FEWEST_UNITS:
            return
        if self._similarity.kind == "linear":
            self.squares += average @ squared(pseudo)
        # Under random signs the units' departures from their mean add up to noise alone.
        others = pseudo[(ring > 0) & (self._shares[block] >= _WELL_MEASURED)]
        noise = (others - others.mean(axis=1, keepdims=True)) @ self._signs / units
        self.floor = max(self.floor, float(np.abs(noise).max(initial=0)))

    def cancel(self) -> bool:
        """Whether `C` so changes sign that positive ring means surely miss most of it nearby."""
        near = (self.radius > 0) & (self.radius <= _SIGN_REACH * self._similarity.patch_size)
        whole = self.cells[near] @ self.squares[near]
        positive = near & (self.means.mean(axis=1) > 0)
        kept = self.cells[positive] @ squared(self.means[positive])
        lost_beyond_half = whole / 2 - kept
        return bool(lost_beyond_half.mean() > margin(lost_beyond_half))


_N_GAMMAS = 2000
_LEAST_FALL = 0.01  # The slowest γ but 0 falls by this share over the whole map.
_MOST_FALL = 6.0  # The fastest falls by exp(−6) from the anchor to the first ring.


class Exponentials:
    """The candidate curves on rings of some `radius`, with `weights` and a `level_doubt`.

    With `power=2` the data are values of `C²`, which falls at twice the rate.

    Attributes:
        gammas: `(G,)` from 0 upwards.
        shapes: `(G, R)` each candidate on the rings, scaled to a weighted length of 1.
    """

    def __init__(self, radius: Array, weights: Array, *, power: int, level_doubt: float) -> None:
        slowest, fastest = _LEAST_FALL / radius[-1], _MOST_FALL / radius[0]
        self.gammas = np.append(0, np.geomspace(slowest, fastest, _N_GAMMAS))
        shapes = np.exp(-np.minimum(power * np.outer(self.gammas, radius), 200))
        self._radius = radius
        self._weights, self._level_doubt = weights, level_doubt
        weighted = self._weigh(shapes)
        lengths = np.sqrt(np.sum(weighted * shapes, axis=1, keepdims=True))
        self.shapes, self._weighted = shapes / lengths, weighted / lengths

    def _weigh(self, curves: Array) -> Array:
        levels = np.average(curves, axis=1, weights=self._weights, keepdims=True)
        return (curves - self._level_doubt * levels) * self._weights

    def amounts(self, profiles: Array) -> Array:
        """`(G, k)` the multiple of each shape that best fits each of the `profiles (R, k)`."""
        return self._weighted @ profiles

    def fit(self, profiles: Array) -> tuple[Array, Array]:
        """For `profiles (R, k)`, the number `(k,)` of the best γ, and the curves `(R, k)`."""
        amounts = self.amounts(profiles)
        best = amounts.argmax(axis=0)
        return best, self.shapes[best].T * np.maximum(amounts.max(axis=0), 0)

    def interval(self, pseudo: Array, best: int) -> tuple[float, float]:
        """The 95% interval around the `best` γ, from the rings' pseudo-values `(R, units)`.

        At the true γ the fit's slope against γ is 0 on average, and that slope is linear in the
        pseudo-values. The interval holds every γ at which Student's test accepts 0. Unlike a
        standard error, it can reach 0 or infinity when the data cannot tell.
        """
        mean_radius = (self._weighted * self.shapes) @ self._radius
        slopes = self._weigh(self.shapes * (self._radius - mean_radius[:, None])) @ pseudo
        rejected = np.flatnonzero(np.abs(slopes.mean(axis=1)) > margin(slopes))
        below, above = rejected[rejected < best], rejected[rejected > best]
        return (
            float(self.gammas[below[-1]]) if below.size else 0.0,
            float(self.gammas[above[0]]) if above.size else math.inf,
        )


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
        self._candidates = Exponentials(
            rings.radius[1:], self._weights, power=power, level_doubt=rings.level_doubt
        )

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
        s = float(self._s(curve, decay.peak)[0])
        s_low, s_high = self._s_interval(s)
        may_not_fall = low == 0 and high * radius[-1] > _FLAT
        if may_not_fall and s_high < _INDEPENDENT_S:  # Whatever its rate, C adds up to little.
            return replace(decay, interval=(low, high), s=s, s_interval=(s_low, s_high))
        if may_not_fall or math.isinf(high):
            return replace(decay, interval=(low, high))

        gamma = float(candidates.gammas[best])
        at_first_ring = float(curve[0, 0]) ** (1 / self._power)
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
