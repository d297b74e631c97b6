"""`C` by offset alone, which few inputs, or inputs of mixed sizes, can give.

The first term is averaged over many anchors, and the second over parts of different inputs. A lone
input has no others, so its own far-apart parts stand in for them: `C` is then taken to vanish that
far away, and a slower decay cannot be seen.
"""

import math
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array, jit, jit_sums
from lsp.core.threads import Progress, blocks, map_blocks, single_blas
from lsp.locality.decay import Decay, Rings, fit_decay
from lsp.locality.similarity import Similarity

IMAGES_AS_UNITS = 6
"""From this many images on, intervals come from the scatter between images and not their tiles."""

_ANCHORS = 2048  # Over all the images.
_ANCHORS_PER_IMAGE = 64  # At least, unless the image is very large.
_FEWEST_ANCHORS = 16
_MOST_PAIRS = 24_000_000  # Of one image's anchors with its patches.
_GOLDEN = (math.sqrt(5) - 1) / 2
_REFERENCES = 512  # So many parts stand for all the images in the second term.
_FAR = 0.45  # Of the longer side of an image's foreground.
_FADED, _FADED_ALONE = 0.07, 0.001  # Of the amplitude: what may be left of `C` that far away.
_BOUND_MARGIN = 1.5  # Tiles that move together make an interval too narrow.
_LEVEL_DOUBT = 0.9  # See `Rings`. A lone image's far parts take its level out.
_REACH = 300  # Pixels. The fit sees offsets this large even where the map ends sooner.
_LEAST_TILES = 16
_MOST_UNITS = 40
_LEAST_PRESENCE = 0.02  # An offset with a smaller share of the anchors is not measured.
_ROUNDING = 1e-6  # Relative differences below this are float32's.


class StationaryMap(NamedTuple):
    """`C` at each offset from the central cell, NaN where it is not measured, and its decay."""

    values: Array
    decay: Decay


