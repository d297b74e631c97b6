"""`C` by offset alone, for one image or images of mixed sizes.

The first term is averaged over many anchors, and the second comes from far-apart patches of the
same image. Groups of anchors (images, or tiles of a few images) stand in for independent images.
"""

import math

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit, jit_sums
from lsp.core.threads import Progress, blocks, map_blocks, single_blas
from lsp.errors import InputError
from lsp.imaging.foreground import foreground_mask
from lsp.locality.decay import SHUFFLES, Decay, Rings
from lsp.locality.similarity import Similarity

_ANCHORS = 2048
_ENTRIES = 24_000_000  # Of one image's anchors against its patches.
_FAR = 0.35  # Of the longer side of the grid.
_LEAST_GROUPS, _MOST_GROUPS = 16, 32


def stationary_map(
    images: list[Array], similarity: Similarity, masked: bool, progress: Progress
) -> tuple[Array, Decay, int]:
    """The map of offsets around a central anchor, its decay, and the patches in a typical image.

    An offset with under a quarter of the pairs that the anchor has is shrunk towards 0.
    """
    grid = similarity.grid(tuple(np.min([image.shape for image in images], axis=0)))
    if max(grid) < 4:
        raise InputError(
            "The stationary estimate needs at least four patches in a row in every image. "
            "Use a smaller patch size or stride."
        )
    tiles = math.ceil(math.sqrt(_LEAST_GROUPS / len(images)))
    sums, counts = np.zeros((2, min(len(images) * tiles**2, _MOST_GROUPS), *grid), np.float32)
    sizes = []
    for k, image in enumerate(images):
        progress(k / len(images), "Comparing patches")
        ids = similarity.ids(image.shape)
        centres = ids + similarity.patch_size // 2 * (image.shape[1] + 1)
        used = foreground_mask(image).ravel()[centres] if masked else ids >= 0
        places = np.argwhere(used)
        if len(places) < 2:
            continue
        wanted = min(len(places), max(16, min(_ANCHORS // len(images), _ENTRIES // len(places))))
        chosen = np.sort(np.random.default_rng(k).choice(len(places), wanted, replace=False))
        found = _similarities(image, ids[used], chosen, similarity)
        spans = np.ptp(places, axis=0) + 1
        centre_on_far_pairs(found, places, chosen, (_FAR * spans.max()) ** 2)
        tile = (places[chosen] - places.min(axis=0)) * tiles // spans @ [tiles, 1]
        add_by_offset(found, places, chosen, (k * tiles**2 + tile) % len(sums), sums, counts)
        sizes.append(len(places))
    if not sizes:
        raise InputError("No print was found in the images. Include their background.")

    present = counts.any(axis=(1, 2))
    sums, counts = (array[present].reshape(present.sum(), -1) for array in (sums, counts))
    pairs, units = counts.sum(axis=0), len(sums)
    divisor = np.maximum(pairs, pairs.max() / 4)
    values = sums.sum(axis=0, dtype=np.float64) / divisor
    rings = Rings(grid, (grid[0] // 2, grid[1] // 2), similarity.stride, units)
    # One image cannot be shuffled: noise is what the groups' departures add up to under any signs.
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (units, SHUFFLES))
    with single_blas():
        for block in blocks(values.size, 8192):
            expected = values[block] * divisor[block] / np.maximum(pairs[block], 1)
            departures = ((sums[:, block] - counts[:, block] * expected) / divisor[block]).T
            rings.add(block, values[block, None] + units * departures, departures @ signs)
    return values.reshape(grid), rings.decay(), round(float(np.mean(sizes)))


def _similarities(image: Array, ids: Array, chosen: Array, similarity: Similarity) -> Array:
    """`(patches, anchors)`."""
    picture = similarity.picture(image)
    anchors = similarity.describe(picture, ids[chosen])
    origin = anchors.mean(axis=0)
    anchors -= origin
    found = np.empty((ids.size, chosen.size), np.float32)

    def measure(block: slice) -> None:
        found[block] = similarity.between(picture, ids[block], anchors, origin)

    list(map_blocks(measure, blocks(ids.size, min(1024, 2**21 // anchors.shape[1]))))
    return found


@jit_sums
def centre_on_far_pairs(found: Array, places: Array, chosen: Array, far_squared: float) -> None:
    """Take from `found[q, a]` the far pairs' means for `q` and for `a`, and add their own mean."""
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
    found: Array, places: Array, chosen: Array, groups: Array, sums: Array, counts: Array
) -> None:
    """Add `found[q, a]` to its anchor's group, at the offset of `q` from `a` on a centred map."""
    _, rows, columns = sums.shape
    down, across = places[chosen, 0] - rows // 2, places[chosen, 1] - columns // 2
    for q in range(len(places)):
        for a in range(chosen.size):
            i, j = places[q, 0] - down[a], places[q, 1] - across[a]
            if 0 <= i < rows and 0 <= j < columns:
                sums[groups[a], i, j] += found[q, a]
                counts[groups[a], i, j] += 1
