"""What the segmenter's kernel sees at a point, and how much each such cue counts.

The cues are colour, edges and texture, at several scales. Those that vary slowly are kept on coarse
cells, and interpolated where they are read. Every cue grows with a power of the contrast, so
standardising them takes the image's units out.

A Gaussian kernel counts all its features alike, so a hundred cues of texture would drown the three
of colour where only colour matters. Each is therefore weighted by how well it tells classes apart.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array, jit
from lsp.imaging.channels import brightnesses
from lsp.imaging.filters import blur, blur_stack, correlate, enlarge, pool

_OCTAVES = 5  # Each has cells twice as wide as the last.
_TEXTURE_OCTAVES = 4
_SMOOTHING = 0.9  # In cells of the octave.
_TEXTURE_CELL = 8
_WINDOWS = (4.0, 10.0, 20.0)  # The σ in pixels over which a texture's energies are averaged.
REACH = 3 * math.hypot(max(_WINDOWS), 2 ** (_TEXTURE_OCTAVES - 1))
"""In pixels: 3σ of the widest window over the coarsest texture."""
_TEXTURE_REACH = 1.5  # In cells of the octave.
_SHAPE_CUES, _TEXTURE_CUES = 3, 7
_SAME = np.array([1], np.float32)
_SLOPE = np.array([-0.5, 0, 0.5], np.float32)
_BEND = np.array([1, -2, 1], np.float32)


class CueLayer(NamedTuple):
    """`values (rows, columns, cues)` on cells that are `cell` pixels wide."""

    values: Array
    cell: int


class _Derivatives(NamedTuple):
    """The first and the second derivatives of a smoothed image."""

    x: Array
    y: Array
    xx: Array
    yy: Array
    xy: Array

    @classmethod
    def of(cls, image: Array) -> "_Derivatives":
        return cls(
            x=correlate(image, _SAME, _SLOPE),
            y=correlate(image, _SLOPE, _SAME),
            xx=correlate(image, _SAME, _BEND),
            yy=correlate(image, _BEND, _SAME),
            xy=correlate(image, _SLOPE, _SLOPE),
        )

    def shape(self) -> list[Array]:
        """The steepness, and the greatest and the least curvature: edges, lines and spots."""
        mean = (self.xx + self.yy) / 2
        spread = np.sqrt(np.square((self.xx - self.yy) / 2) + np.square(self.xy))
        return [np.sqrt(self.x * self.x + self.y * self.y), mean + spread, mean - spread]

    def energies(self, shape: Sequence[Array]) -> Iterator[Array]:
        """The gradient's tensor, its length, and the energy of dark and of bright detail."""
        steepness, greatest, least = shape
        yield self.x * self.x
        yield self.y * self.y
        yield self.x * self.y
        yield np.sqrt(steepness)
        yield np.square(np.maximum(greatest, 0))
        yield np.square(np.minimum(least, 0))


def _texture(energies: Array) -> Array:
    """`(rows, octaves, 6, columns)` averaged `energies` to `(rows, columns, cues)`."""
    xx, yy, xy, root_steepness, dark, bright = np.moveaxis(energies, 2, 0)
    total = xx + yy
    strength = np.sqrt(np.sqrt(total))
    per_energy = strength / np.maximum(total, np.finfo(np.float32).tiny ** 0.5)
    along, diagonal = (xx - yy) * per_energy, 2 * xy * per_energy
    coherence = np.sqrt(along * along + diagonal * diagonal)
    cues = [
        strength,
        strength - root_steepness,  # It is large where a few edges hold all the energy.
        coherence,
        along,
        diagonal,
        np.sqrt(np.sqrt(dark)) - strength,
        np.sqrt(np.sqrt(bright)) - strength,
    ]
    return np.concatenate(cues, axis=1).transpose(0, 2, 1)


def cue_layers(planes: Array) -> list[CueLayer]:
    """The cues of an image `(channels, H, W)`. Each separate channel has all of its own."""
    return [layer for own in brightnesses(planes) for layer in _layers(own)]


