"""How far a model's fields lie from the labels of some images, in one number."""

from collections.abc import Callable

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.fingerprint.field import OrientationField, mean_score, score
from lsp.fingerprint.sobel import sobel_orientation
from lsp.fingerprint.training import Arrays, OptionalArrays
from lsp.fingerprint.x_sparse import is_sparse
from lsp.io.angles import as_label
from lsp.io.pixels import as_image, one_or_more, one_per_image

Predict = Callable[[Array, Array | None], OrientationField]


def mean_sin2(predict: Predict, images: Arrays, labels: OptionalArrays) -> float:
    """The mean sin² of `predict(image, mask)` on each print, averaged over the prints."""
    listed = one_or_more(images, "images")
    scores = []
    for image, given in zip(listed, one_per_image(labels, len(listed), "labels"), strict=True):
        pixels = as_image(image)
        label = sobel_orientation(pixels) if given is None else as_label(given, pixels.shape)
        known = ~np.isnan(label)
        marks_background = not known.all() and not is_sparse(known, pixels)
        found = predict(pixels, known if marks_background else None)
        scores.append(score(found.angle, label, found.mask))
    sin2 = mean_score(scores).sin2
    if np.isnan(sin2):
        raise InputError("There is nothing to score. Give an image with a print in it.")
    return sin2
