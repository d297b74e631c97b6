"""`Segmenter`: the estimator on patches of any image, under the Hamming loss."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import Decoded, GaussianKernel, HammingLoss, LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.model import Learned
from lsp.core.parameters import SEED
from lsp.core.parts import RowParts
from lsp.core.threads import Progress, bands, portion
from lsp.errors import InputError
from lsp.evaluation.global_method import filled
from lsp.imaging.channels import numbers
from lsp.imaging.cues import (
    REACH,
    CueLayer,
    cue_layers,
    cue_scales,
    cue_weights,
    cues_on_a_grid,
    familiarity,
    read_layers,
    tolerated_strangeness,
    usual_cues,
)
from lsp.imaging.features import Picture
from lsp.imaging.model import ImageModel
from lsp.imaging.parts import PatchParts
from lsp.imaging.patches import cosine_basis
from lsp.imaging.training import Labelled, Pairs, Piece, Scaled, some_of

MAX_CLASSES = 32
_LARGEST_CLASS = 2**31 - 1
_LEAST_SHARE = 0.04  # Of the training patches, for each class. With less it might get no centre.
_COSINES = 4  # An output patch is described by the cosines of fewer half-waves than this.
_CUTTING = 0.5  # Its share of a fit's progress bar.
_MOST_TRIED = 4000  # Of the training patches, to choose the costs by.
_HARD_AND_EASY = (0.6, 0.88)  # A class's IoU on those.
_HIGHEST_POWER = 0.5


@dataclass(frozen=True, kw_only=True)
class _Cues(Picture):
    layers: list[CueLayer]

    @classmethod
    def of(cls, planes: Array) -> "_Cues":
        return cls(planes[0], np.ones(planes.shape[1:], bool), layers=cue_layers(planes))


@dataclass(frozen=True, kw_only=True)
class _CueParts(PatchParts):
    """The kernel sees the cues at a patch's centre, as `(cues − origin) · weights`."""

    origin: Array | float = 0.0
    weights: Array | float = 1.0

    def inputs(self, x: _Cues, ids: Array) -> Array:
        top, left = np.divmod(ids, x.mask.shape[1])
        middle = (self.size - 1) / 2
        cues = read_layers(x.layers, top + middle, left + middle)
        cues -= self.origin
        cues *= self.weights
        return cues


@dataclass(frozen=True)
class _ClassLoss(HammingLoss):
    """The Hamming loss in float32, in which missing a pixel of each class has its own of `costs`.

    Votes that add up to more than 1 are scaled down to it.
    """

    costs: tuple[float, ...] = ()

    metric = "wrong_pixels"

    def embed(self, parts: Array) -> Array:
        return (parts[:, None, :] == np.arange(self.channels)[:, None]).astype(np.float32)

    def choose(self, mean: Array) -> Decoded:
        shares = np.maximum(mean, 0)
        costs = np.array(self.costs or 1, np.float32).reshape(-1, *[1] * (mean.ndim - 1))
        chosen = (mean * costs).argmax(axis=0)
        (share,) = np.take_along_axis(shares, chosen[None], axis=0)
        return Decoded(chosen, share / np.maximum(shares.sum(axis=0), 1))


