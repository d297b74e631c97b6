"""Prints as the estimator takes them, and as the experiments do."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import AngularLoss, LocalizedEstimator, Loss
from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, silent
from lsp.errors import InputError
from lsp.evaluation.global_method import INPUT_VALUES, coordinates, filled
from lsp.evaluation.learners import EstimatorLearner, Places, windows
from lsp.fingerprint.field import mean_score, score
from lsp.fingerprint.locating import covers_little, mask_of
from lsp.fingerprint.prints import Print, fingers_or_error
from lsp.imaging.features import FEATURE_KINDS, Picture
from lsp.imaging.parts import PatchParts, Probe
from lsp.io.pixels import check_patch_fits, in_full_contrast
from lsp.runs.jobs import Outcome

_PIXELS_PER_FOLD = 6000
_FEWEST_PIXELS, _MOST_PIXELS = 20, 1000  # Of one print.


class Examples(NamedTuple):
    """The estimator's inputs, and for each its `(H, W)` angles, known at every pixel."""

    pictures: list[Picture]
    labels: list[Array]


def _example(pixels: Array, angle: Array, mask: Array, features: str) -> tuple[Picture, Array]:
    known = ~np.isnan(angle)
    seen = mask if covers_little(known, mask) else mask & known
    # The features see all of a sparsely labelled print, but parts are drawn only from its label.
    picture = replace(FEATURE_KINDS[features].picture(pixels, seen), mask=mask & known)
    return picture, filled(angle, known)  # A part on the outline needs a label throughout.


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
class PrintLearner(EstimatorLearner):
    """An `OrientationModel` with its `prints`, which are scored on their foreground.

    To save time, they are decoded at a stride of at least half a patch.
    """

    prints: Sequence[Print]
    _probes: dict[tuple[int, int], Probe] = field(default_factory=dict, init=False)

    noun = "print"
    radii = (1, 2, 4, 7, 10, 14, 20)
    quick_tests = 4
    keeps_unlabelled = True

    @property
    def parts(self) -> PatchParts:
        parts: PatchParts = self.model.estimator.parts
        return replace(parts, stride=max(parts.stride, parts.size // 2))

    @property
    def estimator(self) -> LocalizedEstimator[Picture]:
        estimator: LocalizedEstimator[Picture] = self.model.estimator
        return replace(estimator, parts=self.parts, state=None)

    @property
    def entry_loss(self) -> Loss:
        return AngularLoss()

    @property
    def settings(self) -> dict[str, Any]:
        """Without the model's revision: each result in a journal has its own."""
        return {name: x for name, x in self.model.settings.items() if name != "revision"}

    def digests(self) -> list[str]:
        return [item.digest for item in self.prints]

    def fingers(self) -> list[str]:
        return fingers_or_error(self.prints)

    def known(self, example: int) -> Array:
        return np.asarray(self.xs[example].mask)

    def subset(self, numbers: Array) -> Self:
        return replace(super().subset(numbers), prints=[self.prints[k] for k in numbers])

    def answers(self, fitted: Any, tested: Sequence[int]) -> list[Array]:
        return [self.model.decode_picture(fitted, self.xs[example]).value for example in tested]

    def scores(self, answers: Iterable[Array], tested: Sequence[int]) -> Outcome:
        pairs = zip(answers, tested, strict=True)
        return mean_score(score(x, self.ys[k], self.known(k)) for x, k in pairs)._asdict()

    def under_each_lam(
        self, fitted: Any, lams: Sequence[float], tested: list[int], progress: Progress
    ) -> ArrayLike:
        """Unless decoding needs the whole field, some pixels are decoded for every λ at once."""
        if self.model.loss == "angular" and (self.model.borrow or self.model.smooth):
            return super().under_each_lam(fitted, lams, tested, progress)
        coefficients = np.stack(list(map_blocks(fitted.fitted.solution.coefficients, lams)), axis=1)
        count = int(np.clip(_PIXELS_PER_FOLD // len(tested), _FEWEST_PIXELS, _MOST_PIXELS))

        def errors(example: int) -> list[float]:
            if (example, count) not in self._probes:
                self._probes[example, count] = Probe.of(self.xs[example], self.parts, count)
            probe = self._probes[example, count]
            truth = self.ys[example].ravel()[probe.pixels]
            return [self.loss.mean_loss(row, truth) for row in probe.answers(fitted, coefficients)]

        return np.mean(list(map_blocks(errors, tested, progress, "Scoring")), axis=0)

    def places(self, example: int) -> Places:
        """The patches that are centred on the foreground."""
        mask, size, stride = self.known(example), self.model.patch_size, self.model.stride
        rows, columns = (np.arange(0, side - size + 1, stride) for side in mask.shape)
        corners = stride * np.argwhere(mask[np.ix_(rows + size // 2, columns + size // 2)])
        return Places(corners @ (mask.shape[1], 1), corners)

    def surroundings(self, example: int, entries: Array, radius: int) -> Array:
        """Cells stand in for features that look beyond their patch."""
        kind, size = self.parts.features, 2 * radius + 1
        if kind.reads_surroundings:
            kind = FEATURE_KINDS["cells"]
        if size < kind.least_size:
            kind = FEATURE_KINDS["raw"]
        stacked = windows(self.xs[example].pixels, entries, radius).reshape(-1, size)
        picture = kind.picture(stacked, np.ones(stacked.shape, bool))
        return kind.describe(picture, np.arange(len(entries)) * size**2, size)

    def whole_inputs(self) -> Array:
        height, width = np.max([y.shape for y in self.ys], axis=0).tolist()
        cell = math.ceil(math.sqrt(len(self.ys) * height * width / INPUT_VALUES))
        describe = self.parts.features.describe_whole
        return coordinates(
            np.array([describe(x, (height, width), cell) for x in self.xs], np.float32)
        )
