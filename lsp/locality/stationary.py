"""`C` by offset alone, which one image or images of mixed sizes can give.

The first term is averaged over many anchors, and the second comes from far-apart patches of the
same image. So `C` is taken to vanish that far away, and a slower decay cannot be seen.
"""

import math
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array, jit, jit_sums
from lsp.core.threads import Progress, blocks, map_blocks, single_blas
from lsp.errors import InputError
from lsp.locality.decay import Decay, Rings, fit_decay
from lsp.locality.similarity import Similarity

IMAGES_AS_UNITS = 6
"""From this many images on, intervals come from the scatter between images and not their tiles."""

_ANCHORS = 2048  # Over all the images.
_ANCHORS_PER_IMAGE = 64  # At least, unless the image is very large.
_FEWEST_ANCHORS = 16
_MOST_PAIRS = 24_000_000  # Of one image's anchors with its patches.
_GOLDEN = (math.sqrt(5) - 1) / 2
_FAR = 0.45  # Of the longer side of an image's foreground.
_ALWAYS_FAR = 120  # Pixels. One distance for all prints keeps their sizes out of γ.
_REACH = 300  # Pixels. The fit sees offsets this large even where the map ends sooner.
_LEAST_TILES = 16
_MOST_UNITS = 32
_ROUNDING = 1e-6  # Relative differences below this are float32's.


class StationaryMap(NamedTuple):
    """The map around a central anchor, its decay, and a typical image's parts and far distance."""

    values: Array
    decay: Decay
    n_parts: int
    far: float