@dataclass(eq=False)
class Segmenter(ImageModel):
    """Gives each pixel of an image a class, by the vote of the patches that cover it.

    The kernel sees the colour, the edges and the texture around a patch, at several scales, and
    learns which of those matter. Labels are whole numbers, and 0 is "unlabelled", so a few strokes
    will do. A rare class that is hard to tell costs more to miss. An image is first brought to the
    training images' exposure. The confidence is the winning class's share of the vote, and falls
    where the image is unlike all training patches. It follows scikit-learn's
    conventions, with an image for a sample.

    Args:
        patch_size: the side of a part, from 2 to 32 pixels. A larger one gives smoother outlines.
        stride: the step between the parts of a prediction, at most `patch_size`.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel, on features whose total variance is 1.
        n_samples: `m`, about how many training patches to draw, if so many are labelled.
        n_centers: `M`, the number of Nyström centres. From `m` on, the solver is exact.
        seed: fixes which patches and centres are drawn.

    Raises:
        InputError: if a setting is out of its range.

    >>> import lsp, numpy as np
    >>> image = np.full((60, 120), 0.5)
    >>> image[:, 60:] += np.random.default_rng(0).normal(0, 0.1, (60, 60))  # Smooth, then rough.
    >>> strokes = np.zeros((60, 120), int)
    >>> strokes[30, 5:55], strokes[30, 65:115] = 1, 2
    >>> lsp.Segmenter().fit([image], [strokes]).predict(image)[10, [20, 100]].tolist()
    [1, 2]
    """

    patch_size: int = 5
    stride: int = 2
    lam: float = 3e-4
    bandwidth: float = 1.0
    n_samples: int = 10_000
    n_centers: int = 250
    seed: int = SEED.default

    kind = "segmenter"
    loss = _ClassLoss(MAX_CLASSES)
    ignores_exposure = True
    reach = REACH
    if_unfitted = (
        "The segmenter is not fitted, so all its cues count alike. Fit it first to measure under "
        "the kernel that it learns."
    )

    @property
    def classes_(self) -> Array:
        """The classes that occur in the training labels, in order."""
        return self.learned.arrays["classes"]

    def _parts(self, **scaling: Any) -> PatchParts:
        return _CueParts(self.patch_size, self.stride, taper=True, **scaling)

    _picture = staticmethod(_Cues.of)

    def _plain_weights(self, features: Array, channels: int) -> Array:
        return cue_weights(features, classes=None, scales=cue_scales(channels))

    def _estimator(self, n_classes: int, costs: Iterable[float] = ()) -> LocalizedEstimator[Any]:
        return LocalizedEstimator(
            parts=self._parts(),
            kernel=GaussianKernel(self.bandwidth),
            loss=_ClassLoss(n_classes, tuple(costs)),
            lam=self.lam,
            n_centers=self.n_centers,
            seed=self.seed,
            basis=cosine_basis(self.patch_size, _COSINES),
        )

    def _labelled(self, image: Scaled, label: ArrayLike) -> Labelled:
        classes = numbers(label, "label")
        if classes.shape != image.shape:
            raise InputError(
                f"The label has the shape {classes.shape} but its image {image.shape}. Give "
                "one class per pixel; lsp.read_examples turns a label image's colours into classes."
            )
        whole = classes.dtype.kind != "f" or (classes == np.rint(classes)).all()
        if not whole or classes.min() < 0 or classes.max() > _LARGEST_CLASS:
            raise InputError(
                "The classes must be whole numbers from 1, with 0 for unlabelled pixels. "
                "To predict other numbers, use ImageRegressor."
            )
        return Labelled(image, classes.astype(np.int32, copy=False), known=classes != 0)

    def _learn(self, examples: Sequence[Labelled], progress: Progress) -> Learned:
        classes = _classes_in(examples)
        estimator = self._estimator(len(classes))

        everywhere: list[Array] = []

        def cut(example: Piece, count: int, rng: np.random.Generator) -> Pairs:
            width = example.known.shape[1]
            ids = _centres(example, count, rng) - self.patch_size // 2 * (width + 1)
            cues = _Cues.of(example.planes)
            everywhere.append(cues_on_a_grid(cues.layers, cues.mask.shape)[::2, ::2].copy())
            places = np.searchsorted(classes, example.label).astype(np.float32)
            outputs = estimator.parts.outputs(cues, filled(places, example.known), ids)
            return Pairs(estimator.parts.inputs(cues, ids), outputs)

        cutting = portion(progress, 0, _CUTTING)
        pairs = self._cut_pairs(examples, cut, cutting)
        central = self.patch_size // 2 * (self.patch_size + 1)
        drawn = pairs
        pairs = _with_rare_classes_repeated(pairs, classes=pairs.outputs[:, central])
        scales = cue_scales(channels=examples[0].image.channels)
        origin = pairs.inputs.mean(axis=0)
        weights = cue_weights(pairs.inputs, classes=pairs.outputs[:, central], scales=scales)
        weighted = pairs._replace(inputs=(pairs.inputs - origin) * weights)
        fit = weighted.fit(estimator, portion(progress, _CUTTING, 1))
        step = math.ceil(len(drawn.inputs) / _MOST_TRIED)
        tried = (drawn.inputs[::step] - origin) * weights
        on_rows = replace(estimator, parts=RowParts(), state=fit)
        votes = on_rows.regress(tried, np.arange(len(tried)))[:, :, central]
        costs = _costs(votes, truth=drawn.outputs[::step, central].astype(int))
        arrays = {"classes": classes, "origin": origin, "weights": weights, "costs": costs}
        arrays["usual"] = usual = usual_cues(drawn.inputs, drawn.outputs[:, central])
        arrays["tolerated"] = tolerated_strangeness(everywhere, usual)
        return Learned(fit, arrays)

    def _decode(self, planes: Array, progress: Progress) -> Decoded:
        (fit, arrays), parts, cues = self.learned, self._fitted_parts, _Cues.of(planes)
        unfitted = self._estimator(fit.channels, arrays.get("costs", ()))
        decoded = replace(unfitted, parts=parts, state=fit).predict(cues, progress)
        confidence = decoded.confidence
        if "usual" in arrays:
            usual, tolerated = arrays["usual"], float(arrays["tolerated"])
            confidence = confidence * familiarity(cues.layers, cues.mask.shape, usual, tolerated)
        return Decoded(self.classes_[decoded.value], confidence)

    def _score(self, answers: Array, truth: Array) -> float:
        return float(np.mean(answers == truth))