def stationary_map(
    images: list[Array],
    used: list[Array],
    similarity: Similarity,
    *,
    grid: tuple[int, int],
    progress: Progress,
) -> StationaryMap:
    """Estimate `C` from the `used` patches of each image, for any anchor on this `grid`."""
    shown, largest = np.array(grid), np.max([own.shape for own in used], axis=0)
    reach = np.maximum(shown // 2, np.minimum(largest - 1, _REACH // similarity.stride))
    tiles = _tiles(len(images), is_sequence=largest[0] == 1)
    units = min(len(images) * int(tiles.prod()), _MOST_UNITS)
    by_unit = np.zeros((2, units, *(2 * reach + 1)), np.float32)
    whole = np.zeros((2, 1, *(2 * shown - 1)), np.float32)
    spans = []
    with single_blas():
        references = _References.of(images, used, similarity)
        for k, (image, own) in enumerate(zip(images, used, strict=True)):
            progress(k / len(images), "Comparing patches")
            places = np.argwhere(own)
            spans.append(np.ptp(places, axis=0) + 1)
            count = max(_ANCHORS // len(images), _ANCHORS_PER_IMAGE)
            count = max(min(count, _MOST_PAIRS // len(places)), _FEWEST_ANCHORS)
            chosen = _spread(len(places), count)
            found = references.centred(image, own, chosen, number=k)
            if len(images) == 1:
                centre_on_far_pairs(found, places, chosen, (_FAR * spans[0].max()) ** 2)
            row, column = ((places[chosen] - places.min(axis=0)) * tiles // spans[-1]).T
            unit = ((k * tiles[0] + row) * tiles[1] + column) % units
            add_by_offset(found, places, chosen, unit, *by_unit)
            add_by_offset(found, places, chosen, np.zeros_like(unit), *whole)
        decay = _decay(
            *by_unit, similarity=similarity, level_doubt=_LEVEL_DOUBT * (len(images) > 1)
        )
    if len(images) < IMAGES_AS_UNITS:
        far = _FAR * similarity.stride * np.max(spans, axis=1).mean()
        decay = _bounded(decay, far=far, faded=_FADED if len(images) > 1 else _FADED_ALONE)
    (sums,), (pairs,) = whole.astype(np.float64)
    is_measured = pairs >= _LEAST_PRESENCE * pairs.max()
    return StationaryMap(np.where(is_measured, sums / np.maximum(pairs, 1), np.nan), decay)


def _tiles(n_images: int, *, is_sequence: bool) -> Array:
    """The rows and the columns of the tiles into which each image is cut, as its units."""
    count = 1 if n_images >= IMAGES_AS_UNITS else _LEAST_TILES / n_images
    return np.ceil([1, count] if is_sequence else np.sqrt([count, count])).astype(int)


def _spread(n_patches: int, count: int) -> Array:
    """The numbers of `count` patches, which steps of the golden ratio spread evenly."""
    if count >= n_patches:
        return np.arange(n_patches)
    return np.unique((np.arange(0.5, count) * _GOLDEN % 1 * n_patches).astype(np.int64))


class _References(NamedTuple):
    """Parts from all the images, which give the second term.

    Attributes:
        parts: `(R, d)` their features, relative to the `origin`.
        owners: `(R,)` the number of the image that each is from.
        mean: of `S` between two of them that are from different images.
    """

    similarity: Similarity
    parts: Array
    origin: Array
    owners: Array
    mean: float

    @classmethod
    def of(cls, images: list[Array], used: list[Array], similarity: Similarity) -> "_References":
        def some_parts(k: int) -> Array:
            ids = similarity.ids(images[k].shape)[used[k]]
            drawn = np.random.default_rng(k).permutation(ids)[: _REFERENCES // len(numbers)]
            return similarity.describe(similarity.picture(images[k]), drawn)

        numbers = _spread(len(images), _REFERENCES).tolist()
        by_image = list(map_blocks(some_parts, numbers))
        owners = np.repeat(numbers, [len(parts) for parts in by_image])
        parts = np.concatenate(by_image)
        origin = similarity.origin(parts)
        found = similarity.between(parts.copy(), parts - origin, origin)[owners[:, None] != owners]
        mean = float(found.mean(dtype=np.float64)) if found.size else 0.0
        return cls(similarity, parts - origin, origin, owners=owners, mean=mean)

    def centred(self, image: Array, used: Array, chosen: Array, *, number: int) -> Array:
        """`(patches, anchors)` `S` within an image, less what it would be between two images.

        That is each part's own mean `S` with other images, less the mean of those. Their mean
        alone would be as right, but noisier.
        """
        similarity, origin = self.similarity, self.origin
        ids, picture = similarity.ids(image.shape)[used], similarity.picture(image)
        others = self.parts[self.owners != number]
        compared = np.concatenate([similarity.describe(picture, ids[chosen]) - origin, others])
        found, usual = np.zeros((ids.size, chosen.size), np.float32), np.zeros(ids.size, np.float32)
        if np.abs(compared).max() <= _ROUNDING * np.abs(origin).max():
            return found  # All the patches are the same, and only rounding would be left to draw.

        def measure(block: slice) -> None:
            terms = similarity.between(similarity.describe(picture, ids[block]), compared, origin)
            found[block] = terms[:, : chosen.size]
            usual[block] = terms[:, chosen.size :].sum(axis=1) / max(len(others), 1)

        list(map_blocks(measure, blocks(ids.size, min(1024, 2**21 // compared.shape[1]))))
        found -= usual[:, None]
        found -= usual[chosen] - np.float32(self.mean)
        return found


def _decay(sums: Array, counts: Array, *, similarity: Similarity, level_doubt: float) -> Decay:
    """The fit to each unit's sums and counts `(units, rows, columns)` of pairs."""
    _, rows, columns = sums.shape
    present = counts.any(axis=(1, 2))
    units = int(present.sum())
    sums, counts = sums[present].reshape(units, -1), counts[present].reshape(units, -1)
    pairs = counts.sum(axis=0, dtype=np.float64)
    divisor = np.maximum(pairs, 1)
    means = sums.sum(axis=0, dtype=np.float64) / divisor
    presence = (pairs / pairs.max()).reshape(rows, columns)
    presence[presence < _LEAST_PRESENCE] = 0
    rings = Rings(
        presence,
        (rows // 2, columns // 2),
        similarity,
        units=units,
        stationary=True,
        level_doubt=level_doubt,
    )
    for block in blocks(means.size, 8192):
        departures = (sums[:, block] - counts[:, block] * means[block]) / divisor[block]
        rings.add(block, (means[block] + units * departures).T)
    return fit_decay(rings)


def _bounded(decay: Decay, *, far: float, faded: float) -> Decay:
    """Tiles of one image are independent only if `C` has surely `faded` this `far` away.

    If it may not, the fit still says how fast it fades at most.
    """
    low, high = decay.interval
    if not math.exp(-low * far) > faded:
        return decay
    return Decay(
        radius=decay.radius,
        profile=decay.profile,
        negative=decay.negative,
        band=decay.band,
        ring_floor=decay.ring_floor,
        floor=decay.floor,
        oscillates=decay.oscillates,
        interval=(0.0, _BOUND_MARGIN * high),
    )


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
