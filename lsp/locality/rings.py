"""A map of `C`, averaged over rings around its anchor.

Both estimates hand over jackknife *pseudo-values*: a map for each unit (an image, or a tile of
one) such that their mean is the estimate, and they scatter as independent observations of it would.
Every interval and noise floor comes from that scatter.
"""

import numpy as np
from scipy import sparse, special

from lsp.core.arrays import Array
from lsp.locality.similarity import Similarity

FEWEST_UNITS = 4
_EXACT_STEPS = 4  # Nearer than this, each distance has a ring. Farther rings are a stride wide.
_SIGN_FLIPS = 99
_LEAST_WEIGHT_AT = 70.0  # Pixels.
_SIGN_REACH = 3  # In patch sizes: this near the anchor, a change of sign is looked for.


def student(units: int, confidence: float = 0.95) -> float:
    """How many standard errors an interval reaches to each side, with so many units."""
    return float(special.stdtrit(units - 1, (1 + confidence) / 2))


def margin(pseudo: Array, confidence: float = 0.95) -> Array:
    """Half the width of Student's interval for the mean over the last axis."""
    units = pseudo.shape[-1]
    return student(units, confidence) * pseudo.std(axis=-1, ddof=1) / np.sqrt(units)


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
    # Many anchors make the far rings precise, while the near ones vary with each print's ridges.
    return radius if stationary else np.ones_like(radius)


class Rings:
    """Ring means of the pseudo-values, gathered a block of the map at a time.

    Attributes:
        radius: `(R,)` in pixels. The first ring is the anchor alone.
        cells: `(R,)` how many cells of the map each ring holds.
        weights: `(R,)` how much each ring counts in the fit.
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
    ) -> None:
        """`presence (rows, columns)` is the share of anchors that have a part in each cell."""
        down, across = np.indices(presence.shape).reshape(2, -1) - np.array(anchor)[:, None]
        steps = np.hypot(down, across)
        rounded = np.where(steps < _EXACT_STEPS, steps, np.rint(steps))
        _, self._ring = np.unique(rounded, return_inverse=True)
        self.cells = np.bincount(self._ring)
        self.parts = np.bincount(self._ring, presence.ravel())
        self.radius = similarity.stride * np.bincount(self._ring, steps) / self.cells
        self.weights = self.cells * cell_weights(self.radius, similarity, stationary=stationary)
        self.means = np.zeros((self.cells.size, units))
        self.squares = np.zeros((self.cells.size, units))
        self.floor = 0.0
        self._similarity = similarity
        self._signs = np.random.default_rng(0).choice([-1.0, 1.0], (units, _SIGN_FLIPS))

    def add(self, block: slice, pseudo: Array) -> None:
        """Take the pseudo-values `(q, units)` of these cells of the flattened map."""
        ring, units = self._ring[block], pseudo.shape[1]
        entries = 1 / self.cells[ring], (ring, np.arange(ring.size))
        average = sparse.csr_array(entries, shape=(self.cells.size, ring.size))
        self.means += average @ pseudo
        if units < FEWEST_UNITS:
            return
        if self._similarity.kind == "linear":
            self.squares += average @ squared(pseudo)
        # Under random signs the units' departures from their mean add up to noise alone.
        others = pseudo[ring > 0]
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
