"""Trying an image model's settings on labels that it has not been fitted to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lsp.evaluation.curves import Trial
from lsp.imaging.model import ImageModel
from lsp.imaging.reading import Example, fit_to
from lsp.imaging.results import Answer
from lsp.imaging.segmenter import Segmenter

_SQUARES_PER_SIDE = 8


@dataclass(kw_only=True)
class ImageTrial(Trial[ImageModel]):
    """A segmenter's errors are the share of wrong pixels, and a regressor's are RMS errors."""

    training: Mapping[str, Example]
    held_out: Example

    def fit(self, model: ImageModel) -> ImageModel:
        return fit_to(model, self.training)

    def held_out_errors(self, model: ImageModel) -> list[float]:
        return [_error(model, self.held_out)]

    def training_error(self, model: ImageModel) -> float:
        """On the labelled pixels of the smallest training image."""
        labelled = (item for item in self.training.values() if item.known.any())
        return _error(model, min(labelled, key=lambda item: item.image.size))


def _error(model: ImageModel, example: Example) -> float:
    answer = Answer(name="", example=example, decoded=model.decode(example.image))
    score = answer.score(example.label)
    return 1 - score if isinstance(model, Segmenter) else score


def halves(example: Example) -> tuple[Example, Example]:
    """The image twice: with its labels on the white squares of a chessboard, and on the black."""
    shape = example.label.shape[:2]
    is_black = (np.indices(shape) // math.ceil(max(shape) / _SQUARES_PER_SIDE)).sum(axis=0) % 2 == 1
    first, second = example.label.copy(), example.label.copy()
    first[is_black] = second[~is_black] = np.nan if example.label.dtype.kind == "f" else 0
    return example._replace(label=first), example._replace(label=second)
