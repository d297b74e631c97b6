"""A segmenter or a regressor with its images, in the form that the experiments work on."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from lsp.core import Decoded, GaussianKernel, HammingLoss, Loss
from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.threads import Progress, blocks, silent
from lsp.evaluation.global_method import INPUT_VALUES, coordinates
from lsp.evaluation.learners import Learner, Places, bandwidths_around, windows
from lsp.evaluation.splits import group_by_keys
from lsp.imaging.channels import brightnesses
from lsp.imaging.filters import pad_evenly, pool
from lsp.imaging.tiles import Window
from lsp.imaging.training import Labelled, on_one_scale
from lsp.io.pixels import digest
from lsp.runs.jobs import Outcome

_ROUGH_SIDE = 192
_SHARP_RADIUS = 12  # Beyond this, pixels are seen only as the means of blocks.
_BLOCKS = 9  # Along each side.
_LAGS = (1, 2, 4)
_VALUES_AT_A_TIME = 2**18


class _OneClass(NamedTuple):
    """Stands for a segmenter whose training images have only this class."""

    label: int

    def with_lam(self, lam: float) -> "_OneClass":
        return self

    def decode(self, image: Array) -> Decoded:
        return Decoded(np.full(image.shape[:2], self.label), np.ones(image.shape[:2]))


@dataclass(frozen=True, kw_only=True)
class ImageLearner(Learner):
    """Its `xs` are `Labelled` images, and its errors are taken over all their labelled pixels.

    Attributes:
        classes: a segmenter's labels, whose places in this list are the `ys`; none for a regressor.
        is_rough: whether an image is tested on its most labelled square alone.
    """

    classes: Array
    is_rough: bool = False

    noun = "image"
    radii = (0, 1, 2, 4, 7, 12, 20)
    quick_tests = 4
    weighs_features = True

    @classmethod
    def of(cls, model: Any, examples: Sequence[Labelled]) -> "ImageLearner":
        images, _ = on_one_scale([example.image for example in examples])
        ys, classes = [example.label for example in examples], np.zeros(0, int)
        if isinstance(model.loss, HammingLoss):
            classes = np.unique(np.concatenate([np.unique(x.label[x.known]) for x in examples]))
            ys = [np.searchsorted(classes, y).astype(np.min_scalar_type(classes.size)) for y in ys]
        return cls(
            model=model,
            xs=[example._replace(image=x) for example, x in zip(examples, images, strict=True)],
            ys=ys,
            loss=model.loss,
            groups=group_by_keys([[digest(image.values)] for image in images]),
            bandwidths=bandwidths_around(model.bandwidth),
            classes=classes,
        )

    @property
    def kernel(self) -> Kernel:
        return GaussianKernel(self.model.bandwidth)

    @property
    def entry_loss(self) -> Loss:
        return (
            replace(self.model.loss, channels=self.classes.size) if self.classes.size else self.loss
        )

    def digests(self) -> list[str]:
        return [digest(example.image.values, example.label) for example in self.xs]

    def known(self, example: int) -> Array:
        return np.asarray(self.xs[example].known)

    def rough(self) -> Self:
        return replace(self, is_rough=True)

    def fit(
        self, training: Array, *, among: Sequence[Array] | None = None, progress: Progress = silent
    ) -> Any:
        examples = [self.xs[number] for number in training]
        if self.classes.size:
            ends = {end(x.label[x.known]) for x in examples for end in (np.min, np.max)}
            if len(ends) == 1:
                return _OneClass(int(ends.pop()))
        for number, ids in enumerate(among or ()):
            centres = np.zeros_like(examples[number].known)
            centres.flat[ids] = True
            examples[number] = examples[number]._replace(centres=centres)
        return replace(self.model).fit_examples(examples, progress)

    def _answer(self, fitted: Any, example: int, window: Window) -> Array:
        answer: Array = fitted.decode(self.xs[example].image.values[window]).value
        return np.searchsorted(self.classes, answer) if self.classes.size else answer

    def answers(self, fitted: Any, tested: Sequence[int]) -> list[Array]:
        return [self._answer(fitted, example, np.s_[:, :]) for example in tested]

    def scores(self, answers: Iterable[Array], tested: Sequence[int]) -> Outcome:
        return self._scores(answers, dict.fromkeys(tested, np.s_[:, :]))

    def test(self, fitted: Any, tested: Sequence[int]) -> Outcome:
        shown = {k: _most_labelled(self.known(k)) if self.is_rough else np.s_[:, :] for k in tested}
        return self._scores((self._answer(fitted, k, own) for k, own in shown.items()), shown)

    def _scores(self, answers: Iterable[Array], shown: dict[int, Window]) -> Outcome:
        errors, counts = [], []
        for answer, (example, window) in zip(answers, shown.items(), strict=True):
            known, truth = self.known(example)[window], self.ys[example][window]
            errors.append(self.loss.mean_loss(answer[known], truth[known]))
            counts.append(np.count_nonzero(known))
        return {self.loss.metric: float(np.average(errors, weights=counts))}

    def places(self, example: int) -> Places:
        known, stride = self.known(example), self.model.stride
        centres = stride * np.argwhere(known[::stride, ::stride])
        return Places(centres @ (known.shape[1], 1), centres)

    def surroundings(self, example: int, entries: Array, radius: int) -> Array:
        pixels = np.moveaxis(self.xs[example].image.planes(np.s_[:, :]), 0, 2)
        some = blocks(len(entries), _VALUES_AT_A_TIME // (2 * radius + 1) ** 2)
        return np.concatenate([_described(windows(pixels, entries[rows], radius)) for rows in some])

    def whole_inputs(self) -> Array:
        frame = np.max([y.shape[:2] for y in self.ys], axis=0)
        n_values = len(self.xs) * frame.prod() * self.xs[0].image.channels
        cell = math.ceil(math.sqrt(n_values / INPUT_VALUES))
        height, width = np.ceil(frame / cell).astype(int)

        def framed(example: Labelled) -> Array:
            pooled = [pool(plane, cell) for plane in example.image.planes(np.s_[:, :])]
            return np.ravel([pad_evenly(x, (height, width), fill=x.mean()) for x in pooled])

        rows = np.array(list(map(framed, self.xs)), np.float32)
        return coordinates(rows / np.float32(math.sqrt(rows.shape[1])))


def _most_labelled(known: Array) -> Window:
    """The square of a coarse grid that has the most labelled pixels."""
    rows, columns = (blocks(side, _ROUGH_SIDE) for side in known.shape)
    squares = [(down, across) for down in rows for across in columns]
    middle_first = np.roll(np.arange(len(squares)), -(len(squares) // 2))
    return max((squares[k] for k in middle_first), key=lambda square: known[square].mean())


def _described(squares: Array) -> Array:
    """`(k, d)` the pixels, colours and textures of `squares (k, side, side, channels)`."""
    count, radius = len(squares), squares.shape[1] // 2

    def middle(half: int) -> Array:
        return squares[:, radius - half : radius + half + 1, radius - half : radius + half + 1]

    features = [middle(min(radius, _SHARP_RADIUS))]
    if radius > _SHARP_RADIUS:
        starts = [part.start for part in blocks(2 * radius + 1, math.ceil(2 * radius / _BLOCKS))]
        features.append(np.add.reduceat(np.add.reduceat(squares, starts, 1), starts, 2))
    for half in (radius >> halvings for halvings in range(radius.bit_length())):
        features.append(middle(half).mean(axis=(1, 2)))
        for planes in brightnesses(np.moveaxis(middle(half), 3, 0)):
            features += _textures(planes[0])
    return np.hstack([own.reshape(count, -1) for own in features])


def _textures(grey: Array) -> Iterator[Array]:
    """`(k,)` measures of the contrast in `grey (k, side, side)`, and of its grain and direction."""

    def root_mean_square(values: Array) -> Array:
        return np.sqrt(np.einsum("kij,kij->k", values, values) / values[0].size)

    detail = grey - grey.mean(axis=(1, 2), keepdims=True)
    yield root_mean_square(detail)
    yield np.cbrt(np.mean(detail * detail * detail, axis=(1, 2)))
    for lag in (lag for lag in _LAGS if lag <= grey.shape[1] // 2):
        down, across = grey[:, lag:] - grey[:, :-lag], grey[:, :, lag:] - grey[:, :, :-lag]
        falling = grey[:, lag:, lag:] - grey[:, :-lag, :-lag]
        rising = grey[:, lag:, :-lag] - grey[:, :-lag, lag:]
        yield from map(root_mean_square, (down, across, falling, rising))
        yield from (np.abs(steps).mean(axis=(1, 2)) for steps in (down, across))
