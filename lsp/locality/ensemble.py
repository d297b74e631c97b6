"""`Ĉ_pq = mean_i S(x^i_p, x^i_q) − mean_{i≠j} S(x^i_p, x^j_q)`, from images of one size."""

import math

import numpy as np

from lsp.core.arrays import Array
from lsp.core.jit import jit_sums
from lsp.core.threads import Progress, blocks, map_blocks, portion
from lsp.locality.decay import SHUFFLES, Decay, Rings
from lsp.locality.similarity import Similarity

_BUDGET = 2e11  # Multiplications for one map, beyond which images are paired in batches.
_LEAST_BATCH = 128


def batches(n: int, work_per_pair: int) -> list[slice]:
    """Which images are paired with each other. Pairing in batches is unbiased too."""
    return blocks(n, max(_LEAST_BATCH, int(_BUDGET / (n * work_per_pair))))


def pairwise_map(
    images: list[Array], similarity: Similarity, anchor: tuple[int, int], progress: Progress
) -> tuple[Array, Decay]:
    """The map and its decay, from every image's anchor against every image's patches."""
    grid = similarity.ids(images[0].shape)
    ids = grid.ravel()
    pictures = list(map_blocks(similarity.picture, images, portion(progress, 0, 0.05), "Reading"))
    fresh = np.stack(list(map_blocks(similarity.fresh, images))).reshape(len(images), -1)
    anchors = np.concatenate([similarity.describe(p, grid[anchor][None]) for p in pictures])
    origin = anchors.mean(axis=0)
    anchors -= origin
    groups = batches(len(images), ids.size * similarity.patch_size**2)
    shuffles = [_derangements(group.stop - group.start) for group in groups]

    def measure(block: slice) -> tuple[Array, Array]:
        count = ids[block].size
        pseudo, null = [], np.zeros((count, SHUFFLES))
        for group, others in zip(groups, shuffles, strict=True):
            n = len(others)
            own, touching, shuffled = (np.zeros((count, k)) for k in (n, n, SHUFFLES))
            needed = fresh[group, block] | (np.arange(count) == 0)
            rows = np.cumsum(needed, axis=1) - 1  # A run of equal patches is compared once.
            for j, picture in enumerate(pictures[group]):
                found = similarity.between(picture, ids[block][needed[j]], anchors[group], origin)
                tally(found, rows[j], j, others[j], own, touching, shuffled)
            crossed = touching.sum(axis=1, keepdims=True) / 2
            pseudo.append(_pseudo_values(own, touching, crossed))
            # A shuffle never meets the diagonal, which leaves it a little quieter than Ĉ.
            louder = math.sqrt(n / max(n - 2, 1))
            null += (shuffled - crossed / (n - 1)) * (louder / len(images))
        return np.hstack(pseudo), null

    rings, values = Rings(grid.shape, anchor, similarity.stride, len(images)), np.empty(ids.size)
    parts = blocks(ids.size, min(768, 2**21 // anchors.shape[1], 2**20 // len(images)))
    measured = map_blocks(measure, parts, portion(progress, 0.05, 1), "Comparing patches")
    for block, (pseudo, null) in zip(parts, measured, strict=True):
        values[block] = pseudo.mean(axis=1)
        rings.add(block, pseudo, null)
    return values.reshape(grid.shape), rings.decay()


def _derangements(n: int) -> Array:
    """`(n, SHUFFLES)`: in each column, another image for every image."""
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(n), (SHUFFLES, 1)), axis=1)
    others = np.empty_like(orders)
    np.put_along_axis(others, orders, np.roll(orders, 1, axis=1), axis=1)
    return np.ascontiguousarray(others.T, np.uint32)


def _pseudo_values(own: Array, touching: Array, crossed: Array) -> Array:
    """`n Ĉ − (n − 1) Ĉ_without_i` for each image `i`."""
    n = own.shape[1]
    if n == 2:
        return own - crossed / 2
    return own - crossed / (n - 1) + (crossed - touching) / (n - 2)


@jit_sums
def tally(
    found: Array, rows: Array, j: int, others: Array, own: Array, touching: Array, shuffled: Array
) -> None:
    """Count `found[rows[q], i] = S(x^i_p, x^j_q)` for one image `j`.

    `own[q, j]` gets the term `i = j`, `touching[q, i]` every other term that involves image `i`,
    and `shuffled[q, b]` the term `i = others[b]`.
    """
    for q in range(rows.size):
        line, sums, nulls = found[rows[q]], touching[q], shuffled[q]
        total = 0.0
        for i in range(line.size):
            total += line[i]
            sums[i] += line[i]
        own[q, j] = line[j]
        sums[j] += total - 2.0 * line[j]
        for b in range(others.size):
            nulls[b] += line[others[b]]


def covariance_map(images: list[Array], similarity: Similarity, anchor: tuple[int, int]) -> Array:
    """The map for the inner product of raw pixels: a cross-correlation, with no pairs."""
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

    The anchors sum to zero, so one `base` taken from every image changes only the rounding.
    """
    size, width = patch.shape[0], image.shape[1]
    padded = np.zeros((size, size + 3 * stride), np.float32)  # Taps are taken four at a time.
    padded[:, :size] = patch
    out = np.zeros((rows, columns), np.float32)
    phases = np.zeros((stride, width // stride + 4), np.float32)  # Strided reads, made contiguous.
    for y in range((rows - 1) * stride + size):
        line, level = image[y], base[y]
        for phase in range(stride):
            target = phases[phase]
            for k in range((width - phase + stride - 1) // stride):
                at = np.uint64(phase + k * stride)
                target[k] = line[at] - level[at]
        for i in range(max(0, (y - size) // stride + 1), min(rows, y // stride + 1)):
            target, taps = out[i], padded[y - i * stride]
            for phase in range(stride):
                for first in range(phase, size, 4 * stride):
                    a, b = taps[first], taps[first + stride]
                    c, d = taps[first + 2 * stride], taps[first + 3 * stride]
                    s = phases[phase, first // stride :]
                    for k in range(columns):
                        target[k] += a * s[k] + b * s[k + 1] + c * s[k + 2] + d * s[k + 3]
    return out
