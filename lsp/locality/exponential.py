"""The least-squares fit of `a · exp(−γd)` to ring means, and what the data allow for γ.

For a given γ the best amplitude is linear in the data, so every γ of a fine grid is simply tried.
"""

import math

import numpy as np

from lsp.core.arrays import Array
from lsp.locality.rings import margin

_GRID = 2000
_LEAST_FALL = 0.01  # The slowest γ but 0 falls by this share over the whole map.
_MOST_FALL = 6.0  # The fastest falls by exp(−6) from the anchor to the first ring.


class Exponentials:
    """The candidate curves on rings of some `radius`, with these `weights`.

    With `power=2` the data are values of `C²`, which falls at twice the rate.

    Attributes:
        gammas: `(G,)` from 0 upwards.
        shapes: `(G, R)` each candidate on the rings, scaled to a weighted length of 1.
    """

    def __init__(self, radius: Array, weights: Array, power: int) -> None:
        slowest, fastest = _LEAST_FALL / radius[-1], _MOST_FALL / radius[0]
        self.gammas = np.append(0, np.geomspace(slowest, fastest, _GRID))
        shapes = np.exp(-np.minimum(power * np.outer(self.gammas, radius), 200))
        self.shapes = shapes / np.sqrt(shapes**2 @ weights)[:, None]
        self._radius = radius
        self._weights = weights

    def amounts(self, profiles: Array) -> Array:
        """`(G, k)` the multiple of each shape that best fits each of the `profiles (R, k)`."""
        return (self.shapes * self._weights) @ profiles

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
        weighted = self.shapes * self._weights
        mean_radius = (weighted * self.shapes) @ self._radius
        slopes = (weighted * (self._radius - mean_radius[:, None])) @ pseudo
        rejected = np.flatnonzero(np.abs(slopes.mean(axis=1)) > margin(slopes))
        below, above = rejected[rejected < best], rejected[rejected > best]
        return (
            float(self.gammas[below[-1]]) if below.size else 0.0,
            float(self.gammas[above[0]]) if above.size else math.inf,
        )