def classes_of(labels: Iterable[Array]) -> Array:
    """The classes that occur in some labels, in order."""
    found = [np.unique(label[rows]) for label in labels for rows in bands(label.shape)]
    return np.setdiff1d(np.concatenate(found), [0]).astype(np.int32)


def _classes_in(examples: Sequence[Labelled]) -> Array:
    classes = classes_of(item.label for item in examples)
    if len(classes) == 1:
        raise InputError(
            "Only one class is labelled, and at least two are needed. 0 means unlabelled: if it "
            "is the background of a mask, add 1 to the mask as an array of integers."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The labels have {len(classes):,} classes and the limit is {MAX_CLASSES}. Give things "
            "of one kind one class. To predict grey levels, use ImageRegressor."
        )
    return classes


def _centres(example: Piece, count: int, rng: np.random.Generator) -> Array:
    """About `count` labelled pixels, with each class in its proportion unless that is tiny."""
    pixels = np.flatnonzero(example.centres)
    labels = example.label.ravel()[pixels]
    chosen = []
    for label in np.unique(labels):
        own = pixels[labels == label]
        share = max(own.size / pixels.size, _LEAST_SHARE)
        chosen.append(some_of(own, math.ceil(share * count), rng))
    return np.concatenate(chosen)


def _with_rare_classes_repeated(pairs: Pairs, classes: Array) -> Pairs:
    """The pairs, in which every one of their `classes (m,)` has about the least share or more."""
    _, place, counts = np.unique(classes, return_inverse=True, return_counts=True)
    repeats = np.maximum(np.rint(_LEAST_SHARE * len(classes) / counts), 1).astype(int)[place]
    return Pairs(*(np.repeat(parts, repeats, axis=0) for parts in pairs))


def _costs(votes: Array, truth: Array) -> Array:
    """The cost of missing a pixel of each class, from the `votes (n, classes)` of training patches.

    Where a thin class is hard to tell, the common one is nearly always likelier, and half of the
    thin one would be lost. So a cost is a power of the class's rarity, higher for a lower IoU.
    """
    chosen, n_classes = votes.argmax(axis=1), votes.shape[1]
    counts = np.maximum(np.bincount(truth, minlength=n_classes), 1)
    both = np.bincount(truth[chosen == truth], minlength=n_classes)
    iou = both / (counts + np.bincount(chosen, minlength=n_classes) - both)
    return (counts.max() / counts) ** np.interp(iou, _HARD_AND_EASY, [_HIGHEST_POWER, 0])
