"""What `Segmenter` and `ImageRegressor` share: all but their features, loss and labels."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import (
    Decoded,
    GaussianKernel,
    Loss,
    machine,
    parameters,
)
from lsp.core.arrays import Array
from lsp.core.model import Learned
from lsp.core.parameters import Parameter, check_all
from lsp.core.parts import PartKernel
from lsp.core.threads import Progress, map_blocks, portion, silent, single_blas
from lsp.errors import InputError
from lsp.evaluation.learners import unzip_pairs
from lsp.imaging import parts
from lsp.imaging.channels import (
    Exposure,
    has_separate_channels,
    numbers,
    read_white,
)
from lsp.imaging.features import Picture
from lsp.imaging.learner import ImageLearner
from lsp.imaging.parts import PatchParts, Places, check_patches
from lsp.imaging.tiles import Tile, tiles
from lsp.imaging.training import (
    Labelled,
    Pairs,
    Piece,
    Scaled,
    at_one_exposure,
    check_channels,
    on_one_scale,
)
from lsp.io.models import Saveable, StoredModel
from lsp.io.pixels import Arrays, as_list, is_one_image, one_per_image

PATCH_SIZE = replace(parts.PATCH_SIZE, limits=(2, 32), offered=range(2, 17))
STRIDE = replace(parts.STRIDE, offered=range(1, 17))

MODEL_PARAMETERS: tuple[Parameter[Any], ...] = (
    PATCH_SIZE,
    STRIDE,
    parameters.LAM,
    parameters.BANDWIDTH,
    parameters.N_SAMPLES,
    parameters.N_CENTERS,
    parameters.SEED,
)

_DRAW_STREAM = 7933
_REACH, _WIDEST_CELL = 144, 16  # In pixels, of the features of either model.
_BYTES_PER_PIXEL_OF_A_TILE = 140
_WHITE_OF_12_BITS = 4095
_IMAGES_SAMPLED = 8
_LEAST_FAMILIAR = 0.1  # Under this mean confidence, an image is unlike all that was trained on.


@dataclass(eq=False)
class ImageModel(Saveable):
    """The estimator on square patches, from a grey or colour image to a value at each pixel."""

    patch_size: int
    stride: int
    lam: float
    bandwidth: float
    n_samples: int
    n_centers: int
    seed: int

    loss: ClassVar[Loss]
    """Its `mean_loss` is the error of the model's answers."""
    if_unfitted: ClassVar[str] = ""
    """How its kernel differs before it is fitted."""
    ignores_exposure: ClassVar[bool] = False
    """Whether its answer should stay the same for a brighter or a darker image."""
    reach: ClassVar[float | None] = None
    """How many pixels from a patch's centre its features look, if that is beyond the patch."""

    def _check_settings(self) -> None:
        check_all(self, MODEL_PARAMETERS)
        check_patches(self.patch_size, self.stride)

    @abstractmethod
    def _labelled(self, image: Scaled, label: ArrayLike) -> Labelled:
        """Check a label, and find its labelled pixels."""

    @abstractmethod
    def _learn(self, examples: Sequence[Labelled], progress: Progress) -> Learned:
        """Fit to examples, which have equally many channels and some labelled pixels."""

    @abstractmethod
    def _parts(self, **scaling: Array) -> PatchParts:
        """Its patches, whose features are scaled by any `origin` and `weights`."""

    @staticmethod
    @abstractmethod
    def _picture(planes: Array) -> Picture:
        """An image as those parts take it."""

    @abstractmethod
    def _plain_weights(self, features: Array, channels: int) -> Array:
        """The weights that some features get before any label is seen."""

    @property
    def _fitted_parts(self) -> PatchParts:
        arrays = self.learned.arrays
        return self._parts(origin=arrays["origin"], weights=arrays["weights"])

    @abstractmethod
    def _decode(self, planes: Array, progress: Progress) -> Decoded:
        """The answer at each pixel of a padded image."""

    @abstractmethod
    def _score(self, answers: Array, truth: Array) -> float:
        """How good the answers at some pixels are; higher is better."""

    def _padded(self, values: Array, *, first_axis: int = 0, mode: Any = "symmetric") -> Array:
        """With half a patch added all round, every pixel is the centre of a patch."""
        margins = [(0, 0)] * values.ndim
        margins[first_axis] = margins[first_axis + 1] = (self.patch_size // 2,) * 2
        return np.pad(values, margins, mode)

    def _cut_pairs(
        self,
        examples: Sequence[Labelled],
        cut: Callable[[Piece, int, np.random.Generator], Pairs],
        progress: Progress,
    ) -> Pairs:
        """Up to `n_samples` pairs, for which `cut(piece, count, rng)` is asked equally of each."""
        count = max(self.n_samples // len(examples), 1)

        def centres(example: Labelled) -> Array:
            return example.known if example.centres is None else example.centres

        def from_tile(example: Labelled, tile: Tile, rng: np.random.Generator) -> Pairs:
            known, own = np.zeros((2, *example.known[tile.read].shape), bool)
            known[tile.within] = example.known[tile.own]
            own[tile.within] = centres(example)[tile.own]
            share = np.count_nonzero(own) / np.count_nonzero(centres(example))
            with machine.reserve(_bytes_of_a_tile(example.image, known.size)):
                piece = Piece(
                    planes=self._padded(example.image.planes(tile.read), first_axis=1),
                    label=self._padded(example.label[tile.read]),
                    known=self._padded(known, mode="constant"),
                    centres=self._padded(own, mode="constant"),
                )
                return cut(piece, math.ceil(share * count), rng)

        def from_example(number: int) -> list[Pairs]:
            example, rng = (
                examples[number],
                np.random.default_rng([self.seed, _DRAW_STREAM, number]),
            )
            every = tiles(example.image.shape, reach=_REACH + self.patch_size, period=_WIDEST_CELL)
            return [
                from_tile(example, tile, rng) for tile in every if centres(example)[tile.own].any()
            ]

        pieces = map_blocks(from_example, range(len(examples)), progress, "Reading the images")
        inputs, outputs = zip(*chain.from_iterable(pieces), strict=True)
        return Pairs(np.concatenate(inputs), np.concatenate(outputs))

    def _examples(self, images: Arrays, labels: Arrays) -> list[Labelled]:
        """Each image with its label, once both are checked."""
        listed = as_list(images, "images")
        if not listed:
            raise InputError("There are no images. Give at least one.")
        examples = []
        for image, label in zip(listed, one_per_image(labels, len(listed), "labels"), strict=True):
            try:
                examples.append(self._labelled(Scaled.of(image), label))
            except InputError as error:
                raise InputError(f"Image {len(examples) + 1}: {error}") from None
        return examples

    def fit(self, images: Arrays, labels: Arrays, *, progress: Progress = silent) -> Self:
        """Fit to images of any sizes, grey or in colour, and return this model.

        Args:
            images: `(H, W)` or `(H, W, channels)` each. Three channels are RGB, and four RGBA.
                Their numbers are scaled as a file's are.
            labels: one for each image, of its height and width. Any pixels may be unlabelled.
            progress: called with the share done and a text. It may raise to cancel.

        Raises:
            InputError: if a label does not suit its image, or there is nothing to learn from.
        """
        self._check_settings()
        return self.fit_examples(self._examples(images, labels), progress)

    def fit_examples(self, examples: Sequence[Labelled], progress: Progress = silent) -> Self:
        """`fit` to examples that are checked already."""
        examples = [example for example in examples if example.known.any()]
        if not examples:
            raise InputError("No pixel is labelled, so there is nothing to learn. Label some.")
        images, exposure = on_one_scale([example.image for example in examples])
        shares_white = all(read_white(example.label) == exposure.white for example in examples)
        levels = None
        if self.ignores_exposure:
            images, levels = at_one_exposure(images)
        examples = [own._replace(image=x) for own, x in zip(examples, images, strict=True)]
        with single_blas():
            learned = self._learn(examples, progress)
        learned.arrays["channels"] = np.array(images[0].channels)
        learned.arrays["exposure"] = np.array(exposure, float)
        learned.arrays["shares_white"] = np.array(shares_white)
        if levels is not None:
            learned.arrays["levels"] = levels
        self._learned = learned
        return self

    def decode(self, image: ArrayLike, *, progress: Progress = silent) -> Decoded:
        """The `.value` that `predict` gives for one image, with its `(H, W)` `.confidence`.

        Raises:
            InputError: if the model is not fitted, or this is no image.
        """
        scaled, whole = self._exposed(image), None
        period = math.lcm(self.stride, _WIDEST_CELL)
        pieces = tiles(scaled.shape, reach=_REACH + self.patch_size, period=period)
        largest = max(math.prod(scaled.values[tile.read].shape[:2]) for tile in pieces)
        n_bytes = 8 * math.prod(scaled.shape) + _bytes_of_a_tile(scaled, largest)
        margin = self.patch_size // 2
        with machine.reserve(n_bytes), single_blas():
            for done, (read, own, within) in enumerate(pieces):
                step = portion(progress, done / len(pieces), (done + 1) / len(pieces))
                piece = self._decode(self._padded(scaled.planes(read), first_axis=1), step)
                whole = whole or Decoded(
                    np.empty(scaled.shape + piece.value.shape[2:], piece.value.dtype),
                    np.empty(scaled.shape, piece.confidence.dtype),
                )
                whole.value[own] = piece.value[margin:, margin:][within]
                whole.confidence[own] = piece.confidence[margin:, margin:][within]
        assert whole is not None
        if scaled.factor != 1 and self.learned.arrays["shares_white"]:
            whole.value[:] /= scaled.factor  # A target is read on the scale of its image.
        return whole

    def places(self, image: ArrayLike) -> Places:
        """What the kernel sees all over an image."""
        planes = self._exposed(image).planes(np.s_[:, :])
        picture = self._picture(self._padded(planes, first_axis=1))
        return Places.of(picture, self._fitted_parts, margin=self.patch_size // 2)

    def part_kernel(self, images: Iterable[Any]) -> tuple[PartKernel, list[Array]]:
        """What `lsp.locality_map` measures with, and each image as `(H, W, channels)` for it."""
        self._check_settings()
        listed = [x[0] if isinstance(x, tuple) else x for x in as_list(images, "images")]
        if not listed:
            raise InputError("There are no images. Give at least one.")
        is_fitted = self._learned is not None
        scaled = list(map(self._exposed if is_fitted else Scaled.of, listed))
        stacks = [x.planes(np.s_[:, :]) for x in (scaled if is_fitted else on_one_scale(scaled)[0])]
        own = PartKernel(
            parts=self._fitted_parts if is_fitted else self._plain_parts(stacks),
            kernel=GaussianKernel(self.bandwidth),
            size=self.patch_size,
            stride=self.stride,
            features=f"the {self.kind}'s",
            prepare=partial(_picture_of, self._picture),
            note="" if is_fitted else self.if_unfitted,
        )
        return own, [np.moveaxis(planes, 0, 2) for planes in stacks]

    def _plain_parts(self, stacks: Sequence[Array]) -> PatchParts:
        """Patches whose features are scaled to suit the planes of some unlabelled images."""
        features = []
        for planes in stacks[:: math.ceil(len(stacks) / _IMAGES_SAMPLED)]:
            picture = self._picture(self._padded(planes, first_axis=1))
            by_place = Places.of(picture, self._parts()).features
            features.append(by_place.reshape(-1, by_place.shape[2]))
        sample = np.concatenate(features)
        weights = self._plain_weights(sample, channels=len(stacks[0]))
        return self._parts(origin=sample.mean(axis=0), weights=weights)

    def learner(self, examples: Iterable[Any], *, progress: Progress = silent) -> ImageLearner:
        """These settings with `(image, label)` pairs, in the form that the experiments work on."""
        self._check_settings()
        return ImageLearner.of(replace(self), self._examples(*unzip_pairs(examples)))

    def _exposed(self, image: ArrayLike) -> Scaled:
        """The image, on the training images' scale and with their channels."""
        arrays, values = self.learned.arrays, numbers(image, "image")
        channels = int(arrays["channels"])
        if "first_channels" in arrays and has_separate_channels(values):
            values = values[..., : channels if values.shape[2] > channels else 1]
        scaled = Scaled.of(values)
        check_channels(scaled, channels)
        factor = scaled.exposure.factor_to(Exposure(*arrays["exposure"].tolist()))
        if self.scales_by_type:
            scaled = scaled._replace(white=white_of_type(scaled.values))
            if read_white(scaled.values) != _WHITE_OF_12_BITS:
                factor = 1.0
        scaled = scaled._replace(channels=channels, factor=factor)
        return scaled.exposed_like(arrays["levels"]) if "levels" in arrays else scaled

    @property
    def scales_by_type(self) -> bool:
        """Whether it is from a file of format 1, whose images had the white of `white_of_type`."""
        return "scales_by_type" in self.learned.arrays

    @overload
    def predict(
        self, image: list[Array] | tuple[Array, ...], *, progress: Progress = ...
    ) -> list[Array]: ...
    @overload
    def predict(self, image: ArrayLike, *, progress: Progress = ...) -> Array: ...
    def predict(self, image: Any, *, progress: Progress = silent) -> Array | list[Array]:
        """The answer at each pixel of `image`; for a list of images, a list of answers.

        There is a warning for an image that is unlike all that the model was fitted to.

        Raises:
            InputError: if the model is not fitted, or this is no image.
        """
        alone = is_one_image(image)
        images = [image] if alone else list(image)
        answers = []
        for done, item in enumerate(images):
            report = portion(progress, done / len(images), (done + 1) / len(images))
            decoded = self.decode(item, progress=report)
            for note in doubts(decoded):
                warnings.warn(note, stacklevel=2)
            answers.append(decoded.value)
        return answers[0] if alone else answers

    def confidence(self, image: ArrayLike) -> Array:
        """`(H, W)` in `[0, 1]`. It falls to 0 where the image is unlike all training patches."""
        return self.decode(image).confidence

    def score(self, images: Arrays, labels: Arrays) -> float:
        """Over the labelled pixels of all the images: a segmenter's accuracy, a regressor's R².

        Raises:
            InputError: if the model is not fitted, or no pixel is labelled.
        """
        return self._score(*self.answers_and_truth(images, labels))

    def answers_and_truth(self, images: Arrays, labels: Arrays) -> tuple[Array, Array]:
        """The predictions and the labels at all the labelled pixels."""
        listed = as_list(images, "images")
        examples = self._examples(listed, labels)
        if not any(example.known.any() for example in examples):
            raise InputError("No pixel is labelled, so there is nothing to score. Label some.")
        answers, truth = [], []
        for image, example in zip(listed, examples, strict=True):
            answer = self.decode(image).value
            check_comparable(answer, example.label)
            answers.append(answer[example.known])
            truth.append(example.label[example.known])
        return np.concatenate(answers), np.concatenate(truth)

    def with_stride(self, stride: int) -> Self:
        """A fitted model that predicts at another stride, without refitting."""
        return self.with_learned(self.learned, stride=stride)

    @classmethod
    def _migrated(cls, stored: StoredModel) -> StoredModel:
        if stored.version < 3:  # Their images were read without any further channels.
            stored.learned.arrays["first_channels"] = np.array(True)
        if stored.version == 1:
            arrays = stored.learned.arrays
            brightness = arrays["origin"][0]  # It is the first feature of both models.
            arrays["exposure"] = np.array([np.iinfo(np.uint16).max, brightness])
            arrays["shares_white"], arrays["scales_by_type"] = np.array(False), np.array(True)
        return stored

    def _try_out(self) -> None:
        self.decode(np.zeros((1, 1, int(self.learned.arrays["channels"]))))


def _bytes_of_a_tile(image: Scaled, n_pixels: int) -> int:
    repeats = image.channels if has_separate_channels(image.values) else 1
    return _BYTES_PER_PIXEL_OF_A_TILE * n_pixels * repeats


def _picture_of(make: Callable[[Array], Picture], image: Array) -> Picture:
    return make(np.ascontiguousarray(np.moveaxis(image, 2, 0)))


def white_of_type(values: Array) -> int:
    """White for a model of format 1: the largest uint8 or uint16, and 1 for other numbers."""
    is_usual = values.dtype.kind == "u" and values.itemsize <= 2
    return np.iinfo(values.dtype).max if is_usual else 1


def check_comparable(answer: Array, label: Array) -> None:
    """Refuse a label that has other channels than the answer."""
    if answer.shape != label.shape:
        raise InputError(
            f"The target has the shape {label.shape}, but the model predicts {answer.shape}. "
            "Give targets with the channels that it was fitted to."
        )


def doubts(decoded: Decoded) -> list[str]:
    """A sentence if the answer for a whole image is no more than a guess."""
    if decoded.confidence.mean() >= _LEAST_FAMILIAR:
        return []
    return [
        "The model has almost no confidence on this image. Label a part of it too, check that its "
        "values are on the scale of the training images, or try a larger bandwidth or a smaller λ."
    ]
