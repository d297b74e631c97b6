"""Prints as the estimator takes them, and how held-out ones are scored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from lsp.core import AngularLoss, Decoded, LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, silent
from lsp.errors import InputError
from lsp.evaluation.validation import EstimatorValidation
from lsp.fingerprint.locating import covers_little, mask_of
from lsp.fingerprint.prints import Print
from lsp.imaging.features import FEATURE_KINDS, Picture
from lsp.imaging.parts import PatchParts, Probe
from lsp.io.pixels import check_patch_fits, in_full_contrast

Decode = Callable[[LocalizedEstimator[Picture], Picture], Decoded]

_PIXELS_PER_FOLD = 6000
_FEWEST_PIXELS, _MOST_PIXELS = 20, 1000  # Of one print.


class Examples(NamedTuple):
    """The estimator's inputs, and for each its `(H, W)` angles, known at every pixel."""

    pictures: list[Picture]
    labels: list[Array]

    def subset(self, numbers: Iterable[int]) -> "Examples":
        chosen = list(numbers)
        return Examples([self.pictures[i] for i in chosen], [self.labels[i] for i in chosen])


def fill_label(angle: Array) -> Array:
    """Replace NaN by the nearest known angle: a part on the outline needs a label throughout."""
    unknown = np.isnan(angle)
    nearest = ndimage.distance_transform_edt(unknown, return_distances=False, return_indices=True)
    return np.nan_to_num(angle[tuple(nearest)])


def _example(pixels: Array, angle: Array, mask: Array, features: str) -> tuple[Picture, Array]:
    known = ~np.isnan(angle)
    seen = mask if covers_little(known, mask) else mask & known
    # The features see all of a sparsely labelled print, but parts are drawn only from its label.
    picture = replace(FEATURE_KINDS[features].picture(pixels, seen), mask=mask & known)
    return picture, angle if known.all() else fill_label(angle)


def examples_of(
    prints: Sequence[Print],
    label_of: Callable[[Print], Array],
    *,
    patch_size: int,
    features: str,
    progress: Progress = silent,
) -> Examples:
    """`prints` as the estimator takes them. Each keeps its example for the next fit."""

    def prepare(item: Print) -> tuple[Picture, Array]:
        try:
            check_patch_fits(item.image.shape, patch_size)
            return item.once(
                ("example", features),
                lambda: _example(
                    in_full_contrast(item.image), label_of(item), mask_of(item), features
                ),
            )
        except InputError as error:
            raise InputError(f"{item.name}: {error}") from None

    pictures, labels = zip(
        *map_blocks(prepare, prints, progress, "Preparing the prints"), strict=True
    )
    if not any(picture.mask.any() and np.ptp(picture.pixels) > 0 for picture in pictures):
        raise InputError(
            "The training images are blank or wholly masked, or no print was found in them. Give "
            "one with ridges or, for fibres and the like, masks of the whole images."
        )
    return Examples(list(pictures), list(labels))


@dataclass(frozen=True, kw_only=True)
class PrintValidation(EstimatorValidation[Picture]):
    """Scores the foreground of held-out prints.

    Attributes:
        decode: the model's own decoding, if it needs the whole field. Otherwise a sample of the
            pixels is decoded, for every λ at once.
    """

    parts: PatchParts
    decode: Decode | None
    _probes: dict[tuple[int, int], Probe] = field(default_factory=dict, init=False)

    def subset(self, numbers: Array, estimator: LocalizedEstimator[Picture]) -> "PrintValidation":
        """These prints alone, for an `estimator` that has the same patches."""
        examples = Examples(list(self.xs), list(self.ys)).subset(numbers)
        decode = self.decode if isinstance(estimator.loss, AngularLoss) else None
        return print_validation(estimator, examples, groups=self.groups[numbers], decode=decode)

    def can_score(self, example: int) -> bool:
        return bool(self.xs[example].mask.any())

    def error(self, estimator: LocalizedEstimator[Picture], example: int) -> float:
        assert self.decode is not None
        picture, label = self.xs[example], self.ys[example]
        angle = self.decode(estimator, picture).value
        return self.loss.mean_loss(angle[picture.mask], label[picture.mask])

    def score(
        self,
        fitted: LocalizedEstimator[Picture],
        lams: Sequence[float],
        tested: list[int],
        progress: Progress,
    ) -> list[list[float]]:
        if self.decode is not None:
            return super().score(fitted, lams, tested, progress)
        coefficients = np.stack(list(map_blocks(fitted.fitted.solution.coefficients, lams)), axis=1)
        count = int(np.clip(_PIXELS_PER_FOLD // len(tested), _FEWEST_PIXELS, _MOST_PIXELS))

        def under_each_lam(example: int) -> list[float]:
            if (example, count) not in self._probes:
                self._probes[example, count] = Probe.of(self.xs[example], self.parts, count)
            probe = self._probes[example, count]
            truth = self.ys[example].ravel()[probe.pixels]
            return [self.loss.mean_loss(row, truth) for row in probe.answers(fitted, coefficients)]

        return list(map_blocks(under_each_lam, tested, progress, "Scoring"))


def print_validation(
    estimator: LocalizedEstimator[Picture],
    examples: Examples,
    *,
    groups: Array,
    decode: Decode | None,
) -> PrintValidation:
    """Held-out prints are decoded at a stride of at least half a patch, to save time."""
    assert isinstance(estimator.parts, PatchParts)
    coarse = replace(estimator.parts, stride=max(estimator.parts.stride, estimator.parts.size // 2))
    return PrintValidation(
        loss=AngularLoss(),
        groups=groups,
        bandwidths=coarse.features.bandwidths,
        seed=estimator.seed,
        estimator=replace(estimator, parts=coarse),
        xs=examples.pictures,
        ys=examples.labels,
        parts=coarse,
        decode=decode,
    )