def stationary_map(
    images: list[Array], masks: list[Array] | None, similarity: Similarity, progress: Progress
) -> StationaryMap:
    """Estimate `C` from the patches whose centre is on the `masks`, or from all of them."""
    grids = np.array([similarity.grid(image.shape) for image in images])
    shown = grids.min(axis=0)
    if shown.max() < 4:
        raise InputError(
            "The stationary estimate needs at least four patches in a row in every image. "
            "Use a smaller patch size or stride."
        )
    if masks is None:
        used = [np.ones(grid, bool) for grid in grids]
    else:
        used = [similarity.centres_on(mask) for mask in masks]
    usable = [k for k in range(len(images)) if used[k].sum() > 1]
    if not usable:
        raise InputError("No print was found in the images. Include their background.")

    reach = np.maximum(shown // 2, np.minimum(grids.max(axis=0) - 1, _REACH // similarity.stride))
    tiles = (
        1 if len(usable) >= IMAGES_AS_UNITS else math.ceil(math.sqrt(_LEAST_TILES / len(usable)))
    )
    units = min(len(usable) * tiles**2, _MOST_UNITS)
    sums, counts = np.zeros((2, units, *(2 * reach + 1)), np.float32)
    far_distances = []
    for number, k in enumerate(usable):
        progress(number / len(usable), "Comparing patches")
        places = np.argwhere(used[k])
        chosen = _spread_anchors(len(places), n_images=len(usable))
        spans = np.ptp(places, axis=0) + 1
        far = min(_FAR * spans.max(), _ALWAYS_FAR / similarity.stride)
        found = _similarities(images[k], used[k], chosen, similarity)
        centre_on_far_pairs(found, places, chosen, far**2)
        tile_row, tile_column = ((places[chosen] - places.min(axis=0)) * tiles // spans).T
        unit = ((number * tiles + tile_row) * tiles + tile_column) % units
        add_by_offset(found, places, chosen, unit, sums, counts)
        far_distances.append(far * similarity.stride)

    values, decay = _pool(sums, counts, similarity)
    top, left = reach - shown // 2
    return StationaryMap(
        values=values[top : top + shown[0], left : left + shown[1]].copy(),
        decay=decay,
        n_parts=round(float(np.mean([used[k].sum() for k in usable]))),
        far=float(np.mean(far_distances)),
    )


def _spread_anchors(n_patches: int, n_images: int) -> Array:
    """The numbers of an image's anchors, which steps of the golden ratio spread evenly."""
    wanted = max(_ANCHORS // n_images, _ANCHORS_PER_IMAGE)
    count = max(min(wanted, _MOST_PAIRS // n_patches), _FEWEST_ANCHORS)
    if count >= n_patches:
        return np.arange(n_patches)
    return np.unique((np.arange(0.5, count) * _GOLDEN % 1 * n_patches).astype(np.int64))


def _similarities(image: Array, used: Array, chosen: Array, similarity: Similarity) -> Array:
    """`(patches, anchors)` `S` between the `used` patches and the `chosen` ones among them."""
    ids = similarity.ids(image.shape)[used]
    picture = similarity.picture(image)
    anchors = similarity.describe(picture, ids[chosen])
    origin = anchors.mean(axis=0, dtype=np.float64).astype(np.float32)
    anchors -= origin
    found = np.zeros((ids.size, chosen.size), np.float32)
    if np.abs(anchors).max() <= _ROUNDING * np.abs(origin).max():
        return found  # All the patches are the same, and only rounding would be left to draw.

    def measure(block: slice) -> None:
        found[block] = similarity.between(picture, ids[block], anchors, origin)

    list(map_blocks(measure, blocks(ids.size, min(1024, 2**21 // anchors.shape[1]))))
    return found


def _pool(sums: Array, counts: Array, similarity: Similarity) -> tuple[Array, Decay]:
    """The map and its decay, from each unit's sums and counts `(units, rows, columns)` of pairs.

    An offset with under a quarter of the pairs that the anchor has is shrunk towards 0.
    """
    _, rows, columns = sums.shape
    present = counts.any(axis=(1, 2))
    units = int(present.sum())
    sums, counts = sums[present].reshape(units, -1), counts[present].reshape(units, -1)
    totals, pairs = sums.sum(axis=0, dtype=np.float64), counts.sum(axis=0, dtype=np.float64)
    means = totals / np.maximum(pairs, 1)
    divisor = np.maximum(pairs, pairs.max() / 4)
    values = totals / divisor
    presence = (pairs / pairs.max()).reshape(rows, columns)
    rings = Rings(presence, (rows // 2, columns // 2), similarity, units=units, stationary=True)
    with single_blas():
        for block in blocks(values.size, 8192):
            departures = (sums[:, block] - counts[:, block] * means[block]) / divisor[block]
            rings.add(block, (values[block] + units * departures).T)
        return values.reshape(rows, columns), fit_decay(rings)


@jit_sums
def centre_on_far_pairs(found: Array, places: Array, chosen: Array, far_squared: float) -> None:
    """Take from `found[q, a]` the far pairs' means for `q` and for `a`, and add their own mean.

    `places (q, 2)` are the patches' places on the grid, and anchor `a` is the patch `chosen[a]`.
    """
    down, across = places[chosen, 0].astype(np.float32), places[chosen, 1].astype(np.float32)
    by_patch = np.empty(len(places))
    by_anchor, weights = np.zeros(chosen.size), np.zeros(chosen.size)
    for q in range(len(places)):
        y, x, line = np.float32(places[q, 0]), np.float32(places[q, 1]), found[q]
        total = mass = 0.0
        for a in range(chosen.size):
            dy, dx = down[a] - y, across[a] - x
            weight = 1.0 if dy * dy + dx * dx >= far_squared else 1e-9  # Near ones if none is far.
            total += weight * line[a]
            mass += weight
            by_anchor[a] += weight * line[a]
            weights[a] += weight
        by_patch[q] = total / mass
    shift = by_anchor / weights - by_anchor.sum() / weights.sum()
    for q in range(len(places)):
        for a in range(chosen.size):
            found[q, a] -= by_patch[q] + shift[a]


@jit
def add_by_offset(
    found: Array, places: Array, chosen: Array, units: Array, sums: Array, counts: Array
) -> None:
    """Add `found[q, a]` to its anchor's unit, at the offset of `q` from `a` on a centred map."""
    _, rows, columns = sums.shape
    down, across = places[chosen, 0] - rows // 2, places[chosen, 1] - columns // 2
    for q in range(len(places)):
        for a in range(chosen.size):
            i, j = places[q, 0] - down[a], places[q, 1] - across[a]
            if 0 <= i < rows and 0 <= j < columns:
                sums[units[a], i, j] += found[q, a]
                counts[units[a], i, j] += 1