def _layers(planes: Array) -> list[CueLayer]:
    layers, energies = [], []
    colours = list(planes)
    for octave in range(_OCTAVES):
        cell = 2**octave
        smooth = [blur(plane, _SMOOTHING) for plane in colours]
        derivatives = _Derivatives.of(smooth[0])
        shape = derivatives.shape()
        layers.append(CueLayer(np.stack([*smooth, *shape], axis=2), cell))
        if octave < _TEXTURE_OCTAVES:
            maps = derivatives.energies(shape)
            energies.append([pool(energy, _TEXTURE_CELL // cell) for energy in maps])
        colours = [pool(plane, 2) for plane in smooth]
    stack: Array = np.ascontiguousarray(np.array(energies).transpose(2, 0, 1, 3))
    textures = [_texture(blur_stack(stack, window / _TEXTURE_CELL)) for window in _WINDOWS]
    return [
        *layers,
        CueLayer(np.ascontiguousarray(np.concatenate(textures, axis=2)), _TEXTURE_CELL),
    ]


def cue_scales(channels: int) -> Array:
    """For each cue of `cue_layers`, about how many pixels it is averaged over."""
    if channels not in (1, 3):
        return np.tile(cue_scales(1), channels)
    cells = 2.0 ** np.arange(_OCTAVES)
    reach = _TEXTURE_REACH * cells[:_TEXTURE_OCTAVES]
    textures = [np.tile(np.maximum(window, reach), _TEXTURE_CUES) for window in _WINDOWS]
    return np.concatenate([np.repeat(cells, channels + _SHAPE_CUES), *textures])


@jit
def interpolate(values: Array, cell: int, ys: Array, xs: Array, out: Array, start: int) -> None:
    """Write the cues at the pixel coordinates `ys`, `xs` into `out[:, start:]`, bilinearly."""
    rows, columns, count = values.shape
    for p in range(ys.size):
        y = min(max((ys[p] + 0.5) / cell - 0.5, 0.0), rows - 1.0)
        x = min(max((xs[p] + 0.5) / cell - 0.5, 0.0), columns - 1.0)
        top, left = int(y), int(x)
        bottom, right = min(top + 1, rows - 1), min(left + 1, columns - 1)
        down, across = np.float32(y - top), np.float32(x - left)
        top_left, top_right = values[top, left], values[top, right]
        bottom_left, bottom_right = values[bottom, left], values[bottom, right]
        target = out[p, start:]
        for k in range(count):
            above = top_left[k] + across * (top_right[k] - top_left[k])
            below = bottom_left[k] + across * (bottom_right[k] - bottom_left[k])
            target[k] = above + down * (below - above)


def read_layers(layers: Sequence[CueLayer], ys: Array, xs: Array) -> Array:
    """`(n, cues)` float32 at the pixel coordinates `ys` and `xs`."""
    starts = np.cumsum([0, *(layer.values.shape[2] for layer in layers)]).tolist()
    out = np.empty((ys.size, starts[-1]), np.float32)
    for layer, start in zip(layers, starts, strict=False):
        interpolate(layer.values, layer.cell, ys, xs, out, start)
    return out


_LEAST_SPREAD = 1e-5  # A cue that varies by less than this share of its size is constant.
_LEAST_VARIANCE = 0.03  # Within a class, as a share of the cue's whole variance.
_SHARPNESS = 1.5
_LEAST_RELEVANCE = 0.02  # A cue that is useless alone may be of use with others.
_SCALE_PENALTY = 1.5


def cue_weights(cues: Array, classes: Array | None, scales: Array) -> Array:
    """`(d,)` the factors that give `cues (n, d)` a total variance of 1, shared by relevance.

    Each of the `classes (n,)` counts equally in that variance, however rare it is. Each pair of
    them has an equal say, so that an easy pair does not hide a hard one. A cue that is averaged
    over a large scale (`scales (d,)`, in pixels) counts for less: a stroke holds few independent
    values of it, and it blurs outlines. Without `classes`, all cues are equally relevant.
    """
    by_class = [cues] if classes is None else [cues[classes == x] for x in np.unique(classes)]
    means = np.array([own.mean(axis=0, dtype=np.float64) for own in by_class])
    variances = np.array([own.var(axis=0, dtype=np.float64) for own in by_class])
    spread = np.sqrt(variances.mean(axis=0) + means.var(axis=0))
    varies = spread > _LEAST_SPREAD * np.abs(cues).max()
    if not varies.any() or (classes is not None and len(by_class) < 2):
        return np.zeros(cues.shape[1], np.float32)
    separation = np.ones((1, np.count_nonzero(varies)))
    if classes is not None:
        separation = _separation(
            means=means[:, varies] / spread[varies],
            variances=variances[:, varies] / spread[varies] ** 2 + _LEAST_VARIANCE,
        )
    relative = separation / np.maximum(separation.max(axis=1, keepdims=True), np.finfo(float).tiny)
    relevance = (relative**_SHARPNESS + _LEAST_RELEVANCE) / scales[varies] ** _SCALE_PENALTY
    shares = np.mean(relevance / relevance.sum(axis=1, keepdims=True), axis=0)
    weights = np.zeros(cues.shape[1], np.float32)
    weights[varies] = np.sqrt(shares) / spread[varies]
    return weights


def _separation(means: Array, variances: Array) -> Array:
    """`(pairs, d)` Bhattacharyya's distance between two classes, each taken to be Gaussian."""
    a, b = np.triu_indices(len(means), k=1)
    total = variances[a] + variances[b]
    by_mean = (means[a] - means[b]) ** 2 / (4 * total)
    by_spread = np.log(total / (2 * np.sqrt(variances[a] * variances[b]))) / 2
    return by_mean + np.maximum(by_spread, 0)


_LEAST_OWN_SPREAD = 0.3  # Of a cue's spread over all classes. A few strokes show too little of it.
_FAMILIAR_CELL, _FAMILIAR_SIGMA = 8, 2.0  # In pixels, and in those cells.
_USUAL_STRANGENESS = 1.3  # The labelled pixels have about 1.
_TOLERATED_SHARE = 0.9
_STEEPNESS = 3


def usual_cues(cues: Array, classes: Array) -> Array:
    """`(2, classes, d)` the mean and the spread of `cues (n, d)` within each class."""
    by_class = [cues[classes == label] for label in np.unique(classes)]
    least = _LEAST_OWN_SPREAD * cues.std(axis=0) + 1e-3 * np.abs(cues).max() + 1e-12
    spreads = [np.hypot(own.std(axis=0), least) for own in by_class]
    return np.array([[own.mean(axis=0) for own in by_class], spreads], np.float32)


def cues_on_a_grid(layers: Sequence[CueLayer], shape: tuple[int, ...]) -> Array:
    """`(rows, columns, d)` the cues at the centres of coarse cells."""
    cells = np.indices([math.ceil(side / _FAMILIAR_CELL) for side in shape])
    ys, xs = _FAMILIAR_CELL * (cells + 0.5)
    return read_layers(layers, ys.ravel(), xs.ravel()).reshape(*ys.shape, -1)


def _strangeness(cues: Array, usual: Array) -> Array:
    """The root mean square distance, in spreads, from the nearest class's `usual` cues."""
    classes = zip(*usual, strict=True)
    squares = [np.square((cues - mean) / spread).mean(axis=-1) for mean, spread in classes]
    return np.sqrt(np.min(squares, axis=0))


def tolerated_strangeness(grids: Sequence[Array], usual: Array) -> Array:
    """What most places of the training images stay under, labelled or not."""
    seen = np.concatenate([_strangeness(grid, usual).ravel() for grid in grids])
    return np.array(max(np.quantile(seen, _TOLERATED_SHARE), _USUAL_STRANGENESS))


def familiarity(
    layers: Sequence[CueLayer], shape: tuple[int, ...], usual: Array, tolerated: float
) -> Array:
    """`(H, W)` 1 where the cues are `usual` for some class, falling to 0 where they are for none.

    The kernel cannot tell that, since it is wide and sees only the cues that part the classes.
    """
    strangeness = blur(_strangeness(cues_on_a_grid(layers, shape), usual), _FAMILIAR_SIGMA)
    beyond = np.clip(_STEEPNESS * (strangeness / tolerated - 1), 0, 5)
    return enlarge(np.exp(-np.square(beyond)), float(_FAMILIAR_CELL), *shape)
