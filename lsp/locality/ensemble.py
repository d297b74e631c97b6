"""`C` across images of one size, as the paper estimates it:

    Ĉ_pq = mean_i S(x^i_p, x^i_q) − mean_{i≠j} S(x^i_p, x^j_q)

`Ensemble` gives the map and its decay under any similarity. For the inner product of raw pixels,
`correlation_map` gives the map alone without pairing the images.
"""

import math

import numpy as np

from lsp.core.arrays import Array, jit_sums
from lsp.core.threads import Progress, blocks, map_blocks, silent, single_blas
from lsp.locality.decay import Decay, Rings, fit_decay
from lsp.locality.similarity import Similarity

_BUDGET = 2e11  # Multiplications for one map, beyond which images are paired in batches.
_LEAST_BATCH = 128
_BLOCK_PATCHES = 1536
_BLOCK_VALUES = 2**21


class Ensemble:
    """Images of one size, with all that their maps share whatever the anchor.

    Args:
        presence: `(rows, columns)` how far each patch counts as a part, from 0 to 1.
        batch_size: the most images that are paired with each other; `None` for all, if affordable.
    """

    def __init__(
        self,
        images: list[Array],
        similarity: Similarity,
        *,
        presence: Array,
        batch_size: int | None,
        progress: Progress = silent,
    ) -> None:
        self._similarity = similarity
        self._presence = presence
        self._ids = similarity.ids(images[0].shape)
        self._pictures = list(map_blocks(similarity.picture, images, progress, "Reading"))
        self._fresh = [fresh.ravel() for fresh in map_blocks(similarity.fresh, images)]
        n = len(images)
        work_per_partner = n * self._ids.size * similarity.patch_size**2
        affordable = max(_LEAST_BATCH, int(_BUDGET / work_per_partner))
        count = math.ceil(n / (batch_size or affordable))
        # Dealt out in turn, since neighbours in a list are often impressions of one finger.
        self._batches = [range(first, n, count) for first in range(count)]

    def map_at(self, anchor: tuple[int, int], progress: Progress = silent) -> tuple[Array, Decay]:
        """The map around `anchor`, and its decay."""
        similarity, ids = self._similarity, self._ids
        anchor_id = np.array([ids[anchor]])
        anchors = np.concatenate([similarity.describe(p, anchor_id) for p in self._pictures])
        origin = similarity.origin(anchors)
        anchors -= origin

        def measure(block: slice) -> Array:
            return np.hstack(
                [self._batch_values(batch, block, anchors, origin) for batch in self._batches]
            )

        values = np.empty(ids.size)
        rings = Rings(self._presence, anchor, similarity, units=len(anchors), stationary=False)
        cells = blocks(ids.size, min(_BLOCK_PATCHES, _BLOCK_VALUES // max(anchors.shape)))
        measured = map_blocks(measure, cells, progress, "Comparing patches")
        with single_blas():
            for block, pseudo in zip(cells, measured, strict=True):
                values[block] = pseudo.mean(axis=1)
                rings.add(block, pseudo)
            return values.reshape(ids.shape), fit_decay(rings)

    def _batch_values(self, batch: range, block: slice, anchors: Array, origin: Array) -> Array:
        """`(q, len(batch))` the pseudo-values of a batch of images, for a block of the map."""
        ids = self._ids.ravel()[block]
        partners = anchors[list(batch)]
        own, crossed = np.zeros((2, ids.size, len(batch)))
        for j, image in enumerate(batch):
            needed = self._fresh[image][block].copy()  # A run of equal patches is compared once.
            needed[0] = True
            parts = self._similarity.describe(self._pictures[image], ids[needed])
            found = self._similarity.between(parts, partners, origin)
            tally(found, needed, j, own, crossed)
        return pseudo_values(own, crossed)


def pseudo_values(own: Array, crossed: Array) -> Array:
    """`n Ĉ − (n − 1) Ĉ_without_i` for each image `i`, from the sums that `tally` makes."""
    n = own.shape[1]
    all_crossed = crossed.sum(axis=1, keepdims=True) / 2  # Each term involves two images.
    if n == 2:
        return own - all_crossed / 2
    return own - all_crossed / (n - 1) + (all_crossed - crossed) / (n - 2)


@jit_sums
def tally(found: Array, needed: Array, j: int, own: Array, crossed: Array) -> None:
    """Count `S(x^i_p, x^j_q)` for one image `j`, every anchor `i` and every patch `q`.

    `found` has a row for each `needed` patch, which also stands for those up to the next one.
    `own[q, j]` gets the term `i = j`, and `crossed[q, i]` every other term that involves image `i`.
    """
    row = -1
    for q in range(needed.size):
        row += needed[q]
        total = 0.0
        for i in range(found.shape[1]):
            total += found[row, i]
            crossed[q, i] += found[row, i]
        own[q, j] = found[row, j]
        crossed[q, j] += total - 2.0 * found[row, j]


def correlation_map(images: list[Array], similarity: Similarity, anchor: tuple[int, int]) -> Array:
    """`(rows, columns)` the sample covariance of corresponding pixels, averaged over a patch."""
    size, stride = similarity.patch_size, similarity.stride
    top, left = anchor[0] * stride, anchor[1] * stride
    anchors = np.stack([image[top : top + size, left : left + size] for image in images])
    anchors -= anchors.mean(axis=0, dtype=np.float64)
    grid = similarity.grid(images[0].shape)

    def correlate(i: int) -> Array:
        return cross_correlate(images[i], images[0], anchors[i], stride, *grid)

    total = np.zeros(grid)
    for term in map_blocks(correlate, range(1, len(images))):
        total += term
    return total / ((len(images) - 1) * size**2)


@jit_sums
def cross_correlate(
    image: Array, base: Array, patch: Array, stride: int, rows: int, columns: int
) -> Array:
    """`(rows, columns)` the inner product of `patch` with each patch of `image − base`.

    The anchors sum to zero, so one `base` taken from every image changes only the rounding. Each
    line of the image is first dealt into `stride` phases, so that the innermost loop reads
    neighbouring values and can use vector instructions.
    """
    size, width = patch.shape[0], image.shape[1]
    padded = np.zeros((size, size + 3 * stride), np.float32)  # Taps are taken four at a time.
    padded[:, :size] = patch
    out = np.zeros((rows, columns), np.float32)
    phases = np.zeros((stride, width // stride + 4), np.float32)
    for y in range((rows - 1) * stride + size):
        line, level = image[y], base[y]
        for phase in range(stride):
            target = phases[phase]
            for k in range((width - phase + stride - 1) // stride):
                at = np.uint64(phase + k * stride)
                target[k] = line[at] - level[at]
        first_row = max(0, (y - size) // stride + 1)  # These rows of patches hold line y.
        last_row = min(rows - 1, y // stride)
        for i in range(first_row, last_row + 1):
            target, taps = out[i], padded[y - i * stride]
            for phase in range(stride):
                for first in range(phase, size, 4 * stride):
                    a, b = taps[first], taps[first + stride]
                    c, d = taps[first + 2 * stride], taps[first + 3 * stride]
                    s = phases[phase, first // stride :]
                    for k in range(columns):
                        target[k] += a * s[k] + b * s[k + 1] + c * s[k + 2] + d * s[k + 3]
    return out
