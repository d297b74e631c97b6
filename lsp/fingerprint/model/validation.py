"""How held-out prints are scored when an orientation model is cross-validated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lsp.core import AngularLoss, Decoded, LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks
from lsp.evaluation.validation import EstimatorValidation
from lsp.fingerprint.model.training import Examples
from lsp.imaging.features import Picture
from lsp.imaging.parts import PatchParts
from lsp.imaging.probes import Probe

Decode = Callable[[LocalizedEstimator[Picture], Picture], Decoded]

_PIXELS_PER_FOLD = 6000
_FEWEST_PIXELS, _MOST_PIXELS = 20, 1000  # Of one print.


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
